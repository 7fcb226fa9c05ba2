"""Checks what a sentence says of a decision: who was chosen, excluded or next, in what order, and its counts."""

import re
from collections.abc import Iterator, Sequence

from groundplan.answering.claims.checks.counts import counted
from groundplan.answering.claims.checks.order import placings
from groundplan.answering.claims.evidence.amounts import Amount
from groundplan.answering.claims.evidence.facts import Choice
from groundplan.answering.claims.evidence.sheets import Cell
from groundplan.answering.claims.language.figures import DAYS, Figure, Measure
from groundplan.answering.claims.language.mentions import HEADING, Mention
from groundplan.answering.claims.language.words import Span, pattern, stems_of
from groundplan.answering.claims.proof import Proof
from groundplan.answering.claims.reading.cells import rows_named
from groundplan.answering.claims.reading.subjects import Subjects

_STANDINGS = {"chosen": "chosen", "excluded": "excluded by a rule", "next": "the runner-up"}


class Decisions:
    def __init__(self, subjects: Subjects, choice: Choice, proof: Proof) -> None:
        self._subjects, self._sentence, self._proof = subjects, subjects.sentence, proof
        self._choice, self._decision, self._sheet = choice, choice.decision, choice.options
        self._column = choice.column(choice.step.option)

    def redo(self, figure: Figure) -> Amount | None:
        results = (*self._counts(figure), *self._margins(figure))
        return next((each for each in results if figure.states(each.value, each.measure)), None)

    def check(self) -> None:
        sentence = self._sentence
        whole = Span(0, len(sentence.text))
        words = [(word, kind) for kind in _STANDINGS for word in sentence.cues(whole, kind)]
        words = [(w, kind) for w, kind in words if not any(o.holds(w) and o != w for o, _ in words)]
        if (
            not words
            and (order := re.match(r"(?:[A-Z][a-z]+|¶+)(?= (?:the )?§)", sentence.bare))
            and sentence.text[: order.end()].lower() not in ("in", "for", "at", "only", "both")
            and self._is_verb(sentence.text[: order.end()])
        ):
            words = [(Span(*order.span()), "chosen")]
        asked = re.search(r"(?i)\bshould (?:we |be |i )?([a-z]+)", self._subjects.facts.run.question or "")
        for each in re.finditer(r"\b(?:to|will be|should) ([a-z]+)\b", sentence.text) if asked and not words else ():
            words += (
                [(Span(*each.span()), "chosen")]
                if asked and stems_of(each[1]) == stems_of(asked[1]) and stems_of(each[1])
                else []
            )
        for word, kind in words:
            self._standing(word, kind, [other for other, _ in words if other != word])
        for word, place in placings(sentence):
            self._place(word, place)

    def _is_verb(self, word: str) -> bool:
        """As in "Audit A and B": the question's own verb."""
        asked = stems_of(self._subjects.facts.run.question or "") - frozenset().union(*self._subjects.facts.names.nouns)
        return bool(stems_of(word) & (asked | stems_of("visit"))) and not self._sentence.figures

    def _standing(self, word: Span, kind: str, others: Sequence[Span]) -> None:
        sentence = self._sentence
        options = self._options(word, others)
        rows = self._rows(kind)
        is_denied = sentence.is_denied(word) or bool(
            re.search(r"(?i)\bwould (?:\w+ ){0,3}$", sentence.text[: word.start])
        )
        if is_denied and re.search(r"(?i)\b(would|if)\b", sentence.text):
            return
        is_ordered = kind == "chosen" and re.search(
            r"(?i)\b(in (that |this )?order|best first|then|followed by)\b", sentence.text
        )
        places = []
        for mention in options:
            own = rows_named(self._sheet, mention) or set()
            if bool(own.intersection(rows)) == is_denied:
                self._proof.fault(
                    mention, f"{sentence.said(mention)} was {'' if is_denied else 'not '}{_STANDINGS[kind]}"
                )
                continue
            places += [at for at, row in enumerate(rows) if row in own][:1]
            self._proof.bind(mention, [self._cell(row).cite for row in sorted(own)])
            if kind == "excluded" and not is_denied:
                self._reason(mention, own)
        if is_ordered and places != sorted(places):
            self._proof.fault(word, "the options were not chosen in that order")
        elif options and not self._proof.problems:
            self._proof.settled.append(word)

    def _rows(self, kind: str) -> list[int]:
        decision = self._decision
        if kind == "next":
            margin = decision.margin
            is_tied = [row for tie in decision.ties for row in tie if margin and margin.runner_up in tie]
            return [row for row in ([margin.runner_up, *is_tied] if margin else []) if row not in decision.choice]
        return (
            decision.choice
            if kind == "chosen" and decision.take
            else decision.ranking[:1]
            if kind == "chosen"
            else decision.left_out
        )

    def _options(self, word: Span, others: Sequence[Span]) -> list[Mention]:
        """Those that the word is said of: the nearest list of options that no other such word stands closer to."""
        sentence, kind = self._sentence, self._sheet.kinds.get(self._column, -9)
        clause = sentence.clause(word)
        named = [each for each in sentence.of_kind(kind) if each.is_whole or len(each.keys) == 1]
        free = [each for each in named if not self._is_aside(sentence.listed_with(each)[0])]
        own = [each for each in free if clause.holds(each)] or [each for each in free if each.end <= word.start]
        own = [e for e in own if not any(self._parts(e, word, other) for other in others)]
        if not own:
            is_about_it = re.match(r"(?i)(it|they|both|this \w+)\b", sentence.text)
            return [each for each in sentence.carried if each.kind == kind] if is_about_it and not named else []
        before = [each for each in own if each.end <= word.start]
        is_passive = not re.match(
            r"(?: (?:the|is|are|was|were|to|[a-z]+ing|[a-z]+s)\b|[:,]|#+| )*§", sentence.bare[word.end :]
        )
        nearest = (
            before[-1]
            if before and (is_passive or len(before) == len(own))
            else next(e for e in own if e not in before)
        )
        together = sentence.listed_with(nearest)
        # Figures may stand between the names of a list: "A (4.2) and B (3.9)".
        joined = [
            e
            for e in own
            if re.fullmatch(
                r"(?:[§, ]|\([^()]*\)|\band\b|\bthen\b|first|second|followed by)*",
                sentence.bare[min(e.end, nearest.end) : max(e.start, nearest.start)],
            )
        ]
        return sorted({*together, *joined}, key=lambda each: each.start)

    def _is_aside(self, mention: Mention) -> bool:
        return bool(
            re.search(
                r"(?i)\b(?:than|ahead of|behind|unlike|over|instead of|against|despite|beating|above|below|not) $",
                self._sentence.bare[: mention.start],
            )
        )

    @staticmethod
    def _parts(mention: Mention, word: Span, other: Span) -> bool:
        return min(mention.end, word.end) <= other.start < max(mention.start, word.start) and other.distance(word) > 12

    def _reason(self, mention: Mention, rows: set[int]) -> None:
        """With several rules, the one that the sentence names must be one that excluded it."""
        rules, said = self._decision.excluded, stems_of(self._sentence.text)
        fits = [len(said & self._own_words(at)) for at in range(len(rules))]
        given = re.search(rf"{pattern('excluded')} (?:for|because|as|due to) ([^#§,;]+)$", self._sentence.bare)
        own = frozenset().union(*(stems_of(" ".join([each.because, *each.columns])) for each in rules))
        is_foreign = given and stems_of(self._sentence.text[given.start(1) :]).isdisjoint(own | stems_of("rule policy"))
        if (
            is_foreign
            or len(rules) > 1
            and max(fits)
            and not any(fit and rows.intersection(rule.rows) for fit, rule in zip(fits, rules, strict=True))
        ):
            because = next(rule.because for rule in rules if rows.intersection(rule.rows))
            self._proof.fault(mention, f"{self._sentence.said(mention)} was excluded for another reason: {because}")

    def _own_words(self, rule: int) -> frozenset[str]:
        words = [stems_of(" ".join([each.because, *each.columns])) for each in self._decision.excluded]
        return words[rule].difference(*(each for at, each in enumerate(words) if at != rule))

    def _place(self, word: Span, place: int) -> None:
        """ "Ranks second" and "the top choice", where no measure is named."""
        sentence = self._sentence
        is_of_measure = re.match(
            r"(?: place)? (?:in|on|by|for|of) (?:[a-z]+ )?¶|[ -](?:[a-z]+ )?¶", sentence.bare[word.end :]
        )
        if (
            sentence.cues(word, "highest", "lowest")
            and not re.match(r"[ -](?:rank|scor|priorit|weighted)", sentence.text[word.end :])
            or is_of_measure
        ):
            return
        options = self._options(word, [])
        if not options or self._proof.is_settled(word):
            return
        ranking = self._decision.ranking[:: -1 if sentence.cues(word, "lowest", "worst") or place < 0 else 1]
        size = next((int(e.value) for e in sentence.figures if e.is_count and e.distance(word) == 1), len(options))
        allowed = ranking[abs(place) - 1 :][: max(size, len(options))]
        if all((rows_named(self._sheet, each) or set()).intersection(allowed) for each in options):
            self._proof.bind(word, (self._cell(row).cite for row in allowed), "the decision's ranking")
        elif not sentence.of_kind(HEADING):
            self._proof.fault(word, f'"{sentence.said(word)}" does not agree with the ranking')

    def _counts(self, figure: Figure) -> Iterator[Amount]:
        sentence, decision = self._sentence, self._decision
        if not figure.is_count or figure.is_limit or figure.unit:
            return
        if any(each.start - figure.end == 1 and each.is_whole for each in sentence.of_kind(HEADING)):
            return
        later = [
            each.start
            for each in sentence.figures
            if each.start > figure.start and not re.search(r"\bof (the )?$", sentence.text[: each.start])
        ]
        after = Span(figure.end, min(later, default=len(sentence.text)))
        earlier = [each.end for each in sentence.figures if each.end <= figure.start]
        kinds = ("excluded", "eligible", "chosen", "considered", "level", "lacking")
        ahead = sorted(((w.start, kind) for kind in kinds for w in sentence.cues(after, kind)))
        behind = sorted(
            (
                (w.start, kind)
                for kind in kinds
                for w in sentence.cues(Span(max(earlier, default=0), figure.start), kind)
            )
        )
        is_next_to = behind and len(sentence.bare[behind[-1][0] : figure.start].split()) <= 2
        meant = [behind[-1][1]] if is_next_to else [kind for _, kind in ahead[:1]] or [kind for _, kind in behind[-1:]]
        if re.search(r"(?i)\b(?:of|among|from) (?:the |all )?$", sentence.text[: figure.start]):
            meant = [*meant[: bool(ahead) and ahead[0][0] - figure.end < 15], "considered"]
        groups: dict[str, list[Sequence[int]]] = {
            "considered": [range(decision.options)],
            "eligible": [decision.ranking],
            "chosen": [decision.choice],
            "excluded": self._excluded(after if ahead else sentence.clause(figure)),
            "level": list(decision.ties),
            "lacking": [decision.missing, *(rule.unknown_rows for rule in decision.excluded)],
        }
        for kind in meant or ["considered", "chosen"]:
            for rows in groups[kind]:
                yield counted([self._cell(row) for row in rows], "options")

    def _excluded(self, span: Span) -> list[Sequence[int]]:
        said, rules = stems_of(self._sentence.said(span)), self._decision.excluded
        named: list[Sequence[int]] = [rule.rows for at, rule in enumerate(rules) if said & self._own_words(at)]
        return (
            named
            if len(named) == 1
            else [*named, self._decision.left_out, *[self._decision.passed_over] * ("would" in self._sentence.text)]
        )

    def _margins(self, figure: Figure) -> Iterator[Amount]:
        sentence, decision, sheet = self._sentence, self._decision, self._sheet
        named = {row for each in self._subjects.named(figure) for row in rows_named(sheet, each) or ()}
        criteria = [self._choice.column(each.by) for each in self._choice.step.rank]

        def amount(value: float, rows: Sequence[int], working: str, measure: Measure = Measure()) -> Amount:  # noqa: B008
            return Amount(value, measure, working, tuple(Cell(sheet, row, at) for row in rows for at in criteria))

        if re.search(r"(?i)\bscor", sentence.text):
            yield from (
                amount(score, [row], "the weighted score")
                for row, score in enumerate(decision.scores)
                if row in named and score is not None
            )
        margin = decision.margin if self._may_be_the_margin(figure) else None
        if (
            margin
            and margin.gap is not None
            and named <= {margin.chosen, margin.runner_up}
            and sentence.has(Span(0, len(sentence.text)), "next", "apart")
        ):
            measure = (
                Measure(DAYS)
                if margin.unit == "days"
                else sheet.units.of(margin.chosen, self._choice.column(margin.by))
                if margin.by
                else Measure()
            )
            yield amount(margin.gap, [margin.chosen, margin.runner_up], "the margin over the runner-up", measure)
        if re.search(r"(?i)\bweight", sentence.text):
            said = stems_of(sentence.text)
            for each in self._choice.step.rank:
                if each.weight is not None and stems_of(each.by) & said:
                    yield amount(each.weight, [], "the weight in the plan", Measure(to_percent=(100,)))
        if re.search(r"(?i)\b(would|if|until)\b", sentence.text):
            for tipping in (each for each in decision.tipping if type(each.at) in (int, float)):
                if named <= {tipping.enters, tipping.leaves, tipping.row} and stems_of(tipping.by) & stems_of(
                    sentence.text
                ):
                    yield amount(tipping.at, [tipping.enters, tipping.leaves], "the point at which the choice changes")

    def _may_be_the_margin(self, figure: Figure) -> bool:
        """Not where the runner-up is said to lead."""
        sentence, margin = self._sentence, self._decision.margin
        word = self._subjects.cells.direction_word(figure, "better", "worse")
        first = next(
            (rows for each in sentence.mentions if each.is_entity and (rows := rows_named(self._sheet, each))), None
        )
        if not (word and first and margin):
            return True
        return bool(sentence.cues(word, "better" if margin.chosen in first else "worse"))

    def _cell(self, row: int) -> Cell:
        return Cell(self._sheet, row, self._column)
