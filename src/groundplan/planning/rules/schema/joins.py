"""The join graph. A query only ever joins a row to the one row that it belongs to, so no join repeats a row."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from groundplan.core.errors import LimitError
from groundplan.core.protocols import SourceView
from groundplan.core.words import listing
from groundplan.planning.rules.english import among
from groundplan.planning.rules.english.names import senses
from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.schema.tables import Edge, Entity, Field
from groundplan.sql.keys import mostly_found

Via = Collection[Edge | Entity]
_LONGEST = 4


def connect(entities: Sequence[Entity], view: SourceView) -> None:
    """Give each table its edges: its foreign keys, and columns that are named after another table's unique one."""
    by_name = {entity.name.lower(): entity for entity in entities}
    edges = []
    for entity in entities:
        for key in entity.table.foreign_keys:
            with suppress(KeyError, StopIteration):  # a key may name a table or a column that is not there
                parent = by_name[key.table.lower()]
                references = tuple(parent[name] for name in key.references)
                if references and (references[0].unique or set(key.references) == set(parent.table.key)):
                    edges.append(Edge(tuple(entity[name] for name in key.columns), references))
    linked = {column for edge in edges for column in edge.columns}
    unique = [each for entity in entities for each in entity.fields if each.unique and each.kind in ("key", "text")]
    targets = [each for each in unique if each not in linked]
    for column in (each for entity in entities for each in entity.fields if each not in linked):
        found = (Edge((column,), (key,)) for key in targets if _may_refer(column, key) and _refers(column, key, view))
        edges += list(found)[:1]
    for edge in dict.fromkeys(edges):
        if edge.child is not edge.parent and not any(each.masked for each in (*edge.columns, *edge.references)):
            edge.child.parents.append(edge)
            edge.parent.children.append(edge)


def _may_refer(column: Field, key: Field) -> bool:
    """As `attending_staff_no` may to `staff.no`, and `product` to `products.name`."""
    if column.entity is key.entity or column.kind not in ("key", "text") or column.profile.kind != key.profile.kind:
        return False
    if not column.profile.distinct or (column.name,) == column.entity.table.key or key.entity.is_shadow:
        return False
    is_generic = all(among("generic", senses(word)) for word in key.words)
    if not is_generic and column.words[-len(key.words) :] == key.words:
        return not column.unique or not key.own_words or key.senses & key.entity.senses != frozenset()
    thing = [senses(word) for word in column.words if not among("generic", senses(word))]
    is_handle = (key.name,) == key.entity.table.key or key in key.entity.labels
    return is_handle and bool(thing) and bool(thing[-1] & senses(key.entity.words[-1]))


def _refers(column: Field, key: Field, view: SourceView) -> bool:
    with suppress(LimitError):
        return mostly_found(view, column.entity.table, column.name, column.profile.distinct, key.entity.table, key.name)
    return False


def _ways(start: Entity, goal: Entity, seen: tuple[Entity, ...] = ()) -> Iterator[tuple[Edge, ...]]:
    if start is goal:
        yield ()
    elif len(seen) < _LONGEST:
        for edge in (edge for edge in start.parents if edge.parent not in seen):
            yield from ((edge, *rest) for rest in _ways(edge.parent, goal, (*seen, start)))


def reaches(start: Entity, *goals: Entity) -> bool:
    """Whether a row of `start` is, or belongs to, one row of each of `goals`."""
    return all(next(_ways(start, goal), None) is not None for goal in goals)


def way(start: Entity, goal: Entity, via: Via) -> tuple[Edge, ...]:
    """The joins from one to the other: those that the question names, else the fewest."""

    def cost(edges: tuple[Edge, ...]) -> tuple[int, int, int, int]:
        unnamed = sum(edge.child not in via for edge in edges[1:])
        return -sum(edge in via for edge in edges), unnamed, len(edges), sum(map(_indirectness, edges))

    if not reaches(start, goal):
        raise Misread(f"Nothing joins {start} to {goal}.")
    best, *others = sorted(_ways(start, goal), key=cost)
    if others and cost(others[0]) == cost(best):
        one, other = next(pair for pair in zip(best, others[0], strict=True) if pair[0] != pair[1])
        raise Misread(f"{start} can be joined to {goal} by {one.columns[0]} or by {other.columns[0]}.")
    return best


def _indirectness(edge: Edge) -> int:
    """Of a table of likes, "likes by person" goes by person_id, or else by fan_id, and never by liked_id."""
    is_object = not edge.columns[0].senses.isdisjoint(edge.child.senses - edge.parent.senses)
    return 2 if is_object and not edge.columns[0].senses & edge.parent.senses else bool(role_of(edge))


def role_of(edge: Edge) -> list[str]:
    """What a foreign key calls its parent, beyond the parent's name: the `origin` of origin_airport_id."""
    known = edge.parent.senses | edge.references[0].senses | edge.child.senses
    words = edge.columns[0].words
    return [word for word in words if senses(word).isdisjoint(known) and not among("generic", senses(word))]


def meeting(entities: Iterable[Entity], via: Via) -> Entity:
    """The nearest table whose rows each belong to one row of all of these."""
    goals = list(dict.fromkeys(entities))
    if own := [each for each in goals if reaches(each, *goals)]:
        return next((each for each in own if each in via), own[0])
    below = {goals[0]}
    for _ in range(_LONGEST):
        below |= {edge.child for entity in below for edge in entity.children}

    def cost(entity: Entity) -> tuple[bool, bool, int]:
        length = sum(min(map(len, _ways(entity, goal))) for goal in goals)
        return entity not in via, entity.is_shadow, length

    found = sorted((each for each in below if reaches(each, *goals)), key=lambda each: (cost(each), each.name))
    if not found:
        raise Misread(f"Nothing joins {listing(goals)}.")
    if len(found) > 1 and cost(found[0]) == cost(found[1]):
        raise Misread(f"{listing(goals)} can be joined through {found[0]} or through {found[1]}.")
    return found[0]
