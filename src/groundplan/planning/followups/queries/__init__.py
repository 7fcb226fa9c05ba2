"""Follows up a query that the rules compiled.

The follow-up's words are linked as any question's are, and cut into phrases. Each phrase edits the text of the earlier
question. An edit counts only if the rules then read the new text as the old one with just that one change.
"""

import re
from collections.abc import Callable, Set
from copy import copy
from dataclasses import replace

from groundplan.core.errors import Unanswered
from groundplan.core.flow import Request
from groundplan.core.protocols import Door
from groundplan.core.words import listing
from groundplan.planning.followups.english import STEPS, listed
from groundplan.planning.followups.fragment import Fragment
from groundplan.planning.followups.queries import figures, filters, periods, shapes, swaps
from groundplan.planning.followups.queries.losses import check_nothing_is_lost
from groundplan.planning.followups.queries.marks import BOUND, GROUP, PERIOD, VALUE, Phrase
from groundplan.planning.followups.queries.question import Question, Unclear
from groundplan.planning.rules import MOST_WORDS
from groundplan.planning.rules.choosing import choose
from groundplan.planning.rules.english.tokens import tokenise
from groundplan.planning.rules.linking import MARGIN, linkings
from groundplan.planning.rules.reader import Reader, Source

Edit = Callable[[Question, Phrase, frozenset[str]], Question | None]
_MOST_LINKINGS, _MOST_PHRASES = 6, 6


def _drop(old: Question, named: Phrase, cues: Set[str]) -> Question | None:
    if named.marks[-1] == "W":
        return shapes.without_group(old) if old.facets.groups else filters.without_filter(old, named.part(-1, None))
    if not (noun := named.first("[TFUVPL]+")) or len(re.findall("[VP]", named.marks)) > 1:
        return None
    if "drop" in cues and re.search("[VP]", noun.marks) and not all(each.holds for each in old.facets.filters):
        return None  # to drop what is already left out is not to put it back
    return filters.without_filter(old, noun) or (None if "a" in named.marks else shapes.without_group(old, noun))


def _period(old: Question, new: Phrase, cues: frozenset[str]) -> Question | None:
    whole = new.first("i*a(.+)")
    periods.check_is_clear(whole or new, old, cues | ({"all"} if whole else set()))
    return filters.with_filter(old, whole or new, cues)


# In the order in which they are looked for. The number gives that in which they are made.
_EDITS: tuple[tuple[str, Edit, int], ...] = (
    ("i*(?:a|x(?=b))b?[TFU]+|i*[LW]", _drop, 0),
    (f"i*ai*P|{PERIOD}", _period, 2),
    ("vi*P", filters.with_comparison, 2),
    (BOUND, filters.with_filter, 2),
    (VALUE, filters.with_filter, 2),
    ("sb?[TFMAC]*i?D?|i?D", shapes.with_order, 5),
    (
        "b[AC]+i?[TFM]+",
        lambda old, new, cues: figures.with_figure(old, new.part(1, None), cues) if old.take else None,
        1,
    ),
    ("^wN?[TFU]+i+R$", shapes.with_leader, 4),
    (GROUP, shapes.with_group, 3),
    ("(?:wN?i*)?(?:RN|NR|R(?![FM]))|N", shapes.with_rank, 4),
    ("R[AC]*[FM]", shapes.with_extreme, 4),
    ("[ACR]+d?i?[TFM]+|A+|[TFMU]+", figures.with_figure, 1),
    ("C", lambda old, _, cues: figures.as_count(old, cues), 1),
    ("^w(?=i*(?:[VPxcS]|$))", lambda old, _, cues: figures.as_listing(old, cues), 1),
)
_FILTERS = (_period, filters.with_filter)


class Rewriter:
    """Serves one follow-up."""

    def __init__(self, earlier: str, source: str, fragment: Fragment, request: Request, door: Door) -> None:
        tokens = tokenise(f"{earlier} {fragment.text}")
        tables = choose(tokens, door, request.meanings).get(source) if len(tokens) <= 2 * MOST_WORDS else None
        self._fragment, self._old = fragment, None
        if tables:
            known = Source(door.source(source), tables, tokens)
            self._old = Question.read(earlier, lambda text: Reader(known, text, request.as_of, request.meanings))

    def whole(self) -> Question | None:
        """None if the follow-up is better taken as a question by itself. Raises Unanswered if it cannot be read."""
        if (old := self._old) is None:
            raise Unanswered("The rules can no longer read the two together.")
        check_nothing_is_lost(old, self._fragment)
        text = periods.with_steps_taken(self._fragment.text, old)
        if text.lower() in listed("reversals"):
            text = "lowest" if old.facets.descending[:1] == (True,) else "highest" if old.take else text
        if self._fragment.form != "question" and (corrected := swaps.swapped(old, text, self._instead)):
            return corrected
        readings = self._readings(old, text)
        if "drop" in self._fragment.cues and readings and filters.is_news(old, readings[0]):
            self._fragment = replace(self._fragment, cues=self._fragment.cues - {"drop", "about", "instead"})
            readings = self._readings(old, f"excluding {text}")
        if readings and (dated := periods.with_years(readings[0], old)) != readings[0].question:
            readings = self._readings(old, dated)
        found: dict[str, Question] = {}
        for edits in filter(None, map(self._edits, readings)):
            if self._is_a_question(edits):
                return None
            if new := self._edited(old, edits):
                found.setdefault(new.candidate.query, new)
        if len(found) > 1:
            raise Unclear(*(each.text for each in found.values()))
        if not found and old.take and "them" in self._fragment.cues:
            raise Unanswered(
                "It asks about the rows that were chosen, and no answer is built on an earlier one's rows."
            )
        if not found:
            raise Unanswered("The rules know its words, but not what they change.")
        new = next(iter(found.values()))
        if self._fragment.form == "phrase" and not self._fragment.leans and "figures" in old.changes(new):
            if not (old.facets.filters or old.facets.groups):
                return None
            raise Unclear(new.text, f"What is the {self._fragment.text}?")
        return new

    def _readings(self, old: Question, text: str) -> list[Phrase]:
        reader = old.reader(text)
        if not (found := linkings(reader.links, len(reader.tokens))):
            unknown = listing([f'"{reader.text(gap)}"' for gap in reader.gaps()], most=6, last="or")
            raise Unanswered(f"No table, column or stored value matches {unknown or 'its words'}.")
        close = [each for each in found[:_MOST_LINKINGS] if each.cost <= found[0].cost + MARGIN]
        return [Phrase.of(text, reader.tokens, each) for each in close]

    def _edits(self, said: Phrase) -> list[tuple[Edit, Phrase]] | None:
        """None unless every word is in a phrase, or only joins two."""
        if "restore" in self._fragment.cues:
            return [(filters.with_value_back, said)] if re.fullmatch("V[TF]?", said.marks) else None
        if not self._fragment.cues.isdisjoint({"drop", "forget"}):
            return [(_drop, said)] if re.fullmatch("[ib]*[TFUVP]+", said.marks) else None
        found, at = [], 0
        while at < len(said.marks):
            matches = ((re.compile(pattern).match(said.marks, at), edit, rank) for pattern, edit, rank in _EDITS)
            if match := next(((m.end(), edit, rank) for m, edit, rank in matches if m), None):
                found.append((match[2], match[1], said.part(at, match[0])))
            elif said.marks[at] not in "iw&":
                return None
            at = match[0] if match else at + 1
        if "filter" in self._fragment.cues and any(edit not in _FILTERS for _, edit, _ in found):
            return None
        found.sort(key=lambda each: each[0])
        return [(edit, phrase) for _, edit, phrase in found] if len(found) <= _MOST_PHRASES else None

    def _is_a_question(self, edits: list[tuple[Edit, Phrase]]) -> bool:
        """As "sales by month" is, with nothing to tie it to the one before."""
        others = [edit for edit, _ in edits if edit not in (figures.with_figure, shapes.with_rank, shapes.with_extreme)]
        has_a_noun = any(edit is figures.with_figure or phrase.marks[0] == "T" for edit, phrase in edits)
        is_told = self._fragment.form == "command" and (has_a_noun or any("T" in each.marks for _, each in edits))
        return not (self._fragment.leans or self._fragment.cues) and (is_told or (has_a_noun and bool(others)))

    def _edited(self, old: Question, edits: list[tuple[Edit, Phrase]]) -> Question | None:
        cues = self._fragment.cues | ({"whole"} if self._fragment.form in ("question", "command") else set())
        if sum(edit is figures.with_figure for edit, _ in edits) > 1:
            return None
        is_tied = self._fragment.leans or any(step.search(self._fragment.text) for step in STEPS.values())
        new = old
        for edit, phrase in edits:
            is_an_echo = is_tied and len(edits) > 1 and edit is figures.with_figure and old.names(phrase)
            if is_an_echo or (edit in _FILTERS and _repeats(new, phrase)):
                continue
            if (edited := edit(new, phrase, cues)) is None or _undoes(old, new, edited):
                return None
            new = edited
        return None if new is old and all(edit is figures.with_figure for edit, _ in edits) else new

    def _instead(self, text: str) -> Question | None:
        other = copy(self)
        other._fragment = replace(Fragment.of(f"{text} instead"), said=text)
        return other.whole()


def _undoes(old: Question, so_far: Question, new: Question) -> bool:
    """Whether a phrase of the follow-up has taken the place of another."""
    own = (so_far.facets.filters - old.facets.filters, so_far.facets.groups - old.facets.groups)
    return not (own[0] <= new.facets.filters and own[1] <= new.facets.groups)


def _repeats(old: Question, phrase: Phrase) -> bool:
    """Whether the question already says just that, as "top 3 in 2023" may repeat its year."""
    said = [(each.tag, each.value) for each in phrase.items]
    own = [(each.tag, each.value) for each in old.said.items]
    places = (at for at in range(len(own)) if own[at : at + len(said)] == said)
    is_a_condition = re.fullmatch("i*[PV]", phrase.marks) is not None
    around = (
        old.said.marks[max(at - 1, 0) : at] + old.said.marks[at + len(said) : at + len(said) + 2] for at in places
    )
    return (
        is_a_condition
        and any(not re.search("[xSO&vP]", each) for each in around)
        and all(e.holds for e in old.facets.filters)
    )
