"""Checks each word that says which of two amounts is the greater, where no figure has settled it."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.checks.arithmetic import Arithmetic
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.words import Span, cue
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import cells_for
from groundplan.answering.claims.reading.pairs import Pair, Pairs
from groundplan.answering.claims.reading.subjects import Subjects

_WORDS = ("rising", "falling", "more", "less", "better", "worse", "level")
_FLAT = 0.02


class Trends:
    def __init__(self, subjects: Subjects, pairs: Pairs, proof: Proof) -> None:
        self._subjects, self._pairs, self._proof, self._sentence = subjects, pairs, proof, subjects.sentence

    def check(self) -> None:
        sentence = self._sentence
        for word in sentence.cues(Span(0, len(sentence.text)), *_WORDS):
            if self._proof.is_settled(word) or not self._compares(word):
                continue
            groups = list(self._groups(word))
            held = [next((each for each in pairs if self._holds(word, each)), None) for pairs in groups]
            if groups and all(held):
                pairs = [each for each in held if each]
                cites = (cite for each in pairs for amount in (each.one, each.other) for cite in amount.cites)
                self._proof.bind(word, cites, "; ".join(f"{p.one.shown} against {p.other.shown}" for p in pairs[:5]))
            elif wrong := next(
                (pairs[0] for pairs, found in zip(groups, held, strict=True) if pairs and not found), None
            ):
                self._proof.fault(
                    word, f'"{sentence.said(word)}" does not hold: it is {wrong.one.shown} against {wrong.other.shown}'
                )
            elif not self._is_in_a_change(word) and self._needs_a_pair(word):
                self._proof.fault(word, f'the evidence has nothing to compare for "{sentence.said(word)}"')

    def _compares(self, word: Span) -> bool:
        """ "Higher" with nothing to be higher than is an adjective, and "growth" may be a column's name."""
        sentence = self._sentence
        clause = sentence.clause(word)
        if re.match(r" ?[/(]| or ", sentence.bare[word.end :]) or re.search(
            r"[/(] ?$| or $", sentence.bare[: word.start]
        ):
            return not sentence.cues(Span(max(0, word.start - 15), word.start), *_WORDS) and not sentence.cues(
                Span(word.end, word.end + 15), *_WORDS
            )
        if sentence.cues(word, "rising", "falling"):
            return not any(
                each.holds(word) and each.is_whole and self._is_as_written(word, each.keys)
                for each in sentence.mentions
            )
        has_other = re.search(
            r"[§¤#¶]|\b(than|average|before|previous|prior|year|every|any)\b", sentence.bare[word.end : clause.end]
        )
        is_adjective = (
            re.search(r"(?i)er$|^(more|less)$", sentence.said(word))
            and not re.search(r"\b(than|against|compared|versus)\b", sentence.bare)
            and not re.match(r" in ¤", sentence.bare[word.end :])
            and sentence.said(word).lower() not in ("over", "under")
        )
        return (
            bool(
                has_other
                or sentence.cues(word, "level")
                or re.search(r"(?i)improv|worsen|deterio", sentence.said(word))
            )
            and not is_adjective
        )

    def _is_as_written(self, word: Span, keys: frozenset[tuple[str, ...]]) -> bool:
        return any(self._sentence.said(word).lower() in key for key in keys) and not self._sentence.said(word).endswith(
            "ed"
        )

    def _groups(self, word: Span) -> Iterator[list[Pair]]:
        """For each thing that it is said of, the pairs that it may be about."""
        sentence, subjects = self._sentence, self._subjects
        clause = sentence.clause(word)
        stated = [each for each in self._pairs.stated(word) if _is_alike(each)]
        figures = [each for each in sentence.figures if clause.holds(each) and self._proof.is_settled(each)]
        if stated and len(figures) > 1:
            yield stated
            return
        names = subjects.named(word)
        listed = [
            each
            for each in names
            if each.is_whole
            and len(sentence.listed_with(each)) > 1
            and (each.start < word.start or sentence.follows(sentence.listed_with(each)[0], "placing"))
        ]
        if listed and not sentence.cues(word, "level") and not sentence.has(clause, "joint"):
            others = [each for each in names if each.kind != listed[0].kind]
            is_trend = sentence.cues(word, "rising", "falling")
            rivals = [] if is_trend else [e for e in subjects.near(word, listed[0].kind) if e not in listed]
            for mention in listed:
                found = [p for e in rivals for p in self._pairs.between_rows(word, [*others, mention], [*others, e])]
                yield found or self._meant(word, list(self._pairs.within(word, [*others, mention])))
        elif rivals := self._listed_rivals(word):
            own = [each for each in sentence.mentions if each.is_entity and each.end <= word.start][
                -1:
            ] or sentence.carried[:1]
            yield from (list(self._pairs.between_rows(word, own, [each])) for each in rivals)
        elif not names and re.search(
            r"(?i)\b(every|each|all)\b(?! (?:year|quarter|month|week))", sentence.text[clause.start : clause.end]
        ):
            for gaps in [each for sheet in subjects.facts.sheets for each in self._pairs.of_each(word, sheet)][:1]:
                yield from ([pair] for pair in gaps.values())
        elif re.search(
            r"(?i)\b(every|each) (year|quarter|month|week)|steadily|continuously|consistently",
            sentence.text[clause.start : clause.end],
        ):
            lines = [
                line
                for each in subjects.near(word, HEADING) or [None]
                for line in list(subjects.lines(word, names, [each] if each else []))[:1]
            ]
            if len(lines) == 2:
                yield from (
                    [Pair(a, b, "columns")]
                    for a, b in zip(*(subjects.during(each, word) for each in lines), strict=False)
                )
            for line in lines[: len(lines) == 1]:
                amounts = subjects.during(line, word)
                yield from ([Pair(b, a, "time")] for a, b in zip(amounts, amounts[1:], strict=False))
        elif pairs := self._meant(word, [each for each in self._pairs.of(word) if _is_alike(each)]):
            yield from self._by_measure(word, pairs)

    def _by_measure(self, word: Span, pairs: list[Pair]) -> list[list[Pair]]:
        """With no measure named, it must hold of each that the word could be said of."""
        sentence, measures = self._sentence, dict[str, list[Pair]]()
        if (
            sentence.of_kind(HEADING)
            or sentence.cues(word, "better", "worse")
            or not all(each.one.cells for each in pairs)
        ):
            return [pairs]
        for each in pairs:
            measures.setdefault(" ".join(sorted(each.one.cells[0].heading.stems)), []).append(each)
        said = sentence.said(word).lower()
        kind = (
            "durations"
            if said in ("faster", "slower", "quicker")
            else "prices"
            if said in ("cheaper", "dearer")
            else None
        )
        meant = [some for some in measures.values() if kind and cue(kind).search(some[0].one.cells[0].heading.text)]
        return meant or list(measures.values())

    def _listed_rivals(self, word: Span) -> list[Mention]:
        """The A and B of "more than A and B"."""
        sentence = self._sentence
        first = next((each for each in sentence.mentions if each.is_entity and each.start > word.start), None)
        together = sentence.listed_with(first) if first and sentence.follows(first, "rival") else []
        is_a_list = len(together) > 1 and re.search(
            r"\b(and|or)\b", sentence.bare[together[0].end : together[-1].start]
        )
        return together if is_a_list and not sentence.has(sentence.clause(word), "joint") else []

    def _meant(self, word: Span, pairs: list[Pair]) -> list[Pair]:
        pairs = [each for each in pairs if each.axis != "whole"]
        pairs = [each for each in pairs if each.axis == "rule"] or pairs
        timed = [each for each in pairs if each.axis == "time"]
        if timed and self._sentence.cues(word, "rising", "falling"):
            pairs = timed
        cells = {cell for found in self._subjects.cells.bound.values() for cell in found}
        return [each for each in pairs if cells.intersection(each.one.cells + each.other.cells)] or pairs

    def _holds(self, word: Span, pair: Pair) -> bool:
        sentence, one, other = self._sentence, pair.one.value, pair.other.value
        if sentence.cues(word, "level"):
            is_rough = re.search(r"(?i)flat|steady", sentence.said(word)) or re.search(
                r"(?i)(roughly|about|almost|nearly|broadly|virtually) $", sentence.text[: word.start]
            )
            return (abs(one - other) <= _FLAT * bool(is_rough) * abs(other)) != sentence.is_denied(word)
        ways = {Arithmetic.way_of(self._subjects, word, pair.one)}
        if re.search(r"(?i)^(lead|led|ahead|behind|trail|outrank)", sentence.said(word)):
            ways.add(1 if sentence.cues(word, "better") else -1)
        if one <= 0 and other < 0 and sentence.is_of_outgoings:
            ways = {1, -1}
        is_met = one == other and sentence.said(word).lower().startswith("me")
        return any((is_met or (one - other) * way > 0) != sentence.is_denied(word) for way in ways)

    def _is_in_a_change(self, word: Span) -> bool:
        """Whether a column of changes settles it, by its sign."""
        cells, way = self._subjects.cells, Arithmetic.way_of(self._subjects, word, None)
        said = {kind: each for kind, each in cells.said_of(word).items() if kind != HEADING}
        found = [
            c
            for sheet in cells.facts.sheets
            for c in cells_for(sheet, said)
            if cells.is_a_change(c) and cells.is_identified(c, word, said)
        ]
        if agreeing := [each for each in found if (each.value * way > 0) != self._sentence.is_denied(word)]:
            self._proof.bind(word, [agreeing[0].cite])
        elif found:
            self._proof.fault(word, f'"{self._sentence.said(word)}" does not hold: the {found[0]} is {found[0].shown}')
        return bool(found)

    def _needs_a_pair(self, word: Span) -> bool:
        sentence = self._sentence
        clause = sentence.clause(word)
        is_about_rows = any(
            clause.holds(e)
            for e in (*self._subjects.cells.bound, *(m for m in sentence.mentions if m.is_whole and m.kind != PERIOD))
        )
        is_verb = sentence.cues(word, "rising", "falling") and re.fullmatch(
            r"(?i)rose|grew|fell|shrank|(?:increas|decreas|declin|climb|jump|surg)\w*ed", sentence.said(word)
        )
        return is_about_rows and bool(
            is_verb
            or re.match(
                r"[ a-z¶]* than (?:in )?[§¤]| (?:than )?(?:[a-z]+ ){0,2}(?:average|budget|target|forecast)",
                sentence.bare[word.end :],
            )
        )


def _is_alike(pair: Pair) -> bool:
    """A weight is not more or less than a share."""
    one, other = pair.one, pair.other
    if one.is_tally or other.is_tally:
        return False
    if pair.axis == "stated" and one.cells and other.cells:
        a, b = one.cells[0].heading, other.cells[0].heading
        if a.stems != b.stems and not (a.stems & b.stems or any(cue("base").search(each.text) for each in (a, b))):
            return False
    return bool(one.measure.to_percent) == bool(other.measure.to_percent) or pair.axis != "stated"
