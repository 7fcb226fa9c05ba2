"""Corrections that name what they replace: "silver instead of gold", "the mean, not the total"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from groundplan.core.errors import Unanswered
from groundplan.planning.followups.english import SWAP, listed, spliced
from groundplan.planning.followups.queries.question import Question


def swapped(old: Question, text: str, instead: Callable[[str], Question | None]) -> Question | None:
    """None if it is no correction. `instead` reads the new words as a follow-up by themselves.

    "Not" may also leave something out, as in "France, not Paris". So it corrects only within the same columns.
    """
    if not (swap := SWAP.fullmatch(text)):
        return None
    new, gone, may_exclude = swap["new"], re.compile(rf"(?i)(?<!\w){re.escape(swap['gone'])}(?!\w)"), bool(swap["not"])
    if len(places := list(gone.finditer(old.text))) != 1:
        if swap["gone"].lower() in listed("counts") and "C" in old.said.marks:
            edited = instead(new)
            return edited if edited and "C" not in edited.said.marks else None
        if may_exclude:
            return None
        raise Unanswered(f'That question does not say "{swap["gone"]}" just once.')

    def texts() -> Iterator[str]:
        plain = re.sub(r"(?i)^(?:(?:show|give)(?: me)? )?(?:the )?", "", new)
        if not any(each.start < places[0].start() < each.end for each in old.said.find("A+d?i?[TFM]+")):
            yield from (spliced(old.text, *places[0].span(), e) for e in (re.sub("(?i)^(in|by|for) ", "", plain), new))
        with suppress(Unanswered):  # "amount" is only the end of "total amount", or the words do not fit there
            if (edited := instead(plain)) and not gone.search(edited.text):
                yield edited.text

    def fits(other: Question) -> bool:
        columns = [{(each.on, each.holds) for each in question.facets.filters} for question in (old, other)]
        is_new = other.candidate.query != old.candidate.query or bool(old.changes(other))
        return is_new and (columns[0] == columns[1] or not may_exclude)

    if (found := old.reworded(texts(), fits)) or may_exclude:
        return found
    raise Unanswered(f'The rules cannot read "{new}" in the place of "{swap["gone"]}".')
