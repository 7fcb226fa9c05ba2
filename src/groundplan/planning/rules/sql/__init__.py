"""Compiles an intent to one query."""

from groundplan.planning.rules.intent import Intent, Order, Part, Through, may_be_null, parts_of
from groundplan.planning.rules.reading import headings
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.sql.block import Context, nested
from groundplan.planning.rules.sql.bodies import Body, body_of
from groundplan.sql.dialects import Dialect


def compile_sql(intent: Intent, dialect: Dialect) -> str:
    """Raises Misread if the joins are not clear, or the dialect has no way to say it."""
    tables = {each.entity for each in parts_of(intent) if isinstance(each, Entity | Field)}
    body = body_of(
        intent,
        Context(
            dialect,
            intent.via,
            is_plain=len(tables) == 1 and not any(isinstance(each, Through) for each in parts_of(intent)),
        ),
    )
    values = [body.value(each) for each in intent.show]
    values += [f"CASE WHEN {body.condition(each)} THEN 1 ELSE 0 END" for each in intent.flags]
    names = [dialect.quote(name) for name in headings(intent)]
    columns = [
        value if _is_called(value, name) else f"{value} AS {name}" for value, name in zip(values, names, strict=True)
    ]
    columns[0] = "DISTINCT " * intent.distinct + columns[0]
    if intent.decide:
        return body.select(columns)
    if intent.within is not None:
        return _top_of_each(intent, body, columns, names, dialect)
    # An expression is sorted by its name, since a column in it might be taken for another's name.
    shown = {
        each: value if _is_called(value, name) else name
        for each, value, name in zip(intent.show, values, names, strict=False)
    }
    order = [_sorted(shown.get(each.by) or body.value(each.by), each, dialect) for each in intent.order]
    order = order or [_naturally(each, shown[each], body) for each in intent.show if each in intent.groups]
    ending = [f"ORDER BY {', '.join(order)}"] * bool(order) + [f"LIMIT {intent.take}"] * bool(intent.take)
    return "\n".join([body.select(columns), *ending])


def _top_of_each(intent: Intent, body: Body, columns: list[str], names: list[str], dialect: Dialect) -> str:
    within = ", ".join(map(body.value, intent.within or ()))
    order = ", ".join(_sorted(body.value(each.by), each, dialect) for each in intent.order)
    place = f"RANK() OVER ({f'PARTITION BY {within} ' if within else ''}ORDER BY {order}) AS ranked_at"
    ending = f"WHERE ranked_at <= {intent.take}\nORDER BY {f'{names[0]}, ' if within else ''}ranked_at"
    return f"SELECT {', '.join(names)}\nFROM {nested(body.select([*columns, place]))} AS ranked\n{ending}"


def _is_called(value: str, name: str) -> bool:
    return value == name or (value.endswith(f".{name}") and " " not in value[: -len(name)])


def _sorted(key: str, order: Order, dialect: Dialect) -> str:
    direction = "DESC" if order.descending else "ASC"
    return dialect.nulls_last.format(key, direction) if may_be_null(order.by) else f"{key} {direction}"


def _naturally(group: object, name: str, body: Body) -> str:
    if isinstance(group, Part) and group.unit == "weekday":
        return f"MIN({body.value(Part(group.field, 'day of the week'))})"
    return name
