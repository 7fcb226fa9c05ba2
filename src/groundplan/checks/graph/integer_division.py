"""`integer_division`: a quotient that lost its fraction."""

from collections.abc import Iterator
from dataclasses import replace

from groundplan.checks.graph.lineage import group_keys
from groundplan.checks.graph.study import Study
from groundplan.checks.integer_division import SHARE, WHOLE
from groundplan.checks.naming import words_in
from groundplan.checks.subject import Issue
from groundplan.cypher import tree as t

_ARITHMETIC = ("+", "-", "*", "/")


def check(study: Study) -> Iterator[Issue]:
    divisions = [each for each in study.tree.find_all(t.Binary) if each.operator == "/"]
    for division in dict.fromkeys(divisions):
        twins = [each for each in divisions if each == division]  # one may be the other's key in ORDER BY
        if _is_fractional(study, division) or any(_rounds_on_purpose(study, each) for each in twins):
            continue
        if trial := study.trial((each, _with_fraction) for each in twins):
            said = f"`{study.text(division)}` divides whole numbers, which drops the fraction.", "with the fraction"
            if _wants_fraction(study, division):
                yield trial.repair(*said, "Multiply by 1.0 before dividing.", "Now keeping it.")
            else:
                yield trial.issue(*said, "Multiply by 1.0 first or, if whole units are meant, use toInteger().")


def _with_fraction(division: t.Binary) -> t.Binary:
    return replace(division, left=t.Binary("*", t.Literal(1.0), division.left))


def _is_fractional(study: Study, value: t.Expression) -> bool:
    match study.lineage.stands_for(value):
        case t.Binary(operator, left, right) if operator in _ARITHMETIC:
            return _is_fractional(study, left) or _is_fractional(study, right)
        case t.Literal(number):
            return isinstance(number, float)
        case t.Call(name) if name in ("avg", "tofloat", "round", "sqrt"):
            return True
    origins = study.lineage.origins(value, through=("sum", "min", "max"))
    # On Neo4j, a property that is listed as DOUBLE may also hold whole numbers.
    return study.subject.view.dialect != "neo4j" and any(each.declared.type == "DOUBLE" for each in origins)


def _rounds_on_purpose(study: Study, division: t.Binary) -> bool:
    """Bands such as decades, a count of whole units beside its remainder, or rounding up as (n + 11) / 12."""
    lineage, divisor = study.lineage, division.right
    match lineage.parent(division):
        case t.Call("tointeger" | "floor" | "substring" | "range" | "left") | t.Index() | t.Slice() | t.Projection():
            return True
        case t.Binary("*", left, right) if divisor in (left, right):
            return True
    if any(each.operator == "%" and each.right == divisor for each in study.tree.find_all(t.Binary)):
        return True
    if (words := _words(study, division)) & WHOLE and not words & SHARE:
        return True
    match division.left, divisor:
        case t.Binary("+" | "-", _, t.Literal(int(added))), t.Literal(int(size)) if added in (1, size - 1):
            return True
    keys = (key for projection in study.tree.find_all(t.Projection) for key in group_keys(projection))
    return isinstance(divisor, t.Literal) and any(part is division for key in keys for part in lineage.workings(key))


def _wants_fraction(study: Study, division: t.Binary) -> bool:
    """It is a mean or a share, or the query goes on to treat it as having decimals."""
    if _is_a_total(study, division.left) and _is_a_total(study, division.right):
        return True
    match study.lineage.parent(division):
        case t.Call("tofloat") | t.Call("round", (_, _)):
            return True
        case t.Binary(_, left, right) if _is_fractional(study, left) or _is_fractional(study, right):
            return True
        case t.Binary("*", left, right) if t.Literal(100) in (left, right):
            return not isinstance(division.right, t.Literal)
    return False


def _is_a_total(study: Study, value: t.Expression) -> bool:
    parts = study.lineage.workings(value)
    return any(isinstance(p, t.Subquery) or (isinstance(p, t.Call) and p.name in ("sum", "count")) for p in parts)


def _words(study: Study, division: t.Binary) -> set[str]:
    item = study.lineage.enclosing(division, t.Item)
    return words_in(item.alias) if item and item.alias else set()
