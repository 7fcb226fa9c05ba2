"""Follows masked and personal columns through a query, to its result and to whatever it computes with them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from sqlglot import exp

from groundplan.core.catalog import Catalog, Column
from groundplan.core.flow import Marks
from groundplan.sql.clauses import outermost
from groundplan.sql.lineage import Lineage, Origin, Target
from groundplan.sql.names import is_quoted_text
from groundplan.sql.parse import Query
from groundplan.sql.reading import columns_used
from groundplan.sql.tables import tables_used

_TOTALS = (exp.Count, exp.Sum, exp.Avg, exp.Stddev, exp.Variance, exp.RowNumber, exp.Rank, exp.DenseRank)
_OPAQUE = (exp.Pivot, exp.Columns, exp.PositionalColumn, exp.Unnest, exp.Explode, exp.Lateral)


def marks_of(query: Query, catalog: Catalog, names: Sequence[str], personal: Collection[str] = ()) -> Marks:
    """`names` are the result's columns, and `personal` the keys of references that hold personal data.

    Where the query cannot be followed, the worst is assumed.
    """
    tables = list({use.name.lower(): catalog[use.name] for use in tables_used(query)}.values())
    partial = tuple(table.name for table in tables if table.filtered or table.curtailed)
    marked = [table for table in tables if any(column.masked or column.personal for column in table.columns)]
    used = [Origin.of(table, name) for table in marked for name in columns_used(query, table)]
    masked = [each for each in used if each.declared.masked]
    is_personal = any(o.declared.personal for o in used) or any(each.key in personal for each in query.references)
    if not (masked or is_personal):
        return Marks(partial)
    lineage = Lineage(query, catalog, {})
    outputs = lineage.outputs(query.tree)
    if len(outputs) != len(names) or query.tree.find(*_OPAQUE) or not _is_followed(lineage):
        return Marks(partial, (), tuple(names) * is_personal, tuple(map(str, masked)))

    def holding(test: Callable[[Column], bool], keys: Collection[str] = ()) -> tuple[str, ...]:
        held = ((name, _held(lineage, targets)) for name, (_, targets) in zip(names, outputs, strict=True))
        return tuple(name for name, some in held if any(o in keys if isinstance(o, str) else test(o) for o in some))

    misused = (str(o) for value in _computed_with(lineage) for o in lineage.inputs(value) if o.declared.masked)
    return Marks(
        partial, holding(lambda c: c.masked), holding(lambda c: c.personal, personal), tuple(dict.fromkeys(misused))
    )


def _held(lineage: Lineage, targets: Iterable[Target]) -> Iterator[Column | str]:
    """The columns and the references that a value is made of, unless it is a total of them."""
    seen, pending = set(), list(targets)
    while pending:
        if isinstance(each := pending.pop(), Origin | exp.Placeholder):
            yield each.declared if isinstance(each, Origin) else each.name
        elif id(each) not in seen and not isinstance(each.this if isinstance(each, exp.Window) else each, _TOTALS):
            seen.add(id(each))
            if isinstance(each, exp.Select):
                pending += [target for _, some in lineage.outputs(each) for target in some]
            else:
                pending += lineage.targets(each) if isinstance(each, exp.Column) else each.iter_expressions()


def _is_followed(lineage: Lineage) -> bool:
    """Whether each name leads to a column, as those in to_json(t), address.city and name.upper() do not."""

    def is_placed(column: exp.Column) -> bool:
        if column.is_star:
            return isinstance(column.parent, exp.Select | exp.Count) and lineage.source_of(column) is not None
        return bool(lineage.targets(column)) or is_quoted_text(column, lineage.query)

    tree = lineage.query.tree
    is_dotted = any(isinstance(dot.this, exp.Identifier) for dot in tree.find_all(exp.Dot))
    return not is_dotted and all(map(is_placed, tree.find_all(exp.Column)))


def _computed_with(lineage: Lineage) -> Iterator[Target]:
    """Every value that the query does more with than select."""
    for column in lineage.query.tree.find_all(exp.Column):
        if not isinstance(outermost(column, exp.Alias).parent, exp.Select | exp.Star):
            yield column
    for select in lineage.selects:
        if _is_compared(select):
            yield from (target for _, targets in lineage.outputs(select) for target in targets)
        order = select.args.get("order")
        yield from (lineage.stands_for(key.this, select) for key in (order.expressions if order else ()))
        yield from lineage.group_keys(select)
        sources = lineage.sources(select)
        for source in (source for source in sources if source.join):
            assert source.join is not None
            shared = [name.name for name in source.join.args.get("using") or ()]
            others = [each for each in sources if each is not source]
            if source.join.method == "NATURAL":
                shared = [name for name, _ in lineage.columns(source) if any(lineage.lookup(o, name) for o in others)]
            yield from (target for name in shared for each in sources for target in lineage.lookup(each, name))


def _is_compared(select: exp.Select) -> bool:
    """Whether its rows are told apart from each other, or tested against something."""
    node = outermost(select, exp.Subquery)
    while isinstance(node.parent, exp.Union) and not (
        node.parent.args.get("distinct") or node.parent.args.get("order")
    ):
        node = outermost(node.parent, exp.Subquery)
    is_read = isinstance(node.parent, exp.From | exp.Join | exp.CTE | exp.Alias | exp.Select | exp.Exists | None)
    return bool(select.args.get("distinct")) or not is_read
