"""Neo4j's Cypher as its manual gives it, by brute force on a graph in memory. It stands in for a server in tests."""

import operator
from dataclasses import dataclass
from functools import reduce

from groundplan.cypher import tree as t
from groundplan.cypher.parse import parse


@dataclass(eq=False)
class Entity:
    labels: list
    properties: dict
    start: "Entity | None" = None
    end: "Entity | None" = None


@dataclass(frozen=True)
class Route:
    nodes: tuple
    relationships: tuple


def _divide(a, b):
    return int(a / b) if type(a) is type(b) is int else a / b


def _add(a, b):
    return f"{a}{b}" if str in (type(a), type(b)) else a + b


OPERATORS = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "+": _add, "-": operator.sub, "*": operator.mul, "/": _divide,
    "STARTS WITH": str.startswith, "ENDS WITH": str.endswith, "CONTAINS": operator.contains,
}  # fmt: skip
FUNCTIONS = {
    "size": len, "length": lambda path: len(path.relationships), "toupper": str.upper, "replace": str.replace,
    "labels": lambda node: node.labels, "type": lambda each: each.labels[0], "keys": lambda each: [*each.properties],
    "properties": lambda each: each.properties, "nodes": lambda path: [*path.nodes],
    "relationships": lambda path: [*path.relationships], "startnode": lambda each: each.start,
}  # fmt: skip
AGGREGATES = {
    "count": len, "sum": sum, "collect": list, "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
    "avg": lambda values: sum(values) / len(values) if values else None,
}  # fmt: skip


def _decided(values, decisive):
    return decisive if decisive in values else None if None in values else not decisive


def _key(value):
    if isinstance(value, dict):
        return tuple(sorted((name, _key(item)) for name, item in value.items()))
    return tuple(map(_key, value)) if isinstance(value, list | tuple) else value


def _once(values):
    return list({_key(value): value for value in values}.values())


def _is_aggregate(part):
    if isinstance(part, t.Call) and part.name in AGGREGATES:
        return True
    return not isinstance(part, t.Subquery) and any(map(_is_aggregate, part.children()))


def plain(value):
    if isinstance(value, Route):
        return {"nodes": plain(value.nodes), "relationships": plain(value.relationships)}
    if isinstance(value, Entity | dict):
        return {key: plain(item) for key, item in getattr(value, "properties", value).items()}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


class Model:
    def __init__(self, nodes, relationships):
        self.nodes, self.relationships, self.parameters = nodes, relationships, {}

    def run(self, query, parameters=()):
        self.parameters, tree = dict(parameters), parse(query).tree
        rows = [tuple(row.values()) for part in tree.parts for row in self.rows(part, {})]
        return [tuple(plain(row)) for row in (_once(rows) if len(tree.parts) > 1 and not tree.all else rows)]

    def rows(self, single, outer):
        rows = [outer]
        for clause in single.clauses:
            if isinstance(clause, t.Match):
                names = [part.variable for path in clause.paths for part in (path, *path.nodes, *path.relationships)]
                missing = [dict.fromkeys(filter(None, names))] * clause.optional
                rows = [found for row in rows for found in self.match(clause, row) or [m | row for m in missing]]
            elif isinstance(clause, t.Unwind):
                rows = [row | {clause.variable: each} for row in rows for each in self.value(clause.source, row) or ()]
            else:
                rows = self.project(clause, rows)
        return rows

    def match(self, clause, row):
        found = [(row, ())]
        for path in clause.paths:
            found = [each for row, used in found for each in self.paths(path, row, used)]
        tests = [clause.where] * bool(clause.where)
        return [row for row, _ in found if all(self.value(test, row) is True for test in tests)]

    def paths(self, path, row, used):
        def fits(part, entity, row):
            groups = part.labels if isinstance(part, t.Node) else [part.types] * bool(part.types)
            wanted = part.properties.entries if part.properties else ()
            has_all = all(entity.properties.get(each.key) == self.value(each.value, row) for each in wanted)
            return has_all and all(set(group) & set(entity.labels) for group in groups)

        def bound(name, value, row):
            return row if not name else None if row.get(name, value) is not value else row | {name: value}

        def trails(stated, nodes, hops, taken):
            least, most = stated.hops or (1, 1)
            if len(hops) >= least:
                yield nodes, hops
            for each in self.relationships if len(hops) != most else ():
                ways = {"->": [(each.start, each.end)], "<-": [(each.end, each.start)]}
                for start, end in ways.get(stated.direction) or _once(ways["->"] + ways["<-"]):
                    if start is nodes[-1] and each not in (*taken, *hops) and fits(stated, each, row):
                        yield from trails(stated, (*nodes, end), (*hops, each), taken)

        def extend(at, nodes, hops, row):
            if (
                not fits(path.nodes[at], nodes[-1], row)
                or (row := bound(path.nodes[at].variable, nodes[-1], row)) is None
            ):
                return
            if at == len(path.relationships):
                yield bound(path.variable, Route(nodes, hops), row), used + hops
                return
            stated = path.relationships[at]
            for further, more in trails(stated, nodes, (), used + hops):
                if (after := bound(stated.variable, [*more] if stated.hops else more[0], row)) is not None:
                    yield from extend(at + 1, further, hops + more, after)

        return [found for node in self.nodes for found in extend(0, (node,), (), row)]

    def project(self, clause, rows):
        items = {
            item.alias or (item.value.name if isinstance(item.value, t.Variable) else at): item.value
            for at, item in enumerate(clause.items)
        }
        keys = [value for value in items.values() if not _is_aggregate(value)]
        groups = {at: [row] for at, row in enumerate(rows)}
        if clause.distinct or len(keys) < len(items):
            groups = {} if keys else {(): []}
            for row in rows:
                groups.setdefault(_key([self.value(key, row) for key in keys]), []).append(row)
        made = []
        for group in groups.values():
            before = (group[0] if group else {}) | {"": group}
            after = {name: self.value(value, before) for name, value in items.items()}
            made.append((before | after, (group[0] if clause.star else {}) | after))
        for sort in reversed(clause.order):
            made.sort(
                key=lambda pair: ((v := self.value(sort.value, pair[0])) is None, 0 if v is None else v),
                reverse=sort.descending,
            )
        made = made[clause.skip.value if clause.skip else 0 :][: clause.limit.value if clause.limit else None]
        return [after for both, after in made if not clause.where or self.value(clause.where, both) is True]

    def value(self, part, row):
        def of(each, **more):
            return self.value(each, row | more)

        match part:
            case t.Literal(value):
                return value
            case t.Parameter(key):
                return self.parameters[key]
            case t.Variable(name):
                return row[name]
            case t.Property(subject, key):
                return None if (found := of(subject)) is None else getattr(found, "properties", found).get(key)
            case t.Index(subject, t.Literal(str(key))):
                return of(t.Property(subject, key))
            case t.Index(subject, index):
                items, at = of(subject), of(index)
                return items[at] if items and -len(items) <= at < len(items) else None
            case t.Slice(subject, low, high):
                return (items := of(subject)) and items[low and of(low) : high and of(high)]
            case t.Unary("NOT", operand):
                return None if (found := of(operand)) is None else not found
            case t.Unary(name, operand):
                return (of(operand) is None) == (name == "IS NULL")
            case t.Binary("IN", left, right):
                item, items = of(left), of(right)
                tests = (None if None in (item, each) else item == each for each in items or ())
                return None if items is None else _decided([*tests], True)
            case t.Binary(name, left, right):
                return None if None in (both := (of(left), of(right))) else OPERATORS[name](*both)
            case t.Logical(name, operands):
                return _decided([*map(of, operands)], name == "OR")
            case t.Call(name, arguments, distinct) if name in AGGREGATES:
                values = [self.value(arguments[0], each) if arguments else 1 for each in row[""]]
                return AGGREGATES[name]([each for each in (_once(values) if distinct else values) if each is not None])
            case t.Call("coalesce", arguments):
                return next((each for each in map(of, arguments) if each is not None), None)
            case t.Call(name, arguments):
                return None if None in (given := [*map(of, arguments)]) else FUNCTIONS[name](*given)
            case t.ListOf(items):
                return [*map(of, items)]
            case t.MapOf(entries):
                return {each.key: of(each.value) for each in entries}
            case t.MapProjection(subject, entries, star):
                return (whole := of(subject)) and (whole.properties if star else {}) | of(t.MapOf(entries))
            case t.Case(None, branches, otherwise):
                chosen = next((each.value for each in branches if of(each.condition) is True), otherwise)
                return chosen and of(chosen)
            case t.HasLabels(subject, groups):
                return (found := of(subject)) and all(set(group) & set(found.labels) for group in groups)
            case t.Subquery(kind, query):
                count = len(self.rows(query.parts[0], row))
                return count if kind == "COUNT" else count > 0
            case t.PatternComprehension(path, where, value):
                return [self.value(value, each) for each in self.match(t.Match((path,), where), row)]
            case t.Comprehension() | t.Reduce() if of(part.source) is None:
                return None
            case t.Reduce(total, initial, name, source, step):
                return reduce(lambda so_far, each: of(step, **{total: so_far, name: each}), of(source), of(initial))
            case t.Comprehension(name, source, where, value, quantifier):
                tests = [(each, of(where, **{name: each}) if where else True) for each in of(source)]
                if quantifier:
                    return _decided([test for _, test in tests], quantifier == "any")
                return [of(value, **{name: each}) if value else each for each, test in tests if test]
        raise NotImplementedError(part)
