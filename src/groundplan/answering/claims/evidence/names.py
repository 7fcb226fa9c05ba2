"""Finds where a sentence names a table's rows and columns, in their own words or in some of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from groundplan.answering.claims.evidence.sheets import Sheet
from groundplan.answering.claims.language.figures import unit_of
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.periods import EARLIER, LATER, periods_in
from groundplan.answering.claims.language.words import (
    Key,
    Span,
    Word,
    blanked,
    cue,
    listed,
    pattern,
    stem,
    stems_of,
    words_of,
)
from groundplan.text.terms import STOP_WORDS

_MOST_LOOSE = 300  # of more names than this, a few words would pick out nothing
_LONGEST = 40  # words
_TIMING = stems_of("last next previous first quarter month week day")
_CUES = ("rising", "falling", "more", "less", "highest", "lowest", "best", "worst", "whole", "average")


class Names:
    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self._kinds: list[set[Key]] = []
        self.nouns: list[set[str]] = []
        """For each kind, the words of its columns' headings."""
        for sheet in sheets:
            for column, labels in sheet.labels.items():
                sheet.kinds[column] = self._kind_for(labels.keys(), sheet.headings[column].stems)
        self._loose: dict[int, dict[Key, frozenset[str]]] = {
            kind: {key: _stems(key) for key in keys}
            for kind, keys in enumerate(self._kinds)
            if len(keys) <= _MOST_LOOSE
        }
        headings = (
            sheet.headings[at] for sheet in sheets for at in (*sheet.measures, *sheet.dates) if at not in sheet.periodic
        )
        self._loose[HEADING] = {}
        for each in headings:
            self._loose[HEADING][each.key] = (
                each.stems if each.key not in self._loose[HEADING] else each.stems | self._loose[HEADING][each.key]
            )
        self._has_sides = any(sheet.rows and sheet.row_period(0) in (EARLIER, LATER) for sheet in sheets)
        self._longest = min(_LONGEST, max((len(key) for keys in self._kinds for key in keys), default=0))

    def find(self, text: str, known: Collection[str]) -> list[Mention]:
        """`known` are the stems that the evidence has anywhere."""
        words = words_of(text)
        exact = _longest(list(self._exact(text, words)))
        rest = blanked(text, tuple(each for each in exact if each.stems))
        dated = [Mention(each.start, each.end, PERIOD, periods=each.readings) for each in periods_in(rest)]
        sides = (
            re.finditer(r"(?i)\b(?:(before|previously|formerly)|after(?:wards)?|now)\b", text)
            if self._has_sides
            else ()
        )
        dated += [Mention(*each.span(), PERIOD, periods=(EARLIER if each[1] else LATER,)) for each in sides]
        free = [word for word in words if not any(each.holds(word) for each in dated)]
        said = frozenset(word.stem for word in free)
        loose = [each for kind in self._loose for each in self._loosely(text, free, kind, said, known)]
        exact = [each for each in exact if not any(other.overlaps(each) for other in dated)]
        loose = [
            e
            for e in loose
            if not any(o.kind == e.kind and o.overlaps(e) and not (e.holds(o) and e.stems > o.stems) for o in exact)
        ]
        found = _longest([*exact, *loose])
        return sorted(
            [*(each for each in found if not _is_stray(text, each, found)), *dated], key=lambda each: each.start
        )

    def _kind_for(self, keys: Collection[Key], nouns: frozenset[str]) -> int:
        for kind, known in enumerate(self._kinds):
            shared = sum(key in known for key in keys)
            are_numbers = all(key[0].isdecimal() for key in keys)
            if 2 * shared >= min(len(known), len(keys)) > 0 and (not are_numbers or nouns <= self.nouns[kind]):
                known.update(keys)
                self.nouns[kind] |= nouns
                return kind
        self._kinds.append(set(keys))
        self.nouns.append(set(nouns))
        return len(self._kinds) - 1

    def _exact(self, text: str, words: Sequence[Word]) -> Iterator[Mention]:
        for start in range(len(words)):
            for end in range(start + 1, min(len(words), start + self._longest) + 1):
                key = tuple(word.text for word in words[start:end])
                for kind in (kind for kind, keys in enumerate(self._kinds) if key in keys):
                    span = Span(words[start].start, words[end - 1].end)
                    if len(key) > 1 or self._is_meant(text, span, kind):
                        yield Mention(span.start, span.end, kind, frozenset({key}), stems=_stems(key) or frozenset(key))

    def _is_meant(self, text: str, span: Span, kind: int) -> bool:
        """Whether one word stands for a name, though it could be a number, an article or an adjective."""
        word, before, after = text[span.start : span.end], text[: span.start], text[span.end :]
        nouns = self.nouns[kind] | {"id", "no", "number"}
        if word[0].isdecimal():
            noun = re.search(
                r"([^\W\d]+)\.?[\s:]*(?:\d+(?:,? and|,? or|,) )*$", re.sub(r"(?<=\d),? (and|or) $", ", ", before)
            )
            return (
                before.endswith("#")
                or bool(noun and stem(noun[1].lower()) in nouns)
                or (not before and after.startswith(":"))
            )
        if word.lower() in STOP_WORDS or len(word) == 1:
            is_subject = re.match(r"['’]s|[:,]| (\w+ed|ha[sd]|is|was|and|sold|leads?|came|rose|fell|grew|for)\b", after)
            is_marked = word.isupper() and bool(before or len(word) > 1 or is_subject)
            return is_marked or (word[0].isupper() and bool(before or is_subject)) or self._is_beside(text, span, nouns)
        if cue(*_CUES).fullmatch(word) or word.lower() in ("high", "low", "medium", "none", "new"):
            return bool(
                word[0].isupper() and (before or re.match(r" (was|is|came|rose|fell|for)\b", after))
            ) or self._is_beside(text, span, nouns)
        return True

    @staticmethod
    def _is_beside(text: str, span: Span, nouns: Collection[str]) -> bool:
        return not stems_of(text[max(0, span.start - 25) : span.end + 15]).isdisjoint(nouns)

    def _loosely(
        self, text: str, words: Sequence[Word], kind: int, said: frozenset[str], known: Collection[str]
    ) -> Iterator[Mention]:
        runs: dict[tuple[Word, ...], dict[Key, frozenset[str]]] = defaultdict(dict)
        content = [word for word in words if word.matters]
        for key, stems in self._loose[kind].items():
            if not said.isdisjoint(stems):
                for run in _runs(text, content, stems, key):
                    runs[run][key] = stems
        for run, labels in runs.items():
            own = frozenset(word.stem for word in run)
            span = Span(run[0].start, run[-1].end)
            if [word.text for word in run] == ["per"] or (
                own <= _TIMING and all(own < each for each in labels.values())
            ):
                continue
            whole = {
                key
                for key, stems in labels.items()
                if _needed(key, stems) <= own and (_needed(key, stems) or kind >= 0)
            }
            is_plain = own <= listed("plain") | (frozenset() if whole else listed("computing")) or all(
                cue(*_CUES).fullmatch(word.text) for word in run
            )
            if (
                kind >= 0
                and not whole
                and (is_plain or _is_part_of_a_stranger(text, span, known) or own <= self.nouns[kind])
            ):
                continue
            if (
                (is_plain or all(unit_of(word.text) or word.stem == "per" for word in run))
                and not whole
                and len(labels) > (not is_plain)
            ):
                continue
            # "Sales grew 5%" names "sales growth" too, and "sales" alone a "sales, net" that has no rival.
            kin = {
                key for key, stems in labels.items() if not whole or not said.isdisjoint(stems - own - listed("plain"))
            }
            most = max(len(labels[key] & said) for key in whole | kin)
            keys = whole | {key for key in kin if kind == HEADING or len(labels[key] & said) == most}
            if kind >= 0 and (exactly := {key for key in keys if labels[key] <= said and len(labels[key]) == most}):
                keys = exactly
            yield Mention(span.start, span.end, kind, frozenset(keys), bool(whole) and not is_plain, own)


def _stems(key: Key) -> frozenset[str]:
    text = " ".join(key)
    dated = periods_in(text.title())
    stems = stems_of(blanked(text, tuple(dated)))
    # A digit that ends a longer label is the mark of a footnote.
    return stems - {key[-1]} if len(key) > 2 and len(key[-1]) == 1 and key[-1].isdecimal() and len(stems) > 2 else stems


def _needed(key: Key, stems: frozenset[str]) -> frozenset[str]:
    """A label's unit goes without saying."""
    units = {stem(word) for word in key[1:] if unit_of(word)}
    return stems - listed("plain") - units


def _runs(text: str, words: Sequence[Word], stems: frozenset[str], key: Key) -> Iterator[tuple[Word, ...]]:
    """The stretches of a sentence that have only this label's words. A number is one only in its place in the label."""
    pairs = set(zip(map(stem, key), map(stem, key[1:]), strict=False))
    run: list[Word] = []
    for word, after in zip(words, [*words[1:], None], strict=True):
        is_number = word.text[0].isdecimal()
        is_placed = bool(run and (run[-1].stem, word.stem) in pairs) or bool(after and (word.stem, after.stem) in pairs)
        belongs = (
            word.stem in stems
            and (not is_number or is_placed)
            and word.text != "%"
            or (word.text == "%" and word.stem in stems and not text[: word.start].rstrip()[-1:].isdecimal())
        )
        is_apart = bool(run) and bool(
            re.search(
                rf"[;:]|\b(than|while|but{'|and|or' * ('and' not in key and 'or' not in key)})\b",
                text[run[-1].end : word.start],
            )
        )
        repeats = any(each.stem == word.stem for each in run) and sum(stem(each) == word.stem for each in key) < 2
        if run and (not belongs or is_apart or repeats):
            yield tuple(run)
            run = []
        if belongs and (run or not is_number or is_placed):
            run.append(word)
    if run:
        yield tuple(run)


def _is_stray(text: str, mention: Mention, others: Sequence[Mention]) -> bool:
    """A word or two of one label, in passing, in a sentence that names another in full."""
    wholes = [each for each in others if each.kind == mention.kind and each.is_whole]
    if mention.is_whole or not mention.is_entity or not wholes:
        return False
    is_set_against = re.search(rf"(?:{pattern('rival', 'between')}|\b(?:and|to))(?: the)? $", text[: mention.start])
    is_named = text[mention.start].isupper() or is_set_against or re.match(" and ", text[mention.end :])
    return not (is_named and len(mention.keys) == 1) and len(mention.stems) <= max(len(each.stems) for each in wholes)


def _is_part_of_a_stranger(text: str, span: Span, known: Collection[str]) -> bool:
    """Whether it is half of another name: Port Said is not Port Talbot, nor Store 12 Store 14."""
    if not text[span.start].isupper():
        return False
    beside = re.findall(r"(?<=\s)([A-Z][^\W\d]+)[ -]$", text[: span.start]) + re.findall(
        r"^[ -]([A-Z]\w*)", text[span.end :]
    )
    return any(stem(word.lower()) not in known for word in beside) or bool(
        re.match(r"[ -]?#?\d{1,3}\b(?![.,]\d| ?%)", text[span.end :])
    )


def _longest(mentions: list[Mention]) -> list[Mention]:
    """Of those that overlap, the one with most words. A row's name and a heading may be the same words."""
    kept: list[Mention] = []

    def place(each: Mention) -> tuple[int, int, int]:
        return each.kind, each.start, each.end

    merged = []
    for _, group in groupby(sorted(mentions, key=place), place):
        first, *others = group
        merged.append(replace(first, keys=first.keys.union(*(each.keys for each in others if each.is_whole))))
    for each in sorted(merged, key=lambda each: (-len(each.stems), not each.is_whole, each.start - each.end)):
        rivals = (other for other in kept if other.overlaps(each))
        if not any(
            other.kind == each.kind
            or (other.is_whole and other.holds(each) and (not each.is_whole or not each.holds(other)))
            for other in rivals
        ):
            kept.append(each)
    return kept
