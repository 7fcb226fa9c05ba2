"""Finds a label by some of its words, in any order and any form."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from groundplan.answering.claims.language.figures import unit_of
from groundplan.answering.claims.language.mentions import HEADING, Mention
from groundplan.answering.claims.language.words import Key, Span, Word, cue, listed, stem, stems_of

Labels = Mapping[Key, frozenset[str]]
"""Each with its stems."""
GRAMMAR = cue("rising", "falling", "more", "less", "highest", "lowest", "best", "worst", "whole", "average")
_TIMING = stems_of("last next previous first quarter month week day")
_BREAK = re.compile(r"[;:]|\b(than|while|but)\b")
_CONJUNCTION = re.compile(r"\b(and|or)\b")
_NAME_BEFORE = re.compile(r"(?<=\s)([A-Z][^\W\d]+)[ -]$")
_NAME_AFTER = re.compile(r"^[ -]([A-Z]\w*)")
_NUMBER_AFTER = re.compile(r"[ -]?#?\d{1,3}\b(?![.,]\d| ?%)")


class Loose:
    """Serves one sentence."""

    def __init__(self, text: str, words: Sequence[Word], known: Collection[str]) -> None:
        self._text, self._known = text, known
        self._words, self._said = [word for word in words if word.matters], frozenset(word.stem for word in words)

    def find(self, kind: int, labels: Labels, nouns: Collection[str]) -> Iterator[Mention]:
        """`nouns` say what things of this kind are, and so pick out none of them."""
        runs: dict[tuple[Word, ...], dict[Key, frozenset[str]]] = defaultdict(dict)
        for key, stems in labels.items():
            if not self._said.isdisjoint(stems):
                for run in self._runs(key, stems):
                    runs[run][key] = stems
        return filter(None, (self._mention(run, kind, fitting, nouns) for run, fitting in runs.items()))

    def _runs(self, key: Key, stems: frozenset[str]) -> Iterator[tuple[Word, ...]]:
        """The stretches that have only this label's words. A number is one only in its place in the label."""
        neighbours = set(pairwise(map(stem, key)))
        run: list[Word] = []
        for word, after in zip(self._words, [*self._words[1:], None], strict=True):
            is_placed = (run and (run[-1].stem, word.stem) in neighbours) or (
                after and (word.stem, after.stem) in neighbours
            )
            is_figure = not is_placed if word.text[0].isdecimal() else self._ends_a_figure(word)
            belongs = word.stem in stems and not is_figure
            if run and not (belongs and self._goes_on(run, word, key)):
                yield tuple(run)
                run = []
            if belongs:
                run.append(word)
        if run:
            yield tuple(run)

    def _ends_a_figure(self, word: Word) -> bool:
        return word.text == "%" and self._text[: word.start].rstrip()[-1:].isdecimal()

    def _goes_on(self, run: Sequence[Word], word: Word, key: Key) -> bool:
        """Not past a break, nor past an "and" or a repeated word that the label lacks."""
        between = self._text[run[-1].end : word.start]
        if _BREAK.search(between) or (_CONJUNCTION.search(between) and "and" not in key and "or" not in key):
            return False
        return all(each.stem != word.stem for each in run) or sum(stem(each) == word.stem for each in key) > 1

    def _mention(self, run: Sequence[Word], kind: int, labels: Labels, nouns: Collection[str]) -> Mention | None:
        own, span = frozenset(word.stem for word in run), Span(run[0].start, run[-1].end)
        if [word.text for word in run] == ["per"] or (own <= _TIMING and all(own < each for each in labels.values())):
            return None
        needed = {key: _needed(key, stems) for key, stems in labels.items()}
        whole = {key for key, stems in needed.items() if stems <= own and (stems or kind != HEADING)}
        plain = listed("plain") if whole else listed("plain") | listed("computing")
        is_plain = own <= plain or all(GRAMMAR.fullmatch(word.text) for word in run)
        if not whole:
            is_a_shared_unit = len(labels) > 1 and all(unit_of(word.text) or word.stem == "per" for word in run)
            is_no_name = kind != HEADING and (own.issubset(nouns) or self._is_part_of_a_stranger(span))
            if is_plain or is_a_shared_unit or is_no_name:
                return None
        keys = frozenset(self._meant(kind, labels, whole, own))
        return Mention(span.start, span.end, kind, keys, bool(whole) and not is_plain, own)

    def _meant(self, kind: int, labels: Labels, whole: set[Key], own: frozenset[str]) -> set[Key]:
        """So "sales grew 5%" names "sales growth" too, and "sales" alone a "sales, net" that has no rival."""
        elsewhere = self._said - own - listed("plain")
        kin = {key for key, stems in labels.items() if not whole or stems & elsewhere}
        if kind == HEADING:
            return whole | kin
        most = max(len(labels[key] & self._said) for key in whole | kin)
        keys = whole | {key for key in kin if len(labels[key] & self._said) == most}
        return {key for key in keys if labels[key] <= self._said and len(labels[key]) == most} or keys

    def _is_part_of_a_stranger(self, span: Span) -> bool:
        """Whether it is half of another name: Port Said is not Port Talbot, nor Store 12 Store 14."""
        if not self._text[span.start].isupper():
            return False
        before, after = self._text[: span.start], self._text[span.end :]
        beside = _NAME_BEFORE.findall(before) + _NAME_AFTER.findall(after)
        return any(stem(word.lower()) not in self._known for word in beside) or bool(_NUMBER_AFTER.match(after))


def _needed(key: Key, stems: frozenset[str]) -> frozenset[str]:
    """A label's unit goes without saying."""
    return stems - listed("plain") - {stem(word) for word in key[1:] if unit_of(word)}
