"""Remembers the files that a run was made on with no configuration, so that its id alone is enough to run it again."""

import json
from collections.abc import Mapping

from groundplan.config import Config
from groundplan.core.errors import GroundplanError
from groundplan.core.protocols import Cache
from groundplan.core.run import Run
from groundplan.sources.address import is_address
from groundplan.sources.settings import SourceSettings


def remember_sources(run: Run, sources: Mapping[str, SourceSettings], cache: Cache) -> None:
    """Beside the run and not in it, since a run is handed on. An address may hold a password, and is not kept."""
    if sources and not any(is_address(url) for source in sources.values() for url in source.url):
        named = {name: source.model_dump(include={"url", "kind"}) for name, source in sources.items()}
        cache.put(f"sources/{run.id}", "", json.dumps(named))


def recalled_sources(run: Run, cache: Cache) -> Config | None:
    """None for a run that read none."""
    if kept := cache.get(f"sources/{run.id}", ""):
        return Config.model_validate({"sources": json.loads(kept)})
    if any(step.kind in ("sql", "cypher", "search") for plan in run.plans[-1:] for step in plan.steps):
        raise GroundplanError(f"The run {run.id} needs its sources. Name them, or their configuration with --config.")
    return None
