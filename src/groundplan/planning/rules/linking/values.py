"""Finds stored values in a question: from an index where a column has few, else by asking the source."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from groundplan.core.catalog import Scalar
from groundplan.core.errors import LimitError, QueryError
from groundplan.core.protocols import SourceView
from groundplan.core.words import name_parts
from groundplan.planning.rules.english import expansions, is_verb, known_words, other_names, read, singular, spoken
from groundplan.planning.rules.english.names import Matcher, words_of
from groundplan.planning.rules.english.tokens import Token, number_in, plain, spans, squashed
from groundplan.planning.rules.intent import Compare
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.linking.grammar import is_grammar, small_words
from groundplan.planning.rules.linking.link import SEGMENT, Link
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.sql.dialects import column_sql, dialect_of, table_sql
from groundplan.text.terms import ENGLISH

INDEXED = 1000
"""A column with more different values is searched instead."""
_CATEGORIES = 60
"""Up to this many, values are words of the language like any name, so "cancellations" may mean Cancelled."""
_LONGEST, _MOST_PROBED, _PROBE_SECONDS = 12, 60, 10
_PLURAL, _OTHER_NAME, _PART, _BY_CHANCE = 0.05, 0.1, 0.5, 0.5
_REWORDED = 0.45
"""A value may go by a synonym, but not by a more general word."""
_STOP = frozenset(ENGLISH["stop"].split())
_Span = tuple[int, int]


def index(entities: Sequence[Entity], view: SourceView) -> None:
    for column in _texts(entities):
        if column.profile.distinct <= INDEXED:
            with suppress(LimitError, QueryError):
                column.values = view.common_values(column.entity.table, column.name)


def _texts(entities: Sequence[Entity]) -> list[Field]:
    columns = (each for entity in entities for each in entity.fields)
    return [each for each in columns if each.profile.kind == "text" and each.profile.distinct and not each.masked]


def _as_stored(text: str, column: Field) -> Scalar:
    if column.profile.kind == "boolean":
        return text.lower() in read("columns")["yes"]["words"].split()
    number = number_in([text]) if column.profile.kind == "number" else None
    return text if number is None else number


class Values:
    """Serves one question on one source."""

    def __init__(self, question: str, tokens: Sequence[Token], matcher: Matcher) -> None:
        self._tokens, self._matcher = tokens, matcher
        self._is_shouted = question.isupper()
        self._starts = {form[:3] for token in tokens for form in (token.word, *spoken(token.word))}
        self._typed: dict[_Span, str] = {}
        self._keys: dict[str, list[tuple[_Span, float]]] = defaultdict(list)
        for start, end in spans(tokens, _LONGEST):
            first, last = tokens[start], tokens[end - 1]
            if not squashed(first.word) or not (squashed(last.word) or last.word == ")"):
                continue
            self._typed[start, end] = text = first.text if first.quoted else question[first.start : last.end]
            self._keys[squashed(text)].append(((start, end), 0))
            if not first.quoted and (one := squashed(text[: -len(last.text)] + singular(last.word))) != squashed(text):
                self._keys[one].append(((start, end), _PLURAL))
            is_a_word = is_grammar(first.word) or first.word in known_words() or bool(expansions(first.word))
            if (text.isupper() and first.word != "id") or not is_a_word or len(text) > 3 or text == "us":
                for name in other_names(" ".join(token.word for token in tokens[start:end])):
                    self._keys[squashed(name)].append(((start, end), _OTHER_NAME))

    def indexed(self, entities: Sequence[Entity]) -> Iterator[Link]:
        for column in (each for entity in entities for each in entity.fields):
            if column.kind not in ("flag", "date"):
                yield from self._links(column, column.values)
            for stored, names in column.meaning.values.items():
                value = _as_stored(stored, column)
                for match in (match for name in names for match in self._matcher.matches(words_of(name))):
                    if match.cost < _PART and not match.partial:
                        yield self._link(column, (match.start, match.end), [value], match.cost)

    def probed(self, entities: Sequence[Entity], view: SourceView, known: Collection[int]) -> Iterator[Link]:
        """In the columns that have no index, for words that are not `known` and those that look like a name."""
        odd = {at for at in range(len(self._tokens)) if at not in known or self._is_marked(at)}
        texts = [text for (start, end), text in self._typed.items() if not odd.isdisjoint(range(start, end))]
        spellings = sorted({each for text in texts for each in (text.lower(), text)}, key=lambda s: (len(s), s))
        dialect = dialect_of(view.dialect)
        for column in (each for each in _texts(entities) if spellings and len(each.values) < each.profile.distinct):
            name, table = dialect.text(column_sql(column.entity.table, column.name)), table_sql(column.entity.table)
            among = dialect.literals([each for each in spellings if "\0" not in each][: 4 * _MOST_PROBED])
            with suppress(LimitError, QueryError):
                query = f"SELECT DISTINCT {name} FROM {table} WHERE LOWER({name}) IN ({among}) OR {name} IN ({among})"
                yield from self._links(column, [value for (value,) in view.query(query, seconds=_PROBE_SECONDS).rows])

    def _links(self, column: Field, values: Sequence[Scalar]) -> Iterator[Link]:
        found: dict[_Span, list[tuple[float, str]]] = defaultdict(list)
        is_category = column.profile.distinct <= _CATEGORIES and column.kind != "number"
        for value in (each for each in values if isinstance(each, str) and column.kind != "number"):
            for span, cost in self._keys.get(squashed(value), ()):
                found[span].append((cost + self._by_chance(span, value, is_category), value))
            for span, cost in (*self._reworded(column, value), *self._coded(column, value)) if is_category else ():
                found[span].append((cost, value))
        for span, costs in found.items():
            least = min(cost for cost, _ in costs)
            best = list(dict.fromkeys(value for cost, value in costs if cost <= least + _PLURAL))
            if least < 1 and len({singular(squashed(value)) for value in best}) == 1:
                yield self._link(column, span, best, least)

    def _reworded(self, column: Field, value: str) -> Iterator[tuple[_Span, float]]:
        """Where the question has a value in other words: inflected, spelt out, or in part."""
        starts = [word[:3] for word in name_parts(plain(value))]
        if self._starts.isdisjoint(starts) and not (value.isupper() or any(map(expansions, name_parts(value)))):
            return  # most values are nothing like any word, and this is quick to see
        words = words_of(value)
        is_short = len(value) > 2 and 0 < len(words) <= 4
        for match in self._matcher.matches(words, column.senses | column.entity.senses) if is_short else ():
            first, length, is_marked = self._tokens[match.start], match.end - match.start, self._is_marked(match.start)
            if (
                first.quoted
                or (length == 1 and (is_grammar(first.word) or first.word in _STOP))
                or (match.cost > _REWORDED and not is_marked)
            ):
                continue
            if first.word.endswith("ing") and not words[0].endswith("ing"):
                continue  # the shipping is not what has been shipped
            if length >= len(words) or (match.cost < 2 * _OTHER_NAME and not column.unique):
                yield (match.start, match.end), match.cost + _OTHER_NAME
            elif is_marked and first.word == words[0]:
                yield (match.start, match.end), _PART

    def _coded(self, column: Field, value: str) -> Iterator[tuple[_Span, float]]:
        """As "women" is F, and "part time" may be PT."""
        codes = read("columns")["codes"]
        names = [name for word in column.senses & codes.keys() for name in codes[word].get(plain(value), "").split()]
        for start, end in self._typed if names or (value.isupper() and len(value) < 5) else ():
            said = [token.word for token in self._tokens[start:end]]
            has_initials = len(said) > 1 and "".join(word[0] for word in said) == value.lower()
            if len(said) == 1 and singular(said[0]) in names:
                yield (start, end), _PLURAL
            elif has_initials and small_words().isdisjoint(said) and not is_grammar(said[0]):
                yield (start, end), _PART + SEGMENT

    def _by_chance(self, span: _Span, value: str, is_category: bool) -> float:
        """How likely it is that ordinary words just happen to be a value."""
        tokens = self._tokens[slice(*span)]
        if tokens[0].quoted:
            return 0
        if all(token.word in small_words() for token in tokens):
            if self._is_marked(span[0]) and (self._typed[span] == value or len(self._typed[span]) > 1):
                return -2 * SEGMENT
            before = self._tokens[span[0] - 1].word
            is_an_object = before in ("for", "in", "from", "at", "the") and tokens[0].word in ("it", "us")
            return -SEGMENT if is_an_object and (before == "the" or plain(value) == tokens[0].word) else 9  # IT, or it?
        if all(token.word in _STOP for token in tokens) and not self._is_marked(span[0]):
            return 9  # "will" is not Will
        if any(map(self._is_marked, range(*span))) or is_category:
            return 0
        return _BY_CHANCE if all(is_grammar(token.word) for token in tokens) else _OTHER_NAME

    def _is_marked(self, at: int) -> bool:
        """Whether it is quoted, or has a capital letter that no sentence needs."""
        token, is_first = self._tokens[at], at == 0 or self._tokens[at - 1].word in (".", "?", "!")
        is_capital = token.text[1:].isupper() if is_first else token.text[:1].isupper() and token.text != "I"
        return token.quoted or (is_capital and not self._is_shouted)

    def _link(self, column: Field, span: _Span, values: Sequence[Scalar], cost: float) -> Link:
        words = tuple(token.word for token in self._tokens[slice(*span)])
        item = Item("COND", Compare(column, "in", tuple(values)), words, is_verb(words[0]))
        return Link(*span, (item,), SEGMENT + cost, column.entity)
