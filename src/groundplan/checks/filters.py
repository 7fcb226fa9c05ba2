"""The values that a query tests a column against."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from groundplan.checks.subject import Subject
from groundplan.core.result import to_json
from groundplan.sql.clauses import TIDYING, innermost, other_operands, outermost

PATTERNS = (exp.Like, exp.ILike)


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
    def is_equality(self) -> bool:
        return isinstance(self.test, exp.EQ | exp.NEQ | exp.In | exp.NullSafeEQ | exp.NullSafeNEQ | exp.Case)

    def names(self, stored: str) -> bool:
        """Whether the test is meant to match this value, case and padding aside."""
        if isinstance(self.test, PATTERNS):
            pattern = ".*".join(".".join(map(re.escape, part.split("_"))) for part in str(self.value).split("%")[:6])
            return bool(re.fullmatch(pattern, stored, re.IGNORECASE | re.DOTALL))
        return str(self.value).strip().lower() == stored.strip().lower()


def filters(subject: Subject, column: exp.Column) -> Iterator[Filter]:
    operand = outermost(column, *TIDYING, exp.Coalesce)
    for node in other_operands(operand):
        yield from (Filter(operand, node, value) for value in constants(subject, node))


def constants(subject: Subject, node: exp.Expr) -> list[str | int | float]:
    """What a literal or a parameter holds. An earlier step's values are data, not the author's spelling."""
    node = innermost(node, *TIDYING)
    if isinstance(node, exp.Placeholder) and "." not in node.name:
        value = to_json(subject.output.values[node.name])
        return value if isinstance(value, list) else [value]
    if isinstance(node, exp.Column):  # SQLite reads an unknown "name" as text
        is_text = subject.query.dialect.name == "sqlite" and node.this.args.get("quoted") and not node.table
        return [node.name] if is_text and not subject.lineage.targets(node) and _knows_all(subject, node) else []
    if isinstance(node, exp.Boolean):
        return [int(node.this)]
    if node.is_number:
        return [int(number) if node.is_int else float(number) for number in [node.to_py()]]
    return [node.name] if node.is_string else []


def _knows_all(subject: Subject, column: exp.Column) -> bool:
    return all(map(subject.lineage.columns, subject.lineage.sources(column.parent_select or column)))
