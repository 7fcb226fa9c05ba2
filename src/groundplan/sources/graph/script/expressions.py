"""The values of expressions. NULL spreads, and a condition may be true, false or NULL."""

import math
import operator
from collections.abc import Callable, Iterable
from datetime import date, time
from typing import Any

from groundplan.cypher import tree as t
from groundplan.sources.graph.draft import Edge, Node, hashable
from groundplan.sources.graph.script.functions import call, checked_size, is_number, properties_of, to_text
from groundplan.sources.graph.script.state import Row, Script

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OF_TEXT: dict[str, Callable[[str, str], bool]] = {
    "STARTS WITH": str.startswith,
    "ENDS WITH": str.endswith,
    "CONTAINS": operator.contains,
}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"%": math.fmod, "^": math.pow}


def evaluate(script: Script, part: t.Expression, row: Row) -> Any:
    if isinstance(part, t.Literal):
        return part.value

    def value(of: t.Expression | None) -> Any:
        return of and evaluate(script, of, row)

    match part:
        case t.MapOf(entries):
            return {entry.key: value(entry.value) for entry in entries}
        case t.Variable(name):
            if name not in row:
                raise script.refusal(f"{name} is not defined. A variable lasts only until the next semicolon.")
            return row[name]
        case t.Property(subject, key):
            return _item(value(subject), key)
        case t.ListOf(items):
            return [value(item) for item in items]
        case t.Parameter(_, reference):
            if reference.name not in script.parameters:
                raise script.refusal(
                    f"${reference.name} has no value. Give it one with `:param {reference.name} => ...`."
                )
            given = script.parameters[reference.name]
            return _item(given, reference.column) if reference.column else given
        case t.Index(subject, index):
            return _item(value(subject), value(index))
        case t.Slice(subject, low, high):
            whole, ends = value(subject), [value(end) for end in (low, high) if end]
            return None if whole is None or None in ends else whole[value(low) : value(high)]
        case t.Unary(sign, operand):
            return _unary(sign, value(operand))
        case t.Binary(sign, left, right) if sign != "=~":
            return _binary(sign, value(left), value(right))
        case t.Logical(sign, operands):
            return _logical(sign, map(value, operands))
        case t.HasLabels(subject, labels):
            return None if (node := value(subject)) is None else has_labels(node, labels)
        case t.Case(subject, branches, otherwise):
            for branch in branches:
                if (equal(value(subject), value(branch.condition)) if subject else value(branch.condition)) is True:
                    return value(branch.value)
            return value(otherwise)
        case t.Comprehension(variable, source, where, each, None):
            if (items := value(source)) is None:
                return None
            rows = (inner for item in items if holds(script, where, inner := {**row, variable: item}))
            return [evaluate(script, each, inner) if each else inner[variable] for inner in script.bounded(rows)]
        case t.Call(name, arguments):
            return call(script, name, [value(argument) for argument in arguments])
    written = " ".join(script.text[part.start : part.end].split())[:60]
    raise script.refusal(f"`{written}` is not worked out in a script. Write the value instead.")


def holds(script: Script, condition: t.Expression | None, row: Row) -> bool:
    return condition is None or _truth(evaluate(script, condition, row)) is True


def has_labels(element: Node | Edge, labels: tuple[tuple[str, ...], ...]) -> bool:
    own = element.labels if isinstance(element, Node) else (element.type,)
    return all(any(label in own for label in either) for either in labels)


def equal(left: Any, right: Any) -> bool | None:
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and _logical("AND", map(equal, left, right))
    return None if left is None or right is None else hashable(left) == hashable(right)


def _item(subject: Any, key: Any) -> Any:
    if subject is None or key is None:
        return None
    if isinstance(subject, list) and type(key) is int:
        return subject[key] if -len(subject) <= key < len(subject) else None
    if isinstance(subject, date) and key in ("year", "month", "day"):
        return getattr(subject, key)
    return properties_of(subject).get(key)


def _truth(value: Any) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    raise TypeError("a condition must be true or false")


def _logical(sign: str, operands: Iterable[Any]) -> bool | None:
    values = [_truth(operand) for operand in operands]
    if sign == "XOR":
        return None if None in values else values.count(True) % 2 == 1
    decisive = sign == "OR"
    return decisive if decisive in values else None if None in values else not decisive


def _unary(sign: str, operand: Any) -> Any:
    if sign.startswith("IS"):
        return (operand is None) == (sign == "IS NULL")
    return None if operand is None else not _truth(operand) if sign == "NOT" else _binary("*", -1, operand)


def _binary(sign: str, left: Any, right: Any) -> Any:
    if sign == "IN" and isinstance(right, list):
        return _logical("OR", (equal(left, item) for item in right))
    if left is None or right is None:
        return None
    if sign in ("=", "<>"):
        return equal(left, right) if sign == "=" else _unary("NOT", equal(left, right))
    are_numbers = is_number(left) and is_number(right)
    if sign in _ORDER:
        are_alike = type(left) is type(right) and isinstance(left, str | bool | date | time | list)
        return _ORDER[sign](left, right) if are_numbers or are_alike else None
    if sign in _OF_TEXT:
        return _OF_TEXT[sign](left, right) if type(left) is type(right) is str else None
    if are_numbers and sign in _ARITHMETIC:
        return _arithmetic(sign, left, right)
    if sign == "+" and list in (type(left), type(right)):
        return checked_size([item for side in (left, right) for item in (side if isinstance(side, list) else [side])])
    if sign == "+" and all(type(side) is str or is_number(side) for side in (left, right)):
        return checked_size(to_text(left) + to_text(right))
    raise TypeError(f"{sign} does not apply to these values")


def _arithmetic(sign: str, left: float, right: float) -> float:
    if sign in "/%" and type(left) is type(right) is int:  # rounds towards zero, where Python rounds down
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if sign == "/" else left - right * quotient
    result: float = _ARITHMETIC[sign](left, right)
    if isinstance(result, int) and not -(2**63) <= result < 2**63:
        raise OverflowError("the integer is too large")
    return result
