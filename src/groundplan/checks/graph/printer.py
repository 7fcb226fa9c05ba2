"""A tree as Cypher that a step could hold, for probes and repairs. Its $references stay as they were written."""

import re
from collections.abc import Iterable

from groundplan.cypher import quote
from groundplan.cypher import tree as t

_LEVELS = ("OR", "XOR", "AND", "NOT", "= <> < <= > >=", "IN STARTS ENDS CONTAINS =~ IS", "+ -", "* / %", "^")
_BINDING = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators.split()}
_SIGN, _ATOM = len(_LEVELS), len(_LEVELS) + 1
_KEYWORDS = re.compile("true|false|null|not|case|where|distinct|when|shortest|all|any", re.IGNORECASE)
_CAPITALS = {name.lower(): name for name in ("toFloat", "toInteger", "toLower", "toUpper", "toString")}


def printed(part: t.Part) -> str:
    match part:
        case t.Query(parts, every):
            return _joined(parts, f" UNION {'ALL ' * every}")
        case t.Single(clauses):
            return _joined(clauses, " ")
        case t.Match(paths, where, optional):
            return f"{'OPTIONAL ' * optional}MATCH {_joined(paths)}{_after(' WHERE ', where)}"
        case t.Unwind(source, variable):
            return f"UNWIND {printed(source)} AS {_name(variable)}"
        case t.Projection(keyword, items, star, distinct, order, skip, limit, where):
            head = f"{keyword} {'DISTINCT ' * distinct}{', '.join(['*'] * star + [printed(item) for item in items])}"
            tail = _after(" SKIP ", skip) + _after(" LIMIT ", limit) + _after(" WHERE ", where)
            return head + f" ORDER BY {_joined(order)}" * bool(order) + tail
        case t.Item(value, alias):
            return printed(value) + (f" AS {_name(alias)}" if alias else "")
        case t.Sort(value, descending):
            return printed(value) + " DESC" * descending
        case t.Entry(key, value):
            return f"{_name(key)}: {printed(value)}"
        case t.When(condition, value):
            return f"WHEN {printed(condition)} THEN {printed(value)}"
        case t.Path() | t.Node() | t.Relationship():
            return _pattern(part)
    return _operation(part) or _value(part)


def _pattern(part: t.Path | t.Node | t.Relationship) -> str:
    if isinstance(part, t.Path):
        hops = zip(part.relationships, part.nodes[1:], strict=True)
        text = printed(part.nodes[0]) + _joined((each for hop in hops for each in hop), "")
        text = f"{'shortestPath' if part.shortest == 'one' else 'allShortestPaths'}({text})" if part.shortest else text
        return f"{_name(part.variable)} = {text}" if part.variable else text
    name, rest = _name(part.variable) if part.variable else "", _after(" ", part.properties)
    rest += _after(" WHERE ", part.where)
    if isinstance(part, t.Node):
        return f"({name}{_labels(part.labels)}{rest})"
    length = f"*{part.hops[0]}..{'' if part.hops[1] is None else part.hops[1]}" if part.hops else ""
    inner = f"{name}{_labels([part.types] if part.types else [])}{length}{rest}"
    return f"{'<' * (part.direction == '<-')}-[{inner}]-{'>' * (part.direction == '->')}"


def _operation(part: t.Part) -> str | None:
    level = _level(part)
    match part:
        case t.Logical(operator, operands):
            return f" {operator} ".join(_operand(each, level + 1) for each in operands)
        case t.Binary(operator, left, right):  # a < b < c would be two tests
            return f"{_operand(left, level + (level == _BINDING['=']))} {operator} {_operand(right, level + 1)}"
        case t.Unary("NOT" | "-" as operator, operand):
            return f"{operator}{' ' * operator.isalpha()}{_operand(operand, _ATOM if operator == '-' else level)}"
        case t.Unary(operator, operand):
            return f"{_operand(operand, level + 1)} {operator}"
        case t.Property(subject, key):
            return f"{_operand(subject, _ATOM)}.{_name(key)}"
        case t.Index(subject, index):
            return f"{_operand(subject, _ATOM)}[{printed(index)}]"
        case t.Slice(subject, low, high):
            return f"{_operand(subject, _ATOM)}[{_after('', low)}..{_after('', high)}]"
        case t.HasLabels(subject, labels):
            return f"({_operand(subject, _ATOM)}{_labels(labels)})"
    return None


def _value(part: t.Part) -> str:
    match part:
        case t.Literal(str(text)):
            escaped = re.sub(r"[\\']", r"\\\g<0>", text)
            return "'" + re.sub("[\0-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", escaped) + "'"
        case t.Literal(value):
            return "null" if value is None else repr(value).lower()
        case t.Parameter(_, reference):
            return f"${reference.name}" + ("" if reference.column is None else f".{_name(reference.column)}")
        case t.Variable(name):
            return _name(name)
        case t.Call(name, arguments, distinct, star):
            return f"{_CAPITALS.get(name, name)}({'DISTINCT ' * distinct}{'*' * star}{_joined(arguments)})"
        case t.Cast(operand, kind):
            return f"cast({printed(operand)}, {printed(t.Literal(kind))})"
        case t.ListOf(items):  # [x IN list] would be a comprehension
            return f"[{', '.join(_operand(item, _BINDING['+']) for item in items)}]"
        case t.MapOf(entries):
            return f"{{{_joined(entries)}}}"
        case t.MapProjection(subject, entries, star):
            return f"{printed(subject)} {{{', '.join(['.*'] * star + [printed(entry) for entry in entries])}}}"
        case t.Case(subject, branches, otherwise):
            return f"CASE{_after(' ', subject)} {_joined(branches, ' ')}{_after(' ELSE ', otherwise)} END"
        case t.Comprehension(variable, source, where, value, quantifier):
            inner = f"{_name(variable)} IN {printed(source)}{_after(' WHERE ', where)}{_after(' | ', value)}"
            return f"{quantifier}({inner})" if quantifier else f"[{inner}]"
        case t.Reduce(accumulator, initial, variable, source, value):
            start = f"{_name(accumulator)} = {printed(initial)}"
            return f"reduce({start}, {_name(variable)} IN {printed(source)} | {printed(value)})"
        case t.PatternComprehension(path, where, value):
            return f"[{printed(path)}{_after(' WHERE ', where)} | {printed(value)}]"
        case t.Subquery(kind, query):
            return f"{kind} {{ {printed(query)} }}"
    raise TypeError(f"A step cannot hold a {type(part).__name__}.")


def _level(part: t.Part) -> int:
    match part:
        case t.Unary("-"):
            return _SIGN
        case t.Literal(int(number) | float(number)) if number < 0:
            return _SIGN
        case t.Unary(operator) | t.Binary(operator) | t.Logical(operator):
            return _BINDING[operator.split()[0]]
    return _ATOM


def _operand(part: t.Part, least: int) -> str:
    return printed(part) if _level(part) >= least else f"({printed(part)})"


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and not _KEYWORDS.fullmatch(name) else quote(name)


def _labels(groups: Iterable[Iterable[str]]) -> str:
    return "".join(":" + "|".join(map(_name, group)) for group in groups)


def _joined(parts: Iterable[t.Part], between: str = ", ") -> str:
    return between.join(map(printed, parts))


def _after(words: str, part: t.Part | None) -> str:
    return "" if part is None else words + printed(part)
