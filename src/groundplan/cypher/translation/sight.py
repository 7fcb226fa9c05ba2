"""The policy as conditions: which nodes and relationships the caller sees, and which of their properties."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from groundplan.core.catalog import MASK, Column
from groundplan.core.errors import Denied, QueryError
from groundplan.core.further_labels import FLAG
from groundplan.core.words import did_you_mean, listing
from groundplan.cypher.outlook import Share
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.values import FALSE, TRUE, Origin, Type, Value, all_of, any_of, negated
from groundplan.cypher.translation.writer import Writer


def is_one_of(w: Writer, entity: Value, names: Collection[str]) -> str:
    """Whether it is kept under one of these labels or types. On Neo4j a node may have some that no pattern gave it."""
    if entity.kind == "node" and not w.on_ladybug:
        return any_of(f"({entity.text}:{w.name(name)})" for name in sorted(names))
    if entity.type.tables <= set(names):
        return TRUE
    own = entity.field("_LABEL", f"{'label' if w.on_ladybug else 'type'}({entity.text})")
    return any_of(f"({own} = {w.constant(name).text})" for name in sorted(entity.type.tables & set(names)))


def has_one_of(w: Writer, entity: Value, names: Collection[str]) -> str:
    """Whether it has one of these labels or types, as its home or as a further label."""
    keys = (FLAG + name for name in w.outlook.further(entity.type.tables - set(names)) if name in names)
    flags = (entity.field(key, f"{entity.text}.{w.name(key)}") for key in keys)
    return any_of([is_one_of(w, entity, names), *(f"coalesce({flag}, false)" for flag in flags)])


def shown_by(w: Writer, share: Share, entity: Value) -> str:
    """Whether the role shows a node, or a relationship apart from its ends."""
    if entity.kind == "node" and not w.on_ladybug:
        labels = [name for name in sorted(share.tables) if not w.outlook.stored[name].ends]
        label, own = "label_0", f"labels({entity.text})"
        tests = [f"(size({own}) > 0)", f"all({label} IN {own} WHERE {label} IN {w.constant(labels).text})"]
    else:
        further = w.outlook.further(own_tables := entity.type.tables & share.tables)
        ungranted = [name for name in further if name not in share.tables]
        tests = [is_one_of(w, entity, own_tables), negated(has_one_of(w, entity, ungranted))]
        labels = sorted(own_tables.union(further) & share.tables)
    for name in (name for name in labels if name in share.rules):
        homes = w.outlook.homes(name) & entity.type.tables or frozenset([name])
        subject = replace(entity, type=replace(entity.type, tables=homes))
        here = {key for home in homes for key in w.outlook.stored[home].column_names}
        blanks = (column for column in w.outlook.stored[name].columns if column.name not in here)
        scope = {column.name: w.cast(w.constant(None), v.declared(column.type)) for column in blanks}
        state = {"scope": scope, "known": {}, "fence": TRUE, "branch": TRUE, "values": w.outlook.attributes}
        try:
            with w.where(subject=subject, **state):
                rule = w.condition(share.rules[name])
        except QueryError:  # which may name what is hidden
            raise Denied(
                f"The row rule for {name} cannot be enforced here: an attribute does not fit its property, or the "
                "pattern allows another label that has that property with another type."
            ) from None
        tests.append(any_of([negated(has_one_of(w, entity, [name])), rule]))
    return all_of(tests)


def read(w: Writer, entity: Value, key: str, *, to_show: bool = False) -> Value:
    """A property as the caller may see it. One that is hidden is reported as one that does not exist."""
    columns = columns_of(w, entity.type).get(key)
    if columns is None:
        owners = listing(sorted(entity.type.tables), most=5, last="or")
        raise QueryError(f"There is no property {key} on {owners}.{did_you_mean(key, columns_of(w, entity.type))}")
    kind = v.common(v.declared(each.type) for each in columns.values())
    text = entity.field(key, f"{entity.text}.{w.name(key)}")
    if key.lower() in entity.type.clashing:
        if not (to_show and entity.matched):
            raise w.lacking(f"read {key} here, where its type may differ", "Give each node or relationship one label.")
        kind = v.ANY
    elif w.on_ladybug and any(each.type.startswith(("DECIMAL", "UUID")) for each in columns.values()):
        text = w.cast(Value(text, v.ANY), kind).text
    if w.subject:
        return Value(text, kind)
    masked = [name for name, each in columns.items() if each.masked and each.type == "VARCHAR"]
    shown = all_of([w.fence, _cell_shown(w, entity, key)])
    if shown != TRUE and entity.text in w.correlated:
        raise w.lacking(f"read {key} from outside a subquery or an OPTIONAL MATCH here", "Name it in a WITH before.")
    if shown != TRUE:
        blank = w.cast(w.constant(None), kind).text
        branches = [(shown, text), (is_one_of(w, entity, masked), f"'{MASK}'")]
        # A constant would also stand for a node that an OPTIONAL MATCH did not find.
        tests = ((entity.is_there if test == TRUE else test, then) for test, then in branches)
        cases = " ".join(f"WHEN {test} THEN {then}" for test, then in tests if test != FALSE)
        text = f"(CASE {cases} END)" if cases else blank
    held = (Origin(f"{name}.{key}", c.masked, c.personal) for name, c in columns.items() if c.masked or c.personal)
    return Value(text, kind, held=frozenset(held))


def columns_of(w: Writer, entity: Type) -> dict[str, dict[str, Column]]:
    """Each property that it may have, by the labels or types that have it."""
    found: dict[str, dict[str, Column]] = {}
    for name in sorted(entity.tables):
        for column in (w.outlook.stored[name] if w.subject else w.outlook.table(name)).columns:
            found.setdefault(column.name, {})[name] = column
    return found


def clashing(w: Writer, tables: Iterable[str], *, in_path: bool = False) -> frozenset[str]:
    """Across labels ladybug makes text of a number, and in a path it reads one type's bytes as another's."""
    types: dict[str, set[str]] = {}
    for column in (column for name in tables if w.on_ladybug for column in w.outlook.stored[name].columns):
        types.setdefault(column.name.lower(), set()).add(column.type)
    fine: set[str] = set() if in_path else {"BIGINT", "DOUBLE"}
    return frozenset(key for key, each in types.items() if len(each) > 1 and each != fine)


def _cell_shown(w: Writer, entity: Value, key: str) -> str:
    stored = w.outlook.stored
    lookalikes = (
        name
        for name in entity.type.tables
        if w.on_ladybug and any(each != key and each.lower() == key.lower() for each in stored[name].column_names)
    )
    is_own = negated(is_one_of(w, entity, list(lookalikes)))  # ladybug would take `Name` for `name`
    is_node, tests = entity.kind == "node", []
    for share in w.outlook.shares or ():
        if (is_node and not w.on_ladybug) or share.tables & entity.type.tables:
            kept = [n for n, keys in share.withheld.items() if key.lower() in keys and is_node != bool(stored[n].ends)]
            tests.append((share, negated(is_one_of(w, entity, kept))))  # a home has what its further labels withhold
    if len({test for _, test in tests}) <= 1:
        return all_of([is_own, *(test for _, test in tests)])
    showing = [(share, all_of([shown_by(w, share, entity), test])) for share, test in tests if test != FALSE]
    sure = [test for share, test in showing if is_node or _has_ends(w, share, entity)]
    if len(sure) < len(showing) and TRUE not in sure:
        raise Denied(
            f"This user's roles show {key} on different relationships, which cannot be told apart here. "
            "Leave it out, or give the user one role."
        )
    return all_of([is_own, any_of(sure)])


def _has_ends(w: Writer, share: Share, relationship: Value) -> bool:
    types = (w.outlook.types[name] for name in relationship.type.tables & share.tables)
    return all(share.has_all_of(w.outlook.stored[label]) for each in types for pair in each.ends for label in pair)
