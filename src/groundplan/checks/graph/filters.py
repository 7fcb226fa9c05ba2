"""Where a query compares a stored property with values that it is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from groundplan.checks.graph.lineage import Lineage
from groundplan.checks.graph.study import Study, Swap, becoming, name_of, narrowed
from groundplan.cypher import tree as t
from groundplan.sql.lineage import Origin

EQUALITIES, RANGES, PATTERNS = ("=", "<>", "IN"), ("<", "<=", ">", ">="), ("STARTS WITH", "ENDS WITH", "CONTAINS")


@dataclass(frozen=True, eq=False)
class Filter:
    whole: t.Binary | t.Entry
    operator: str
    operand: t.Expression
    """For `{key: value}` in a pattern, a property that is not in the tree."""
    origins: list[Origin]
    given: list[tuple[t.Literal | t.Parameter, Any]]
    """Each value, with the part that holds it."""
    holder: t.Node | t.Relationship | None = None

    @property
    def values(self) -> list[Any]:
        return [value for _, value in self.given]

    def giving(self, old: Any, new: Any) -> Swap:
        """With one value in place of another."""
        part = next(part for part, value in self.given if value == old)
        items = tuple(t.Literal(new if value == old else value) for each, value in self.given if each is part)
        return becoming(part, t.ListOf(items) if self.operator == "IN" and isinstance(part, t.Parameter) else items[0])

    def reading(self, change: Callable[[t.Expression], t.Expression]) -> Swap:
        """With the property converted."""
        if self.holder is None:
            return self.operand, change
        assert isinstance(self.whole, t.Entry)
        return narrowed(self.holder, t.Binary("=", change(self.operand), self.whole.value), without=self.whole)


def filters(study: Study) -> Iterator[Filter]:
    lineage = study.lineage
    for part in study.tree.walk():
        if isinstance(part, t.Binary) and part.operator in EQUALITIES + RANGES + PATTERNS:
            sides = [(part.left, part.right), (part.right, part.left)]
            for operand, other in sides[:1] if part.operator in ("IN", *PATTERNS) else sides:
                if (origins := lineage.origins(operand)) and (given := _given(study, other, part.operator)):
                    yield Filter(part, part.operator, operand, origins, given)
        elif isinstance(part, t.Node | t.Relationship) and part.properties and (element := lineage.element(part)):
            for entry in part.properties.entries:
                if (origins := element.origins(entry.key)) and (given := _given(study, entry.value, "=")):
                    yield Filter(entry, "=", t.Property(t.Variable(name_of(part)), entry.key), origins, given, part)


def is_negated(lineage: Lineage, test: t.Part) -> bool:
    negations = sum(isinstance(each, t.Unary) and each.operator == "NOT" for each in lineage.above(test))
    return bool((negations + (isinstance(test, t.Binary) and test.operator == "<>")) % 2)


def _given(study: Study, part: t.Expression, operator: str) -> list[tuple[t.Literal | t.Parameter, Any]]:
    match part:
        case t.Literal(value) if value is not None:
            return [(part, value)]
        case t.ListOf(items) if operator == "IN":
            return [each for item in items if isinstance(item, t.Literal) for each in _given(study, item, "=")]
        case t.Parameter(key):
            given = study.subject.output.values[key]
            values = given if isinstance(given, list) else [given]
            plain = (value for value in values if value is not None and not isinstance(value, list | dict))
            return [(part, value) for value in dict.fromkeys(plain)]
    return []
