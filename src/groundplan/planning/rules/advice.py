"""What to tell someone whose question the rules could not settle."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from groundplan.core.protocols import Embedder
from groundplan.core.run import Unsettled
from groundplan.core.words import listing
from groundplan.planning.rules.english import is_verb
from groundplan.planning.rules.intent import parts_of
from groundplan.planning.rules.items import Item, has
from groundplan.planning.rules.linking.grammar import is_grammar
from groundplan.planning.rules.linking.link import Link
from groundplan.planning.rules.plan import plan_of
from groundplan.planning.rules.reader import Candidate, Reader, Source
from groundplan.planning.rules.reading import Reading
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.schema.worth import own_worth
from groundplan.text.dates import dates_in

_MOST_TRIED, _MOST_OFFERED, _MOST_READINGS, _SUGGESTIONS, _CATEGORY = 24, 5, 4, 4, 50


def between(rivals: Sequence[Candidate], reader: Reader, question: str) -> tuple[str, Unsettled]:
    """For a question with several readings, and different results."""
    places: dict[str, list[str]] = {}
    for link in (link for each in rivals for link in each.linking.links):
        if len(link.items) == 1 and isinstance(link.items[0].value, Field | Entity):
            places.setdefault(reader.text(link), []).append(repr(link.items[0].value))
    choices = {word: list(dict.fromkeys(found)) for word, found in places.items() if len(set(found)) > 1}
    sources = {each.source for each in rivals}
    readings = [f"{f'in {e.source.view.name}, ' * (len(sources) > 1)}{Reading(e.intent).sentence()}" for e in rivals]
    unsettled = Unsettled(
        words=list(choices),
        choices=choices,
        readings=list(dict.fromkeys(readings))[:_MOST_READINGS],
        draft=plan_of(rivals[0], question),
    )
    tables = {each.entity for rival in rivals for each in parts_of(rival.intent) if isinstance(each, Field | Entity)}
    if (
        len(tables) > 1
        and len({(frozenset(each.table.column_names)) for each in tables}) == len({e.source for e in rivals}) == 1
    ):
        first, *others = sorted(each.name for each in tables)
        setting = f"`tables: {{{first}: {{archive: [{', '.join(others)}]}}}}`"
        reason = (
            f"{listing([first, *others])} have the same columns. Name one or, if they are one table, set {setting}."
        )
        return reason, unsettled
    options = (f'"{word}" may mean {listing(found, last="or")}' for word, found in choices.items())
    ways = "; ".join(options) or "; or ".join(each.rstrip(".") for each in unsettled.readings[:2])
    return f"The question can be read in more than one way: {ways}.", unsettled


def without(reader: Reader, question: str, embedder: Embedder | None) -> tuple[str, Unsettled]:
    """For a question with no reading. Its draft leaves out the words that stand for nothing."""
    remarks, gaps = list(dict.fromkeys(reader.remarks)), reader.gaps()
    words = [reader.text(gap) for gap in gaps]
    # A word before a noun is more likely a condition that the data lacks than a column of figures.
    is_a_modifier = any(has(list(e.items), "THING", "FIELD") for e in reader.links if gaps and e.start == gaps[0].end)
    fitting = _fitting(reader, gaps[0], embedder) if len(gaps) == 1 and not is_a_modifier else {}
    drafts = [plan_of(each, question) for each in fitting.values()]
    drafts += [plan_of(each, question, words) for each in (reader.candidates(*gaps) if gaps else ())]
    draft = drafts[0] if drafts else None
    unsettled = Unsettled(words=words, choices={words[0]: list(fitting)} if fitting else {}, draft=draft)
    if not gaps:
        return remarks[0] if remarks else "The rules know its words, but not how they fit together.", unsettled
    if dates := [word for word in words for each in dates_in(word) if len(each.readings) > 1]:
        return f"{dates[0]} could be either of two dates. Write it as year-month-day.", Unsettled(words=words)
    quoted = listing([f'"{word}"' for word in words], most=6, last="or")
    return f"No table, column or stored value matches {quoted}.", unsettled


def _fitting(reader: Reader, gap: Link, embedder: Embedder | None) -> dict[str, Candidate]:
    """The columns with which the question would make sense, were the word to mean them."""
    tokens = reader.tokens[gap.start : gap.end]
    if len(tokens) > 2 or any(not e.word.isalpha() or e.quoted or (gap.start and not e.text.islower()) for e in tokens):
        return {}
    if is_verb(tokens[-1].word):
        return {}
    used = {
        link.items[0].value for link in reader.links if link.entity and not is_grammar(reader.tokens[link.start].word)
    }
    named = [each for each in reader.source.entities if any(link.entity is each for link in reader.links)]
    near = [
        *named,
        *(e for each in named for edge in (*each.parents, *each.children) for e in (edge.child, edge.parent)),
    ]
    columns = [
        f for e in dict.fromkeys(near or reader.source.entities) for f in e.fields if f.kind in ("number", "text")
    ]
    columns.sort(key=lambda each: (each not in own_worth(each.entity), not each.additive, each.kind != "number"))
    found = {}
    for column in [each for each in columns if each not in used][:_MOST_TRIED]:
        item = Item("FIELD", column, tuple(token.word for token in tokens))
        if len(readings := reader.candidates(Link(gap.start, gap.end, (item,), 0, column.entity))) == 1:
            found[column] = readings[0]
    order = [each for each in found if each.kind == "number"] or list(found)
    if len(order) > 1 and embedder and embedder.at_hand() and embedder.load(lambda _: None):
        word, *names = embedder.embed([reader.text(gap), *(" ".join(each.words) for each in order)])
        likeness = {column: float(word @ name) for column, name in zip(order, names, strict=True)}
        order.sort(key=lambda each: -likeness[each])
    return {repr(column): found[column] for column in order[:_MOST_OFFERED]}


def suggestions(source: Source, first: Sequence[str], today: date) -> list[str]:
    """Questions that the rules can answer here: each is tried. `first` are the tables to start from."""
    tables = sorted(source.entities, key=lambda each: first.index(each.name))[:3]
    tried = islice((question for entity in tables for question in _questions(entity)), 3 * _SUGGESTIONS)
    sure = (each for each in tried if len(Reader(source, each, today, {}, probe=False).candidates()) == 1)
    return list(islice(sure, _SUGGESTIONS))


def _questions(entity: Entity) -> Iterator[str]:
    def said(each: Entity | Field) -> str:
        return " ".join(each.words)

    kinds = [each for each in entity.fields if each.kind == "text" and 1 < each.profile.distinct <= _CATEGORY]
    groups = [said(each) for each in kinds if not each.unique] + [said(edge.parent) for edge in entity.parents]
    figures = [
        each for each in (*own_worth(entity), *entity.fields) if isinstance(each, Field) and each.kind == "number"
    ]
    figures = [
        e
        for e in figures
        if not any(e in (*edge.columns, *edge.references) for edge in (*entity.parents, *entity.children))
    ]
    yield from (
        f"What is the {name}{f' by {groups[0]}' if groups else ''}?" for name in list(entity.table.meaning.metrics)[:2]
    )
    if figures:
        name = said(figures[0])
        figure = f"total {name.removeprefix('total ')}" if figures[0].additive else f"average {name}"
        yield f"What is the {figure} by {groups[0]}?" if groups else f"What is the {figure}?"
        yield from (f"Which {group} has the highest {figure}?" for group in groups[1:2])
        if entity.date and entity.date.grain == "day":
            yield f"What is the {figure} by month in {str(entity.date.profile.high)[:4]}?"
    rows = said(entity) if said(entity).endswith("s") else f"{said(entity)} rows"
    yield f"How many {rows} are there{f' for each {groups[-1]}' if groups else ''}?"
