"""From the phrases of a question to its intent: a listing of rows, or figures."""

from dataclasses import replace

from groundplan.planning.rules.assembly.accounts import account_for
from groundplan.planning.rules.assembly.frame import DERIVED, frame_of
from groundplan.planning.rules.assembly.listing import listing
from groundplan.planning.rules.assembly.ranking import ranked_by
from groundplan.planning.rules.assembly.summary import Summary
from groundplan.planning.rules.assembly.wanted import take_figures
from groundplan.planning.rules.intent import Intent, Measure, Misread
from groundplan.planning.rules.items import Items
from groundplan.planning.rules.phrases import parse


def assemble(items: Items) -> Intent:
    """Raises Misread unless every item has a part in the intent."""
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
    return replace(intent, via=frame.via)
