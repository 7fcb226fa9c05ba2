"""Whether passages give different values for one thing."""

from collections.abc import Iterable, Sequence

from groundplan.text.quantities import SPANS
from groundplan.text.statements import Statement
from groundplan.text.terms import content_terms, name_key

_CLOSE = 0.04  # in fit


def best_first(found: Iterable[Statement]) -> list[Statement]:
    """Of two that fit alike, the one with less else to say. The search's order settles the rest."""
    usable = (each for each in found if not each.other_subject)
    return sorted(
        usable, key=lambda each: (len(each.missing), -round(each.fit, 2), len(content_terms(each.clause)) // 4)
    )


def rivals_of(best: Statement, found: Sequence[Statement]) -> list[Statement]:
    """A document seldom contradicts itself, so there a rival must fit as well. Another one may word it differently."""
    rivals: dict[tuple[object, ...], Statement] = {}
    for each in best_first(found):
        if each.document == best.document:
            competes = each.fit >= best.fit - _CLOSE and set(each.missing) <= set(best.missing)
        else:
            first = next((other for key, other in rivals.items() if key[0] == each.document), each)
            worded = len(each.missing) <= max(len(best.missing), 1) and each.fit >= min(0.66, best.fit - _CLOSE)
            competes = worded and each.fit >= first.fit - _CLOSE
        if competes and _kind(best) == _kind(each):
            rivals.setdefault((each.document, _amount(each)), each)
    return [each for each in rivals.values() if _amount(each) != _amount(best)]


def _kind(statement: Statement) -> str | None:
    unit = statement.quantity and statement.quantity.unit
    return None if not unit else "time" if unit.kind in SPANS else unit.kind


def _amount(statement: Statement) -> object:
    """The same for 48 hours and two days."""
    if (quantity := statement.quantity) and quantity.unit:
        return quantity.value * quantity.unit.size, quantity.unit.kind
    if statement.value is None or isinstance(statement.value, str):
        return name_key(statement.written).removeprefix("the ")
    return statement.value
