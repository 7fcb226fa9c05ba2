"""Which source holds a parameter's `values`."""

from groundplan.core.params import Param
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door, SourceView


def source_of(param: Param, plan: Plan, door: Door) -> SourceView:
    """One that is left unsaid is of the kind that the plan reads. Where it reads both kinds, tables come first."""
    source, table, column = param.place
    kinds = {step.kind for step in plan.steps} & {"sql", "cypher"}
    if source is not None or not kinds:
        return door.view(source)
    if "sql" not in kinds:
        return door.graph(None)
    view = door.source(None)
    if "cypher" not in kinds:
        return view
    known = view.catalog().find(table)
    return view if known and column.lower() in map(str.lower, known.column_names) else door.graph(None)
