"""Compiles an intent to one query. Each table of facts is aggregated by itself before it meets another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from groundplan.planning.rules.block import Block, Context, common, formula, nested
from groundplan.planning.rules.intent import (
    Across,
    Cell,
    Condition,
    Formula,
    Intent,
    Measure,
    Misread,
    Part,
    Total,
    parts_of,
)
from groundplan.planning.rules.periods import MONTHS
from groundplan.planning.rules.reading import headings
from groundplan.planning.rules.schema import Entity, Field
from groundplan.sql.dialects import Dialect


@dataclass(frozen=True)
class _Body:
    """A query but for its columns and its order."""

    value: Callable[[Cell | Measure], str]
    condition: Callable[[Condition], str]
    select: Callable[[list[str]], str]


def compile_sql(intent: Intent, dialect: Dialect) -> str:
    tables = {each.entity for each in parts_of(intent) if isinstance(each, Entity | Field)}
    totals = intent.totals
    context = Context(dialect, intent.via, len(tables) == 1)
    if not totals:
        body = _rows(intent, context)
    elif intent.root or len({total.entity for total in totals}) > 1:
        context.is_plain = False
        body = _combined(intent, totals, context)
    else:
        body = _grouped(intent, totals, context)
    values = [body.value(each) for each in intent.show]
    values += [f"CASE WHEN {body.condition(each)} THEN 1 ELSE 0 END" for each in intent.exclude]
    names = [dialect.quote(name) for name in headings(intent)]
    columns = [_named(value, name) for value, name in zip(values, names, strict=True)]
    columns[0] = "DISTINCT " * intent.distinct + columns[0]
    if intent.decide:
        return body.select(columns)
    keys = [(body.value(order.by), order) for order in intent.order]
    order = [_sorted(key, order.descending, _may_be_null(order.by), dialect) for key, order in keys]
    if intent.within is not None:
        within = ", ".join(map(body.value, intent.within))
        place = f"RANK() OVER ({f'PARTITION BY {within} ' if within else ''}ORDER BY {', '.join(order)}) AS placing"
        ranked = nested(body.select([*columns, place]))
        ending = f"WHERE placing <= {intent.take}\nORDER BY {f'{names[0]}, ' if within else ''}placing"
        return f"SELECT {', '.join(names)}\nFROM {ranked} AS ranked\n{ending}"
    order = order or [body.value(each) for each in intent.show if intent.groups and each in intent.groups]
    ending = [order and f"ORDER BY {', '.join(order)}", intent.take and f"LIMIT {intent.take}"]
    return "\n".join([body.select(columns), *(line for line in ending if isinstance(line, str))])


def _named(value: str, name: str) -> str:
    return (
        value
        if value == name or (value.endswith(f".{name}") and " " not in value[: -len(name)])
        else f"{value} AS {name}"
    )


def _sorted(key: str, descending: bool, may_be_null: bool, dialect: Dialect) -> str:
    direction = "DESC" if descending else "ASC"
    return dialect.nulls_last.format(key, direction) if may_be_null else f"{key} {direction}"


def _may_be_null(value: Cell | Measure) -> bool:
    if isinstance(value, Total) and value.fn in ("count", "distinct"):
        return False
    columns = [each for each in parts_of(value.of if isinstance(value, Total) else value) if isinstance(each, Field)]
    return isinstance(value, Formula) or not columns or any(each.profile.nulls or each.is_numeral for each in columns)


def _rows(intent: Intent, context: Context) -> _Body:
    assert intent.root
    block = Block(intent.root, context)
    where = [block.condition(each) for each in intent.where]
    for order in intent.order if intent.take else ():
        block.require(order.by.entity)  # type: ignore[union-attr]
    return _Body(block.cell, block.condition, lambda columns: block.select(columns, where))  # type: ignore[arg-type]


def _grouping(block: Block, intent: Intent) -> tuple[list[str], list[str]]:
    """The keys, and the conditions that keep a group of unknowns out of a ranking."""
    for cell in intent.groups:
        block.require(cell.entity)
    unknowns = [cell for cell in intent.groups if intent.take and _may_be_null(cell) and cell is intent.groups[0]]
    return [block.cell(cell) for cell in intent.groups], [f"{block.cell(cell)} IS NOT NULL" for cell in unknowns]


def _grouped(intent: Intent, totals: Sequence[Total], context: Context) -> _Body:
    block, shared = Block(totals[0].entity, context), common(totals)
    keys, known = _grouping(block, intent)
    where = [*(block.condition(each) for each in shared), *known]

    def value(each: Cell | Measure) -> str:
        if isinstance(each, Formula):
            return formula(each, value(each.left), value(each.right))
        if isinstance(each, Across) and each.which == "previous":
            return _previous(value(each.measure), intent.groups, block, context.dialect)
        return block.measure(each, shared) if isinstance(each, Total | Across) else block.cell(each)

    group_by = f"GROUP BY {', '.join(keys)}" if keys else ""
    tests = " AND ".join(block.passes(each, shared) for each in intent.having)
    return _Body(
        value, block.condition, lambda columns: block.select(columns, where, group_by, tests and f"HAVING {tests}")
    )


def _previous(figure: str, groups: Sequence[Cell], block: Block, dialect: Dialect) -> str:
    """That of the period just before, and unknown if that one has no rows."""
    periods = [each for each in groups if isinstance(each, Part) and each.unit in MONTHS]
    if len(periods) != 1:
        raise Misread
    day, whole = block.cell(Part(periods[0].field, "day")), dialect.cast_type("INTEGER")
    month = f"CAST(substr(MIN({day}), 1, 4) AS {whole}) * 12 + CAST(substr(MIN({day}), 6, 2) AS {whole}) - 1"
    start = f"(({month}) - ({month}) % {MONTHS[periods[0].unit]})" if periods[0].unit != "month" else f"({month})"
    others = ", ".join(block.cell(each) for each in groups if each is not periods[0])
    over = f"OVER ({f'PARTITION BY {others} ' if others else ''}ORDER BY MIN({day}))"
    return f"CASE WHEN LAG({start}) {over} = {start} - {MONTHS[periods[0].unit]} THEN LAG({figure}) {over} END"


def _combined(intent: Intent, totals: Sequence[Total], context: Context) -> _Body:
    """A subquery for each table of facts, joined to a row for each group."""
    names: dict[object, str] = {}
    parts = []
    decisive = [each for each in intent.groups if isinstance(each, Field) and each is (intent.root and intent.root.key)]
    joined_on: Sequence[Cell] = decisive or intent.groups
    for entity in dict.fromkeys(total.entity for total in totals):
        own = list(dict.fromkeys(total for total in totals if total.entity is entity))
        block, shared, alias = Block(entity, context), common(own), f"figures{len(parts) + 1}"
        keys = [block.identity(cell.entity if decisive else cell) for cell in joined_on]
        columns = [f"{key} AS key{n}" for n, key in enumerate(keys, 1)]
        for n, total in enumerate(own, 1):
            columns.append(f"{block.measure(total, shared)} AS {total.fn}{n}")
            is_zero = total.fn in ("count", "distinct", "sum")
            names[total] = f"COALESCE({alias}.{total.fn}{n}, 0)" if is_zero and keys else f"{alias}.{total.fn}{n}"
        group_by = f"GROUP BY {', '.join(keys)}" if keys else ""
        parts.append((alias, nested(block.select(columns, [block.condition(each) for each in shared], group_by))))

    def figure(each: Cell | Measure) -> str:
        if isinstance(each, Formula):
            return formula(each, figure(each.left), figure(each.right))
        if isinstance(each, Across):
            raise Misread
        return names.get(each) or spine.cell(each)  # type: ignore[arg-type]

    if not intent.root:
        tables = "\nCROSS JOIN ".join(f"{query} AS {alias}" for alias, query in parts)
        return _Body(figure, str, lambda columns: f"SELECT {', '.join(columns)}\nFROM {tables}")
    spine = Block(intent.root, context)
    keys, known = _grouping(spine, intent)
    where = [*(spine.condition(each) for each in intent.where), *known]
    if decisive:
        for alias, query in parts:
            spine.beside(f"LEFT JOIN {query} AS {alias} ON {alias}.key1 = {spine.cell(decisive[0])}")
        return _Body(figure, spine.condition, lambda columns: spine.select(columns, where))
    names |= {cell: f"each_one.key{n}" for n, cell in enumerate(intent.groups, 1)}
    flags = {condition: f"flag{n}" for n, condition in enumerate(intent.exclude, 1)}
    listed = [f"{key} AS key{n}" for n, key in enumerate(keys, 1)]
    listed += [f"CASE WHEN {spine.condition(each)} THEN 1 ELSE 0 END AS {name}" for each, name in flags.items()]
    lines = [f"FROM {nested(spine.select([f'DISTINCT {listed[0]}', *listed[1:]], where))} AS each_one"]
    for alias, query in parts:
        on = (_same(f"{alias}.key{n}", names[cell], _may_be_null(cell)) for n, cell in enumerate(intent.groups, 1))
        lines.append(f"LEFT JOIN {query} AS {alias} ON {' AND '.join(on)}")
    return _Body(
        figure,
        lambda each: f"each_one.{flags[each]} = 1",
        lambda columns: "\n".join([f"SELECT {', '.join(columns)}", *lines]),
    )


def _same(one: str, other: str, may_be_null: bool) -> str:
    return f"({one} = {other} OR {one} IS NULL AND {other} IS NULL)" if may_be_null else f"{one} = {other}"
