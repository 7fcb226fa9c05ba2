"""The grammar of operators, with Neo4j's precedence."""

from abc import ABC, abstractmethod
from itertools import pairwise

from groundplan.cypher import tree as t
from groundplan.cypher.cursor import Cursor

_OR, _XOR, _AND, _NOT, _COMPARISON, _TEST, _SUM, _PRODUCT, _POWER, _SIGN = range(1, 11)
_LEVELS = {
    "OR": _OR, "XOR": _XOR, "AND": _AND,
    **dict.fromkeys(("=", "<>", "!=", "<", "<=", ">", ">="), _COMPARISON),
    **dict.fromkeys(("IN", "STARTS", "ENDS", "CONTAINS", "=~", "IS"), _TEST),
    "+": _SUM, "-": _SUM, "||": _SUM, "*": _PRODUCT, "/": _PRODUCT, "%": _PRODUCT, "^": _POWER,
}  # fmt: skip
_SPELLINGS = {"!=": "<>", "||": "+"}


class Operators(Cursor, ABC):
    bar_ends = False
    """Whether a `|` here ends the condition of a comprehension, rather than joining labels."""

    @abstractmethod
    def atom(self) -> t.Expression: ...

    def expression(self, bar_ends: bool = False) -> t.Expression:
        self.deeper()
        before, self.bar_ends = self.bar_ends, bar_ends
        found = self._above(0)
        self.depth, self.bar_ends = self.depth - 1, before
        return found

    def labels(self, bar_ends: bool = False) -> tuple[tuple[str, ...], ...]:
        groups: list[tuple[str, ...]] = []
        while self.accept(":") or (groups and self.accept("&")):
            names = [self._label()]
            while not bar_ends and self.accept("|"):
                self.accept(":")
                names.append(self._label())
            groups.append(tuple(dict.fromkeys(names)))
        if len(groups) > 1 and any(len(names) > 1 for names in groups):
            raise self.refusal("labels may be joined by `|` or by `:`, but not both. Test the rest in WHERE")
        return tuple(groups)

    def postfixed(self) -> t.Expression:
        start, found = self.token.start, self.atom()
        while (key := self.token.key) in (".", "[", ":"):
            if key == ":":
                return t.HasLabels(found, self.labels(self.bar_ends), start=start, end=self.done)
            self.take()
            if key == ".":
                found = t.Property(found, self.name(), start=start, end=self.done)
                continue
            low = None if self.token.key == ".." else self.expression()
            if low and self.accept("]"):
                found = t.Index(found, low, start=start, end=self.done)
                continue
            self.expect("..")
            high = None if self.token.key == "]" else self.expression()
            self.expect("]")
            found = t.Slice(found, low, high, start=start, end=self.done)
        return found

    def _label(self) -> str:
        if self.token.key in ("!", "%", "("):
            raise self.refusal("`!`, `%` and brackets are not read in labels. Write WHERE NOT n:Label")
        return self.name()

    def _above(self, floor: int) -> t.Expression:
        start, left = self.token.start, self._prefixed()
        while (level := _LEVELS.get(self.token.key, 0)) > floor:
            if level <= _COMPARISON:
                left = self._chain(left, level, start)
            elif self.accept("IS"):
                operator = "IS NOT NULL" if self.accept("NOT") else "IS NULL"
                self.expect("NULL")
                left = t.Unary(operator, left, start=start, end=self.done)
            else:
                operator = self._operator()
                left = t.Binary(operator, left, self._above(level), start=start, end=self.done)
        if self.token.key == "NOT" and self.ahead(1).key in ("IN", "CONTAINS", "STARTS", "ENDS"):
            raise self.refusal("NOT goes before the whole test, as in NOT x IN [1, 2]")
        return left

    def _chain(self, first: t.Expression, level: int, start: int) -> t.Expression:
        operands, operators = [first], []
        while _LEVELS.get(self.token.key) == level:
            operators.append(self._operator())
            operands.append(self._above(level))
        if level < _COMPARISON:
            return t.Logical(operators[0], tuple(operands), start=start, end=self.done)
        tests = tuple(
            t.Binary(operator, left, right, start=left.start, end=right.end)
            for operator, (left, right) in zip(operators, pairwise(operands), strict=True)
        )
        if len(tests) > 1:
            return t.Logical("AND", tests, start=start, end=self.done)
        return t.Binary(operators[0], first, operands[1], start=start, end=self.done)

    def _operator(self) -> str:
        key = self.take().key
        if key in ("STARTS", "ENDS"):
            self.expect("WITH")
            return f"{key} WITH"
        return _SPELLINGS.get(key, key)

    def _prefixed(self) -> t.Expression:
        key, start = self.token.key, self.token.start
        if key not in ("NOT", "-", "+"):
            return self.postfixed()
        self.take()
        self.deeper()
        operand = self._above(_NOT if key == "NOT" else _SIGN)
        self.depth -= 1
        if key == "+":
            return operand
        if key == "-" and isinstance(operand, t.Literal) and type(number := operand.value) in (int, float):
            assert isinstance(number, int | float)
            return t.Literal(-number, start=start, end=self.done)
        return t.Unary(key, operand, start=start, end=self.done)
