"""The part of the semantic layer that one caller may see."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from groundplan.core.catalog import Catalog, Scalar, Table
from groundplan.core.errors import Denied, LimitError, QueryError, SourceError
from groundplan.core.meaning import ColumnMeaning, Definition, Described, Meaning
from groundplan.core.words import name_parts
from groundplan.sql.definitions import names_in

_NONE = Meaning()
_Phrase = tuple[str, ...]


class Discretion:
    """Names are compared by their words, so that "base pay" and `total_base_pay` both give away `base_pay`."""

    def __init__(self, whole: Catalog, seen: Catalog, is_owner: bool) -> None:
        self._whole, self._seen = ({table.name.lower(): table for table in each.tables} for each in (whole, seen))
        self._unseen: set[_Phrase] = set()
        for table in () if is_owner else whole.tables:
            if table.name.lower() in self._seen:
                self._unseen |= _phrases(p for n in self._hidden(table) for p in (n, f"{table.bare_name} {n}"))
            else:  # its columns of one word are ordinary words too
                self._unseen |= _phrases([table.bare_name, *(n for n in table.column_names if name_parts(n)[1:])])
        if self._unseen:
            self._unseen -= _phrases(name for table in seen.tables for name in (table.bare_name, *table.column_names))
        self._longest = max(map(len, self._unseen), default=0)

    def applied(self, table: Table) -> Table:
        if (stated := table.meaning) == _NONE:
            return table
        if table.problem:
            return table.model_copy(update={"meaning": _NONE})
        # Its own hidden columns count even where another table shows one of the same name.
        hidden, columns = _phrases(self._hidden(table)), {column.name: column for column in table.columns}
        plain = {name for name, column in columns.items() if not column.masked}

        def is_safe(text: str | None) -> bool:
            if not (text and (longest := max(self._longest, *map(len, hidden), 0))):
                return True
            words = _phrase(text)
            runs = {words[at : at + size] for at in range(len(words)) for size in range(1, longest + 1)}
            return runs.isdisjoint(hidden) and runs.isdisjoint(self._unseen)

        def wording(said: Described) -> dict[str, object]:
            description = said.description if is_safe(said.description) else None
            return {"description": description, "synonyms": tuple(filter(is_safe, said.synonyms))}

        def of_column(name: str, said: ColumnMeaning) -> ColumnMeaning:
            is_open = name in plain and not columns[name].personal
            values = {v: names for v, names in said.values.items() if is_open and all(map(is_safe, (v, *names)))}
            return said.model_copy(update=wording(said) | {"values": values})

        def usable(definitions: dict[str, Definition]) -> dict[str, Definition]:
            kept = ((n, each) for n, each in definitions.items() if is_safe(n) and self._can_run(each.sql, table))
            return {name: each.model_copy(update=wording(each)) for name, each in kept}

        changes = wording(stated) | {
            "label": stated.label if plain.issuperset(stated.label) else (),
            "date": stated.date if stated.date in plain else None,
            "columns": {name: of_column(name, said) for name, said in stated.columns.items() if name in columns},
            "metrics": usable(stated.metrics),
            "filters": usable(stated.filters),
        }
        return table.model_copy(update={"meaning": stated.model_copy(update=changes)})

    def _hidden(self, table: Table) -> set[str]:
        name = table.name.lower()
        return set(self._whole[name].column_names) - set(self._seen[name].column_names)

    def _can_run(self, sql: str, table: Table) -> bool:
        tables, names = names_in(sql, table)
        if any(name not in self._seen or self._seen[name].problem for name in tables):
            return False
        read = [self._seen[name] for name in tables]
        withheld = (n for each in read for n in (*self._hidden(each), *(c.name for c in each.columns if c.masked)))
        return names.isdisjoint(map(str.lower, withheld))


def with_values_seen(table: Table, values_of: Callable[[Table, str], list[Scalar]]) -> Table:
    """Of a table with a row rule, only the named values that the caller's rows hold: the rest tell of other rows."""
    if not (table.filtered and any(said.values for said in table.meaning.columns.values())):
        return table
    columns = dict(table.meaning.columns)
    for name, said in ((name, said) for name, said in table.meaning.columns.items() if said.values):
        held: set[str] = set()
        with suppress(Denied, LimitError, QueryError, SourceError):
            held = set(map(_spelling, values_of(table, name)))
        columns[name] = said.model_copy(
            update={"values": {v: n for v, n in said.values.items() if _spelling(v) in held}}
        )
    return table.model_copy(update={"meaning": table.meaning.model_copy(update={"columns": columns})})


def _spelling(value: Scalar) -> str:
    text = str(value).removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def _phrases(names: Iterable[str]) -> set[_Phrase]:
    return set(filter(None, map(_phrase, names)))


def _phrase(text: str) -> _Phrase:
    return tuple(name_parts(text))
