"""Whether a passage supports a sentence: by its words, figures, dates and names, with nothing turned round.

This reads words and not meaning, so it asks a sentence to stay close to its passage.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import product

from groundplan.answering.claims.evidence.amounts import Amount
from groundplan.answering.claims.language.figures import Figure, unit_of
from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.periods import Period
from groundplan.answering.claims.language.sentence import Sentence, plain_sentence
from groundplan.answering.claims.language.words import LISTS, Span, blanked, cue, key_of, listed, stem, stems_of
from groundplan.core.run import Passage, PassageCite
from groundplan.text.quantities import SPANS
from groundplan.text.sentences import sentences
from groundplan.text.terms import STOP_WORDS, is_english

_ENOUGH = 0.6  # of a sentence's words
_DEGREES = [
    ("rising", "more", "better"),
    ("falling", "less", "worse"),
    ("highest", "best", "obliging"),
    ("lowest", "worst", "obliging"),
]
_COPIED = 0.85
_MOST_JOINED = 3
_OPPOSITES = [tuple(frozenset(map(stem, side.split())) for side in sides) for sides in LISTS["opposites"]]
_CLAUSES = re.compile(
    r"[;:]|,? \b(?:but|while|whereas|unless|except|otherwise|although|though|however|provided|if|and)\b|, (?!\d)"
)
_ANCHOR = re.compile(r" ?(?:[a-z]+ ){0,2}?(?:of|after|from|before) ((?:[a-z]+ ?){1,4})")


@dataclass(frozen=True)
class Statement:
    """One sentence of a passage."""

    cite: PassageCite
    text: str
    above: str
    """Its document's name and date, its headings, and what leads into its list or table."""
    decimal_comma: bool

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.text)

    @cached_property
    def sentence(self) -> Sentence:
        return plain_sentence(self.text, self.decimal_comma)


def statements_of(passages: Mapping[PassageCite, Passage]) -> list[Statement]:
    found = []
    for cite, passage in passages.items():
        above = " ".join([passage.document, str(passage.effective or ""), *passage.headings])
        lead_in, decimal_comma = "", not is_english(passage.text)
        for start, end in sentences(passage.body):
            text = " ".join(re.sub(r"[*_`]{1,3}(?=\S)|(?<=\S)[*_`]{1,3}|^[-*•] ", "", passage.body[start:end]).split())
            found.append(Statement(cite, text, f"{above} {lead_in}", decimal_comma))
            lead_in = text if text.endswith(":") or (" | " in text and " | " not in lead_in) else lead_in
    return found


class Support:
    """Serves one sentence."""

    def __init__(self, sentence: Sentence, statements: Sequence[Statement], asked: frozenset[str]) -> None:
        """A sentence may repeat the question's words, which are `asked`, though its passage has others."""
        self._sentence, self._statements, self._asked = sentence, statements, asked
        self._stems = _content(sentence, Span(0, len(sentence.text)))
        self._topic = self._stems or asked
        """ "It is 30 days" is about what was asked."""

    @cached_property
    def nearest(self) -> list[Statement]:
        """The few sentences that together have most of its words, the best first."""
        found: list[Statement] = []
        left = set(self._stems)
        while len(found) < _MOST_JOINED:
            rest = [each for each in self._statements if each not in found]
            best = max(rest, key=lambda each: self._worth(each, left, found), default=None)
            if best is None or self._worth(best, left, found)[0] < 1:
                break
            found.append(best)
            left -= best.stems
        return found

    def _worth(self, statement: Statement, left: set[str], found: Sequence[Statement]) -> tuple[float, int]:
        missing = [each for each in self._sentence.figures if not any(self._alike(each, other) for other in found)]
        figures = sum(bool(self._alike(each, statement)) for each in missing)
        is_far = bool(found) and all(each.cite != statement.cite for each in found)
        words = len(left & statement.stems) + 0.3 * len((left - statement.stems) & stems_of(statement.above))
        return words + 1.5 * figures - is_far, -len(statement.stems)

    def amount(self, figure: Figure, is_a_rule: bool = False) -> Amount | None:
        """From a passage that gives this figure for the same thing. Beside rows, a rule is cited in few words."""
        fits = [
            (self._fit(figure, other, each), other, each)
            for each in self._statements
            for other in each.sentence.figures
        ]
        held = [
            (fit, other, each)
            for fit, other, each in fits
            if other in self._alike(figure, each) and self._is_then(figure, other, each)
        ]
        if not held:
            return None
        fit, other, statement = max(held, key=lambda each: each[0])
        ours, theirs = _anchor(self._sentence, figure), _anchor(statement.sentence, other)
        if ours and theirs and theirs.isdisjoint(self._stems) and not any(_has_kin(each, theirs) for each in ours):
            return None
        if self._stems and self._stems <= stems_of(
            statement.above
        ):  # its heading names it, so it is the first under that
            first = next(o for _, o, each in fits if each.cite == statement.cite and _is_rival(other, o))
            fit, fits = (1, []) if first == other else (fit, fits)
        rivals = (f for f, o, _ in fits if _is_rival(figure, o) and not figure.states(o.value, o.measure))
        if (
            fit < min(1, len(self._stems)) * (not is_a_rule)
            or not is_a_rule
            and any(each > fit + 0.5 for each in rivals)
        ):
            return None
        return Amount(
            other.value,
            other.measure,
            statement.sentence.said(other),
            passages=(statement.cite,),
            when=_when(statement, other),
        )

    def amounts(self) -> Iterator[list[tuple[Figure, Amount]]]:
        """The figures of each sentence that is about the same thing, as operands."""
        for each in self.nearest:
            if 2 * len(self._stems & (each.stems | stems_of(each.above))) >= len(self._stems - listed("computing")):
                yield [
                    (f, Amount(f.value, f.measure, each.sentence.said(f), passages=(each.cite,), when=_when(each, f)))
                    for f in each.sentence.figures
                ]

    def objection(self, quoted: Sequence[Span], settled: Sequence[Span]) -> str | None:
        """Why the nearest passage does not support the sentence's words. Those `settled` are borne out already."""
        sentence, nearest = self._sentence, self.nearest
        stems = stems_of(blanked(sentence.text, (*settled, *sentence.figures, *sentence.of_kind(PERIOD)))) & self._stems
        if not nearest:
            return "no passage says this" if stems or not settled else None
        around = [each for each in self._statements if each.cite in {other.cite for other in nearest}]
        close = frozenset().union(*(each.stems | stems_of(each.above) for each in nearest))
        there = close.union(*(each.stems for each in around))
        missing = {each for each in stems - there if not _has_kin(each, there)}
        weight = len(missing - self._asked) + 0.5 * len(missing & self._asked) + 0.3 * len((stems & there) - close)
        weight -= 2 * bool(quoted)  # for the words that introduce it
        if stems and 1 - weight / (len(stems) + len(sentence.figures) / 2) < _ENOUGH:
            return "no passage says this"
        for word in sentence.capitalised:
            if (
                word.stem not in there
                and word.stem not in self._asked
                and word.stem in stems
                and not (quoted and word.end < quoted[0].start)
            ):
                return f"its passage does not mention {sentence.said(word)}"
        for kinds in _DEGREES:
            words = [
                e
                for e in sentence.cues(Span(0, len(sentence.text)), kinds[0])
                if not any(o.overlaps(e) for o in settled)
            ]
            is_directed = any(
                cue(*(each for some in _DEGREES[:2] for each in some)).search(each.text) for each in nearest
            )
            if words and not any(cue(*kinds).search(each.text) for each in (nearest if is_directed else around)):
                return f'its passage does not say "{sentence.said(words[0])}"'
        for word in sentence.cues(Span(0, len(sentence.text)), "highest", "lowest", "best", "worst"):
            subject = _content(sentence, Span(_clause(sentence, word).start, word.start))
            ranked = [
                _content(e.sentence, c)
                for e in nearest
                for c in _clauses(e.sentence)
                if e.sentence.cues(c, "highest", "lowest")
            ]
            if subject and ranked and all(map(subject.isdisjoint, ranked)) and not subject.isdisjoint(close):
                return f'its passage says "{sentence.said(word)}" of something else'
        is_general = re.search(r"(?i)^(all|every|any)\b|\b(always|every|in all cases)\b", sentence.text)
        is_conditional = any(each.is_limit for each in nearest[0].sentence.figures) or re.search(
            r"(?i)\b(if|unless)\b", nearest[0].text
        )
        has_condition = any(each.is_limit for each in sentence.figures) or re.search(
            r"(?i)\b(if|unless|when|where)\b", sentence.text
        )
        if is_general and is_conditional and not has_condition and is_general[0].lower() not in nearest[0].text.lower():
            return f'its passage has a condition, and does not say "{is_general[0]}"'
        is_framed = quoted and not any(
            _is_negative(plain_sentence(blanked(sentence.text, tuple(quoted))), each) for each in _clauses(sentence)
        )
        if is_framed:
            return None
        return self.miscopied() or self._turned(nearest) or self._displaced(stems - nearest[0].stems, there)

    def miscopied(self, figures_too: bool = True) -> str | None:
        """Of a sentence that is nearly a copy: another number, or a word's opposite, in the same place."""
        ours = key_of(self._sentence.text)
        matchers = (
            SequenceMatcher(None, ours, key_of(each.text), autojunk=False)
            for each in self._statements
            if 2 * len(each.stems & self._stems) > len(self._stems)
        )
        matcher = max(matchers, key=SequenceMatcher.ratio, default=None)
        if matcher is None or matcher.ratio() < _COPIED:
            return None
        theirs: Sequence[str] = matcher.b  # type: ignore[attr-defined]
        for kind, start, end, other_start, other_end in matcher.get_opcodes():
            if kind == "replace" and end - start == other_end - other_start == 1:
                one, other = ours[start], theirs[other_start]
                is_another = (
                    one[0].isdecimal()
                    and other[0].isdecimal()
                    and len(one) >= len(other)
                    and float(one) != float(other)
                )
                if (
                    figures_too and is_another and ours[start + 1 : start + 2] == theirs[other_end : other_end + 1]
                ) or _are_opposed(one, other):
                    return f'its passage has "{other}" where it has "{one}"'
        return None

    def has_date(self, mention: Span) -> PassageCite | None:
        readings = next(each.periods for each in self._sentence.of_kind(PERIOD) if each == mention)
        cited = {each.cite for each in self.nearest}
        is_day = any(each.day for each in readings)
        has_own = any(
            other.day for each in self.nearest[:1] for m in each.sentence.of_kind(PERIOD) for other in m.periods
        )
        for each in self.nearest if is_day and has_own else (each for each in self._statements if each.cite in cited):
            said, side = plain_sentence(f"{each.text} {each.above}"), _side(self._sentence, mention)
            is_turned = (
                side
                and not self._sentence.is_denied(mention)
                and not each.sentence.cues(Span(0, len(each.text)), "denial", "dating")
            )
            dated = [
                m for m in said.of_kind(PERIOD) if not is_turned and (side * _side(said, m) >= 0 or said.is_denied(m))
            ]
            theirs = [other for m in dated for other in m.periods]
            if any(
                own.holds(other)
                or (
                    own.meets(other)
                    and not other.year
                    and own.day == other.day
                    and any(own.year == e.year for e in theirs)
                )
                for own in readings
                for other in theirs
            ):
                return each.cite
        return None

    def _alike(self, figure: Figure, statement: Statement) -> list[Figure]:
        """The statement's figures that it repeats, with no bound turned round."""
        exact = replace(figure, bound="exactly") if figure.is_limit else figure
        if any(each.bound == figure.bound for each in statement.sentence.figures):  # the rounding is the passage's own
            exact = replace(figure, bound="exactly")
        found = [
            each
            for each in statement.sentence.figures
            if exact.states(each.value, each.measure) or (each.value < 0 and exact.states(-each.value, each.measure))
        ]
        found = [
            e
            for e in found
            if not (figure.unit and e.unit is None and figure.is_share)
            and (
                figure.scale == e.scale
                or 1 not in (figure.scale, e.scale)
                or exact.states(e.value * e.scale, replace(e.measure, scales=(1,)))
            )
        ]
        if not figure.unit and re.match(
            r" [a-z]+s\b", self._sentence.text[figure.end :]
        ):  # six branches are not six months
            found = [each for each in found if not (each.unit and each.unit.kind in SPANS)]
        is_denied = self._sentence.is_denied(figure)
        return [
            each
            for each in found
            if is_denied != statement.sentence.is_denied(each)
            or _side(self._sentence, figure) * _side(statement.sentence, each) >= 0
        ]

    def _fit(self, figure: Figure, other: Figure, statement: Statement) -> float:
        """How many words the two figures share: those of their own clauses count most."""
        ours = _content(self._sentence, _clause(self._sentence, figure))
        theirs = _content(statement.sentence, _clause(statement.sentence, other))
        own = ours if len(self._sentence.figures) > 1 else self._topic
        return (
            len(own & theirs)
            + 0.5 * len(self._stems & statement.stems)
            + 0.5 * len(self._stems & stems_of(statement.above) - statement.stems)
        )

    def _is_then(self, figure: Figure, other: Figure, statement: Statement) -> bool:
        ours, theirs = self._sentence.attached(figure, PERIOD), statement.sentence.attached(other, PERIOD)
        is_one_of_many = len(statement.sentence.figures) > 1 and len(statement.sentence.of_kind(PERIOD)) > 1
        return not (ours and theirs and is_one_of_many) or any(
            a.meets(b) for m in ours for a in m.periods for n in theirs for b in n.periods
        )

    def _turned(self, nearest: Sequence[Statement]) -> str | None:
        """A "not" gained or lost, or a word for its opposite."""
        sentence = self._sentence
        theirs = [(each, clause) for each in nearest for clause in _clauses(each.sentence)]
        for clause in _clauses(sentence):
            stems = stems_of(sentence.said(clause)) - listed("reporting")
            statement, other = max(theirs, key=lambda each: len(stems & stems_of(each[0].sentence.said(each[1]))))
            shared = stems & stems_of(statement.sentence.said(other))
            if len(shared) < min(2, len(stems)) or not shared:
                continue
            ours, said = _words(sentence.text), _words(" ".join(each.text for each in nearest))
            own, its = _words(sentence.said(clause)), _words(statement.sentence.said(other))
            swaps = [
                (a, b)
                for sides in _OPPOSITES
                for a, b in (sides, sides[::-1])
                if a & own and b & its and not a & said and not b & ours
            ]
            is_denied, was_denied = _is_negative(sentence, clause), _is_negative(statement.sentence, other)
            if is_denied != was_denied and not swaps:
                whole = Span(0, len(sentence.text)), Span(0, len(statement.text))
                has_either = _is_negative(sentence, whole[0]) and _is_negative(statement.sentence, whole[1])
                negative, positive = (sentence.text, statement.text)[:: 1 if is_denied else -1]
                is_reworded = any(each.lower() not in negative.lower() for each in cue("restricting").findall(positive))
                is_reworded = (
                    is_reworded
                    or bool(cue("obliging").search(positive))
                    and any(each.lower() not in positive.lower() for each in cue("conditional").findall(negative))
                )
                if not (has_either or is_reworded):
                    return "its passage says the opposite"
            elif swaps and is_denied == was_denied:
                return "its passage says the opposite"
        return None

    def _displaced(self, foreign: frozenset[str], there: frozenset[str]) -> str | None:
        """A word in the place of another: "the finance director" for "the sales director", "approved" for "deferred"."""
        ours, theirs = key_of(self._sentence.text), key_of(" . ".join(each.text for each in self.nearest))
        said, is_simple = set(map(stem, ours)), len(_clauses(self._sentence)) == 1
        close = frozenset().union(*(each.stems for each in self.nearest[1:] if not is_simple))
        for (before, word, after), (its_before, other, its_after) in product(_triples(ours), _triples(theirs)):
            is_new = stem(word) in foreign - close and not _has_kin(stem(word), self.nearest[0].stems)
            is_alike = stem(after) == stem(its_after) and after not in STOP_WORDS and before == its_before
            is_lost = (
                other not in STOP_WORDS and stem(other) not in said | listed("reporting") and not other[0].isdecimal()
            )
            is_synonym = any(cue(*kinds).fullmatch(word) and cue(*kinds).fullmatch(other) for kinds in _DEGREES)
            if (
                is_new
                and is_alike
                and is_lost
                and not is_synonym
                and (before in ("the", "a", "an") or stem(word) in there)
            ):
                return f'its passage has "{other} {after}", not "{word} {after}"'
        verbs = [each for each in ours if each.endswith("ed") and stem(each) in foreign & there]
        others = [each for each in theirs if each.endswith("ed") and stem(each) not in said]
        if (
            verbs
            and others
            and len(_clauses(self._sentence)) == 1
            and not any(each.endswith("ed") and each in theirs for each in ours)
        ):
            return f'its passage has "{others[0]}", not "{verbs[0]}"'
        return None


def _triples(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return zip(["", *words], words, words[1:], strict=False)


def _are_opposed(one: str, other: str) -> bool:
    sides = [
        (cue("rising", "more", "highest"), cue("falling", "less", "lowest")),
        (cue("better", "best"), cue("worse", "worst")),
    ]
    by_cue = any(a.fullmatch(one) and b.fullmatch(other) for pair in sides for a, b in (pair, pair[::-1]))
    return by_cue or any(stem(one) in a and stem(other) in b for pair in _OPPOSITES for a, b in (pair, pair[::-1]))


def _content(sentence: Sentence, span: Span) -> frozenset[str]:
    text = blanked(sentence.text, (*sentence.figures, *sentence.of_kind(PERIOD)))[span.start : span.end]
    return stems_of(" ".join(word for word in key_of(text) if not unit_of(word))) - listed("reporting")


def _words(text: str) -> frozenset[str]:
    return frozenset(map(stem, key_of(text)))


def _clauses(sentence: Sentence) -> list[Span]:
    edges = [0, *(edge for each in _CLAUSES.finditer(sentence.bare) for edge in each.span()), len(sentence.text)]
    return [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _clause(sentence: Sentence, figure: Span) -> Span:
    return next((each for each in _clauses(sentence) if each.overlaps(figure)), figure)


def _is_negative(sentence: Sentence, clause: Span) -> bool:
    """ "No later than" and "not only" deny nothing."""
    words = sentence.cues(clause, "denial", "forbidding")
    return any(
        not re.match(r" (?:later|earlier|more|less|fewer|only|exceed)\b|[,.]", sentence.text[each.end :])
        or sentence.cues(each, "forbidding")
        for each in words
    )


def _side(sentence: Sentence, span: Span) -> int:
    """1 where it is a lower bound, as in "at least" and "after", and -1 an upper one."""
    if isinstance(span, Figure) and span.bound not in ("exactly", "about"):
        return 1 if span.bound in ("over", "at least", "just over") else -1
    said = re.search(r"(?i)\b(?:(within|before|until)|after|beyond) (?:the )?$", sentence.text[: span.start])
    return 0 if said is None else -1 if said[1] else 1


def _anchor(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """What a span of time is counted from: the delivery of "30 days of delivery"."""
    said = _ANCHOR.match(sentence.text, figure.end) if figure.unit and figure.unit.kind in SPANS else None
    return stems_of(said[1]) - stems_of("date day") if said else frozenset()


def _is_rival(figure: Figure, other: Figure) -> bool:
    return (figure.unit and figure.unit.kind) == (other.unit and other.unit.kind)


def _has_kin(word: str, others: frozenset[str]) -> bool:
    """Such as "approv" and "approval", which a stemmer may keep apart."""
    return len(word) > 4 and any(
        len(each) > 4 and (each.startswith(word[:5]) and (each in word or word in each or each[:6] == word[:6]))
        for each in others
    )


def _when(statement: Statement, figure: Figure) -> Period | None:
    periods = statement.sentence.attached(figure, PERIOD)
    return periods[0].periods[0] if len(periods) == 1 and periods[0].periods else None
