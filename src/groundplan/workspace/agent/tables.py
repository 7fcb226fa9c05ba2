"""Tables of one source in depth, as the model planner is shown them, with the joins that lead to them."""

from collections.abc import Iterator, Sequence

from groundplan.core.catalog import SourceSummary, Table
from groundplan.core.errors import SourceError
from groundplan.core.guide import TableGuide
from groundplan.core.paging import page, shown
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.graph import in_graph, patterns
from groundplan.planning.model.linking.joins import neighbours_of
from groundplan.planning.model.tables import in_full
from groundplan.planning.model.wide import narrowed
from groundplan.sql.keys import summarise

_MOST_COLUMNS, _MOST_JOINS, _MOST_PROFILED = 100, 20, 8


def in_depth(asked: Sequence[Entry], entries: Sequence[Entry], offset: int) -> tuple[list[TableGuide], SourceSummary]:
    """Their neighbours are profiled too, in a few columns, so that joins which no one declared are found."""
    view, names = asked[0].view, {each.table.name for each in asked}
    own = [each for each in entries if each.view is view]
    around = dict(zip(own, neighbours_of(own), strict=True))
    near = [own[at].table.name for each in asked for at in sorted(around[each])[:_MOST_PROFILED]]

    def cut(table: Table) -> Table:
        if table.name not in names:
            return narrowed(table, " ".join(names), _MOST_PROFILED)
        columns = page(table.columns, offset, _MOST_COLUMNS, "column")
        return table.model_copy(update={"columns": tuple(columns)})

    summary = summarise(view, {*names, *near}, cut)
    if summary.problem:
        raise SourceError(summary.problem)
    known, guides = {each.table.name: each.table for each in own} | {t.name: t for t in summary.tables}, []
    for whole, others in ((each.table, around[each]) for each in asked):
        table, joins = known[whole.name], list(_joins(whole.name, known))
        caveats = [*filter(None, [table.problem]), *table.notices[:5]]
        caveats += ["Its key is inferred from the data, not declared."] * table.key_inferred
        caveats += ["Its history continues in a table that this user may not see."] * table.curtailed
        caveats += ["It may have further joins that are not declared."] * (
            len(others) > _MOST_PROFILED and not in_graph(table)
        )
        caveats += [f"{len(joins) - _MOST_JOINS:,} more joins are not shown."] * (len(joins) > _MOST_JOINS)
        guide = TableGuide(
            source=view.name,
            table=table.name,
            caveats=caveats,
            shown=shown(offset, len(table.columns), len(whole.columns), "column"),
            definition=in_full(view, table, summary.profiles.get(table.name), "", simple=False),
            joins=joins[:_MOST_JOINS],
        )
        guides.append(guide)
    return guides, summary.model_copy(update={"profiles": {n: p for n, p in summary.profiles.items() if n in names}})


def _joins(name: str, tables: dict[str, Table]) -> Iterator[str]:
    """Each from the many to the one. In a graph, the relationships that a label has."""
    yield from (patterns(table) for table in tables.values() if any(name in ends for ends in table.ends))
    for child in sorted(tables.values(), key=lambda table: table.name != name):
        for key in (key for key in child.foreign_keys if name.lower() in (child.name.lower(), key.table.lower())):
            ends = f"{child.name}({', '.join(key.columns)}) -> {key.table}({', '.join(key.references)})"
            yield f"{ends}, inferred" if key.inferred else ends
