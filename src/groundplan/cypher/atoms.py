"""The grammar of what operators join: values, calls, lists, maps and subqueries."""

import math
from abc import abstractmethod
from dataclasses import replace

from groundplan.cypher import tree as t
from groundplan.cypher.patterns import Patterns
from groundplan.cypher.tokens import reference_of

_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_QUANTIFIERS = ("ALL", "ANY", "NONE", "SINGLE")
_OF_PATTERN = {"exists": "EXISTS", "size": "COUNT"}


class Atoms(Patterns):
    @abstractmethod
    def query(self) -> t.Query: ...

    def atom(self) -> t.Expression:
        token = self.token
        if token.kind == "string":
            return t.Literal(self.take().text, start=token.start, end=token.end)
        if token.kind == "number":
            return t.Literal(self._number(), start=token.start, end=token.end)
        if token.kind == "parameter":
            reference = reference_of(self.take())
            return t.Parameter(reference.key, reference, start=token.start, end=token.end)
        if token.key == "(" and not self.is_path():
            self.take()
            inner = self.expression()
            self.expect(")")
            return inner
        return replace(self._compound(), start=token.start, end=self.done)

    def _number(self) -> int | float:
        text = self.token.text.replace("_", "").lower()
        is_whole = text.isdigit() or text.startswith(("0x", "0o"))
        try:
            number = int(text, 10 if text.isdigit() else 0) if is_whole else float(text)
            is_held = number <= 2**63 if is_whole else math.isfinite(number)
        except ValueError:
            is_held = False
        if not is_held:
            raise self.refusal("the number is too large")
        self.take()
        return number

    def _compound(self) -> t.Expression:
        key, after = self.token.key, self.ahead(1).key
        if key == "(":
            path = self.path()
            return t.Subquery("EXISTS", _matching(t.Match((path,), start=path.start, end=path.end)))
        if key == "[":
            return self._list()
        if key == "{":
            return self.map()
        if not self.is_name():
            raise self.error("a value")
        if key in _CONSTANTS:
            return t.Literal(_CONSTANTS[self.take().key])
        if key == "CASE" and after not in (".", ",", ")", "AS") and self.ahead(1).kind != "end":
            return self._case()
        if key in ("EXISTS", "COUNT", "COLLECT") and after == "{":
            return self._subquery()
        steps = 1
        while self.ahead(steps).key == "." and self.is_name(steps + 1):
            steps += 2
        if self.ahead(steps).key == "(":
            return self._call("".join(self.take().text for _ in range(steps)).lower())
        variable = t.Variable(start=self.token.start, name=self.name(), end=self.done)
        return self._projection(variable) if self.accept("{") else variable

    def _call(self, name: str) -> t.Expression:
        self.take()
        found: t.Expression
        if name in ("shortestpath", "allshortestpaths"):
            raise self.refusal("a shortest path is found in MATCH, as in MATCH p = shortestPath((a)-[*..5]-(b))")
        if name in ("list_transform", "list_filter", "list_reduce"):
            raise self.refusal(f"in place of {name}(), write [x IN list WHERE ... | ...] or reduce()")
        if name.upper() in _QUANTIFIERS and self.ahead(1).key == "IN":
            variable, source = self._each()
            self.expect("WHERE")
            found = t.Comprehension(variable, source, self.expression(), None, name)
        elif name == "reduce":
            accumulator = self.name()
            self.expect("=")
            initial = self.expression()
            self.expect(",")
            variable, source = self._each()
            self.expect("|")
            found = t.Reduce(accumulator, initial, variable, source, self.expression())
        elif name == "cast":
            operand = self.expression()
            if not self.accept(","):
                self.expect("AS")
            found = t.Cast(operand, (self.take().text if self.token.kind == "string" else self.name()).upper())
        elif name == "count" and self.accept("*"):
            found = t.Call(name, star=True)
        elif name in _OF_PATTERN and self.is_path():
            found = t.Subquery(_OF_PATTERN[name], _matching(t.Match((self.path(),))))
        else:
            distinct = self.accept("DISTINCT")
            arguments = self.listed(self.expression, ")")
            if name == "exists" and len(arguments) == 1:
                return t.Unary("IS NOT NULL", arguments[0])
            return t.Call(name, arguments, distinct)
        self.expect(")")
        return found

    def _each(self) -> tuple[str, t.Expression]:
        variable = self.name()
        self.expect("IN")
        return variable, self.expression(bar_ends=True)

    def _list(self) -> t.Expression:
        self.take()
        found: t.Expression
        if self.is_name() and self.token.key not in _CONSTANTS and self.ahead(1).key == "IN":
            variable, source = self._each()
            where = self.where(bar_ends=True)
            found = t.Comprehension(variable, source, where, self.expression() if self.accept("|") else None)
        elif self.is_path(2 if self.is_name() and self.ahead(1).key == "=" else 0):
            path, where = self.path(), self.where(bar_ends=True)
            self.expect("|")
            found = t.PatternComprehension(path, where, self.expression())
        else:
            return t.ListOf(self.listed(self.expression, "]"))
        self.expect("]")
        return found

    def _case(self) -> t.Case:
        self.take()
        subject, branches = None if self.token.key == "WHEN" else self.expression(), list[t.When]()
        while not branches or self.token.key == "WHEN":
            start = self.token.start
            self.expect("WHEN")
            conditions = self.listed(self.expression) if subject else (self.expression(),)
            self.expect("THEN")
            value = self.expression()
            branches += (t.When(condition, value, start=start, end=self.done) for condition in conditions)
        otherwise = self.expression() if self.accept("ELSE") else None
        self.expect("END")
        return t.Case(subject, tuple(branches), otherwise)

    def _subquery(self) -> t.Subquery:
        kind = self.take().key
        self.take()
        self.deeper()
        start = self.token.start
        if self.token.key == "(" or self.ahead(1).key == "=":
            query = _matching(t.Match(self.listed(self.path), self.where(), start=start, end=self.done))
        else:
            query = self.query()
        self.depth -= 1
        self.expect("}")
        return t.Subquery(kind, query)

    def _projection(self, subject: t.Variable) -> t.MapProjection:
        def selected() -> t.Entry | None:
            start = self.token.start
            if self.accept(".", "*"):
                return None
            if self.ahead(1).key == ":":
                return self.entry()
            is_property, key = self.accept("."), self.name()
            value = t.Property(subject, key) if is_property else t.Variable(key)
            return t.Entry(key, replace(value, start=start, end=self.done), start=start, end=self.done)

        entries = self.listed(selected, "}")
        return t.MapProjection(subject, tuple(entry for entry in entries if entry), None in entries)


def _matching(match: t.Match) -> t.Query:
    return t.Query((t.Single((match,), start=match.start, end=match.end),), start=match.start, end=match.end)
