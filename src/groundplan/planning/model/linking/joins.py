"""Which tables can be joined, by their declared keys and by their names. It reads no data."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from groundplan.core.words import is_identifier, name_parts
from groundplan.planning.model.entry import Entry
from groundplan.planning.model.linking.names import stems

_Owners = dict[tuple[str, frozenset[str]], set[int]]
_MOST_RIVALS = 3  # a column that could refer to more tables than this says nothing of any


def neighbours_of(entries: Sequence[Entry]) -> list[set[int]]:
    """For each table, the places of those that it refers to or that refer to it, and of its archives or its ends."""
    named = {(each.view.name, each.table.name.lower()): at for at, each in enumerate(entries)}
    by_title: _Owners = defaultdict(set)
    by_key: _Owners = defaultdict(set)
    for at, each in enumerate(entries):
        by_title[each.view.name, stems(each.table.bare_name)].add(at)
        for key in each.table.key if len(each.table.key) == 1 else each.table.column_names[:1]:
            by_key[each.view.name, _thing(key)].add(at)
    neighbours: list[set[int]] = [set() for _ in entries]
    for at, each in enumerate(entries):
        source, table = each.view.name, each.table
        stated = (*(key.table for key in table.foreign_keys), *(table.conventions.archive or ()), *chain(*table.ends))
        others = {named[source, name.lower()] for name in stated if (source, name.lower()) in named}
        declared = {name for key in table.foreign_keys for name in key.columns}
        for thing in (_thing(name) for name in table.column_names if name not in declared):
            if thing and len(found := by_title[source, thing] or by_key[source, thing]) <= _MOST_RIVALS:
                others |= found
        for other in others - {at}:
            neighbours[at].add(other)
            neighbours[other].add(at)
    return neighbours


@lru_cache(maxsize=65_536)
def _thing(column: str) -> frozenset[str]:
    """What a column identifies, if anything: `customer_id` a customer, and `custid` a cust."""
    if is_identifier(column):
        return stems(" ".join(name_parts(column)[:-1]))
    return stems(column[:-2]) if column.lower().endswith("id") else frozenset()
