"""Restates part of a query in terms of one table's column, so that it can be tried on other values."""

from sqlglot import exp

from groundplan.sql.clauses import innermost
from groundplan.sql.lineage import Lineage, Origin, Target


def in_terms_of(lineage: Lineage, value: Target, origin: Origin, depth: int = 30) -> exp.Expr | None:
    """`value` as a formula of the bare column, if it depends on that use of that column and nothing else."""
    if isinstance(value, Origin):
        return exp.column(value.column, quoted=True) if value == origin and value.node is origin.node else None
    columns = list(value.find_all(exp.Column))
    if not columns or not depth or value.find(exp.AggFunc, exp.Window, exp.Query):
        return None
    formula = exp.paren(innermost(value))
    for column, twin in zip(columns, list(formula.this.find_all(exp.Column)), strict=True):
        found = (in_terms_of(lineage, target, origin, depth - 1) for target in lineage.targets(column))
        if (inner := next(filter(None, found), None)) is None:
            return None
        twin.replace(inner)
    return formula.this if isinstance(formula.this, exp.Column) else formula


def conditions_on(lineage: Lineage, select: exp.Select, origin: Origin) -> list[exp.Expr]:
    """The conditions on that column alone which the SELECT's rows have met, as formulas of it."""
    parts = (part for each in lineage.beneath(select) for part in lineage.conditions(each))
    return [formula for part in parts if (formula := in_terms_of(lineage, part, origin))]
