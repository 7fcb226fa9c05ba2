"""The values that a query tests a column against."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from groundplan.core.result import to_json
from groundplan.sql.clauses import RANGES, TIDYING, innermost, other_operands, outermost
from groundplan.sql.lineage import Lineage, Origin

PATTERNS = (exp.Like, exp.ILike)
_MOST_VALUES = 1000  # of a list


@dataclass(frozen=True, eq=False)
class Filter:
    operand: exp.Expr
    """The column, with any function that tidies it."""
    node: exp.Expr
    value: str | int | float

    @property
    def test(self) -> exp.Expr:
        assert self.operand.parent is not None
        return self.operand.parent

    @property
    def is_authored(self) -> bool:
        """An earlier step's values are data, and say nothing of what the author had in mind."""
        return not any("." in each.name for each in self.node.find_all(exp.Placeholder))

    @property
    def is_equality(self) -> bool:
        return isinstance(self.test, exp.EQ | exp.NEQ | exp.In | exp.NullSafeEQ | exp.NullSafeNEQ | exp.Case)

    def names(self, stored: str) -> bool:
        """Whether the test is meant to match this value, case and padding aside."""
        if isinstance(self.test, PATTERNS):
            pattern = ".*".join(".".join(map(re.escape, part.split("_"))) for part in str(self.value).split("%")[:6])
            return bool(re.fullmatch(pattern, stored, re.IGNORECASE | re.DOTALL))
        return str(self.value).strip().lower() == stored.strip().lower()


def filters(lineage: Lineage, column: exp.Column) -> Iterator[Filter]:
    operand = outermost(column, *TIDYING, exp.Coalesce)
    for node in other_operands(operand):
        yield from (Filter(operand, node, value) for value in constants(lineage, node))


def constants(lineage: Lineage, node: exp.Expr) -> list[str | int | float]:
    """What a literal or a $reference holds."""
    node = innermost(node, *TIDYING)
    if isinstance(node, exp.Placeholder):
        given = lineage.values[node.name]
        values = to_json(given[:_MOST_VALUES] if isinstance(given, list) else [given])
        return [value for value in values if isinstance(value, str | int | float)]
    if isinstance(node, exp.Column):  # SQLite reads an unknown "name" as text
        is_text = lineage.query.dialect.name == "sqlite" and node.this.args.get("quoted") and not node.table
        knows_all = all(map(lineage.columns, lineage.sources(node.parent_select or node)))
        return [node.name] if is_text and knows_all and not lineage.targets(node) else []
    if isinstance(node, exp.Boolean):
        return [int(node.this)]
    if node.is_number:
        return [int(node.to_py()) if node.is_int else float(node.to_py())]
    return [node.name] if node.is_string else []


def singles_out(lineage: Lineage, origin: Origin, placeholder: object) -> bool:
    """Whether the query names the value, or draws a line so near it that it must have it in mind."""
    tests = (each for column in lineage.mentions.get(origin, ()) for each in filters(lineage, column))
    for each in (each for each in tests if each.is_authored):
        if str(each.value)[:10].removesuffix(".0") == str(placeholder)[:10].removesuffix(".0"):
            return True
        if isinstance(each.test, RANGES) and _is_near(each.value, placeholder):
            return True
    return False


def _is_near(line: object, value: object) -> bool:
    if isinstance(line, int | float) and isinstance(value, int | float):
        return -10 < value < 0 == line or abs(line - value) <= abs(value) / 10
    years = [int(text[:4]) for text in map(str, (line, value)) if re.match(r"\d{4}-", text)]
    return len(years) == 2 and (abs(years[0] - years[1]) <= 10 or min(years) >= 2090)
