"""The columns that a list of `table.column` names."""

from collections.abc import Iterable

from groundplan.core.catalog import Catalog, Table


def named_in(entries: Iterable[str], table: Table) -> frozenset[str]:
    wanted, owners = {entry.lower() for entry in entries}, ("*", table.name.lower())
    columns = table.column_names if wanted else ()
    return frozenset(name for name in columns if any(f"{owner}.{name.lower()}" in wanted for owner in owners))


def unknown_among(entries: Iterable[str], whole: Catalog) -> list[str]:
    def is_known(entry: str, table: Table) -> bool:
        # The columns of a table that cannot be read are not known, and none of them is shown.
        return entry.lower().startswith(f"{table.name.lower()}.") if table.problem else bool(named_in([entry], table))

    return [entry for entry in entries if not any(is_known(entry, table) for table in whole.tables)]
