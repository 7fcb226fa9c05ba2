"""Finds the tables, columns and definitions that a question names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from groundplan.planning.rules.choosing import Meanings
from groundplan.planning.rules.english import among, is_verb, listed, read, singular
from groundplan.planning.rules.english.names import FURTHEST, Matcher, senses, senses_of, words_of
from groundplan.planning.rules.english.periods import period_in
from groundplan.planning.rules.intent import Compare, Defined, Total
from groundplan.planning.rules.items import Item, measure
from groundplan.planning.rules.linking.grammar import is_grammar
from groundplan.planning.rules.linking.implied import implied_links
from groundplan.planning.rules.linking.link import Link, Words
from groundplan.planning.rules.schema.joins import role_of
from groundplan.planning.rules.schema.tables import Entity, Field

_DEFINED, _ROLE, _BY_KEY, _ALIAS, _UNLIKELY = -0.3, 0.05, 0.1, 0.35, 0.5
_FUNCTIONS = {"total": "sum", "average": "avg", "avg": "avg"}


class Mentions:
    """Serves one question on one source."""

    def __init__(self, words: Words, matcher: Matcher, meanings: Meanings) -> None:
        self._words, self._matcher, self._meanings = words, matcher, meanings

    def links(self, entities: Sequence[Entity]) -> Iterator[Link]:
        for entity in entities:
            found = [*self._table(entity), *self._aliases(entity), *self._definitions(entity)]
            found += implied_links(self._words, entity)
            found += [
                each for column in entity.fields for link in self._column(column) for each in self._uses(link, column)
            ]
            for link in found:
                home = link.items[0].value.entity if link.items[0].tag == "FIELD" else entity
                yield replace(link, entity=home).dearer(_UNLIKELY * entity.is_shadow)

    def _named(self, words: Sequence[str], item: Item, cost: float = 0) -> Iterator[Link]:
        for match in (each for each in self._matcher.matches(words) if cost + each.cost <= FURTHEST):
            yield self._words.link(match.start, match.end, [item], cost + match.cost)

    def _defined(self, names: Sequence[str], *items: Item) -> Iterator[Link]:
        """A name that someone has given is said in full, or not at all. It then wins over all others."""
        for words in map(words_of, names):
            for match in self._matcher.matches(words):
                if match.cost < _ALIAS and match.end - match.start >= len(words):
                    link = self._words.link(match.start, match.end, items, _DEFINED + match.cost)
                    yield replace(link, is_a_synonym=items[0].tag in ("THING", "FIELD"))

    def _table(self, entity: Entity) -> Iterator[Link]:
        thing = Item("THING", entity)
        # A table of orders that has several rows to an order number is named after that number.
        numbers = [
            e for e in entity.fields if e.kind == "key" and not e.unique and e.own_words[1:] == [] and _subject(e)
        ]
        numbers = [
            e
            for e in numbers
            if not (entity.children or entity.parents)
            and senses_of(_subject(e)) == entity.senses
            and not e.is_recursive
        ]
        for link in self._named(entity.words, Item("FIELD", numbers[0]) if numbers else thing):
            if (
                all(map(is_grammar, link.items[0].words))
                and not (entity.parents or entity.children)
                and not link.items[0].says("mass_nouns")
            ):
                continue  # "monthly" says the same, whatever the file is called
            if entity.date and (period := period_in(link.items[0].words, date.min)) and not period.yearless:
                # A sheet called 2024 is where to look first, but only its dates say which rows are of that year.
                yield replace(link, items=(Item("PERIOD", period),), cost=-_UNLIKELY)
                continue
            if link.items[0].verb and len({edge.parent for edge in entity.parents}) < len(entity.parents) == 2:
                continue  # to like is not to be liked
            if all(word in entity.words for word in link.items[0].words[1:] if is_verb(word)):
                yield link  # "students enrolled" are not the student enrolments
        yield from self._defined([*entity.table.meaning.synonyms, *self._meanings.get(entity.name.lower(), ())], thing)
        for edge, role in ((edge, role) for edge in entity.children if (role := role_of(edge))):
            for words in (role, [*role, *entity.words]):
                yield from self._named(words, thing.but(edge=edge), _ROLE)

    def _aliases(self, entity: Entity) -> Iterator[Link]:
        """A table called "export" says what its rows are by its key, or by a column such as "Order Date"."""
        thing, keys = Item("THING", entity), [each for each in entity.fields if each.kind == "key"]
        if entity.key in keys and not any(entity.key in edge.columns for edge in entity.parents):
            yield from self._named(_subject(entity.key), thing, _BY_KEY)
        if entity.is_alone:
            if (words := _subject(entity.date)) and not any(words[0] in key.words for key in keys):
                yield from self._named(words, thing, _ALIAS)
            for word in sorted(listed("rows").difference(*(each.senses for each in entity.fields))):
                yield from self._named([word], thing, _UNLIKELY)

    def _column(self, column: Field) -> Iterator[Link]:
        entity, item = column.entity, Item("FIELD", column)
        if entity.date and entity.date.parts and entity.date.parts[1] is column:
            return  # "by month" takes the year into account
        if edge := next((edge for edge in entity.parents if edge.columns == (column,)), None):
            item = Item("FIELD", edge.references[0], edge=edge if role_of(edge) else None)  # it is the parent's key
        names = [*column.meaning.synonyms, *self._meanings.get(repr(column).lower(), ())]
        taken = [other.words for other in entity.fields if other is not column]
        yield from self._defined([name for name in names if words_of(name) not in taken], item)
        is_a_handle = column.identifies and bool(entity.parents or entity.children or column.kind == "key")
        for match in self._matcher.matches(column.words, entity.senses):
            link = self._words.link(match.start, match.end, [item], match.cost)
            (said,) = link.items
            ends_with_table = singular(said.words[-1]) in item.value.entity.senses
            # "customer" is the table, though customer_id begins with it, and so it is in "names of customers".
            is_the_table = (edge or (is_a_handle and match.partial)) and not among("handles", senses_of(said.words))
            # Nothing here joins a table to itself, so "their manager" cannot be read, though "by manager" can.
            is_another_row = (
                column.is_recursive
                and not said.is_spelt_out
                and self._words[link.start - 1] not in ("by", "each", "per")
            )
            if is_the_table or is_another_row or ("of" in said.words and ends_with_table):
                continue
            if column.kind != "date" or said.verb or _says_when(said.words, column):
                yield link
            elif (
                said.plural
                and not ends_with_table
                and not any(_subject(e) == _subject(column) for e in entity.fields if e.kind == "key")
            ):  # "signups" are the rows, by their signup date
                yield replace(link, items=(Item("THING", entity, said.words), said.but(verb=True)))

    def _uses(self, link: Link, column: Field) -> Iterator[Link]:
        """A flag is mostly a condition, and "total amount" is a sum even if a column has that name."""
        said = link.items[0]
        if column.truth and column.senses.isdisjoint(read("columns")["codes"]):
            is_a_noun = (link.start > 0 and self._words[link.start - 1] in ("by", "each", "per")) or said.says(
                "generic"
            )
            condition = said.but(tag="COND", value=Compare(column, "in", column.truth[:1]))
            yield replace(link, items=(condition,), is_a_synonym=False).dearer(_ALIAS * is_a_noun)
            link = link.dearer(_ALIAS * (not is_a_noun))
        if len(said.words) > 1 and said.words[0] in _FUNCTIONS and column.kind == "number":
            yield replace(link, items=(Item("FN", _FUNCTIONS[said.words[0]], said.words[:1]), said), is_a_synonym=False)
            link = link.dearer(_UNLIKELY)
        yield link

    def _definitions(self, entity: Entity) -> Iterator[Link]:
        for name, metric in entity.table.meaning.metrics.items():
            figure = measure(Total("metric", entity, Defined(entity, name, metric.sql)))
            yield from self._defined([name, *metric.synonyms], figure)
        for name, test in entity.table.meaning.filters.items():
            condition = Item("COND", Defined(entity, name, test.sql))
            for said in (name, *test.synonyms):
                # "active account" is a word for the condition and one for the table, which need not be neighbours.
                words = words_of(said)
                rest = [word for word in words if senses(word).isdisjoint(entity.senses)]
                is_a_noun = len(rest) < len(words) or (len(words) > 1 and among("lasting", senses(words[-1])))
                yield from self._defined([said], condition, *[Item("THING", entity)] * is_a_noun)
                yield from self._defined([" ".join(rest)] if 0 < len(rest) < len(words) else [], condition)


def _subject(column: Field | None) -> list[str]:
    return [
        word
        for word in (column.words if column else ())
        if not among("generic", senses(word)) and word not in listed("units")
    ]


def _says_when(words: Sequence[str], column: Field) -> bool:
    """An invoice date does not go by "invoice" alone."""
    said = senses_of(words)
    return among("generic", said) or among("units", said) or len(words) >= len(column.words)
