"""Makes a query follow what the configuration states about its tables, unless it deals with the matter itself."""

from collections.abc import Callable, Iterator
from functools import partial

from sqlglot import exp

from groundplan.core.catalog import Catalog, Conventions, Table
from groundplan.core.errors import ConfigError, RunError
from groundplan.core.plan import SqlStep
from groundplan.core.protocols import SourceView
from groundplan.core.words import did_you_mean, listing, quote
from groundplan.sql.clauses import conjuncts, other_operands, outermost
from groundplan.sql.dialects import table_sql
from groundplan.sql.guard import guard
from groundplan.sql.lineage import CARRYING, Lineage, Origin
from groundplan.sql.names import check_names
from groundplan.sql.parse import Edit, Query, parse
from groundplan.sql.reading import columns_used, literal, literals, reading, reading_also, same_names
from groundplan.sql.spans import written
from groundplan.sql.tables import tables_used

_Change = tuple[list[Edit], str] | None
"""The edits, and a sentence on what they do."""
_Rule = Callable[[Lineage, Table], _Change]


def verified(stated: Conventions, table: Table, dialect: str) -> Conventions:
    """With the columns spelt as the table spells them. Raises ConfigError if they do not fit it."""
    if table.problem:
        return Conventions()
    names = {name.lower(): name for name in table.column_names}
    for column in (column for column in stated.sentinels if column.lower() not in names):
        hint = did_you_mean(column, table.column_names)
        raise ConfigError(f"tables.{table.name}.sentinels names {column}, which is not a column of it.{hint}")
    live = stated.live
    if isinstance(live, str):
        try:
            query = _as_query(table, live, dialect)
            guard(query)
            check_names(query, {table.name: table.column_names})
        except RunError as error:
            raise ConfigError(f"tables.{table.name}.live is not a condition on that table's columns. {error}") from None
        if not isinstance((where := query.tree.args.get("where")) and where.this, exp.Paren):
            raise ConfigError(f"tables.{table.name}.live is not a condition: its brackets do not match.")
        if query.references:
            raise ConfigError(f"tables.{table.name}.live cannot use {query.references[0]}.")
        live = query.edited(query.without_comments()).partition("\nWHERE (")[2].removesuffix(")").strip()
    sentinels = {names[column.lower()]: values for column, values in stated.sentinels.items()}
    return stated.model_copy(update={"sentinels": sentinels, "live": live})


def with_conventions(step: SqlStep, view: SourceView, apart: list[set[str]]) -> tuple[str, tuple[tuple[str, str], ...]]:
    """The query to run, and for each convention that changed it, the check that it settles and a sentence."""
    catalog, query, followed = view.catalog(), parse(step.query, view.dialect), []
    rules: dict[str, _Rule] = {
        "soft_delete": _live,
        "sentinel": _sentinels,
        "split_table": partial(_archive, catalog, apart),
    }
    for name in dict.fromkeys(use.name.lower() for use in tables_used(query)):
        for check, rule in rules.items() if catalog[name].conventions != Conventions() else ():
            if check not in step.accept and (change := rule(Lineage(query, catalog), catalog[name])):
                query = parse(query.edited(change[0]), view.dialect)
                followed.append((check, f"As configured, {change[1]}."))
    return query.text, tuple(followed)


def live_conditions(table: Table, dialect: str) -> dict[str, list[Origin]]:
    """Each of the conditions that `live` joins with AND, and the columns that it tests."""
    if not isinstance(table.conventions.live, str):
        return {}
    query, found = _as_query(table, table.conventions.live, dialect), {}
    for part in conjuncts(query.tree.args["where"]):
        named = {column.name.lower() for column in part.find_all(exp.Column)}
        text = f"({written(query, part)})" if isinstance(part, exp.Or) else written(query, part)
        found[text] = [Origin.of(table, name) for name in table.column_names if name.lower() in named]
    return found


def blanked(column: str, values: tuple[object, ...]) -> str:
    """The column with NULL in place of these values."""
    name = quote(column)
    if len(values) == 1:
        return f"NULLIF({name}, {literal(values[0])})"
    return f"CASE WHEN {name} NOT IN ({literals(values)}) THEN {name} END"


def _live(lineage: Lineage, table: Table) -> _Change:
    conditions = live_conditions(table, lineage.query.dialect.name)
    if not (live := " AND ".join(text for text, tested in conditions.items() if not any(map(lineage.uses, tested)))):
        return None
    return reading(lineage.query, table, tail=f"WHERE {live}"), f"only the rows of {table.name} where {live} were read"


def _sentinels(lineage: Lineage, table: Table) -> _Change:
    used = columns_used(lineage.query, table)
    stated = {
        column: values
        for column, values in table.conventions.sentinels.items()
        if column in used and values and set(map(str, values)).isdisjoint(_tested(lineage, Origin.of(table, column)))
    }
    if not stated:
        return None
    edits = reading(lineage.query, table, {column: blanked(column, values) for column, values in stated.items()})
    parts = [f"{listing(values, last='or')} in {table.name}.{column}" for column, values in stated.items()]
    return edits, f"{listing(parts)} counted as unknown"


def _tested(lineage: Lineage, origin: Origin) -> Iterator[str]:
    for column in lineage.mentions.get(origin, ()):
        for operand in (*other_operands(column), *other_operands(outermost(column, *CARRYING))):
            value = operand.this if isinstance(operand, exp.Cast) else operand
            yield value.name if value.is_string else value.sql().removesuffix(".0")


def _archive(catalog: Catalog, apart: list[set[str]], lineage: Lineage, table: Table) -> _Change:
    """An archive that lacks a column, or has renamed it, is left to the check."""
    read = {each.name for each in lineage.tables}.union(*(names for names in apart if table.name not in names))
    used = set(columns_used(lineage.query, table))
    archives = [catalog[name] for name in table.conventions.archive or () if catalog[name].name not in read]
    if others := [(other, names) for other in archives if used <= (names := same_names(table, other)).keys()]:
        together = listing([other.name for other, _ in others])
        return reading_also(lineage.query, table, others), f"{table.name} was read together with {together}"
    return None


def _as_query(table: Table, condition: str, dialect: str) -> Query:
    return parse(f"SELECT 1 FROM {table_sql(table)}\nWHERE ({condition}\n)", dialect)
