"""A source as its caller sees it and, for the owner, what in the configuration does not fit it."""

from groundplan.config import Config
from groundplan.core.catalog import SourceSummary
from groundplan.core.errors import SourceError
from groundplan.policy.door import ScopedDoor
from groundplan.sql.keys import summarise


def summary_of(name: str, door: ScopedDoor, config: Config) -> SourceSummary:
    summary = summarise(door.source(name)) if name in door.names else SourceSummary(name=name)
    warnings, documents = list(summary.warnings), None
    if name in door.names and not summary.problem:
        warnings += door.source(name).faults()
    if door.rights.user is None and config.sources[name].personal and not config.redact:
        warnings.append("A model gets its `personal` columns as they are until you set `redact: true`.")
    try:
        if name in door.documents.names:
            documents = door.documents.summary(name)
            warnings += door.documents.faults(name, config.roles)
    except SourceError as error:
        summary = summary.model_copy(update={"problem": str(error)})
    return summary.model_copy(update={"documents": documents, "warnings": tuple(warnings)})
