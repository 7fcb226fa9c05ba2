"""Which source holds a parameter's `values`."""

from groundplan.core.params import Param
from groundplan.core.plan import CypherStep, Plan, SqlStep
from groundplan.core.protocols import Door, SourceView


def source_of(param: Param, plan: Plan, door: Door) -> SourceView:
    """In a plan with Cypher, one that is left unsaid is the first that has the column: its tables, then its graphs."""
    source, table, column = param.place
    graphs = [step for step in plan.steps if isinstance(step, CypherStep)]
    if source is not None or not graphs:
        return door.view(source)
    views = [door.source(step.source) for step in plan.steps if isinstance(step, SqlStep)]
    views += [door.graph(step.source) for step in graphs]

    def has_it(view: SourceView) -> bool:
        known = view.catalog().find(table)
        return known is not None and column.lower() in map(str.lower, known.column_names)

    return next(filter(has_it, views), views[-1])
