"""MATCH: its patterns, and one condition with all that they, the policy and its WHERE ask."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import shapes
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.arrows import MOST_HOPS, Arrow, cannot_fail, conditions_of, conjuncts, distinct
from groundplan.cypher.translation.sight import clashing, is_one_of, shown_by
from groundplan.cypher.translation.values import TRUE, Type, Value, all_of, any_of
from groundplan.cypher.translation.writer import Writer, names_in

MAX_RELATIONSHIPS = 40


class Matching:
    """Making one brings the clause's variables into the writer's scope."""

    def __init__(self, w: Writer, clause: t.Match) -> None:
        self._w, self._optional, self._before = w, clause.optional, w.scope
        self._nodes: dict[str, Value] = {}
        self._tests: list[str] = []
        self._own = list(conjuncts(clause.where))
        self._shortest = {name for path in clause.paths if path.shortest for name in _lists_of(path)}
        if w.on_ladybug and clause.where and self._shortest & names_in(clause.where):
            raise w.lacking(
                "look for the shortest path that meets a condition",
                "Put it on the hops, as in -[r:T* WHERE r.open]-, or test the path that is found after WITH.",
            )
        paths = [path.mapped(self._keyed) for path in clause.paths]
        w.scope = dict(w.scope)
        arrows = self._bind(paths)
        self._names = [w.fresh(path.variable) for path in paths]
        shares, every = w.outlook.shares, [arrow for some in arrows for arrow in some]
        for path, name, some in zip(paths, self._names, arrows, strict=True):
            if path.variable:
                self._declare(path.variable, self._path(path, name, some))
        guards = [arrow.guard(w, name) for name, some in zip(self._names, arrows, strict=True) for arrow in some]
        joined = {end.text for arrow in every if not arrow.stated.hops for end in (arrow.left, arrow.right)}
        new = (node for key, node in self._nodes.items() if key not in self._before and node.text not in joined)
        guards += [any_of(shown_by(w, share, node) for share in shares) for node in new] if shares is not None else []
        self.guard = all_of(guards)
        self._written: set[str] = set()
        self.pattern = ", ".join(map(self._path_text, paths, self._names, arrows))
        self._tests += [distinct(w, *pair) for pair in combinations(every, 2)]
        self.condition = all_of([self.guard, *self._tests, *self._conditions(every)])
        for path, some in zip(paths, arrows, strict=True) if w.on_ladybug else ():
            for at, arrow in enumerate(some):
                self._try(arrow, *(node.variable or "" for node in path.nodes[at : at + 2]))
        w.scope = {name: value for name, value in w.scope.items() if not name.startswith("\0")}

    @property
    def text(self) -> str:
        return self.pattern + f" WHERE {self.condition}" * (self.condition != TRUE)

    def _keyed(self, part: t.Node | t.Relationship) -> t.Part:
        return part if part.variable else replace(part, variable=f"\0{self._w.fresh()}")

    def _bind(self, paths: list[t.Path]) -> list[list[Arrow]]:
        w, labels, self._groups = self._w, dict[str, shapes.Names](), dict[str, list[tuple[str, ...]]]()
        for node in (node for path in paths for node in path.nodes):
            self._groups.setdefault(node.variable or "", []).extend(node.labels)
            self._own += conditions_of(node, node.variable or "")
        for key, groups in self._groups.items():
            known = self._earlier(key, "node")
            labels[key] = shapes.with_labels(w.outlook, known.type.tables if known else None, groups)
        hops = [
            (left.variable or "", relationship, right.variable or "")
            for path in paths
            for left, relationship, right in zip(path.nodes, path.relationships, path.nodes[1:], strict=False)
        ]
        if len(hops) > MAX_RELATIONSHIPS:
            raise QueryError(f"A MATCH may have {MAX_RELATIONSHIPS} relationships. Split it.")
        types = [shapes.with_types(w.outlook, relationship.types) for _, relationship, _ in hops]
        shapes.narrow(w.outlook, labels, hops, types)
        for key, names in labels.items():
            self._bind_node(key, names)
        found = zip(hops, types, strict=True)
        return [[self._bind_arrow(*next(found), path.shortest) for _ in path.relationships] for path in paths]

    def _bind_node(self, key: str, labels: shapes.Names) -> None:
        w, known = self._w, self._before.get(key)
        self._reads(labels, "label")
        if known and (known.matched or not w.on_ladybug):
            self._nodes[key] = known
            self._tests += [is_one_of(w, known, group) for group in self._groups[key] if w.on_ladybug]
            return
        node = Value(w.fresh(key), Type("node", tables=labels, clashing=clashing(w, labels)), matched=True)
        self._nodes[key] = node
        if known:  # ladybug would take it for a new variable
            self._tests.append(f"(id({node.text}) = id({known.text}))")
        else:
            w.scope[key] = node

    def _bind_arrow(self, hop: shapes.Hop, types: shapes.Names, shortest: str | None) -> Arrow:
        w, (left, stated, right) = self._w, hop
        key = stated.variable or ""
        stated = replace(stated, hops=(1, 1)) if shortest and not stated.hops else stated
        arrow = Arrow(stated, w.fresh(key), types, self._nodes[left], self._nodes[right], shortest)
        self._reads(types, "type of relationship")
        if stated.hops:
            self._reads(arrow.passes(w), "label")
        else:
            self._own += conditions_of(stated, key)
        if not stated.hops and (known := self._earlier(key, "relationship")):
            same = "(id({}) = id({}))" if w.on_ladybug else "({} = {})"
            self._tests.append(same.format(arrow.name, known.text))
        else:
            self._declare(key, arrow.value(w))
        return arrow

    def _reads(self, names: shapes.Names, kind: str) -> None:
        self._w.read |= {shapes.checked(self._w.outlook, name, kind).name: None for name in sorted(names)}

    def _earlier(self, key: str, kind: str) -> Value | None:
        if (known := self._before.get(key)) and known.kind != kind:
            raise QueryError(f"{key} is {known.type}, and cannot stand for a {kind} in a pattern.")
        return known

    def _declare(self, key: str, value: Value) -> None:
        if key in self._w.scope:
            raise QueryError(f"The variable {key} is already in use. Give this one another name.")
        self._w.scope[key] = value

    def _path(self, path: t.Path, name: str, arrows: list[Arrow]) -> Value:
        w, ends = self._w, [self._nodes[node.variable or ""] for node in path.nodes]
        labels = frozenset[str]().union(*(node.type.tables for node in ends))
        types = frozenset[str]().union(*(arrow.types for arrow in arrows))
        seen, stored = (labels.union(*(a.passes(w, seen=s) for a in arrows if a.stated.hops)) for s in (True, False))
        nodes = Type("node", tables=seen, clashing=clashing(w, stored, in_path=True))
        hops = Type("relationship", tables=types, clashing=clashing(w, types, in_path=True))
        if w.on_ladybug and self._optional:  # it would make a path of NULLs
            name = v.when(f"({arrows[0].name if arrows else ends[0].text} IS NOT NULL)", name)
        return Value(name, Type("path", (("nodes", nodes), ("relationships", hops))))

    def _path_text(self, path: t.Path, name: str, arrows: list[Arrow]) -> str:
        w = self._w
        text = self._node_text(path.nodes[0].variable or "")
        for arrow, node in zip(arrows, path.nodes[1:], strict=True):
            text += arrow.written(w) + self._node_text(node.variable or "")
        if path.shortest and not w.on_ladybug:
            text = f"{'shortestPath' if path.shortest == 'one' else 'allShortestPaths'}({text})"
        is_tested = w.outlook.shares is not None and not w.on_ladybug and any(arrow.stated.hops for arrow in arrows)
        return f"{name} = {text}" if path.variable or is_tested else text

    def _node_text(self, key: str) -> str:
        w, node = self._w, self._nodes[key]
        if key in self._written or (w.on_ladybug and node is self._before.get(key)):
            return f"({node.text})"
        self._written.add(key)
        groups = [sorted(node.type.tables)] if w.on_ladybug else self._groups[key]
        if len(groups) > 1:  # Neo4j does not take `:` and `|` together
            self._tests += [is_one_of(w, node, group) for group in groups[1:]]
        return f"({node.text}{':' + '|'.join(map(w.name, groups[0])) if groups else ''})"

    def _conditions(self, arrows: list[Arrow]) -> Iterator[str]:
        w = self._w
        fence, branch = all_of([w.fence, self.guard]), all_of([w.branch, self.guard])
        for condition in self._own:
            with w.where(fence=TRUE if cannot_fail(condition) else fence, branch=branch):
                text = w.condition(condition)
            yield text
        with w.where(fence=fence):
            texts = [arrow.of_each_hop(w) for arrow in arrows if arrow.stated.hops and not w.on_ladybug]
        yield from texts

    def _try(self, arrow: Arrow, left: str, right: str) -> None:
        """Where ladybug would differ from Neo4j only on some data, asks whether this graph has such."""
        w, hops = self._w, arrow.stated.hops
        looping = {a for name in arrow.types for a, b in w.outlook.types[name].ends if a == b}
        if hops and hops[1] is None:
            (start, first), (end, last) = self._anchor(left), self._anchor(right)
            is_from_right = first == TRUE and last != TRUE
            text = arrow.written(w, (1 if arrow.shortest else MOST_HOPS, MOST_HOPS), for_trial=True)
            pattern, test = (f"(){text}{end}", last) if is_from_right else (f"{start}{text}()", first)
            w.trials[f"MATCH {pattern} WHERE {test} AND length({arrow.name}) = {MOST_HOPS}"] = (
                f"This graph has paths of {MOST_HOPS} hops, and the embedded engine follows no more. "
                "State the most that the query needs, as in *1..6."
            )
        if arrow.stated.direction == "-" and looping and not arrow.shortest:
            (start, first), (end, last) = self._anchor(left), self._anchor(right)
            node = Value("loop_0", Type("node", tables=frozenset(looping), clashing=clashing(w, looping)))
            stated = replace(arrow.stated, hops=None, direction="->")
            loop = replace(arrow, stated=stated, left=node, right=node)
            pattern, tests = f"(loop_0:{'|'.join(map(w.name, sorted(looping)))}){loop.written(w)}(loop_0)", []
            for key, text, test in ((left, start, first), (right, end, last)) if not hops and left != right else ():
                pattern += f", {text}"
                tests += [test, f"(id({self._nodes[key].text}) = id(loop_0))"]
            w.trials[f"MATCH {pattern} WHERE {all_of([loop.guard(w, ''), *tests])}"] = (
                "A relationship here joins a node to itself, and the embedded engine would count it twice in a "
                "pattern with no arrow. Match each direction, with UNION."
            )

    def _anchor(self, key: str) -> tuple[str, str]:
        """A node on its own, and the simple conditions that only it has to meet."""
        w, node = self._w, self._nodes[key]
        with w.where(scope={key: node}, known={}, fence=TRUE, branch=TRUE):
            shown = TRUE if w.outlook.shares is None else any_of(shown_by(w, each, node) for each in w.outlook.shares)
            with w.where(branch=shown):
                tests = [w.condition(each) for each in self._own if names_in(each) == {key} and cannot_fail(each)]
        return f"({node.text}:{'|'.join(map(w.name, sorted(node.type.tables)))})", all_of([shown, *tests])


def _lists_of(path: t.Path) -> list[str]:
    return [name for name in (path.variable, *(each.variable for each in path.relationships)) if name]
