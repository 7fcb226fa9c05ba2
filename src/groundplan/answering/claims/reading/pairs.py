"""The two amounts that a comparison, a change or a ratio is between, the one that it is said of first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal

from groundplan.answering.claims.evidence.amounts import Amount, Line, total
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.periods import Period
from groundplan.answering.claims.language.words import Span, cue, stems_of
from groundplan.answering.claims.reading.cells import agrees
from groundplan.answering.claims.reading.subjects import Subjects

Axis = Literal["time", "rows", "columns", "whole", "stated", "rule"]
_MOST_LINES, _MOST_THINGS = 40, 5000


@dataclass(frozen=True)
class Pair:
    one: Amount
    other: Amount
    axis: Axis


class Pairs:
    def __init__(self, subjects: Subjects, stated: Mapping[Figure, list[Amount]]) -> None:
        """`stated` are the sentence's figures that are borne out already."""
        self._subjects, self._sentence, self.figures = subjects, subjects.sentence, stated

    def of(self, span: Span) -> Iterator[Pair]:
        yield from self.stated(span)
        names = self._subjects.named(span)
        if rivals := list(self._rivals(span, names)):
            yield from (pair for one, other in rivals for pair in self.between_rows(span, one, other))
            if not self._sentence.has(self._sentence.clause(span), "whole", "average", "joint"):
                names = [] if any(len(self._sentence.listed_with(e)) > 1 for e in names) else names
                if not names or any(self._sentence.clause(span).holds(e) for _, other in rivals for e in other):
                    return
        yield from self.within(span, names)

    def within(self, span: Span, names: Sequence[Mention]) -> Iterator[Pair]:
        """Those that set one thing against itself, or against all."""
        lines = self._lines(span, names, self._subjects.headings(span))
        for line in lines:
            yield from self.over_time(line, span)
        yield from self._between_columns(span, names)
        for line in (
            each
            for each in lines
            if len(each.periods) > 1
            and self._subjects.near(span, PERIOD)
            and (not each.sheet.names or (self._subjects.near(span, HEADING) and not names))
        ):
            yield from (
                Pair(each, total(list(line.amounts.values())), "whole") for each in self._subjects.at(line, span)
            )
        yield from (pair for line in lines for pair in self._against_a_rule(line, span))
        for line in lines if names else ():
            yield from self._with_the_rest(line, span)
        for line in () if names else lines:
            yield from self._extremes(line, span)

    def of_each(self, span: Span, sheet: Sheet) -> Iterator[dict[int, Pair]]:
        """For each way to read it, every row's own change."""
        things: dict[tuple[str, ...], list[int]] = {}
        for row in (row for row in range(len(sheet.rows))[:_MOST_THINGS] if not sheet.is_total(row)):
            things.setdefault(Cell(sheet, row, 0).names, []).append(row)
        headings = self._subjects.near(span, HEADING)
        bases = [each for each in sheet.series if cue("base").search(sheet.headings[each[0]].text)]
        for columns in (each for each in sheet.series if each not in bases and things):
            is_named = not headings or any(
                agrees(Cell(sheet, 0, at[0]), h) is not False for h in headings for at in (columns, *bases)
            )
            found: dict[tuple[int, ...] | None, dict[int, Pair]] = {}
            for rows in things.values() if is_named else ():
                line = Line.of(sheet, columns, rows)
                against = {base: self._at_once(line, Line.of(sheet, base, rows), span, "columns") for base in bases}
                for key, pairs in {None: self.over_time(line, span), **against}.items():
                    if pair := next(pairs, None):
                        found.setdefault(key, {}).update(dict.fromkeys(rows, pair))
            yield from found.values()

    def stated(self, span: Span) -> Iterator[Pair]:
        """Between figures of its own clause or, where that has too few, of the sentence."""
        figures = sorted((each for each in self.figures if each != span), key=lambda each: each.start)
        own = [each for each in figures if self._sentence.clause(span).holds(each)]
        for first, second in combinations(own if len(own) > 1 else figures, 2):
            if own and first not in own and second not in own:
                continue
            for one, other in product(self.figures[first], self.figures[second]):
                is_later = bool(one.when and other.when and one.when < other.when)
                is_dated = bool(one.when and other.when and one.when != other.when) and not self._is_comparative(span)
                is_second = self._sentence.follows(first, "origin") or self._sentence.follows(first, "contrast")
                is_second = is_second and not self._sentence.follows(second, "contrast")
                is_turned = is_later if is_dated else is_second
                yield Pair(*((other, one) if is_turned else (one, other)), "stated")

    def over_time(self, line: Line, span: Span) -> Iterator[Pair]:
        sentence, periods = self._sentence, line.periods
        if len(periods) < 2:
            return
        named = self._subjects.near(span, PERIOD)
        named = list({each.periods: each for each in reversed(named)}.values())[::-1]
        if not named:
            yield from (
                Pair(line.amounts[periods[-1]], line.amounts[each], "time")
                for each in dict.fromkeys([periods[0], periods[-2]])
            )
            return
        own = sentence.own(span, PERIOD)
        if len(named) == 1 and sentence.follows(named[0], "origin"):  # "rose in 2024, and is 5% above 2022"
            named = [*(each for each in sentence.of_kind(PERIOD) if each.start < named[0].start), *named][-2:]
        for first, second in combinations(named, 2):
            one, other = line.at(self._in_year(first, second)), line.at(self._in_year(second, first))
            is_near = len(named) == 2 or not own or first in own or second in own
            if one and other and one.when and other.when and one.when != other.when and is_near:
                is_subject = self._is_comparative(span) and not sentence.follows(first, "origin")
                yield Pair(*((one, other) if is_subject or one.when > other.when else (other, one)), "time")
        is_one_of_many = len(own) == 1 and not any(
            sentence.follows(e, "origin") or sentence.follows(e, "between") for e in named
        )
        for mention in named if len(named) == 1 else own if is_one_of_many else ():
            yield from self._from_one(line, mention)

    def _from_one(self, line: Line, mention: Mention) -> Iterator[Pair]:
        """The other period goes without saying."""
        if (amount := line.at(mention.periods)) is None:
            return
        own = [cell.when for cell in amount.cells if cell.when]
        earlier, later = [p for p in line.periods if p < min(own)], [p for p in line.periods if p > max(own)]
        if self._sentence.follows(mention, "origin") and later:
            yield from (Pair(line.amounts[each], amount, "time") for each in dict.fromkeys([later[-1], later[0]]))
            return
        if len(set(own)) > 1:  # "rose during 2024"
            yield Pair(line.amounts[max(own)], line.amounts[min(own)], "time")
        elif earlier:
            yield Pair(amount, line.amounts[earlier[-1]], "time")
        for each in mention.periods:
            if before := line.at([Period((each.year or max(own).year) - 1, *each.parts[1:])]):
                yield from [Pair(amount, before, "time")] if len(set(own)) > 1 or "year" in self._sentence.text else []

    def _rivals(self, span: Span, names: Sequence[Mention]) -> Iterator[tuple[list[Mention], list[Mention]]]:
        """The names on each side, where the sentence sets one thing against another of its kind."""
        sentence = self._sentence
        for kind in (kind for kind in sentence.kinds if kind >= 0):
            rest, near = [each for each in names if each.kind != kind], self._subjects.near(span, kind)
            earlier = [
                each for each in (*sentence.carried, *sentence.of_kind(kind)) if each.kind == kind and each not in near
            ]
            if len(near) == 1 and (before := [e for e in earlier if e in sentence.carried or e.start < near[0].start]):
                near = [before[-1], *near] if sentence.follows(near[0], "rival") else [*near, before[-1]]
            for first, second in combinations(near, 2):
                is_meant = len(near) == 2 or first in names or second in names
                if first.keys != second.keys and is_meant and not self._qualifies(first, second):
                    is_turned = sentence.follows(first, "rival") and not sentence.follows(second, "rival")
                    is_turned = is_turned and first not in sentence.carried and not sentence.follows(first, "owner")
                    one, other = (second, first) if is_turned or self._opens_as_whole(first) else (first, second)
                    yield [*rest, one], [*rest, other]
            groups = list({tuple(sentence.listed_with(each)): None for each in near if each not in sentence.carried})
            if len(groups) == 2 and len(near) > 2:
                yield [*rest, *groups[0]], [*rest, *groups[1]]

    def between_rows(self, span: Span, one: Sequence[Mention], other: Sequence[Mention]) -> Iterator[Pair]:
        headings = self._subjects.headings(span)
        ours, theirs = self._lines(span, one, headings), self._lines(span, other, headings)
        for a, b in product(ours, theirs):
            if a.first.heading.stems == b.first.heading.stems and (a.sheet is not b.sheet or a.columns == b.columns):
                yield from self._at_once(a, b, span, "rows")

    def _between_columns(self, span: Span, names: Sequence[Mention]) -> Iterator[Pair]:
        headings, lines = self._subjects.near(span, HEADING), self._lines(span, names, [])
        headings = headings if len(headings) > 1 else self._sentence.of_kind(HEADING) or headings

        def place(line: Line) -> int | None:
            return next((at for at, each in enumerate(headings) if agrees(line.first, each)), None)

        def is_base(line: Line) -> bool:
            return bool(cue("base").search(line.first.heading.text))

        for a, b in product(lines, lines):
            first, second = place(a), place(b)
            if (
                isinstance(span, Figure)
                and span.is_limit
                and (None in (first, second) or first == second)
                and not is_base(b)
            ):
                continue  # some ratio is over a half in any table
            if a.first.heading == b.first.heading:
                continue
            is_akin = bool(a.first.heading.stems & b.first.heading.stems)
            is_linked = (
                a.sheet is b.sheet or None not in (first, second) or (is_akin and is_base(b)) or self._is_per(span, b)
            )
            if (a.sheet, a.columns) == (b.sheet, b.columns) or not is_linked:
                continue
            if first is not None and second is not None and first != second:
                is_pair = (first < second) != self._opens_as_whole(headings[min(first, second)])
                is_pair = is_pair or (is_base(b) and not is_base(a) and not self._is_comparative(span))
                is_pair = is_pair or (
                    self._is_a_share_of(span, headings[second]) and not self._is_a_share_of(span, headings[first])
                )
            elif is_base(a) != is_base(b):
                has_kin = any(not is_base(each) and each.first.heading.stems & b.first.heading.stems for each in lines)
                is_pair = is_base(b) and (
                    first is not None or ((is_akin or not has_kin) and (second is not None or len(a.sheet.series) == 2))
                )
            else:  # "30% of the orders were late"
                is_pair = isinstance(span, Figure) and (
                    not self._subjects.cells.direction_word(span, "better", "worse")
                    or bool(re.search(r"\b(from|to|at) $", self._sentence.bare[: span.start]))
                )
                is_pair = is_pair and (first is not None or second is not None or len(a.sheet.series) == 2)
            if is_pair:
                yield from self._at_once(a, b, span, "columns")

    def _with_the_rest(self, line: Line, span: Span) -> Iterator[Pair]:
        """Against the total, the average or the next in order."""
        sheet, sentence = line.sheet, self._sentence
        clause, stems = sentence.clause(span), line.first.heading.stems
        for whole in self._lines(span, [], []):
            is_same = (whole.sheet, whole.columns) == (sheet, line.columns)
            is_summary = len(whole.sheet.rows) == 1 and stems & whole.first.heading.stems and whole.sheet is not sheet
            if not (is_same or is_summary) or (is_same and whole.rows == line.rows):
                continue
            for pair in self._at_once(line, whole, span, "whole"):
                if not sentence.has(clause, "average"):
                    yield pair
                elif not self._is_another_average(clause):
                    count = len(pair.other.cells)
                    yield Pair(pair.one, pair.other.divided(count) if count > 1 else pair.other, "rows")
        if sentence.has(clause, "next", "others") and len(line.rows) == 1:
            for one in self._subjects.at(line, span):
                rest = [
                    Amount.of(c)
                    for c in sheet.cells(None, [one.cells[0].column])
                    if c.when == one.when and c.row not in line.rows
                ]
                below, above = [e for e in rest if e.value <= one.value], [e for e in rest if e.value > one.value]
                for others in (each for each in (below, above) if each):
                    yield Pair(one, min(others, key=lambda each: abs(each.value - one.value)), "rows")
                yield from [Pair(one, total(rest), "rows")] if rest else []

    def _against_a_rule(self, line: Line, span: Span) -> Iterator[Pair]:
        """A threshold from a passage or from the plan, put in the line's own terms."""
        rules = (
            each
            for f, some in self.figures.items()
            for each in some
            if not each.cells and self._sentence.clause(span).holds(f)
        )
        for rule, one in product(rules, self._subjects.at(line, span)):
            ours, its = one.measure, rule.measure
            if bool(ours.to_percent) == bool(its.to_percent) and (
                ours.unit == its.unit or not (ours.unit and its.unit)
            ):
                factor = its.to_percent[0] / ours.to_percent[0] if its.to_percent else its.scales[0] / ours.scales[0]
                yield Pair(one, replace(rule, value=rule.value * factor, measure=ours), "rule")

    def _extremes(self, line: Line, span: Span) -> Iterator[Pair]:
        clause = self._sentence.clause(span)
        if self._sentence.has(clause, "apart") or self._sentence.has(clause, "lowest", "worst"):
            for amount in self._subjects.at(line, span):
                parts = sorted(amount.cells, key=lambda each: each.value)
                yield from [Pair(Amount.of(parts[-1]), Amount.of(parts[0]), "rows")] if len(parts) > 1 else []

    def _at_once(self, one: Line, other: Line, span: Span, axis: Axis) -> Iterator[Pair]:
        for a, b in zip(self._subjects.at(one, span), self._subjects.at(other, span), strict=False):
            if a.when == b.when or not (a.when and b.when):
                yield Pair(a, b, axis)

    def _lines(self, span: Span, names: Sequence[Mention], headings: Sequence[Mention]) -> list[Line]:
        return [line for line, _ in zip(self._subjects.lines(span, names, headings), range(_MOST_LINES), strict=False)]

    def _is_another_average(self, clause: Span) -> bool:
        said = re.search(
            r"(?i)\b(industry|national|market|sector|peer|global|historical|long-\w+) average",
            self._sentence.said(clause),
        )
        return said is not None and not stems_of(said[1]) <= self._subjects.facts.known

    def _qualifies(self, first: Mention, second: Mention) -> bool:
        """As in "the change in revenue from services between 2023 and 2024"."""
        between = self._sentence.bare[first.end : second.start]
        is_joined = first.start >= 0 and re.fullmatch(
            r"(?:['’]s)? ?(?:(?:of|from|for|in|under|within|at|on) (?:the )?)?", between
        )
        return bool(is_joined) and not re.search(
            r"(?i)\b(percentage|share|proportion) of (the )?$", self._sentence.text[: first.start]
        )

    def _is_comparative(self, span: Span) -> bool:
        word = self._subjects.cells.direction_word(span)
        return (
            bool(self._sentence.cues(word, "more", "less"))
            if word
            else bool(re.search(r"\b(ratio|times|% of)\b", self._sentence.text))
        )

    def _is_per(self, span: Span, line: Line) -> bool:
        said = re.search(r"\bper ([a-z]{3,})", self._sentence.text)
        return bool(said and said[1][:4] in line.first.heading.text.lower())

    def _is_a_share_of(self, span: Span, mention: Mention) -> bool:
        return span.end <= mention.start and bool(
            re.fullmatch(r" of (?:[a-z]+ )?", self._sentence.bare[span.end : mention.start])
        )

    def _opens_as_whole(self, mention: Mention) -> bool:
        """As in "Of all orders, 3% were late"."""
        return bool(re.fullmatch(r"(?i)(?:out )?of (?:[a-z#]+ ){0,3}", self._sentence.bare[: mention.start]))

    @staticmethod
    def _in_year(mention: Mention, other: Mention) -> list[Period]:
        """ "From March to June 2024" gives the year once."""
        return [each | Period(other.periods[0].year) for each in mention.periods if other.periods]
