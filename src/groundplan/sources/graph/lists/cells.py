"""A cell as the type that its header declares."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from groundplan.core.result import to_json
from groundplan.sources.graph.lists.header import ROLES, Field
from groundplan.sources.graph.moments import MOMENTS

_BOOLEANS = {**dict.fromkeys(("true", "yes", "1"), True), **dict.fromkeys(("false", "no", "0"), False)}


def is_read_as_text(field: Field) -> bool:
    """Numbers and dates are left to the reader of files, which knows the ways in which people write them."""
    return field.is_list or (field.kind is not None and field.kind not in _SPELT)


def value_of(field: Field, cell: Any) -> Any:
    """Raises ValueError if it is not of that type."""
    if isinstance(cell, Decimal):
        cell = float(cell)
    if cell is None or field.kind is None or field.kind in ROLES:
        return cell
    convert = _SPELT.get(field.kind) or (_boolean if field.kind == "boolean" else as_text)
    try:
        if field.is_list:
            return [convert(item.strip()) for item in as_text(cell).split(";")]
        return convert(cell)
    except (TypeError, KeyError, OverflowError) as error:
        raise ValueError from error


def as_text(cell: Any) -> str:
    return (
        cell
        if isinstance(cell, str)
        else str(to_json(int(cell) if isinstance(cell, float) and cell.is_integer() else cell))
    )


def as_ids(cells: list[Any]) -> list[Any]:
    """Numbers, if that loses nothing, as it would of 007."""
    numbers = [whole_number(cell) for cell in cells]
    return numbers if numbers.count(None) == cells.count(None) else cells


def whole_number(cell: Any) -> int | None:
    """A column with gaps comes from pandas as 7.0."""
    found = re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(?:\.0+)?", as_text(cell))
    return int(found[1]) if found else None


def _integer(cell: Any) -> int:
    if isinstance(cell, date) or (isinstance(cell, float) and not cell.is_integer()):
        raise ValueError
    return int(cell)


def _boolean(cell: Any) -> bool:
    return _BOOLEANS[as_text(cell).lower()]


_SPELT: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("int", "long", "short", "byte"), _integer),
    **dict.fromkeys(("float", "double"), float),
    **{name: MOMENTS[name] for name in ("date", "datetime", "localdatetime")},
}
