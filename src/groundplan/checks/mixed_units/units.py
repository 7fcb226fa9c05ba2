"""Finds the column that says which currency or unit a number is in."""

from groundplan.checks.facts import Facts, columns_of
from groundplan.checks.naming import vocabulary, words_in
from groundplan.core.catalog import MASK, Table
from groundplan.core.words import is_identifier, name_parts
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin

CURRENCY_CODES = vocabulary(
    "usd eur gbp jpy cny chf cad aud nzd sek nok dkk pln czk huf ron inr pkr brl mxn ars clp cop zar ngn kes ugx tzs "
    "ghs egp sgd hkd krw twd thb idr myr php vnd aed sar qar ils rub uah"
)
_RATE = vocabulary("rate fx exchange factor conv conversion multiplier rt to per")
_CURRENCIES = CURRENCY_CODES | vocabulary("dollars dollar cents cent pounds pence euros $ £ € ¥")
_UNITS = vocabulary(
    "mg mcg ug g kg t lb lbs oz ton tons tonne tonnes gram grams kilogram kilograms ml cl dl l litre litres liter "
    "liters ltr gal gallons m3 ft3 mm cm m km mi miles ft kwh wh mwh gwh therms w kw mw kb mb gb tb ms s sec "
    "secs seconds min mins minutes h hr hrs hours days weeks months c f °c °f celsius fahrenheit psi bar kpa "
    "mg/dl mmol/l mg/l g/l"
)
_OTHER_UNITS = vocabulary(
    "in ea each pcs box case pack pallet dozen hour day week month year hourly daily weekly monthly annual yearly "
    "pw pcm pa"
)
"""As values these are units. In a column's name they are just words."""
_NAMES_CURRENCY = vocabulary("currency ccy curr crncy cur denomination")
_NAMES_UNIT = vocabulary("unit units uom um unt measure basis scale per")
_MONEY = vocabulary(
    "amount amt price prc cost total fee salary wage pay paid revenue sales balance bal charge chg premium net gross "
    "tax spend budget refund fare rent income profit value val"
)


def unit_in(facts: Facts, table: Table, measure: Origin) -> Origin | None:
    """The table's column that gives the measure's unit, if it holds more than one."""
    states_its_own = (_CURRENCIES | _UNITS - {"min"}).intersection(name_parts(measure.column))
    if facts.kind(measure) != "number" or is_identifier(measure.column) or states_its_own:
        return None
    for unit in columns_of(table):
        if (is_money := is_currency(facts, unit)) is not None and _describes(facts, unit, measure, is_money):
            return unit if len(units_of(facts, unit)) > 1 else None
    return None


def is_rate(facts: Facts, factor: Origin, unit: Origin) -> bool:
    """By its name, or because it is 1 throughout for one unit and not for the others."""
    if _RATE & words_in(factor.column) or factor.table is not unit.table:
        return bool(_RATE & words_in(factor.column))
    name = factor.sql
    ranges = facts.ask(f"SELECT MIN({name}), MAX({name}) FROM {table_sql(unit.table)} GROUP BY {unit.sql}")
    return 0 < ranges.count([1, 1]) < len(ranges)


def units_of(facts: Facts, unit: Origin) -> dict[str, list[str]]:
    """Each unit's spellings, the commonest first."""
    spellings: dict[str, list[str]] = {}
    for value in facts.counts(unit):
        if (text := str(value).strip().lower()) and not (unit.declared.masked and value == MASK):
            spellings.setdefault(text, []).append(value)
    return spellings


def is_currency(facts: Facts, unit: Origin) -> bool | None:
    """None if the column holds no units at all."""
    if facts.kind(unit) != "text" or not 0 < facts[unit].distinct <= 200:
        return None
    words, values = words_in(unit.column), set(units_of(facts, unit))
    is_named, physical = bool(words & (_NAMES_CURRENCY | _NAMES_UNIT)), values & (_UNITS | _OTHER_UNITS)
    if words & {"currency", "ccy"} or (is_named and values & _CURRENCIES and not physical):
        return True
    if 2 * len(values & CURRENCY_CODES) > len(values):
        return True
    # Unnamed, S, M and L are sizes and FT is full time, so every value must be a unit and most must be unmistakable.
    is_plain = values <= _UNITS and 2 * len({value for value in values if len(value) > 1} - {"ft", "mi"}) >= len(values)
    return False if words & {"uom", "measure"} or (is_named and 3 * len(physical) >= len(values)) or is_plain else None


def _describes(facts: Facts, unit: Origin, measure: Origin, is_money: bool) -> bool:
    """`qty_unit` is about `qty`. A bare `currency` is about money, and a bare `unit` about the number beside it."""
    numbers = [
        each for each in columns_of(unit.table) if facts.kind(each) == "number" and not is_identifier(each.column)
    ]
    stem = words_in(unit.column) - _NAMES_CURRENCY - _NAMES_UNIT - {"code", "cd", "of"}
    if named := [each for each in numbers if stem & words_in(each.column)]:
        return measure in named
    words = words_in(measure.column)
    if is_money and words & _MONEY:
        return not words & {"base", "home", "reporting", "converted"}
    if unit.table is not measure.table:
        return not is_money and bool(words & {"value", "val", "reading", "quantity", "qty"})
    places = {name: place for place, name in enumerate(unit.table.column_names)}
    beside = [each for each in numbers if abs(places[each.column] - places[unit.column]) == 1]
    return beside[:1] == [measure] and not (is_money and words & {"units", "quantity", "qty", *_RATE})
