"""Checks "highest", "second-lowest", "ranks third" and "followed by" against all that the thing is ranked among."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from groundplan.answering.claims.evidence.amounts import Amount, Line
from groundplan.answering.claims.evidence.sheets import Cell, Sheet
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import LISTS, Span, cue, listed, pattern, stems_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import agrees, rows_named
from groundplan.answering.claims.reading.pairs import Pairs
from groundplan.answering.claims.reading.subjects import Subjects
from groundplan.core.result import figure

_ORDINALS = LISTS["ordinals"].split()
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d\d?(?:st|nd|rd|th))"
_PLACED = re.compile(
    rf"\b(?:(?:rank(?:s|ed|ing)?|c[ao]mes?|placed?|finish(?:es|ed)|is|was|sits|stands) (?:in )?(?P<a>{_ORDINAL}|last)"
    rf"(?=[,.;]| place| (?:with|at|on|in|by|for|and|among|overall|of)\b|$)|in (?P<b>{_ORDINAL}|last) place)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Ranking:
    """Each contender's amount, with more meaning nearer to the front."""

    amounts: dict[Hashable, tuple[float, Amount]]

    def places(self, key: Hashable) -> range:
        """From 1. Those that tie share theirs."""
        own = self.amounts[key][0]
        values = [value for value, _ in self.amounts.values()]
        return range(1 + sum(each > own for each in values), 1 + sum(each >= own for each in values))

    @property
    def leader(self) -> Amount:
        return max(self.amounts.values(), key=lambda each: each[0])[1]


def placings(sentence: Sentence) -> Iterator[tuple[Span, int]]:
    """The words that claim a place in an order, and that place. -1 is the last."""
    for word in sentence.cues(Span(0, len(sentence.text)), "highest", "lowest", "best", "worst"):
        said = re.search(rf"(?i)\b({_ORDINAL}|next)[ -]$", sentence.text[: word.start])
        has_object = sentence.cues(word, "better", "more") and re.match(
            r" (?:to\b|(?:the )?[§¤#])", sentence.bare[word.end :]
        )
        if not has_object and not (said and said[1].lower() == "next"):
            yield Span(said.start() if said else word.start, word.end), _place(said[1]) if said else 1
    for each in _PLACED.finditer(sentence.bare):
        yield Span(*each.span("a" if each["a"] else "b")), _place(each["a"] or each["b"])


class Order:
    def __init__(self, subjects: Subjects, pairs: Pairs, proof: Proof) -> None:
        self._subjects, self._pairs, self._proof = subjects, pairs, proof
        self._sentence, self._facts, self._cells = subjects.sentence, subjects.facts, subjects.cells

    def check(self) -> None:
        for word, place in placings(self._sentence):
            if not self._proof.is_settled(word) and not self._is_a_label(word):
                self._check(word, place)

    def _is_a_label(self, word: Span) -> bool:
        """As in a column "max_load", or the "minimum" of a rule."""
        said = self._sentence.said(word)
        kind = "highest" if cue("highest").search(said) else "lowest"
        headings = (each.text for sheet in self._facts.sheets for each in sheet.headings)
        is_heading = any(each.overlaps(word) for each in self._sentence.of_kind(HEADING))
        is_rule = (
            said.lower() in ("maximum", "minimum", "latest", "earliest") and said.lower() in self._facts.text.lower()
        )
        is_range = re.search(
            rf"{pattern('highest', 'best')} (?:\w+ )?and (?:the )?{pattern('lowest', 'worst')}", self._sentence.bare
        )
        is_its_name = (
            any(cue(kind).search(each.heading.text) for each in self._figured(word))
            and len(self._figured(word)[0].sheet.rows) == 1
        )
        return (
            is_rule
            or is_its_name
            or bool(
                is_range
                and Span(*is_range.span()).holds(word)
                and not any(e.is_entity for e in self._sentence.mentions)
            )
            or (is_heading and any(cue(kind).search(each) or re.search(r"(?i)\bm(ax|in)\b", each) for each in headings))
        )

    def _check(self, word: Span, place: int) -> None:
        sentence, failure = self._sentence, None
        size = self._size(word)
        for ranking, subjects in self._rankings(word, place):
            wanted = len(ranking.amounts) if place < 0 else place
            reach = size or (max(2, len(ranking.amounts) // 2) if sentence.follows(word, "one_of") else 0)
            allowed = set(range(wanted, wanted + max(reach, len(subjects))))
            if all(
                key in ranking.amounts and bool(allowed.intersection(ranking.places(key))) != sentence.is_denied(word)
                for key in subjects
            ):
                if self._followers_hold(word, ranking, wanted + len(subjects)):
                    cites = (cite for _, amount in ranking.amounts.values() for cite in amount.cites)
                    self._proof.bind(word, cites, f"a ranking of {len(ranking.amounts):,}")
                    return
            failure = failure or ranking
        said = sentence.said(word)
        if failure:
            leader = failure.leader.cells[0]
            self._proof.fault(word, f'"{said}" does not hold: {leader}, at {leader.shown}, comes first')
        elif self._is_claimed(word):
            self._proof.fault(word, f'the evidence has no whole ranking that bears out "{said}"')

    def _size(self, word: Span) -> int:
        """The 3 of "the top 3" and "the 3 highest"."""
        for each in self._sentence.figures:
            between = self._sentence.bare[min(each.end, word.end) : max(each.start, word.start)]
            is_next = each.start < word.start or self._sentence.said(word).lower() in ("top", "bottom", "best", "worst")
            if each.is_count and is_next and re.fullmatch(r"[ -]|(?<=) [a-z§¶]+ with the ", between):
                return int(each.value)
        return 0

    def _is_claimed(self, word: Span) -> bool:
        """Whether it is said of something in the tables, as "the most" in "the most we can say" is not."""
        is_plain = self._sentence.cues(word, "highest", "lowest") and not re.search(
            r"(?i)most|least", self._sentence.said(word)
        )
        clause = self._sentence.clause(word)
        has_subject = any(
            clause.holds(each)
            for each in (*self._cells.bound, *self._sentence.mentions)
            if not isinstance(each, Mention) or each.is_entity and each.is_whole
        )
        is_plain = (
            is_plain
            or self._sentence.cues(word, "highest", "lowest")
            and re.match(r" [a-z]+", self._sentence.bare[word.end :])
            and self._sentence.bare[: word.start].endswith("the ")
        )
        is_plain = is_plain or (bool(self._figured(word)) and not self._subjects.named(word))
        return bool(has_subject and (is_plain or self._sentence.attached(word, HEADING)) and not self._size(word))

    def _rankings(self, word: Span, place: int) -> Iterator[tuple[Ranking, list[Hashable]]]:
        sentence = self._sentence
        names = [
            each
            for each in self._subjects.named(word)
            if not sentence.follows(each, "rival")
            or sentence.own(word, each.kind) == [each]
            or sentence.follows(each, "owner")
        ]
        periods = sentence.attached(word, PERIOD)
        figured = self._figured(word)
        for sheet in self._facts.sheets:
            if self._is_outranked(sheet, word) or not sheet.rows:
                continue
            if ratio := self._ratio(sheet, word):
                yield from self._of_ratios(word, sheet, ratio, [each for each in names if rows_named(sheet, each)])
            for columns in () if ratio else self._measures(sheet, word, figured):
                for way in self._ways(word, sheet, columns):
                    if not self._is_ranked(sheet, columns[0], way, word):
                        continue
                    own = [each for each in names if rows_named(sheet, each)]
                    is_timed = sheet.periodic or len(columns) > 1
                    if not (is_timed and self._is_of_time(word, own)):
                        yield from self._of_things(word, sheet, columns, way, own, figured)
                    if self._may_be_of_time(word, own):
                        yield from self._of_periods(word, sheet, columns, way, own, periods, figured)

    def _ratio(self, sheet: Sheet, word: Span) -> tuple[int, int] | None:
        """The two columns of "the highest sales per visit", or of a ratio that the sentence states."""
        sentence = self._sentence
        for said, (amount, *_) in self._pairs.figures.items():
            is_ratio = (
                " ÷ " in amount.shown
                and len(amount.cells) == 2
                and not self._is_apart(word, said)
                and sentence.clause(word).holds(said)
            )
            if is_ratio and len({(each.sheet, each.row) for each in amount.cells}) == 1 and " − " not in amount.shown:
                own = [sheet.headings.index(each.heading) for each in amount.cells if each.heading in sheet.headings]
                return (own[0], own[1]) if len(own) == 2 else None
        for one, other in pairwise(sentence.of_kind(HEADING)):
            if 0 <= one.start - word.end < 12 and sentence.text[one.end : other.start] == " per ":
                columns = [[at for at in sheet.measures if agrees(Cell(sheet, 0, at), each)] for each in (one, other)]
                return (columns[0][0], columns[1][0]) if all(columns) else None
        return None

    def _of_ratios(
        self, word: Span, sheet: Sheet, columns: tuple[int, int], names: Sequence[Mention]
    ) -> Iterator[tuple[Ranking, list[Hashable]]]:
        periods = self._sentence.attached(word, PERIOD)
        ratios: dict[Hashable, tuple[float, Amount]] = {}
        for row in self._field(sheet, word) if sheet.is_whole else ():
            cells = list(sheet.cells([row], columns))
            if len(cells) == 2 and cells[1].value and all(agrees(cells[0], each) is not False for each in periods):
                one, other = map(Amount.of, cells)
                ratio = one.value / other.value
                ratios[row] = ratio, one.combined(other, ratio, one.measure, figure(ratio))
        for way, rows in product(
            self._ways(word, sheet, columns), self._subjects.rows(sheet, names, word) if names else ()
        ):
            if own := [row for row in rows if row in ratios]:
                yield (
                    Ranking({row: (value * way, amount) for row, (value, amount) in ratios.items()}),
                    [max(own, key=lambda row: ratios[row][0] * way)],
                )

    def _figured(self, word: Span) -> list[Cell]:
        """The cells of the figure that it describes."""
        sentence = self._sentence
        near = [
            each for each in self._cells.bound if sentence.clause(word).holds(each) and not self._is_apart(word, each)
        ]
        after = [each for each in near if each.start > word.start]
        nearest = min(after or near, key=word.distance, default=None)
        return self._cells.bound[nearest] if nearest else []

    def _is_apart(self, word: Span, figure: Span) -> bool:
        between = self._sentence.bare[min(word.end, figure.end) : max(word.start, figure.start)]
        return bool(re.search(rf"{pattern('contrast', 'highest', 'lowest')}|\bahead\b|\bfollowed\b", between))

    def _measures(self, sheet: Sheet, word: Span, figured: Sequence[Cell]) -> list[tuple[int, ...]]:
        sentence = self._sentence
        is_dated = re.search(r"(?i)latest|earliest|newest|oldest", sentence.said(word)) or re.match(
            r" recent| ago|.* ago\b", sentence.text[word.end :]
        )
        if is_dated:
            return [(at,) for at in sheet.dates]
        close = [
            e
            for e in sentence.of_kind(HEADING)
            if e.end > word.start
            and re.fullmatch(r"[ -]*(?:[a-z]+[ -]){0,3}", sentence.bare[word.end : max(e.start, word.end)])
            and not re.search(r"\b(with|and|at)\b", sentence.bare[word.end : e.start])
        ]
        changes = [each for each in sheet.series if self._cells.is_a_change(Cell(sheet, 0, each[0]))]
        if self._trend(word) and changes and not close:
            return [
                each for each in changes if any(cell.heading == sheet.headings[each[0]] for cell in figured)
            ] or changes
        if not close and figured:
            stems = {cell.heading.stems for cell in figured}
            return [each for each in sheet.series if any(sheet.headings[at].stems in stems for at in each)]
        headings = close[:1] or self._subjects.headings(word)
        named = [
            each
            for each in sheet.series
            if sheet.rows and any(agrees(Cell(sheet, 0, each[0]), h) is not False for h in headings)
        ]
        if headings:
            return named
        noun = re.match(
            r"(?: (?!(?:in|of|on|at|with|among|overall|and|by|for|was|is)\b)[a-z]+)+", sentence.bare[word.end :]
        )
        if (
            noun
            and sentence.cues(word, "highest", "lowest")
            and stems_of(noun[0]).isdisjoint(self._facts.known | listed("computing") | listed("plain"))
            and not self._trend(word)
        ):
            return []
        if self._sentence.of_kind(PERIOD) and (
            dated := [each for each in sheet.series if sheet.headings[each[0]].period]
        ):
            return dated
        sorted_by = [each for each in sheet.series if sheet.order and sheet.order[0] in each]
        return sorted_by or sheet.series

    def _ways(self, word: Span, sheet: Sheet, columns: Sequence[int]) -> list[int]:
        sentence, said = self._sentence, self._sentence.said(word).lower()
        cell = Cell(sheet, 0, columns[0])
        polarity = self._facts.polarity(cell)
        if cell.is_date:
            return [-1 if re.search(r"earliest|oldest|longest|least", said) else 1]
        if re.search(r"fastest|quickest|slowest", said):
            is_time = cue("durations").search(cell.heading.text) and not self._trend(word)
            return [(1 if "slow" in said else -1) * (1 if is_time else -1)]
        if sentence.cues(word, "highest", "lowest"):
            return [1 if sentence.cues(word, "highest") else -1]
        way = -1 if sentence.cues(word, "worst") else 1
        is_judged = re.search(r"best|worst|strongest|weakest|poorest", said)
        return [way * polarity] if is_judged else list({way, way * polarity})

    def _trend(self, word: Span) -> int:
        """1 for "the largest rise" and "grew the most", -1 for a fall."""
        near = [
            e
            for e in self._sentence.cues(self._sentence.clause(word), "rising", "falling")
            if re.fullmatch(
                r"[ -]*(?:[^\W\d]+[ -]|[¶%]+ ){0,3}",
                self._sentence.bare[min(e.end, word.end) : max(e.start, word.start)],
            )
            and not re.search(
                r"\b(and|but|at|with)\b", self._sentence.bare[min(e.end, word.end) : max(e.start, word.start)]
            )
        ]
        return 0 if not near else 1 if self._sentence.cues(near[0], "rising") else -1

    def _is_outranked(self, sheet: Sheet, word: Span) -> bool:
        """The chosen rows are not the field, unless the sentence says so."""
        return bool(sheet.evidence.decision) and not self._subjects.is_among(sheet, word)

    def _is_ranked(self, sheet: Sheet, column: int, way: int, word: Span) -> bool:
        """The first rows of a longer result show its top, and nothing of its bottom."""
        if len(sheet.rows) == 1 and sheet.order is None:
            query = (sheet.evidence.query or "").lower()
            return ("max(" if way > 0 else "min(") in query or len(sheet.series) < len(sheet.measures)
        if sheet.is_whole or sheet.evidence.decision or self._subjects.is_among(sheet, word):
            return True
        return sheet.order is not None and sheet.order[1] == way and sheet.order[0] in (column, None)

    def _of_things(
        self,
        word: Span,
        sheet: Sheet,
        columns: tuple[int, ...],
        way: int,
        names: Sequence[Mention],
        figured: Sequence[Cell],
    ) -> Iterator[tuple[Ranking, list[Hashable]]]:
        sentence = self._sentence
        among = [each for each in names if sentence.follows(each, "within") and len(rows_named(sheet, each) or ()) > 1]
        among = among if len({each.kind for each in names}) > 1 else []
        subjects = [each for each in names if each not in among]
        rows = [
            row for row in self._field(sheet, word) if all(row in (rows_named(sheet, each) or ()) for each in among)
        ]
        is_named = any(each.is_whole for each in self._subjects.named(word) if each not in among)
        if not subjects:
            own = [cell for cell in figured if cell.sheet is sheet and cell.column in columns]
            if own and not is_named or own and all(agrees(own[0], e) is None for e in self._subjects.named(word)):
                cells = list(sheet.cells(rows, [own[0].column]))
                then = [each for each in cells if each.when == own[0].when]
                cells = then if len(then) > 1 and sentence.of_kind(PERIOD) else cells
                yield Ranking({cell.row: (cell.value * way, Amount.of(cell)) for cell in cells}), [own[0].row]
            return
        kinds = {each.kind for each in subjects}
        at = [column for column in sheet.names if sheet.kinds[column] in kinds]
        groups: dict[Hashable, list[int]] = {}
        for row in rows:
            groups.setdefault(tuple(str(sheet.rows[row][column]) for column in at), []).append(row)
        first = [each for each in subjects if each.kind == subjects[0].kind]
        keys: list[Hashable] = []
        for mention in first:
            meant = self._subjects.rows(sheet, [mention, *(e for e in subjects if e.kind != mention.kind)], word)
            keys += [tuple(str(sheet.rows[each[0]][column]) for column in at) for each in meant[:1]]
        if not keys:
            return
        lines = {key: line for key, own_rows in groups.items() if (line := Line.of(sheet, columns, own_rows)).amounts}
        for amounts in self._standings(word, lines, figured):
            ranking = Ranking({key: (value * way, amount) for key, (value, amount) in amounts.items()})
            yield from [(ranking, keys)] if amounts else []

    def _standings(
        self, word: Span, lines: dict[Hashable, Line], figured: Sequence[Cell]
    ) -> Iterator[dict[Hashable, tuple[float, Amount]]]:
        trend, first = self._trend(word), next(iter(lines.values()), None)
        if first is None:
            return
        if trend and not self._cells.is_a_change(first.first):
            for gaps in self._pairs.of_each(word, first.sheet):
                pairs = {key: gaps[line.rows[0]] for key, line in lines.items() if line.rows[0] in gaps}
                if not re.search("fastest|quickest|slowest", self._sentence.said(word)):
                    yield {key: (trend * (p.one.value - p.other.value), p.one) for key, p in pairs.items()}
                yield {
                    key: (trend * (p.one.value - p.other.value) / abs(p.other.value), p.one)
                    for key, p in pairs.items()
                    if p.other.value
                }
            return
        found = {key: self._subjects.at(line, word) for key, line in lines.items()}
        for at in range(max(map(len, found.values()))):
            yield {
                key: (each[min(at, len(each) - 1)].value * (trend or 1), each[min(at, len(each) - 1)])
                for key, each in found.items()
                if each
            }
        if any(len(each.cells) > 1 for some in found.values() for each in some[-1:]) and (
            figured or first.first.is_date or len(first.sheet.names) == 1 and not first.periods
        ):
            for pick in (max, min):
                cells = {key: pick(some[-1].cells, key=lambda cell: cell.value) for key, some in found.items() if some}
                yield {key: (cell.value, Amount.of(cell)) for key, cell in cells.items()}

    def _field(self, sheet: Sheet, word: Span) -> list[int]:
        rows = [row for row in range(len(sheet.rows)) if not sheet.is_total(row)]
        is_eligible = (
            self._sentence.has(Span(0, self._sentence.clause(word).end), "eligible", "chosen")
            or self._sentence.has(Span(0, word.start), "excluded")
            and not self._sentence.has(Span(word.start, len(self._sentence.text)), "excluded")
            and re.match(r"(?i)(after|once|with|excluding)\b", self._sentence.text)
        )
        is_eligible = is_eligible or re.search(
            r"(?i)\b(among|of) (?:[a-z]+ ){1,2}(with|that|who|which|not)\b", self._sentence.bare
        )
        choice = next((each for each in self._facts.choices if each.options is sheet), None)
        is_its_own = choice and any(
            (rows_named(sheet, e) or set()) & choice.excluded for e in self._subjects.named(word)
        )
        return (
            [row for row in rows if row not in choice.excluded] if choice and is_eligible and not is_its_own else rows
        )

    def _is_of_time(self, word: Span, names: Sequence[Mention]) -> bool:
        bare = self._sentence.bare
        is_bare = re.search(r"(?:(?:was|were|is|are)(?: at)?|its|their) $", bare[: word.start]) or re.match(
            r"peak|bottom", bare[word.start :]
        )
        return (
            bool(is_bare)
            and all(each.start < word.start for each in names)
            and bool(names)
            and bool(self._sentence.of_kind(PERIOD))
        )

    def _may_be_of_time(self, word: Span, names: Sequence[Mention]) -> bool:
        """ "A had the highest sales in 2024" sets A against others, and "A's sales were highest in 2024" may not."""
        bare = self._sentence.bare
        is_of_a_period = re.match(r"[ ¶-]*(?:[a-z]+ )?(?:year|quarter|month|week|day)\b", bare[word.end :])
        has_subject = any(each.start < word.start and each not in self._sentence.carried for each in names)
        return (
            bool(is_of_a_period)
            or not (has_subject and bare[: word.start].endswith("the "))
            or bool(re.match(r" in ¤", bare[word.end :]))
        )

    def _of_periods(
        self,
        word: Span,
        sheet: Sheet,
        columns: tuple[int, ...],
        way: int,
        names: Sequence[Mention],
        periods: Sequence[Mention],
        figured: Sequence[Cell],
    ) -> Iterator[tuple[Ranking, list[Hashable]]]:
        trend = self._trend(word)
        for rows in self._subjects.rows(sheet, names, word):
            line = Line.of(sheet, columns, rows)
            amounts: dict[Hashable, tuple[float, Amount]] = {
                when: (line.amounts[when].value * way, line.amounts[when]) for when in line.periods
            }
            if trend and line.amounts and not self._cells.is_a_change(line.first):
                steps = zip(line.periods, line.periods[1:], strict=False)
                amounts = {
                    b: (trend * way * (line.amounts[b].value - line.amounts[a].value), line.amounts[b])
                    for a, b in steps
                }
            meant = [
                [when for when in line.periods if any(each.meets(when) for each in mention.periods)]
                for mention in periods
            ]
            single: list[Hashable] = [each[0] for each in meant if len(each) == 1]
            own: list[Hashable] = [
                cell.when for cell in figured if cell.sheet is sheet and cell.row in rows and cell.when
            ][:1]
            if len(amounts) > 1 and (subjects := (single[-1:] if trend else own or single) or own):
                yield Ranking(amounts), subjects

    def _followers_hold(self, word: Span, ranking: Ranking, place: int) -> bool:
        sentence = self._sentence
        said = re.search(r"\bfollowed (?:closely )?by\b", sentence.bare[word.end :])
        if said is None:
            return True
        start = word.end + said.end()
        stop = min(
            (e.start for e in sentence.cues(Span(start, len(sentence.text)), "highest", "lowest", "contrary")),
            default=len(sentence.text),
        )
        later = [
            each for each in sentence.mentions if start <= each.start < stop and each.kind != HEADING and each.is_whole
        ]
        for offset, mention in enumerate(each for each in later if each.kind == later[0].kind):
            keys = [key for key, (_, amount) in ranking.amounts.items() if agrees(amount.cells[0], mention)]
            if not any(place + offset in ranking.places(key) for key in keys):
                return False
        return True


def _place(said: str) -> int:
    said = said.lower()
    return -1 if said == "last" else 1 + _ORDINALS.index(said) if said in _ORDINALS else int(said[:-2])
