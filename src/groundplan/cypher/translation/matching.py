"""MATCH: its patterns, and one condition with all that they, the policy and its WHERE ask."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.translation import shapes
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.arrows import Arrow, cannot_fail, conditions_of, conjuncts, distinct, labelled
from groundplan.cypher.translation.correlation import is_strict
from groundplan.cypher.translation.operators import same
from groundplan.cypher.translation.sight import clashing, has_one_of, shown_by
from groundplan.cypher.translation.trials import add_trials
from groundplan.cypher.translation.values import TRUE, Type, Value, all_of, any_of
from groundplan.cypher.translation.writer import Writer, names_in

MAX_RELATIONSHIPS = 40


class Matching:
    """Making one brings the clause's variables into the writer's scope."""

    def __init__(self, w: Writer, clause: t.Match, *, is_inner: bool = True) -> None:
        self._w, self._optional, self._before = w, clause.optional, w.scope
        self._is_joined = w.on_ladybug and (is_inner or clause.optional)
        self._nodes: dict[str, Value] = {}
        self._tests: list[str] = []
        self._own = list(conjuncts(clause.where))
        _check_shortest(w, clause)
        paths = [_with_lengths(path).mapped(self._keyed) for path in clause.paths]
        for part in (part for path in paths for part in path.children() if isinstance(part, t.Node | t.Relationship)):
            self._own += () if getattr(part, "hops", None) else conditions_of(part, part.variable or "")
        # A condition on a path uses every property of its nodes.
        tested = set[str | None]().union(*map(names_in, self._own))
        lists = (
            (path, [path.variable, *(each.variable for each in path.relationships if each.hops)]) for path in paths
        )
        self._on_paths = {node.variable for path, names in lists if tested.intersection(names) for node in path.nodes}
        paths += self._matched_again(paths) if self._is_joined else ()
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
                keys = [node.variable or "" for node in path.nodes[at : at + 2]]
                add_trials(w, arrow, keys, self._own)
        added = {name: replace(each, optional=clause.optional) for name, each in w.scope.items() if name[0] != "\0"}
        w.scope = added | self._before

    @property
    def text(self) -> str:
        return self.pattern + f" WHERE {self.condition}" * (self.condition != TRUE)

    def _keyed(self, part: t.Node | t.Relationship) -> t.Part:
        return part if part.variable else replace(part, variable=f"\0{self._w.fresh()}")

    def _matched_again(self, paths: list[t.Path]) -> list[t.Path]:
        """The nodes from before that only the conditions use, where those need it."""
        placed = {node.variable for path in paths for node in path.nodes}
        nodes = (name for name, each in self._before.items() if each.kind == "node" and each.matched)
        return [
            t.Path((t.Node(name),))
            for name in nodes
            if name not in placed and not self._before[name].optional and self._needs_own(name, is_placed=False)
        ]

    def _needs_own(self, name: str, is_placed: bool) -> bool:
        using = [each for each in self._own if name in names_in(each)]
        is_guarded = self._w.outlook.shares is not None and (is_placed or bool(using))
        return is_guarded or name in self._on_paths or not all(is_strict(each, [name]) for each in using)

    def _bind(self, paths: list[t.Path]) -> list[list[Arrow]]:
        w, labels, self._groups = self._w, dict[str, shapes.Names](), dict[str, list[tuple[str, ...]]]()
        for node in (node for path in paths for node in path.nodes):
            self._groups.setdefault(node.variable or "", []).extend(node.labels)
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
        self._reads(labels.union(*self._groups[key]) if w.on_ladybug else labels, "label")
        is_again = self._is_joined and bool(w.counting or self._groups[key] or self._needs_own(key, is_placed=True))
        if known and ((known.matched and not is_again) or not w.on_ladybug):
            self._nodes[key] = known
            self._tests += [has_one_of(w, known, group) for group in self._groups[key] if w.on_ladybug]
            return
        node = Value(w.fresh(key), Type("node", tables=labels, clashing=clashing(w, labels)), matched=True)
        self._nodes[key] = w.scope[key] = node
        self._tests += [has_one_of(w, node, group) for group in self._groups[key] if w.on_ladybug]
        if known:  # ladybug would take one out of a list for a new variable
            self._tests.append(same(w, node.text, known.text))

    def _bind_arrow(self, hop: shapes.Hop, types: shapes.Names, shortest: str | None) -> Arrow:
        w, (left, stated, right) = self._w, hop
        key = stated.variable or ""
        start, end = self._nodes[left], self._nodes[right]
        if shortest and left == right:
            raise QueryError("A shortest path needs two nodes. For a ring, match (a)-[*1..6]->(a) and sort by length.")
        if w.on_ladybug and stated.hops and start.text == end.text:  # it would give the ring backwards
            end = Value(w.fresh(right), start.type, matched=True)
            self._tests.append(same(w, end.text, start.text))
        arrow = Arrow(stated, w.fresh(key), types, start, end, shortest)
        self._reads(types, "type of relationship")
        if stated.hops:
            self._reads(arrow.passes(w), "label")
        if not stated.hops and (known := self._earlier(key, "relationship")):
            self._tests.append(same(w, arrow.name, known.text))
        else:
            self._declare(key, arrow.value(w, self._optional))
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
        if w.on_ladybug and arrows[1:] and any(each.stated.hops and not each.stated.hops[0] for each in arrows):
            raise w.lacking("name a path of which one part may have no hops", "Name that part's relationships.")
        if w.on_ladybug and self._optional:  # it would make a path of NULLs
            name = v.when(f"({arrows[0].name if arrows else ends[0].text} IS NOT NULL)", name)
        most = sum(arrow.most for arrow in arrows) if w.on_ladybug else None
        return Value(name, Type("path", (("nodes", nodes), ("relationships", hops))), most=most)

    def _path_text(self, path: t.Path, name: str, arrows: list[Arrow]) -> str:
        w = self._w
        text = self._node_text(path.nodes[0].variable or "")
        for arrow, node in zip(arrows, path.nodes[1:], strict=True):
            key = node.variable or ""
            text += arrow.written(w) + (
                self._node_text(key) if arrow.right is self._nodes[key] else labelled(w, arrow.right)
            )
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
            self._tests += [has_one_of(w, node, group) for group in groups[1:]]
        return f"({node.text}{':' + '|'.join(map(w.name, groups[0])) if groups else ''})"

    def _conditions(self, arrows: list[Arrow]) -> Iterator[str]:
        w = self._w
        fence, branch = all_of([w.fence, self.guard]), all_of([w.branch, self.guard])
        outer = {name: each.text for name, each in self._before.items() if self._is_joined and w.scope[name] is each}
        if self._is_joined:
            fence = branch = self.guard
        for condition in self._own:
            is_exposed = w.fence != TRUE and not cannot_fail(condition) and not names_in(condition).isdisjoint(outer)
            if is_exposed or not is_strict(condition, outer):
                raise w.lacking(
                    "use a value from outside a subquery or an OPTIONAL MATCH in this way",
                    "Only compare it there, with no OR, CASE, coalesce() or IS NULL.",
                )
            fenced = TRUE if cannot_fail(condition) else fence
            with w.where(fence=fenced, branch=branch, correlated=frozenset(outer.values())):
                text = w.condition(condition)
            yield text
        with w.where(fence=fence):
            texts = [arrow.of_each_hop(w) for arrow in arrows if arrow.stated.hops and not w.on_ladybug]
        yield from texts


def _with_lengths(path: t.Path) -> t.Path:
    """A shortest path's relationship is a list, even with no length stated."""
    lists = tuple(replace(each, hops=each.hops or (1, 1)) for each in path.relationships)
    return replace(path, relationships=lists) if path.shortest else path


def _check_shortest(w: Writer, clause: t.Match) -> None:
    """Neo4j looks for the shortest of the paths that meet WHERE. ladybug would test the shortest of all."""
    names = {name for path in clause.paths if path.shortest for name in (path.variable, path.relationships[0].variable)}
    if w.on_ladybug and clause.where and names & names_in(clause.where):
        raise w.lacking(
            "look for the shortest path that meets a condition",
            "Put it on the hops, as in -[r:T* WHERE r.open]-, or test the path that is found after WITH.",
        )
