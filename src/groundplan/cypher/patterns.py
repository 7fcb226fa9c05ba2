"""The grammar of patterns."""

from dataclasses import replace

from groundplan.cypher import tree as t
from groundplan.cypher.operators import Operators

_SHORTEST = {"SHORTESTPATH": "one", "ALLSHORTESTPATHS": "all"}


class Patterns(Operators):
    def path(self) -> t.Path:
        start, variable = self.token.start, None
        if self.is_name() and self.ahead(1).key == "=":
            variable = self.name()
            self.take()
        if wrapped := _SHORTEST.get(self.token.key):
            self.take()
            self.expect("(")
        shortest = wrapped or self._selector()
        nodes, relationships = [self._node()], []
        while self.token.key in ("-", "<"):
            relationship, selected = self._relationship()
            shortest = shortest or selected
            relationships.append(relationship)
            nodes.append(self._node())
        if wrapped:
            self.expect(")")
        if shortest and len(relationships) != 1:
            raise self.refusal("a shortest path has one relationship between two nodes")
        return t.Path(tuple(nodes), tuple(relationships), variable, shortest, start=start, end=self.done)

    def is_path(self, steps: int = 0) -> bool:
        """Whether a node stands `steps` ahead, and a relationship after it."""
        after_name = steps + 1 + self.is_name(steps + 1)
        if self.ahead(steps).key != "(" or self.ahead(after_name).key not in (")", ":", "{", "WHERE"):
            return False
        steps = self.past_brackets(steps)
        steps += self.ahead(steps).key == "<"
        if self.ahead(steps).key != "-":
            return False
        steps = self.past_brackets(steps + 1) if self.ahead(steps + 1).key == "[" else steps + 1
        return self.ahead(steps).key == "-" and self.ahead(steps + 1).key in (">", "(")

    def map(self) -> t.MapOf:
        start = self.token.start
        self.expect("{")
        return t.MapOf(self.listed(self.entry, "}"), start=start, end=self.done)

    def entry(self) -> t.Entry:
        start = self.token.start
        key = self.take().text if self.token.kind == "string" else self.name()
        self.expect(":")
        return t.Entry(key, self.expression(), start=start, end=self.done)

    def where(self, bar_ends: bool = False) -> t.Expression | None:
        return self.expression(bar_ends) if self.accept("WHERE") else None

    def _selector(self) -> str | None:
        if self.accept("ALL", "SHORTEST"):
            return "all"
        if self.accept("ANY", "SHORTEST") or self.accept("SHORTEST"):
            if self.token.text == "1" and self.ahead(1).key == "(":
                self.take()
            return "one"
        return None

    def _node(self) -> t.Node:
        start = self.token.start
        self.expect("(")
        if self.token.key == "(":
            raise self.refusal("a pattern in brackets is not read. Write a length, as in -[:TYPE*1..3]->")
        variable, labels = self._variable(), self.labels()
        properties, where = self.map() if self.token.key == "{" else None, self.where()
        self.expect(")")
        return t.Node(variable, labels, properties, where, start=start, end=self.done)

    def _variable(self) -> str | None:
        is_keyword = self.token.key == "WHERE" and self.ahead(1).key not in (":", ")", "]", "{", "*")
        return self.name() if self.token.kind in ("word", "name") and not is_keyword else None

    def _relationship(self) -> tuple[t.Relationship, str | None]:
        start, is_left = self.token.start, self.accept("<")
        self.expect("-")
        variable = hops = properties = where = shortest = None
        types: tuple[tuple[str, ...], ...] = ()
        if self.accept("["):
            variable, types = self._variable(), self.labels()
            if len(types) > 1:
                raise self.refusal("a relationship has one type. For either of two, write :A|B")
            if self.accept("*"):
                shortest = self._selector()
                self.accept("TRAIL")  # ladybug's word for what every path is here
                hops = self._hops("..", 1)
            properties, where = self.map() if self.token.key == "{" else None, self.where()
            self.expect("]")
        self.expect("-")
        is_right = self.accept(">")
        direction = "-" if is_left == is_right else "<-" if is_left else "->"
        found = t.Relationship(
            variable, types[0] if types else (), direction, hops, properties, where, start=start, end=self.done
        )
        if hops is None and self.token.key in ("+", "*", "{"):
            found = replace(found, hops=self._quantifier(), end=self.done)
        return found, shortest

    def _quantifier(self) -> tuple[int, int | None]:
        if (key := self.take().key) != "{":
            return int(key == "+"), None
        hops = self._hops(",", 0)
        self.expect("}")
        return hops

    def _hops(self, separator: str, least: int) -> tuple[int, int | None]:
        low = self._count()
        high = self._count() if self.accept(separator) else low
        if high is not None and high < (least if low is None else low):
            raise self.refusal("a path's most hops are fewer than its least")
        return least if low is None else low, high

    def _count(self) -> int | None:
        if self.token.kind == "parameter":
            raise self.refusal("a path's length must be written as a number")
        is_count = self.token.kind == "number" and self.token.text.isdigit() and len(self.token.text) < 10
        return int(self.take().text) if is_count else None
