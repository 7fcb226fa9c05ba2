"""`missing_literal`: a filter's value is not how the graph spells it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from groundplan.checks.contrast import shown
from groundplan.checks.graph.facts import noun
from groundplan.checks.graph.filters import EQUALITIES, PATTERNS, Filter, filters, is_negated
from groundplan.checks.graph.lineage import TIDYING
from groundplan.checks.graph.printer import printed
from groundplan.checks.graph.study import Study
from groundplan.checks.sought import MOST_LOOKED_FOR, MOST_REPORTED, Sought, is_vocabulary
from groundplan.checks.subject import Issue, Trial
from groundplan.core.words import listing
from groundplan.cypher import tree as t


def check(study: Study) -> Iterator[Issue]:
    for each in filters(study):
        if each.operator in EQUALITIES + PATTERNS and all(study.facts.kind(o) == "text" for o in each.origins):
            issues = (issue for value in _unstored(study, each) for issue in _absent(study, each, value))
            yield from islice(issues, MOST_REPORTED)


def _tidying(study: Study, each: Filter) -> list[str]:
    """The functions that the property goes through, innermost first."""
    names, operand = list[str](), study.lineage.stands_for(each.operand)
    while isinstance(operand, t.Call) and operand.name in TIDYING:
        names, operand = [operand.name, *names], study.lineage.stands_for(operand.arguments[0])
    return names


def _tidied(study: Study, each: Filter, text: str) -> str:
    for name in _tidying(study, each):
        text = text.strip() if name == "trim" else text.lower() if name.endswith("lower") else text.upper()
    return text


def _unstored(study: Study, each: Filter) -> list[str]:
    known = {_tidied(study, each, text) for origin in each.origins for text in study.facts.counts(origin)}
    wanted = [v for v in dict.fromkeys(each.values) if isinstance(v, str) and v.strip() and v not in known]
    operand: t.Expression = t.Variable("v")
    for name in _tidying(study, each):
        operand = t.Call(name, (operand,))
    operator, wanted = each.operator if each.operator in PATTERNS else "=", wanted[:MOST_LOOKED_FOR]
    for origin in each.origins:
        if wanted and (operator != "=" or not study.facts.knows_all(origin)):
            tests = (printed(t.Binary(operator, operand, t.Literal(value))) for value in wanted)
            cells = ", ".join(f"count(CASE WHEN {test} THEN 1 END) AS n{at}" for at, test in enumerate(tests))
            (counts,) = study.facts.of_values(origin, f"RETURN {cells}")
            wanted = [value for value, count in zip(wanted, counts, strict=True) if not count]
    return wanted


def _absent(study: Study, each: Filter, value: str) -> Iterator[Issue]:
    facts, origin, is_pattern = study.facts, each.origins[0], each.operator in PATTERNS
    holder = next(part for part, given in each.given if given == value)
    listed = [other for other in each.values if other != value]
    counts = dict(sum((Counter(facts.counts(one)) for one in each.origins), Counter[str]()).most_common())
    sought = Sought(value, listed, is_pattern, is_negated(study.lineage, each.whole), isinstance(holder, t.Literal))
    same = sought.among(counts)
    for one in (one for one in each.origins if not (same or is_pattern or facts.knows_all(one))):
        test = f"WHERE toLower(trim(v)) = {printed(t.Literal(value.strip().lower()))}"
        same = [text for text, _ in facts.of_values(one, f"{test} RETURN v, count(*) AS uses ORDER BY uses DESC, v")]
    # An earlier step's rows may rightly be absent here, so only another spelling of one is worth a word.
    is_from_a_step = isinstance(holder, t.Parameter) and holder.reference.column is not None
    if any(text in listed for text in same) or (is_from_a_step and not same):
        return

    def tried(instead: str) -> Trial | None:
        return study.trial([each.giving(value, _tidied(study, each, instead))])

    nothing = listing([noun(one.table) for one in each.origins], most=3, last="or")
    relation = f"that {each.operator.lower()} " * is_pattern
    missing = f"No {nothing} has {'a ' * is_pattern}{origin.column} {relation}{shown(value)}"
    closed = all(is_vocabulary(facts, one, study.lineage.tables) for one in each.origins)
    yield from sought.issues(missing, counts, same, closed, tried)
