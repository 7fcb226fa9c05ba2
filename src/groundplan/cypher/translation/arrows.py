"""One relationship of a pattern, of one hop or of many, with what the policy asks of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from groundplan.core.errors import Denied, QueryError
from groundplan.core.words import listing
from groundplan.cypher import tree as t
from groundplan.cypher.outlook import Share
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.shapes import Names
from groundplan.cypher.translation.sight import clashing, shown_by
from groundplan.cypher.translation.values import TRUE, Type, Value, all_of, any_of
from groundplan.cypher.translation.writer import Writer, names_in

MOST_HOPS = 30
"""On ladybug."""
_HARMLESS = (t.Logical, t.HasLabels, t.Property, t.Variable, t.Literal, t.Parameter, t.ListOf)
_TESTS = ("=", "<>", "<", "<=", ">", ">=", "IN", "STARTS WITH", "ENDS WITH", "CONTAINS", "NOT")


@dataclass(frozen=True)
class Arrow:
    stated: t.Relationship
    name: str
    types: Names
    left: Value
    right: Value
    shortest: str | None

    @property
    def most(self) -> int:
        """Of hops, on ladybug."""
        most = self.stated.hops[1] if self.stated.hops else 1
        return MOST_HOPS if most is None else most

    def one(self, w: Writer, name: str) -> Value:
        """It, or one of its hops."""
        kind = Type("relationship", tables=self.types, clashing=clashing(w, self.types, in_path=name != self.name))
        return Value(name, kind, matched=name == self.name)

    def value(self, w: Writer, is_optional: bool) -> Value:
        if self.stated.hops is None:
            ends = {"->": (self.left, self.right), "<-": (self.right, self.left)}.get(self.stated.direction)
            return replace(self.one(w, self.name), ends=ends, undirected=ends is None)
        kind = v.list_of(self.one(w, "").type)
        # Straight from an OPTIONAL MATCH, each row's list would be missing or there as the first row's is.
        whole = v.when(f"({self.name} IS NOT NULL)" if is_optional else TRUE, self.name)
        return Value(f"rels({whole})", kind, most=self.most) if w.on_ladybug else Value(self.name, kind)

    def passes(self, w: Writer, *, seen: bool = True) -> Names:
        """The labels of the nodes that it may pass through."""
        tables = w.outlook.types if seen else w.outlook.stored
        return frozenset(label for name in self.types for pair in tables[name].ends for label in pair)

    def written(self, w: Writer, hops: tuple[int, int | None] | None = None, *, for_trial: bool = False) -> str:
        is_typed = self.stated.types or w.on_ladybug or w.outlook.shares is not None
        inside = self.name + f":{'|'.join(map(w.name, sorted(self.types)))}" * bool(is_typed)
        if hops := hops or self.stated.hops:
            inside += self._on_ladybug(w, hops, for_trial) if w.on_ladybug else f"*{hops[0]}..{hops[1] or ''}"
            inside += "0" * (hops[1] == 0 and not w.on_ladybug)
        direction = self.stated.direction
        return f"{'<' * (direction == '<-')}-[{inside}]-{'>' * (direction == '->')}"

    def guard(self, w: Writer, path: str) -> str:
        """What the policy asks, beyond what `written` has. One role must show both it and its ends."""
        if w.outlook.shares is None:
            return TRUE
        if self.stated.hops is None:
            parts = (self.one(w, self.name), self.left, self.right)
            return any_of(all_of(shown_by(w, share, each) for each in parts) for share in w.outlook.shares)
        if w.on_ladybug:
            return TRUE
        hop, node = self.one(w, w.fresh()), Value(w.fresh(), Type("node", tables=self.passes(w, seen=False)))
        of_hop = shown_by(w, self._share(w), hop)
        of_node = any_of(shown_by(w, share, node) for share in w.outlook.shares)
        return all_of([_every(hop, self.name, of_hop), _every(node, f"nodes({path})", of_node)])

    def of_each_hop(self, w: Writer) -> str:
        """On Neo4j, what the pattern itself asks of each of many hops."""
        hop = self.one(w, w.fresh())
        with w.binding({self.stated.variable or " ": hop}):
            return _every(hop, self.name, all_of(map(w.condition, self._conditions())))

    def _conditions(self) -> list[t.Expression]:
        return list(conditions_of(self.stated, self.stated.variable or " "))

    def _on_ladybug(self, w: Writer, hops: tuple[int, int | None], for_trial: bool) -> str:
        least, most = hops[0], MOST_HOPS if hops[1] is None else hops[1]
        if max(least, most) > MOST_HOPS:
            raise w.lacking(f"follow more than {MOST_HOPS} hops", "State a lower bound.")
        if self.shortest and least != 1:
            raise w.lacking("find a shortest path whose least length is not 1", "Write *1.. or *..5.")
        passed = self.passes(w, seen=False)
        if least == 0 and (self.left.type.tables & self.right.type.tables) - self._joined(w):
            raise w.lacking(
                "match a path of no hops from a label that this relationship never joins", "Label its ends."
            )
        hop = replace(self.one(w, w.fresh()), type=self.one(w, self.name).type)
        node = Value(w.fresh(), Type("node", tables=passed, clashing=clashing(w, passed)))
        tests = [] if w.outlook.shares is None else [shown_by(w, self._share(w), each) for each in (hop, node)]
        own = self._conditions()
        if any(names_in(each) - {self.stated.variable or " "} for each in own):
            raise w.lacking("compare each hop of a path with another variable", "Test it in WHERE, with all().")
        if all_of(tests) != TRUE and not all(map(cannot_fail, own)):
            raise Denied("For this user, a condition on each hop of a path may only compare. Put it in WHERE.")
        with w.where(fence=TRUE, branch=tests[0] if tests else TRUE), w.binding({self.stated.variable or " ": hop}):
            test = all_of([*tests, *map(w.condition, own)])
        # By default ladybug would use a relationship again and again.
        way = {None: "TRAIL", "one": "SHORTEST", "all": "SHORTEST" if for_trial else "ALL SHORTEST"}[self.shortest]
        return f"* {way} {least}..{most}" + f" ({hop.text}, {node.text} | WHERE {test})" * (test != TRUE)

    def _joined(self, w: Writer) -> Names:
        pairs = [pair for name in self.types for pair in w.outlook.types[name].ends]
        starts, ends = (frozenset(pair[side] for pair in pairs) for side in (0, 1))
        return starts | ends

    def _share(self, w: Writer) -> Share:
        """The role that shows all that any other shows of these hops and nodes."""
        stored = w.outlook.stored
        labels = {each for label in self.passes(w) for each in (label, *stored[label].also)}

        def covers(one: Share, other: Share) -> bool:
            names = other.tables & (self.types | labels)
            return all(name in one.tables and one.rules.get(name) in (None, other.rules.get(name)) for name in names)

        for share in (shares := w.outlook.shares or ()):
            if all(covers(share, other) for other in shares):
                return share
        raise Denied(
            f"This user's roles show different parts of {listing(sorted(self.types), most=5)}, which cannot be kept "
            "apart along a path of varying length. Write each hop out."
        )


def labelled(w: Writer, node: Value) -> str:
    """As a pattern has it, on ladybug."""
    return f"({node.text}:{'|'.join(map(w.name, sorted(node.type.tables)))})"


def conditions_of(part: t.Node | t.Relationship, variable: str) -> Iterator[t.Expression]:
    for entry in part.properties.entries if part.properties else ():
        yield t.Binary("=", t.Property(t.Variable(variable), entry.key), entry.value)
    yield from conjuncts(part.where)


def conjuncts(condition: t.Expression | None) -> Iterator[t.Expression]:
    if isinstance(condition, t.Logical) and condition.operator == "AND":
        yield from (each for operand in condition.operands for each in conjuncts(operand))
    elif condition:
        yield condition


def cannot_fail(condition: t.Expression) -> bool:
    return all(
        isinstance(part, _HARMLESS)
        or (isinstance(part, t.Binary | t.Unary) and (part.operator in _TESTS or part.operator.startswith("IS")))
        for part in condition.walk()
    )


def distinct(w: Writer, one: Arrow, other: Arrow) -> str:
    """That they use no relationship twice, as Neo4j has it within one MATCH."""
    if not w.on_ladybug or one.types.isdisjoint(other.types):
        return TRUE
    one, other = sorted((one, other), key=lambda arrow: arrow.stated.hops is None)
    if one.name == other.name:
        raise QueryError("One relationship cannot stand twice in a MATCH.")
    first, second = (f"properties(rels({each.name}), '_ID')" for each in (one, other))
    if one.stated.hops is None:
        return f"(id({one.name}) <> id({other.name}))"
    if other.stated.hops is None:
        return f"(NOT list_contains({first}, id({other.name})))"
    return f"(NOT list_has_any({first}, {second}))"


def _every(item: Value, items: str, condition: str) -> str:
    return TRUE if condition == TRUE else f"all({item.text} IN {items} WHERE {condition})"
