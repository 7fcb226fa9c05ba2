"""`duplicate_rows`: relationships of one type join the same two nodes, and are the same in every property."""

from collections.abc import Iterator

from groundplan.checks.duplicate_rows import ABOUT_COPIES
from groundplan.checks.facts import columns_of
from groundplan.checks.graph.facts import noun
from groundplan.checks.graph.lineage import Element, parts_of
from groundplan.checks.graph.study import Study, Swap, becoming, changing, name_of, rewritten
from groundplan.checks.subject import Issue, Trial
from groundplan.core.catalog import Table
from groundplan.core.errors import QueryError
from groundplan.core.words import counted, is_identifier
from groundplan.cypher import tree as t

_FEW = 0.2  # of a type's relationships. More are a way of counting, unless the whole was loaded again.
_HINT = "If they are copies, put WITH DISTINCT and the two nodes after the MATCH."


def check(study: Study) -> Iterator[Issue]:
    facts = study.facts
    for element in study.lineage.elements:
        if not (isinstance(element.part, t.Relationship) and element.is_single and len(element.tables) == 1):
            continue
        (table,) = element.tables
        rows, pairs = facts.rows(table), facts.distinct(table, [])
        if rows == pairs or rows == (distinct := facts.distinct(table, table.column_names)):
            continue
        if (trial := _each_once(study, element, table)) is None:
            continue
        if table.narrowed:
            raise QueryError(f"{noun(table)}s that look the same to this user may not be.")
        # Where two nodes are often joined twice, only a date or a reference makes an equal pair suspect.
        is_told = any(is_identifier(o.column) or facts.kind(o) == "date" for o in columns_of(table))
        is_odd = (is_told or distinct == pairs) and (rows - distinct <= _FEW * rows or rows == 2 * distinct)
        copies = counted(rows - distinct, "relationship")
        cause = f"{table.name} has {copies} identical to another between the same nodes."
        is_sought = ABOUT_COPIES.search(study.subject.purpose)
        yield trial.issue(cause, "with each once", _HINT, "warning" if is_odd and not is_sought else "note")


def _each_once(study: Study, element: Element, table: Table) -> Trial | None:
    """After its MATCH, only its properties go on, in rows that are otherwise distinct."""
    lineage, match = study.lineage, study.lineage.enclosing(element.part, t.Clause)
    if not isinstance(match, t.Match) or lineage.enclosing(match, t.Expression):
        return None  # in a subquery
    before, after = lineage.around(match)
    parts = [each for each in parts_of(*match.paths) if each is not element.part]
    name = name_of(element.part)
    cells = {column: t.Variable(f"{name}_{at}") for at, column in enumerate(table.column_names)}
    swaps: list[Swap] = []
    for use in (each for clause in after for each in clause.find_all(t.Variable) if lineage.element(each) is element):
        match user := lineage.parent(use):
            case t.Property(key=key) if (origins := element.origins(key)) and use.name == name:
                swaps.append(becoming(user, cells[origins[0].column]))
            case t.Call("count", distinct=False) if use.name == name:
                swaps.append(becoming(use, t.Variable(f"{name}_found")))
            case _:
                raise QueryError(f"The query passes on whole {noun(table)}s, some of which are identical.")
    if any(path.variable for path in match.paths):
        raise QueryError(f"The query passes on paths over {noun(table)}s, some of which are identical.")
    named = rewritten(match, [changing(part, variable=name_of(part)) for part in parts_of(*match.paths)])
    found = t.Case(None, (t.When(t.Unary("IS NOT NULL", t.Variable(name)), t.Literal(1)),))
    items = [t.Item(t.Variable(each)) for each in dict.fromkeys([*lineage.scope(match), *map(name_of, parts)])]
    items += [t.Item(t.Property(t.Variable(name), column), cell.name) for column, cell in cells.items()]
    once = t.Projection("WITH", (*items, t.Item(found, f"{name}_found")), distinct=True)
    return study.trial_of(match, [*before, named, once, *(rewritten(clause, swaps) for clause in after)])
