"""Finds the words that mean the same whatever the data: the grammar's, numbers and periods."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from groundplan.planning.rules.english import cues, is_verb, phrases, read, singular, verbs_of
from groundplan.planning.rules.english.periods import period_in
from groundplan.planning.rules.english.tokens import Token, number_in, spans, tokenise
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.linking.link import SEGMENT, Link

_WORD, _OUT_OF_PLACE = 0.1, 0.5
_LONGEST = 7


@cache
def _lexicon() -> dict[tuple[str, ...], list[tuple[Item, ...]]]:
    grammar = read("grammar")
    entries: list[tuple[str, tuple[Item, ...]]] = [(grammar["filler"], ())]
    entries += [(text, (Item(tag),)) for tag, text in grammar["words"].items()]
    entries += [(text, (Item(tag, key),)) for tag, each in grammar["values"].items() for key, text in each.items()]
    lexicon = defaultdict(list)
    for text, items in entries:
        for phrase in phrases(text):
            words = phrase.split() if phrase.replace(" ", "").isalpha() else [token.word for token in tokenise(phrase)]
            lexicon[tuple(words)].append(items)
    for phrase, meaning in grammar["paraphrases"].items():
        read_as = [Item("NUMBER", int(word)) if word.isdigit() else lexicon[word,][-1][0] for word in meaning.split()]
        lexicon[tuple(phrase.split())].append(tuple(read_as))
    return dict(lexicon)


@cache
def small_words() -> frozenset[str]:
    """Those that name nothing by themselves."""
    small = {"show", "which", "who", "when", "be", "that", "their", "of", "owns", "in", "from", "to", "by", "per"}
    small |= {"each", "and", "or", "but", "not", "than", "comma", "stop", "have", "between", "any", "all", "only"}
    singles = ((words[0], found) for words, found in _lexicon().items() if len(words) == 1)
    return frozenset(
        word
        for word, found in singles
        if len(word) < 6 and word not in ("make", "made", "taken") and any(not e or e[0].tag in small for e in found)
    )


def is_grammar(word: str) -> bool:
    return (word,) in _lexicon()


def grammar_links(tokens: Sequence[Token], today: date) -> Iterator[Link]:
    said = [token.word for token in tokens]
    for start, end in spans(tokens, _LONGEST):
        words, is_quoted = tuple(said[start:end]), tokens[start].quoted
        is_plain = (not is_quoted and not _begins_a_phrase(said[start : start + 3], today)) or end > start + 1
        found = [*_shaping(words, said[start - 1] if start else ".")] if is_plain else []
        if period := period_in(words[0].split() if is_quoted else words, today):
            found.append(((Item("PERIOD", period),), _WORD))
        if (number := number_in(words)) is not None:
            found.append(((Item("NUMBER", number),), 3 * _WORD if period else _WORD))
        yield from (Link(start, end, tuple(item.but(words=words) for item in items), cost) for items, cost in found)


def _begins_a_phrase(words: list[str], today: date) -> bool:
    """There is no superlative in "last month" or "first name"."""
    if words[0] not in ("first", "last") or len(words) < 2:
        return False
    is_a_time = number_in(words[1:2]) is not None and singular(words[-1]) in read("grammar")["values"]["UNIT"]
    return is_a_time or singular(words[1]) == "name" or any(period_in(words[:length], today) for length in (2, 3))


def _shaping(words: tuple[str, ...], before: str) -> Iterator[tuple[tuple[Item, ...], float]]:
    grammar, phrase = read("grammar"), " ".join(words)
    if (before, words[0]) in (("at", "least"), ("at", "most"), ("as", "of"), ("total", "of"), ("sum", "of")):
        return
    for items in _lexicon().get(words, ()):
        if before in ("the", "each", "by", "per") and phrase in ("make", "makes", "take", "takes"):
            continue
        cost = grammar["costs"].get(items[0].tag, _WORD) if items and len(words) == 1 else _WORD
        yield items, _OUT_OF_PLACE if phrase == "number" or (phrase == "one" and not items) else cost
    if before in cues("before_a_command"):
        yield from (((Item(tag),), _WORD) for tag, text in grammar["commands"].items() if phrase in phrases(text))
    if phrase == "name" and before == ".":
        yield (Item("show"),), _WORD
    is_a_noun = before in cues("before_a_noun") or (number_in([before]) is not None and not is_verb(phrase))
    if len(words) == 1 and (not is_a_noun or (before in ("which", "each", "most") and is_verb(phrase))):
        for name, tag in (("relations", "verb"), ("holdings", "have")):
            if phrase != "running" and not {singular(phrase), *verbs_of(phrase)}.isdisjoint(phrases(grammar[name])):
                yield (Item(tag, "verb"),), grammar["costs"]["verb"]


def text_links(tokens: Sequence[Token]) -> Iterator[Link]:
    """What a value might contain, or start with."""
    for at, token in enumerate(tokens):
        is_cued = at > 0 and tokens[at - 1].word in cues("before_text") and token.word.isalnum()
        if token.quoted or (is_cued and (len(token.word) == 1 or not is_grammar(token.word))):
            cost = SEGMENT * (1 if tokens[at - 1].word == "letter" else 1.5 if token.quoted else 3)
            yield Link(at, at + 1, (Item("TEXT", token.text, (token.word,)),), cost)
