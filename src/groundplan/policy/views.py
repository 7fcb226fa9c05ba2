"""What a view makes of the masked, hidden and personal columns of the tables beneath it."""

from collections.abc import Callable, Collection, Sequence

from groundplan.core.catalog import Catalog, Table
from groundplan.core.flow import Marks
from groundplan.policy.columns import named_in
from groundplan.sql.marks import followed
from groundplan.sql.names import uses_rowid
from groundplan.sql.tables import tables_used
from groundplan.sql.views import query_of

_DEEPEST = 10
_Telling = Callable[[Table, Marks], Collection[str]]


def gives_away(view: Table, withheld: Sequence[str], whole: Catalog) -> bool:
    """It may pass such a column on only where its own is `withheld` too, and may not compute with it at all."""
    passed = _passed_on(view, withheld, whole, lambda each, marks: each.column_names if marks.misused else marks.masked)
    if passed is not None:
        return not passed <= named_in(withheld, view)
    # Its SQL cannot be followed. Whoever gave it an entry of its own is taken to have looked.
    is_addressed = named_in((entry for entry in withheld if not entry.startswith("*.")), view)
    return not is_addressed or not _by_name(view, withheld, whole) <= named_in(withheld, view)


def personal_in(table: Table, declared: Sequence[str], whole: Catalog) -> frozenset[str]:
    """Its columns that are declared as personal, or made from one that is."""
    passed = _passed_on(table, declared, whole, lambda _, marks: marks.personal)
    return named_in(declared, table) | (_by_name(table, declared, whole) if passed is None else passed)


def _passed_on(
    view: Table, entries: Sequence[str], whole: Catalog, telling: _Telling, depth: int = _DEEPEST
) -> frozenset[str] | None:
    """Its columns that tell of those in `entries`; None if that cannot be told."""
    if not any(named_in(entries, whole[name]) for name in view.reads):
        return frozenset()
    if not view.view:  # a parent or a child, which shows the other's rows
        return _by_name(view, entries, whole)
    if not depth or (query := query_of(view.definition, view.dialect)) is None or uses_rowid(query, whole.columns):
        return None
    tables = []
    for use in tables_used(query):
        table = whole.find(use.name)
        if table is None or (view.namespace and whole.find(f"{view.namespace}.{use.name}") and not use.node.db):
            return None
        if (passed := _passed_on(table, entries, whole, telling, depth - 1)) is None:
            return None
        marked = passed | named_in(entries, table)
        columns = (c.model_copy(update=dict.fromkeys(("masked", "personal"), c.name in marked)) for c in table.columns)
        tables.append(table.model_copy(update={"columns": tuple(columns)}))
    marks = followed(query, Catalog(tables=tuple(tables)), view.column_names)
    return None if marks is None else frozenset(telling(view, marks))


def _by_name(view: Table, entries: Sequence[str], whole: Catalog) -> frozenset[str]:
    beneath = {name.lower() for base in view.reads for name in named_in(entries, whole[base])}
    return frozenset(name for name in view.column_names if name.lower() in beneath)
