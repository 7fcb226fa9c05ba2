"""Whether passages give different values for one thing."""

from collections.abc import Iterable, Sequence

from groundplan.text.quantities import SPANS
from groundplan.text.statements import Statement
from groundplan.text.terms import name_key

_CLOSE = 0.04  # in fit


def best_first(found: Iterable[Statement]) -> list[Statement]:
    """One that says more than was asked may be a special case. The search's order settles ties."""
    usable = (each for each in found if not each.other_subject)
    return sorted(usable, key=lambda each: (len(each.missing), round(0.06 * min(each.extra, 2) - each.fit, 2)))


def rivals_of(best: Statement, found: Sequence[Statement]) -> list[Statement]:
    """Those with another value that fit as well or, in another document, nearly so."""

    def competes(each: Statement) -> bool:
        if each.document != best.document:
            return len(each.missing) <= len(best.missing)
        is_plainer = each.extra < best.extra and each.quote != best.quote
        return (each.fit >= best.fit - _CLOSE or is_plainer) and set(each.missing) <= set(best.missing)

    ranked = [each for each in best_first(found) if competes(each) and _kind(each) == _kind(best)]
    firsts = {each.document: each for each in reversed(ranked)}
    return differing(best, [each for each in ranked if each.document == best.document or each is firsts[each.document]])


def differing(best: Statement, others: Sequence[Statement]) -> list[Statement]:
    """Once for each value that a document gives."""
    comparable = (each for each in reversed(others) if _kind(each) == _kind(best) and _amount(each) != _amount(best))
    return list({(each.document, _amount(each)): each for each in comparable}.values())[::-1]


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
