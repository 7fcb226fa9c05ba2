"""From the phrases of a question to its intent: a listing of rows, or figures."""

from collections.abc import Iterator
from dataclasses import replace

from groundplan.planning.rules.assembly.accounts import account_for
from groundplan.planning.rules.assembly.borrowing import refuse_borrowed
from groundplan.planning.rules.assembly.frame import DERIVED, frame_of
from groundplan.planning.rules.assembly.listing import listing
from groundplan.planning.rules.assembly.ranking import ranked_by
from groundplan.planning.rules.assembly.summary import Summary
from groundplan.planning.rules.assembly.wanted import take_figures
from groundplan.planning.rules.intent import Intent, Measure, Misread, Total
from groundplan.planning.rules.items import Items
from groundplan.planning.rules.phrases import parse
from groundplan.planning.rules.schema.tables import Field


def assemble(items: Items) -> list[Intent]:
    """What the items may ask: nearly always one thing. Raises Misread unless every item has a part in it."""
    refuse_borrowed(items)
    frame = frame_of(parse(items), items)
    figures = take_figures(frame)
    by = ranked_by(frame, figures)
    if isinstance(by, Measure) or (figures and by is None):
        intent = Summary(frame, figures, by).intent()
    elif figures or frame.says(*DERIVED, "compare"):
        raise Misread
    else:
        intent = listing(frame, by)
    account_for(items, frame, intent)
    return [replace(each, via=frame.via) for each in (intent, *_with_empty_groups(intent))]


def _with_empty_groups(intent: Intent) -> Iterator[Intent]:
    """In a lone table, the agent with the fewest urgent tickets may be one with none, or one of those with some."""
    if intent.take and intent.groups and not (intent.root or intent.having or intent.order[0].descending):
        by, table = intent.order[0].by, intent.groups[0].entity
        is_a_tally = isinstance(by, Total) and by.is_a_tally and by.where
        if is_a_tally and all(isinstance(each, Field) and each.entity is table for each in intent.groups):
            yield replace(intent, root=table)
