"""The playbooks nearest to a question, among those whose tables and columns the caller may see."""

from collections.abc import Sequence

from groundplan.core.errors import GroundplanError
from groundplan.core.events import Emit
from groundplan.core.plan import Plan, SearchStep, SqlStep
from groundplan.core.protocols import Door, Embedder
from groundplan.planning.playbooks.english import content_stems
from groundplan.sql.names import check_names
from groundplan.sql.parse import parse

_MOST = 2


def nearest(question: str, playbooks: Sequence[Plan], door: Door, embedder: Embedder | None, emit: Emit) -> list[Plan]:
    usable = [playbook for playbook in playbooks if _is_visible(playbook, door)]
    if len(usable) > _MOST and embedder and embedder.load(emit):
        (asked,) = embedder.embed([question])
        return sorted(usable, key=lambda playbook: -float((embedder.embed(playbook.asks) @ asked).max()))[:_MOST]
    words = content_stems(question)
    return sorted(usable, key=lambda playbook: -max(len(words & content_stems(ask)) for ask in playbook.asks))[:_MOST]


def _is_visible(playbook: Plan, door: Door) -> bool:
    try:
        for step in playbook.steps:
            if isinstance(step, SearchStep):
                door.documents.sources(step.source)
            if isinstance(step, SqlStep):
                view = door.source(step.source)
                check_names(parse(step.query, view.dialect), view.catalog().columns)
    except GroundplanError:
        return False
    return True
