"""`mixed_units`: amounts in different currencies or units are added up, averaged or ranked together."""

import re
from collections.abc import Iterator
from itertools import chain

from sqlglot import exp

from groundplan.checks.contrast import comparable, differs, row_text, with_counts
from groundplan.checks.facts import Facts, columns_of
from groundplan.checks.subject import Issue, Subject
from groundplan.core.result import Result
from groundplan.core.words import is_identifier, listing, name_parts, quote
from groundplan.sql.clauses import TIDYING, aggregates, enclosing, outermost
from groundplan.sql.lineage import Origin
from groundplan.sql.links import links
from groundplan.sql.reading import literals, reading

_CURRENCIES = set(
    name_parts(
        "usd eur gbp jpy cny chf cad aud nzd sek nok dkk pln czk huf inr brl mxn zar sgd hkd krw aed sar ils ngn kes "
        "dollars dollar cents cent pounds pence euros"
    )
) | set("$£€¥")
_UNITS = set(
    name_parts(
        "mg mcg ug g kg t lb lbs oz ton tons tonne tonnes gram grams kilogram kilograms ml cl dl l litre litres liter "
        "liters gal gallons m3 ft3 mm cm m km mi miles ft in wh kwh mwh gwh therms w kw mw kb mb gb tb ms s sec secs "
        "seconds min mins minutes h hr hrs hours days weeks months c f celsius fahrenheit psi bar kpa ea each pcs box "
        "case pack pallet dozen hour day week month year hourly daily weekly monthly annual yearly"
    )
) | {"mg/dl", "mmol/l", "mg/l", "g/l", "°c", "°f"}
_NAMES_CURRENCY = {"currency", "ccy", "curr", "crncy", "cur", "denomination"}
_NAMES_UNIT = {"unit", "units", "uom", "um", "unt", "measure", "basis", "scale"}
_MONEY = re.compile(
    r"amount|amt|price|prc|cost|total|fee|salary|wage|pay|paid|revenue|sales|balance|bal|charge|chg|premium|net|gross|"
    r"tax|spend|budget|refund|fare|rent|income|profit|val(ue)?"
)
_RATE = {"rate", "fx", "exchange", "factor", "conv", "conversion", "multiplier", "rt", "to", "per"}
_MOST_UNITS = 8  # tried one by one; the rest go together


def check(subject: Subject) -> Iterator[Issue]:
    done: set[Origin] = set()
    for value, is_ranking in _combined(subject):
        for measure in subject.lineage.inputs(value):
            unit = _unit_of(subject, measure)
            if unit and unit not in done and not _is_converted(subject, value, measure, unit):
                done.add(unit)
                yield from _compare(subject, measure, unit, is_ranking)


def _combined(subject: Subject) -> Iterator[tuple[exp.Expr, bool]]:
    lineage = subject.lineage
    for select in lineage.selects:
        yield from ((each, False) for each in aggregates(select) if not isinstance(each, exp.Count | exp.CountIf))
        if select.args.get("limit") and (order := select.args.get("order")):
            key = lineage.stands_for(order.expressions[0].this, select)
            yield from [(key, True)] * (not aggregates(key))
    for window in subject.query.tree.find_all(exp.Window):
        yield from [(window.this, False)] * isinstance(window.this, exp.Sum | exp.Avg)


def _unit_of(subject: Subject, measure: Origin) -> Origin | None:
    """In its own table, or failing that in one that it is joined to."""
    words = set(name_parts(measure.column))
    if is_identifier(measure.column) or words & (_CURRENCIES | _UNITS - {"in", "each", "day", "month", "year"}):
        return None
    joins = (link for select in subject.lineage.selects for link in links(subject.lineage, select) if link.is_join)
    joined = (
        key.table
        for link in joins
        for own, other in link.both_ways
        for key in other.origins
        if any(each.table is measure.table for each in own.origins) and subject.facts.is_unique(key.table, [key.column])
    )
    for table in (measure.table, *joined):
        for unit in columns_of(table):
            if (is_money := _is_currency(subject.facts, unit)) is not None and _describes(
                subject.facts, unit, measure, is_money
            ):
                return unit if len(_units(subject.facts, unit)) > 1 else None
    return None


def _is_currency(facts: Facts, unit: Origin) -> bool | None:
    """None if the column holds no units at all."""
    words = set(name_parts(unit.column))
    if not words & (_NAMES_CURRENCY | _NAMES_UNIT) or facts[unit].kind != "text" or facts[unit].distinct > 200:
        return None
    values = _units(facts, unit).keys()
    if words & {"currency", "ccy"} or (values & _CURRENCIES and not values & _UNITS):
        return True
    return False if "uom" in words or 2 * len(values & _UNITS) >= len(values) > 0 else None


def _describes(facts: Facts, unit: Origin, measure: Origin, is_money: bool) -> bool:
    """`qty_unit` is about `qty`. A bare `currency` is about money, and a bare `unit` about the number beside it."""
    if facts[measure].kind != "number":
        return False
    own = [each for each in columns_of(unit.table) if each != unit]
    stem = set(name_parts(unit.column)) - _NAMES_CURRENCY - _NAMES_UNIT - {"code", "cd", "of"}
    if named := [
        each
        for each in own
        if stem & set(name_parts(each.column)) and facts[each].kind == "number" and not is_identifier(each.column)
    ]:
        return measure in named
    words = name_parts(measure.column)
    is_priced = any(map(_MONEY.fullmatch, words))
    if is_money and is_priced:
        return not {"base", "home", "reporting", "converted"} & set(words)
    if unit.table is not measure.table:
        return not is_money and bool({"value", "val", "reading", "quantity", "qty"} & set(words))
    place = unit.table.column_names.index(unit.column)
    beside = [
        each
        for each in (*own[place - 1 : place], *own[place : place + 1])
        if facts[each].kind == "number" and not is_identifier(each.column)
    ]
    return beside[:1] == [measure] and not (is_money and {"units", "quantity", "qty", *_RATE} & set(words))


def _is_converted(subject: Subject, value: exp.Expr, measure: Origin, unit: Origin) -> bool:
    lineage = subject.lineage
    inputs = lineage.inputs(value)
    if unit in inputs or any(enclosing(column, exp.Filter) for column in lineage.mentions.get(unit, ())):
        return True
    if any(
        unit in lineage.inputs(key) for key in (lineage.group_keys(value.parent_select) if value.parent_select else ())
    ):
        return True
    for column in lineage.mentions.get(unit, ()):  # each branch of a union, or each subquery, takes one unit
        if isinstance(outermost(column, *TIDYING).parent, exp.EQ) and enclosing(column, exp.Where):
            return True
    others = [each for each in inputs if each != measure]
    scaling = [part for part in lineage.workings(value) if isinstance(part, exp.Mul | exp.Div)]
    if not scaling or not others:
        return False
    is_ratio = any(isinstance(part, exp.Div) and lineage.inputs(part.expression) for part in scaling)
    return (
        is_ratio
        or not _is_currency(subject.facts, unit)
        or any(_RATE & set(name_parts(each.column)) for each in others)
    )


def _units(facts: Facts, unit: Origin) -> dict[str, list[str]]:
    """Each unit's spellings, the commonest first."""
    spellings: dict[str, list[str]] = {}
    for value in facts.counts(unit):
        if text := str(value).strip().lower():
            spellings.setdefault(text, []).append(value)
    return spellings


def _compare(subject: Subject, measure: Origin, unit: Origin, is_ranking: bool) -> Iterator[Issue]:
    """A row of the result is in one unit if the query still gives it with that unit's rows alone."""
    name, whole, units = quote(unit.column), subject.output.result, list(_units(subject.facts, unit).values())
    parts = [*units[:_MOST_UNITS], *filter(None, [list(chain(*units[_MOST_UNITS:]))])]
    mixed, alone = {comparable(row): row for row in whole.rows}, {}
    for part in parts:
        only = f"WHERE {name} IN ({literals(part)}) OR {name} IS NULL"
        alone[part[0]] = result = subject.probe(subject.query.edited(reading(subject.query, unit.table, tail=only)))
        for row in result.rows if not is_ranking or not differs(whole, result) else ():
            mixed.pop(comparable(row), None)
        if not mixed:
            return
    row = next(iter(mixed.values()))
    split = [
        f"{text} for {unit_name}" for unit_name, result in alone.items() if (text := _counterpart(row, whole, result))
    ]
    counts = subject.facts.counts(unit)
    yield Issue(
        "warning",
        f"{measure} is in different units, as {unit} shows: {with_counts(counts)}. Step {subject.step.id} "
        f"{'ranks them together' if is_ranking else f'mixes them in {row_text(row)}'}"
        + (f"; one unit at a time, that is {listing(split, most=4)}." if split and not is_ranking else "."),
        f"Convert {measure.column} to one unit first, or group by {unit.column}.",
    )


def _counterpart(row: tuple[object, ...], whole: Result, part: Result) -> str | None:
    same = (each for each in part.rows if len(whole.rows) == 1 or (len(row) > 1 and each[0] == row[0]))
    return next((row_text(each) for each in same if each[-1] is not None), None)
