"""Finds the tables, columns and definitions that a question may be speaking of."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from groundplan.planning.rules.choosing import Meanings
from groundplan.planning.rules.grammar import BEFORE_A_NOUN, SEGMENT, Link, is_verb
from groundplan.planning.rules.intent import Compare, Defined, Part, Total
from groundplan.planning.rules.items import Item
from groundplan.planning.rules.joins import role_of
from groundplan.planning.rules.names import FURTHEST, Matcher, senses, senses_of, words_of
from groundplan.planning.rules.periods import WEEKDAYS
from groundplan.planning.rules.schema import Entity, Field
from groundplan.planning.rules.tokens import Token
from groundplan.planning.rules.vocabulary import among, listed, read, singular, verbs_of
from groundplan.planning.rules.worth import is_sale, own_worth, worth

_DEFINED, _PREPOSITION, _IMPLIED, _ALIAS, _SHADOW = -0.3, -0.55, 0.35, 0.35, 0.5
_AFTER_A_VERB = ("in", "on", "last", "this", "for", "at", "from", "per", "by", "each", "during", "since")
_WORD = 0.05
_SUMMARIES = {"total": ("FN", "sum"), "average": ("FN", "avg"), "avg": ("FN", "avg")}


class Mentions:
    """Serves one question on one source."""

    def __init__(self, tokens: Sequence[Token], matcher: Matcher, meanings: Meanings) -> None:
        self._tokens, self._matcher, self._meanings = tokens, matcher, meanings

    def links(self, entities: Sequence[Entity]) -> Iterator[Link]:
        for entity in entities:
            found = [*self._table(entity, len(entities) == 1), *self._definitions(entity), *self._worth(entity)]
            found += [link for column in entity.fields for link in self._column(column)]
            found += [
                *self._adjectives(entity),
                *self._prepositions(entity),
                *self._calendar(entity),
                *self._headcount(entity),
            ]
            extra = _SHADOW * entity.is_shadow
            yield from (replace(each, cost=each.cost + extra, entity=_home(each, entity)) for each in found)

    def _named(
        self, words: Sequence[str], item: Item, cost: float = 0, context: frozenset[str] = frozenset()
    ) -> Iterator[Link]:
        for match in self._matcher.matches(words, context):
            if cost + match.cost <= FURTHEST:
                yield self._link(match.start, match.end, [item], cost + match.cost)

    def _link(self, start: int, end: int, items: Sequence[Item], cost: float) -> Link:
        words = tuple(token.word for token in self._tokens[start:end])
        is_action = len(words) == 1 and (is_verb(words[0]) or self._follows_a_subject(start))
        return Link(start, end, tuple(e.but(words=words, verb=e.verb or is_action) for e in items), SEGMENT + cost)

    def _follows_a_subject(self, at: int) -> bool:
        """As "order" does in "did we order"."""
        word, before = self._tokens[at].word, [token.word for token in self._tokens[:at]]
        if word.endswith("ing"):
            return before[-1:] in (["best"], ["top"], ["worst"], ["highest"], ["lowest"])
        if word not in read("forms")["verbs"] or not before:
            return False
        is_last = all(
            not token.word.isalpha() or token.word in _AFTER_A_VERB for token in self._tokens[at + 1 : at + 2]
        )
        is_asked = is_last and not {"did", "does"}.isdisjoint(before) and before[-1] not in BEFORE_A_NOUN
        return is_asked or before[-1] in ("we", "they", "i", "you", "not", "never", "who")

    def _also(self, names: Sequence[str], place: str, item: Item) -> Iterator[Link]:
        for name in (*names, *self._meanings.get(place.lower(), ())):
            yield from self._whole(name, item)

    def _whole(self, name: str, item: Item) -> Iterator[Link]:
        """A name that someone has defined is said in full, or not at all."""
        words = words_of(name)
        for match in self._matcher.matches(words):
            if match.cost < _ALIAS and match.end - match.start >= len(words):
                yield self._link(match.start, match.end, [item], _DEFINED + match.cost)

    def _table(self, entity: Entity, is_alone: bool) -> Iterator[Link]:
        thing = Item("THING", entity)
        for link in self._named(entity.words, thing):  # "students enrolled" is more than a name for the enrolments
            words = link.items[0].words
            yield replace(link, cost=link.cost + _SHADOW) if any(map(is_verb, words[1:])) else link
        yield from self._also(entity.table.meaning.synonyms, entity.name, thing)
        # A table called "export" says what its rows are by its key, or by a column such as "Order Date".
        for column, cost in ((entity.key, 0.1), (entity.date if is_alone else None, _ALIAS)):
            if column and column.kind != "text" and not any(column in edge.columns for edge in entity.parents):
                if (words := [word for word in column.words if not among("generic", senses(word))]) and (
                    column.kind == "key" or not any(e.kind == "key" and words[0] in e.words for e in entity.fields)
                ):
                    yield from self._named(words, thing, cost)
        for word in listed("rows").difference(*(each.senses for each in entity.fields)) if is_alone else ():
            yield from self._named([word], thing, _ALIAS + 0.15)
        for edge in entity.children:
            for words in ([*role, *entity.words] if whole else role for whole in (0, 1) if (role := role_of(edge))):
                yield from self._named(words, thing.but(edge=edge), 0.05)

    def _column(self, column: Field) -> Iterator[Link]:
        entity, item = column.entity, Item("FIELD", column)
        edge = next((edge for edge in entity.parents if edge.columns == (column,)), None)
        if edge:  # orders.customer_id is the customer's id
            item = Item("FIELD", edge.references[0], edge=edge if role_of(edge) else None)
        if column.months and entity.date and entity.date.parts and entity.date.parts[1] is column:
            return  # "by month" takes the year into account
        found = list(self._also(column.meaning.synonyms, repr(column), item))
        for match in self._matcher.matches(column.words, entity.senses):
            link = self._link(match.start, match.end, [item], match.cost)
            words = link.items[0].words
            is_handle = edge or (column.identifies and (entity.parents or entity.children or column.kind == "key"))
            # "customer" is the table, though customer_id begins with it, and so it is in "names of customers".
            is_table = is_handle and not any(among("handles", senses(word)) for word in words)
            if (is_table and (match.partial or edge)) or ("of" in words and _is_named(words[-1], item.value.entity)):
                continue
            if column.kind == "date" and not link.items[0].verb and not _says_when(words, column):
                found += [_events(link, entity)] if link.items[0].plural and not _is_named(words[-1], entity) else []
            else:
                found.append(link)
        yield from (each for link in found for each in self._uses(link, column))

    def _uses(self, link: Link, column: Field) -> Iterator[Link]:
        """A flag is mostly a condition, and "total amount" is a sum even if a column has that name."""
        said, before = link.items[0], self._tokens[link.start - 1].word if link.start else ""
        if column.truth and column.senses.isdisjoint(read("columns")["codes"]):
            is_a_noun = before in ("by", "each", "per") or among("generic", map(singular, said.words[-1:]))
            yield replace(
                link, items=(said.but(tag="COND", value=_is_set(column)),), cost=link.cost + _ALIAS * is_a_noun
            )
            link = replace(link, cost=link.cost + _ALIAS * (not is_a_noun))
        if len(said.words) > 1 and (summary := _SUMMARIES.get(said.words[0])) and column.kind == "number":
            yield replace(link, items=(Item(*summary, said.words[:1]), said))
            link = replace(link, cost=link.cost + _SHADOW)
        yield link

    def _definitions(self, entity: Entity) -> Iterator[Link]:
        meaning = entity.table.meaning
        for name, metric in meaning.metrics.items():
            measure = Item("MEASURE", Total("metric", entity, Defined(entity, name, metric.sql)))
            yield from self._also([name, *metric.synonyms], f"{entity}.{name}", measure)
        for name, condition in meaning.filters.items():
            item = Item("COND", Defined(entity, name, condition.sql))
            for said in (name, *condition.synonyms):
                # "active account" is a word for the condition and one for the table, which need not be neighbours.
                rest = [word for word in words_of(said) if senses(word).isdisjoint(entity.senses)]
                thing = [Item("THING", entity)] if len(rest) < len(words_of(said)) or _is_a_noun(said) else []
                for link in self._whole(said, item):
                    things = (each.but(words=link.items[0].words) for each in thing)
                    yield Link(link.start, link.end, (*link.items, *things), link.cost)
                yield from self._whole(" ".join(rest), item) if rest else ()

    def _worth(self, entity: Entity) -> Iterator[Link]:
        cells = own_worth(entity) or list(filter(None, [worth(entity)]))
        said = {token.word for token in self._tokens}
        words = {"any_worth": _IMPLIED}
        if is_sale(entity):
            words |= {"takings": _IMPLIED} | ({"selling": _IMPLIED} if {"how", "much"} <= said else {})
        if not (is_sale(entity) and said & {"we", "our"}):
            words |= {"outlay": _IMPLIED}
        is_income = is_sale(entity) or among("money_nouns", entity.senses - {"expense", "cost", "purchase", "refund"})
        if is_income and {"how", "much"} <= said and not any("profit" in each.senses for each in entity.fields):
            words |= {"receipts": -_WORD}
        for at, token in enumerate(self._tokens):
            for cost in (c for name, c in words.items() if among(name, {singular(token.word), *verbs_of(token.word)})):
                yield from (self._link(at, at + 1, [Item("FIELD", cell)], cost) for cell in cells)

    def _adjectives(self, entity: Entity) -> Iterator[Link]:
        """Each is read as the column that it is about: "oldest" as the highest age, or the earliest birth date."""
        words = [token.word for token in self._tokens]
        for plain, adjective in read("adjectives").items():
            forms = {("how", plain): 0, (adjective.get("more"),): 1, ("more", plain): 1, ("less", plain): -1}
            forms |= {(adjective.get("most"),): 2, ("most", plain): 2, ("least", plain): -2}
            found = [
                (at, f) for at, word in enumerate(words) for f in ((word,), tuple(words[at : at + 2])) if f in forms
            ]
            for at, form in dict.fromkeys(found):
                for column, is_up, cost in _described(entity, adjective):
                    item, degree = Item("FIELD", column, verb=abs(forms[form]) == 2), forms[form]
                    rises = is_up == (degree > 0)
                    if abs(degree) == 2:
                        items = [Item("MOST", "high" if rises else "low"), item]
                    elif column.kind == "number":
                        items = [item, Item("MORE", ">" if rises else "<")] if degree else [Item("howmuch"), item]
                    else:
                        continue
                    yield self._link(at, at + len(form), items, cost)

    def _calendar(self, entity: Entity) -> Iterator[Link]:
        for at, token in enumerate(self._tokens if entity.date and entity.date.grain == "day" else ()):
            word = singular(token.word).title()
            if days := {"Weekend": WEEKDAYS[5:], "Weekday": WEEKDAYS[:5] * token.word.endswith("s")}.get(
                word, (word,) * (word in WEEKDAYS)
            ):
                yield self._link(at, at + 1, [Item("COND", Compare(Part(entity.date, "weekday"), "in", days))], _ALIAS)

    def _headcount(self, entity: Entity) -> Iterator[Link]:
        if among("workers", entity.senses) or (entity.key and among("workers", entity.key.senses)):
            yield from self._named(["headcount"], Item("MEASURE", Total("count", entity)), _ALIAS)

    def _prepositions(self, entity: Entity) -> Iterator[Link]:
        for at, token in enumerate(self._tokens):
            for column in entity.fields if token.word in read("columns")["prepositions"] else ():
                if column.senses & set(read("columns")["prepositions"][token.word].split()) and column.kind != "date":
                    yield self._link(at, at + 1, [Item("in"), Item("POINTER", column)], _PREPOSITION)


def _home(link: Link, entity: Entity) -> Entity:
    first = link.items[0]
    return first.value.entity if first.tag == "FIELD" else entity


def _is_named(word: str, entity: Entity) -> bool:
    return singular(word) in entity.senses


def _says_when(words: Sequence[str], column: Field) -> bool:
    """ "Invoice" alone does not name an invoice date."""
    said = senses_of(words)
    return among("generic", said) or among("units", said) or len(words) >= len(column.words)


def _events(link: Link, entity: Entity) -> Link:
    """ "Signups" are the rows that have a signup date, counted by that date."""
    (date,) = link.items
    return replace(link, items=(Item("THING", entity, date.words), date.but(verb=True)))


def _is_set(column: Field) -> Compare:
    return Compare(column, "in", (column.truth or ())[:1])


def _is_a_noun(name: str) -> bool:
    return len(words := words_of(name)) > 1 and singular(words[-1]) in listed("lasting")


def _described(entity: Entity, adjective: Mapping[str, str]) -> Iterator[tuple[Field, bool, float]]:
    """The columns that an adjective may be about, whether more of it means higher values, and a cost."""
    for side in ("up", "down"):
        for place, noun in enumerate(adjective.get(side, "").split()):
            for column in (each for each in entity.fields if each.kind in ("number", "date")):
                cost = 0.1 + 0.1 * min(place, 3) + 0.3 * (side == "down" and "up" in adjective)
                if noun == "date" and column.kind == "date":
                    yield column, side == "up", cost + 0.35 * (column is not entity.date)
                elif singular(noun) in column.senses:
                    others = [word for word in column.own_words if noun not in word and not among("generic", word)]
                    yield column, side == "up", cost + 0.35 * sum(not among("units", word) for word in others)
