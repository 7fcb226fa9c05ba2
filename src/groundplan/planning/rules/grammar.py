"""Finds the words that mean the same whatever the data: the grammar's, numbers and periods."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache

from groundplan.planning.rules.items import Item
from groundplan.planning.rules.periods import period_in
from groundplan.planning.rules.schema import Entity
from groundplan.planning.rules.tokens import Token, number_in, spans, tokenise
from groundplan.planning.rules.vocabulary import phrases, read, singular, verbs_of

SEGMENT = 0.3
"""What each name or value costs, so that one long name beats two short ones."""
_WORD = 0.1
_DEARER = {
    "verb": 0.95,
    "kind": 0.8,
    "name": 0.5,
    "id": 0.7,
    "takings": 0.8,
    "everything": 0.6,
    "UNIT": 0.65,
    "times": 0.6,
    "rate": 0.6,
}
_DEARER |= {"substring": 0.6, "EVERY": 0.3, "share": 0.3, "money": 0.3, "CHANGE": 0.4, "difference": 0.4}
"""Words that are as likely to be a column's name."""
BEFORE_A_NOUN = frozenset(
    ["many", "much", "the", "each", "every", "of", "most", "fewest", "least", "by", "per", "all", "a", "an", "no", "our", "any", "in", "at", "on", "for", "from", "which", "what", "with", "without", "their", "its", "'s", "more", "fewer", "total", "average", "different", "top"]
)
_BEFORE_A_COMMAND = (
    "and",
    "also",
    "please",
    "you",
    "then",
    "to",
    "me",
    "just",
    "kindly",
    "hi",
    ",",
    ".",
    "?",
    ";",
    ":",
)


@dataclass(frozen=True)
class Link:
    """One way to read some neighbouring tokens."""

    start: int
    end: int
    items: tuple[Item, ...]
    cost: float
    entity: Entity | None = None

    @property
    def doubt(self) -> float:
        """How far the words are from the name or the value that they are taken for."""
        return self.cost - SEGMENT if self.entity or self.cost > 2 * SEGMENT else 0


@cache
def _lexicon() -> dict[tuple[str, ...], list[tuple[Item, ...]]]:
    grammar = read("grammar")
    entries: list[tuple[str, tuple[Item, ...]]] = [(grammar["filler"], ())]
    entries += [(text, (Item(tag),)) for tag, text in grammar["words"].items()]
    entries += [(text, (Item(tag, key),)) for tag, each in grammar["values"].items() for key, text in each.items()]
    lexicon = defaultdict(list)
    for text, items in entries:
        for phrase in phrases(text):
            lexicon[tuple(token.word for token in tokenise(phrase))].append(items)
    for phrase, meaning in grammar["paraphrases"].items():
        read_as = [Item("NUMBER", int(word)) if word.isdigit() else lexicon[word,][-1][0] for word in meaning.split()]
        lexicon[tuple(phrase.split())].append(tuple(read_as))
    return dict(lexicon)


@cache
def small_words() -> frozenset[str]:
    """Those that name nothing by themselves."""
    small = ("show", "which", "who", "when", "be", "that", "their", "of", "owns", "in", "from", "to", "by", "per")
    small += ("each", "and", "or", "but", "not", "than", "comma", "stop", "have", "between")
    singles = ((words[0], found) for words, found in _lexicon().items() if len(words) == 1)
    return frozenset(
        word
        for word, found in singles
        if len(word) < 6 and word not in ("make", "made", "taken") and any(not e or e[0].tag in small for e in found)
    )


def is_grammar(word: str) -> bool:
    return (word,) in _lexicon()


def is_verb(word: str) -> bool:
    """Whether it can only be one."""
    return bool(verbs_of(word)) and not word.endswith(("ing", "eed"))


def grammar_links(tokens: Sequence[Token], today: date) -> Iterator[Link]:
    for start, end in spans(tokens, 7):
        words = tuple(token.word for token in tokens[start:end])
        before = tokens[start - 1].word if start else "."
        found = [] if tokens[start].quoted else [*_shaping(words, before)]
        following = [token.word for token in tokens[start : start + 3]]
        if words in (("first",), ("last",)) and (
            period_in(following[:2], today) or period_in(following, today) or following[1:2] in (["name"], ["names"])
        ):
            found = []  # "last month" is no superlative
        period = period_in(words[0].split() if tokens[start].quoted else words, today)
        found += [((Item("PERIOD", period),), _WORD)] if period else []
        if (number := number_in(words)) is not None:
            found.append(((Item("NUMBER", number),), 3 * _WORD if period else _WORD))
        yield from (Link(start, end, tuple(item.but(words=words) for item in items), cost) for items, cost in found)


def _shaping(words: tuple[str, ...], before: str) -> Iterator[tuple[tuple[Item, ...], float]]:
    grammar, phrase = read("grammar"), " ".join(words)
    if before == "at" and words[0] in ("least", "most"):
        return
    for items in _lexicon().get(words, ()):
        cost = _DEARER.get(items[0].tag, _WORD) if items and len(words) == 1 else _WORD
        yield items, _DEARER["name"] if phrase in ("one", "number") and (phrase == "number") == bool(items) else cost
    if before in _BEFORE_A_COMMAND:
        yield from (((Item(tag),), _WORD) for tag, text in grammar["commands"].items() if phrase in phrases(text))
    if phrase == "name" and before == ".":
        yield (Item("show"),), _WORD
    is_a_noun = before in BEFORE_A_NOUN or before == "." or (number_in([before]) is not None and not is_verb(phrase))
    if len(words) == 1 and (not is_a_noun or (before in ("which", "each", "most") and is_verb(phrase))):
        for name, tag in (("relations", "verb"), ("holdings", "have")):
            if not {singular(phrase), *verbs_of(phrase)}.isdisjoint(phrases(grammar[name])):
                yield (Item(tag, "verb"),), _DEARER["verb"]
