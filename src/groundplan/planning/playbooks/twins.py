"""Playbooks with the same `asks`, written for different kinds of source. The one that can run here answers."""

from collections.abc import Sequence
from contextlib import suppress

from groundplan.core.errors import GroundplanError
from groundplan.core.plan import CypherStep, Plan, SearchStep, SqlStep, ToolStep
from groundplan.core.protocols import Door
from groundplan.sql.names import check_names
from groundplan.sql.parse import parse

_ORDER = ("tool", "cypher", "search", "sql")  # the first is the last resort


def twins_of(playbook: Plan, playbooks: Sequence[Plan]) -> list[Plan]:
    """Two of the same kinds are rivals instead, between which nothing chooses."""
    return [each for each in playbooks if _asks(each) == _asks(playbook) and _kinds(each) != _kinds(playbook)]


def standing(playbooks: Sequence[Plan], door: Door) -> list[Plan]:
    """Without each that gives way to a twin. A review that one of them requires holds for the other."""
    kept = []
    for playbook in playbooks:
        twins = twins_of(playbook, playbooks)
        if twins and _rank(playbook, door) > min(_rank(twin, door) for twin in twins):
            continue
        is_held = not playbook.review and any(twin.review for twin in twins)
        kept.append(playbook.model_copy(update={"review": "required"}) if is_held else playbook)
    return kept


def _asks(playbook: Plan) -> set[str]:
    return {" ".join(ask.lower().split()) for ask in playbook.asks}


def _kinds(playbook: Plan) -> list[bool]:
    return [any(step.kind == kind for step in playbook.steps) for kind in _ORDER]


def _rank(playbook: Plan, door: Door) -> tuple[bool, list[bool]]:
    return not _can_run(playbook, door), _kinds(playbook)


def _can_run(playbook: Plan, door: Door) -> bool:
    with suppress(GroundplanError):
        for step in playbook.steps:
            match step:
                case SqlStep():
                    view = door.source(step.source)
                    check_names(parse(step.query, view.dialect), view.catalog().columns)
                case CypherStep():
                    door.graph(step.source).columns(step.query)
                case SearchStep():
                    door.documents.sources(step.source)
                case ToolStep():
                    door.tools.spec(step.tool)
        return True
    return False
