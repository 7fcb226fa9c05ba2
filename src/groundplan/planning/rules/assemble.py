"""From the phrases of a question to its intent: a listing of rows, or figures."""

from dataclasses import replace

from groundplan.planning.rules.frame import Frame, frame_of
from groundplan.planning.rules.intent import (
    Across,
    Compare,
    Defined,
    During,
    Formula,
    Has,
    Intent,
    Misread,
    Order,
    Product,
    Total,
    holds_of_none,
    parts_of,
)
from groundplan.planning.rules.items import Items
from groundplan.planning.rules.listing import listing
from groundplan.planning.rules.phrases import parse
from groundplan.planning.rules.schema import Entity, Field
from groundplan.planning.rules.summary import Summary
from groundplan.planning.rules.wanted import DERIVED, ranked_by, take_figures


def assemble(items: Items) -> Intent:
    """Raises Misread unless every item has a part in the intent."""
    frame = frame_of(parse(items), items)
    figures = take_figures(frame) or _tested_figures(frame)
    by = ranked_by(frame, figures)
    if isinstance(by, Total | Formula | Across) or (figures and by is None):
        intent = Summary(frame, figures, by).intent()
    elif figures or frame.says(*DERIVED, "compare"):
        raise Misread
    else:
        intent = listing(frame, by)
    _account_for_verbs(frame, intent)
    _account_for_asides(frame, intent)
    return replace(intent, via=frame.via)


def _tested_figures(frame: Frame) -> list[Total | Formula | Across]:
    """ "Which stores have over 100 orders" is answered with how many they have."""
    tests = [each for each in frame.where if isinstance(each, Has)]
    if len(frame.where) != 1 or not tests or frame.rank or not (frame.says("which") and frame.wants_figure):
        return []
    (test,), (shown,) = tests, frame.outline.shown
    if shown.value != test.subject or holds_of_none(test) or (isinstance(shown.value, Entity) and not shown.value.key):
        return []
    if frame.things != [e for e in frame.things if e is shown.value] or any(frame.excluded):
        return []
    return [test.measure, *(each for each in test.than if not isinstance(each, int | float))]


def _account_for_verbs(frame: Frame, intent: Intent) -> None:
    """In "how many products were sold", the verb relates the products to nothing that the data has."""
    parts = list(parts_of(intent))
    is_bare = len(intent.show) == 1 and not any(
        isinstance(each, Compare | During | Has | Defined | Order) for each in parts
    )
    is_bare &= all(each.fn != "sum" for each in intent.totals)
    if frame.says("verb") and is_bare and len(frame.entities) == 1 and not frame.entities[0].date:
        raise Misread
    if frame.speaks_of_money and not any(isinstance(each, Field) and each.kind == "number" for each in parts):
        raise Misread


def _account_for_asides(frame: Frame, intent: Intent) -> None:
    """Only a figure worked out from quantities is sure to be "before tax" or "without shipping"."""
    totals = [each for each in parts_of(intent) if isinstance(each, Total) and each.fn in ("sum", "avg")]
    is_gross = all(isinstance(each.of, Product) or each.of is each.entity.quantity for each in totals)
    if frame.says("ASIDE") and not (totals and is_gross):
        raise Misread(f"It is not clear what that figure includes of {frame.outline.marks['ASIDE'].value}.")
