"""An intent in plain words, with the names that the data has, so that a reader can tell whether it was understood."""

import re
from collections.abc import Sequence
from itertools import takewhile

from groundplan.core.words import listing
from groundplan.planning.rules.intent import (
    Across,
    Cell,
    Compare,
    Condition,
    Defined,
    During,
    Formula,
    Has,
    Intent,
    Joined,
    Measure,
    Not,
    Part,
    Product,
    Subject,
    Through,
    Total,
    parts_of,
)
from groundplan.planning.rules.schema.tables import Edge, Entity, Field

_FUNCTIONS = {"sum": "sum of", "avg": "average", "median": "median", "min": "lowest", "max": "highest"}
_SIGNS = {">": "over", ">=": "at least", "<": "under", "<=": "at most", "=": "exactly", "<>": "other than"}
_LIKE = {"contains": "contains", "starts": "starts with", "ends": "ends with"}
_LONGEST_HEADING = 60
"""PostgreSQL cuts a longer name short."""


class Reading:
    def __init__(self, intent: Intent, *, brief: bool = False) -> None:
        self._intent, self._brief = intent, brief
        tables = {each.entity for each in parts_of(intent) if isinstance(each, Entity | Field)}
        self._qualifies = not brief and not all(each.is_alone for each in tables)
        totals = intent.totals
        self._shared = [c for c in totals[0].where if all(c in t.where for t in totals)] if totals else [*intent.where]

    def sentence(self) -> str:
        intent = self._intent
        figures = [self.value(each) for each in intent.show if each not in intent.groups]
        groups = listing([self.value(each) for each in takewhile(intent.groups.__contains__, intent.show)])
        if intent.root and not intent.groups:
            whose = "" if self._qualifies else f" of {intent.root}"
            text = f"{'each different ' * intent.distinct}{listing(figures, most=8)}{whose}"
        else:
            text = f"{listing(figures)} for each {groups}" if figures and groups else listing(figures) or groups
        text += ", counting those with none" * bool(intent.root and intent.groups and intent.take)
        where = [*self._shared, *(each for each in intent.where if each not in self._shared)]
        parts = [text, f"where {self._all(where)}" if where else ""]
        parts += [f"if {self.value(e.measure)} is {self._test(e.op, e.than)}" for e in intent.having]
        parts += [f"leaving out any where {self.condition(each)}" for each in intent.exclude]
        said = [each.edge for each in parts_of(intent) if isinstance(each, Through)]
        roles = sorted(repr(edge.columns[0]) for edge in intent.via if isinstance(edge, Edge) and edge not in said)
        parts += [f"joined by {listing(roles)}" if roles else "", self._order()]
        return f"{', '.join(filter(None, parts))}."

    def title(self) -> str | None:
        """A few words to stand over a table of figures."""
        intent, names = self._intent, headings(self._intent)
        figures = [name for name, each in zip(names, intent.show, strict=False) if each not in intent.groups]
        groups = [name for name, each in zip(names, intent.show, strict=False) if each in intent.groups]
        text = f"{listing(figures)} by {listing(groups)}"
        return text[0].upper() + text[1:] if figures and groups and not intent.take else None

    def _order(self) -> str:
        intent = self._intent
        if not intent.take:
            keys = [f"{self.value(each.by)}{' from the highest' * each.descending}" for each in intent.order]
            return f"in order of {listing(keys)}" if keys else ""
        (order,) = intent.order
        is_date = getattr(getattr(order.by, "of", order.by), "kind", None) == "date"
        end = (("lowest", "highest"), ("earliest", "latest"))[is_date][order.descending]
        within = f" for each {listing([self.value(each) for each in intent.within])}" if intent.within else ""
        if [each for each in intent.show if each not in intent.groups] == [order.by]:
            return f"keeping the {f'{intent.take} ' * (intent.take > 1)}{end}{within}"
        count = f"the {intent.take}" if intent.take > 1 else "the one" if intent.within is None else "those"
        return f"keeping {count} with the {end} {self.value(order.by).removeprefix(f'{end} ')}{within}"

    def value(self, value: Subject | Measure) -> str:
        match value:
            case Entity():
                return value.name
            case Field():
                name = repr(value) if self._qualifies else value.name
                return name + " (as a number)" * (value.kind == "number" and value.is_numeral and not self._brief)
            case Part():
                return f"{value.unit} of {self.value(value.field)}"
            case Product():
                return f"{self.value(value.quantity)} times {self.value(value.price)}"
            case Across():
                return f"{self.value(value.measure)} of {'all' if value.which == 'all' else 'the period before'}"
            case Formula():
                return self._formula(value)
        own = [each for each in value.where if each not in self._shared]
        return self._total(value) + (f" (where {self._all(own)})" if own else "")

    def _formula(self, value: Formula) -> str:
        if value.name:
            return value.name
        joint = {"/": "divided by", "%": "as a percentage of", "-": "less"}[value.op]
        return f"{self.value(value.left)} {joint} {self.value(value.right)}" + f", times {value.scale:,}" * (
            value.scale > 1
        )

    def _total(self, total: Total) -> str:
        if isinstance(total.of, Defined):
            return total.of.name
        if total.of is None:
            return f"number of {total.entity}{' rows' * (not total.entity.name.lower().endswith('s'))}"
        if total.fn == "distinct" and isinstance(total.of, Part):
            return f"number of {total.of.unit}s with any {total.entity}"
        if total.fn in ("count", "distinct"):
            return f"number of {'different ' * (total.fn == 'distinct')}{self.value(total.of)}"
        name = self.value(total.of)
        return f"{_FUNCTIONS[total.fn]} {name}"

    def _all(self, conditions: Sequence[Condition]) -> str:
        return " and ".join(map(self.condition, conditions))

    def condition(self, condition: Condition, holds: bool = True) -> str:
        verb = "is" if holds else "is not"
        match condition:
            case Not():
                return self.condition(condition.condition, not holds)
            case Joined():
                return f"{'not ' * (not holds)}({f' {condition.op} '.join(map(self.condition, condition.conditions))})"
            case Defined():
                return f'it {verb} "{condition.name}"'
            case During():
                assert condition.field
                return f"{self.value(condition.field)} {verb} {condition.period}"
            case Has():
                return self._has(condition, holds)
            case Through(edge, test):
                return f"{edge.columns[0]} {verb} one where {self.condition(test)}"
        name = self.value(condition.cell)
        if condition.op == "known":
            return f"{name} {'is not' if holds else 'is'} empty"
        if condition.op in _LIKE:
            return f"{name} {'never ' * (not holds)}{_LIKE[condition.op]} {self._operand(condition.values[0])}"
        return f"{name} {verb} {self._test(condition.op, condition.values)}"

    def _has(self, has: Has, holds: bool) -> str:
        subject, measure = self.value(has.subject), has.measure
        if isinstance(measure, Total) and (measure.fn, measure.of, has.op, has.than) == ("count", None, ">", (0,)):
            where = f" (where {self._all(measure.where)})" if measure.where else ""
            whose = f"{subject} row" if isinstance(has.subject, Entity) else subject
            return f"the {whose} has {'some' if holds else 'no'} {measure.entity}{where}"
        return f"its {self.value(measure)} by {subject} {'is' if holds else 'is not'} {self._test(has.op, has.than)}"

    def _test(self, op: str, values: Sequence[object]) -> str:
        said = [self._operand(each) for each in values]
        if op == "between":
            return f"from {said[0]} to {said[1]}"
        return listing(said, last="or") if op == "in" else f"{_SIGNS[op]} {said[0]}"

    def _operand(self, value: object) -> str:
        if isinstance(value, Field | Total | Formula):
            return f"{'the ' * isinstance(value, Total)}{self.value(value)}"
        return f'"{value}"' if isinstance(value, str) else str(value).lower()

    def heading(self, value: Cell | Measure) -> str:
        match value:
            case Part():
                return value.unit
            case Product():
                return "value"
            case Formula(op="/"):
                scale = f"{value.scale:,} " if value.scale > 1 else ""
                top, bottom = (re.sub("^(number of|total) ", "", self.heading(e)) for e in (value.left, value.right))
                return f"{top} per {scale}{bottom}"
            case Formula():
                return value.name or "percent"
            case Across():
                return "previous"
            case Total():
                own = [each for each in value.where if each not in self._shared]
                marks = [str(e.period) if isinstance(e, During) else _said(e) for e in own]
                name = self._total(value).replace("sum of", "total").replace("different ", "")
                name = f"{name.split()[0]} value" if isinstance(value.of, Product) else name
                return " ".join([re.sub(r"(?i)^total (?=total(\b|_))", "sum of ", name), *filter(None, marks)])
        return value.name


def _said(condition: Condition) -> str:
    return " or ".join(map(str, condition.values)) if isinstance(condition, Compare) and condition.op == "in" else ""


def headings(intent: Intent) -> list[str]:
    """A different name for each column of the result, and then one for each of its flags."""
    reading = Reading(intent, brief=True)
    wanted = [reading.heading(each) for each in intent.show]
    wanted = [
        f"{each.entity} {name}" if isinstance(each, Field) and wanted.count(name) > 1 else name
        for each, name in zip(intent.show, wanted, strict=True)
    ]
    names: list[str] = []
    for name in (*wanted, *["excluded"] * len(intent.flags)):
        short = name.encode()[:_LONGEST_HEADING].decode(errors="ignore").strip()
        taken = {each.lower() for each in names}
        names.append(
            next(n for n in (short, *(f"{short} {k}" for k in range(2, len(names) + 2))) if n.lower() not in taken)
        )
    return names
