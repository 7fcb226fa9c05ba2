"""`null_logic`: a property that some nodes lack silently decides a test, a sum or an order."""

from collections.abc import Iterator
from dataclasses import replace

from groundplan.checks.graph.facts import noun
from groundplan.checks.graph.filters import filters, is_negated
from groundplan.checks.graph.printer import printed
from groundplan.checks.graph.study import Study, becoming
from groundplan.checks.subject import Issue
from groundplan.core.words import counted
from groundplan.cypher import tree as t


def check(study: Study) -> Iterator[Issue]:
    for rule in (_equals_null, _null_in_list, _excludes, _sums, _nulls_first):
        yield from rule(study)


def _equals_null(study: Study) -> Iterator[Issue]:
    for test in study.tree.find_all(t.Binary):
        if test.operator in ("=", "<>") and test.right == t.Literal(None):
            right = t.Unary("IS NULL" if test.operator == "=" else "IS NOT NULL", test.left)
            if trial := study.trial([becoming(test, right)]):
                cause = f"`{study.text(test)}` is never true, because nothing equals NULL or differs from it."
                yield trial.repair(cause, "with IS", f"Write {printed(right)}.", f"Now testing {printed(right)}.")


def _null_in_list(study: Study) -> Iterator[Issue]:
    for test in study.tree.find_all(t.Binary):
        if test.operator == "IN" and isinstance(test.right, t.Parameter) and is_negated(study.lineage, test):
            given = study.subject.output.values[test.right.key]
            known = t.Case(None, (t.When(t.Unary("IS NOT NULL", test.left), _or_else(test, False)),))
            if isinstance(given, list) and None in given and (trial := study.trial([becoming(test, known)])):
                cause = f"{test.right.reference} holds a NULL, and then NOT ... IN is true of nothing."
                hint = "Leave NULLs out of the list."
                yield trial.repair(cause, "without the NULL", hint, "Now leaving NULLs out of the list.")


def _excludes(study: Study) -> Iterator[Issue]:
    """`tier <> 'gold'` drops the nodes with no tier. `x <> ''` and `x <> 0` are there to drop those too."""
    lineage = study.lineage
    tests: list[tuple[t.Part, t.Expression]] = [
        (each.whole, each.operand)
        for each in filters(study)
        if not each.holder and not any(value == "" or (value == 0 and value is not False) for value in each.values)
    ]
    tests += [(each.operand, each.operand) for each in study.tree.find_all(t.Unary) if each.operator == "NOT"]
    for test, value in tests:
        if not (is_negated(lineage, test) and _is_a_condition(study, test) and (lacking := _lacking(study, value))):
            continue
        negation = next((p for p in lineage.above(test) if isinstance(p, t.Unary) and p.operator == "NOT"), None)
        assert isinstance(test, t.Expression)
        if trial := study.trial([becoming(test, _or_else(test, negation is None))]):
            name = study.text(value)
            hint = f"To keep them, add `OR {name} IS NULL`. To drop them on purpose, add `AND {name} IS NOT NULL`."
            yield trial.issue(f"`{study.text(negation or test)}` also drops {lacking}.", "with them", hint)


def _is_a_condition(study: Study, test: t.Part) -> bool:
    """Rather than a value that is shown, where a NULL can be seen."""
    for user in study.lineage.above(test):
        if not isinstance(user, t.Unary | t.Logical):
            return isinstance(user, t.Clause | t.Node | t.Relationship | t.When)
    return False


def _sums(study: Study) -> Iterator[Issue]:
    """In sum(price - discount), a node with no discount loses its price too."""
    for total in (call for call in study.tree.find_all(t.Call) if call.name == "sum"):
        for part in study.lineage.workings(total):
            if not (isinstance(part, t.Binary) and part.operator in ("+", "-")):
                continue
            for term in (part.left, part.right)[part.operator == "-" :]:
                if (lacking := _lacking(study, term)) and (trial := study.trial([becoming(term, _or_else(term, 0))])):
                    cause = f"`{study.text(total)}` leaves out {lacking}, with their other terms."
                    hint = f"If that means none, write coalesce({study.text(term)}, 0)."
                    yield trial.issue(cause, "with 0 for them", hint)


def _nulls_first(study: Study) -> Iterator[Issue]:
    for projection in study.tree.find_all(t.Projection):
        if not (projection.limit and projection.order and (first := projection.order[0]).descending):
            continue
        key = study.lineage.stands_for(first.value)
        if not _may_be_null(study, projection, key):
            continue
        last = t.Sort(t.Unary("IS NULL", first.value))
        if trial := study.trial([becoming(projection, replace(projection, order=(last, *projection.order)))]):
            name = study.text(first.value)
            cause = f"Rows with no {name} sort first here, and take places under the LIMIT."
            yield trial.issue(cause, "with them last", f"Put `{name} IS NULL` first in ORDER BY, or filter them out.")


def _may_be_null(study: Study, projection: t.Projection, key: t.Expression) -> bool:
    if isinstance(key, t.Call) and key.name == "count":
        return False
    before, _ = study.lineage.around(projection)
    if any(isinstance(clause, t.Match) and clause.optional for clause in before):
        return True
    parts = study.lineage.workings(key)
    origins = [origin for part in parts if isinstance(part, t.Property) for origin in study.lineage.origins(part)]
    is_of_many = any(len(element.tables) > 1 for element in study.lineage.elements_in([key]))
    return is_of_many or any(isinstance(p, t.Case) for p in parts) or any(study.facts[o].nulls for o in origins)


def _lacking(study: Study, value: t.Expression) -> str | None:
    """Words for those that lack the property, if some do and the query shows no sign of having thought of them."""
    for origin in study.lineage.origins(value):
        if any(_is_guard(study.lineage.parent(mention)) for mention in study.lineage.mentions(origin)):
            return None
        if nulls := study.facts[origin].nulls:
            whole = counted(study.facts.rows(origin.table), noun(origin.table))
            return f"those with no {origin.column} ({nulls:,} of the {whole})"
    return None


def _is_guard(user: t.Part | None) -> bool:
    is_test = isinstance(user, t.Unary) and user.operator.startswith("IS")
    return is_test or (isinstance(user, t.Call) and user.name == "coalesce")


def _or_else(value: t.Expression, default: bool | int) -> t.Call:
    return t.Call("coalesce", (value, t.Literal(default)))
