"""A table with too many columns to show, cut to those that bear on the question."""

from functools import cache

from groundplan.core.catalog import Table
from groundplan.core.meaning import Meaning
from groundplan.core.words import counted
from groundplan.planning.model.graph import remark
from groundplan.planning.model.linking.names import asked_in, column_words, likeness
from groundplan.planning.model.tables import in_brief

IN_BRIEF, IN_FULL = 24, 40
"""The most columns of one table that a large catalog shows by name, and with their values."""
_AS_A_LINK = 0.9  # just behind a column that the question names


def narrowed(table: Table, text: str, most: int) -> Table:
    """With its key, the columns that the text names, those that link it to others, and then the first."""
    if len(table.columns) <= most:
        return table
    asked, meaning = asked_in(text), table.meaning
    links = {*(name for key in table.foreign_keys for name in key.columns), *meaning.label, meaning.date}
    worth = cache(lambda word: max((weight * likeness(stem, word) for stem, weight in asked.items()), default=0))
    scores = {
        c.name: sum(sorted(map(worth, column_words(table, c)))) + _AS_A_LINK * (c.name in links) for c in table.columns
    }
    kept = set(sorted(scores, key=lambda name: (name not in table.key, -scores[name]))[:most])
    return _with_only(table, kept)


def brief_of(table: Table, text: str, most: int) -> str:
    part = narrowed(table, text, most)
    return in_brief(part) + _more(table, len(table.columns) - len(part.columns))


def rest_of(table: Table, text: str, most: int) -> str:
    """To follow a wide table in full: the names of its next columns, up to `most` in all."""
    if len(table.columns) <= IN_FULL:
        return ""
    names = set(narrowed(table, text, most).column_names) - set(narrowed(table, text, IN_FULL).column_names)
    listed = (
        in_brief(_with_only(table, names).model_copy(update={"meaning": Meaning()}))
        .removeprefix("CREATE TABLE ")
        .removesuffix(";")
    )
    further = f"\n{remark(table)} Further columns of {listed}" * bool(names)
    return further + _more(table, len(table.columns) - IN_FULL - len(names))


def _with_only(table: Table, names: set[str]) -> Table:
    return table.model_copy(update={"columns": tuple(column for column in table.columns if column.name in names)})


def _more(table: Table, count: int) -> str:
    return f" {remark(table)} and {counted(count, 'more column')}" if count else ""
