"""`sentinel` and `soft_delete`: values and nodes that should not count. The SQL checks judge which they are."""

from collections.abc import Iterator
from typing import Any

from groundplan.checks.contrast import shown
from groundplan.checks.facts import columns_of
from groundplan.checks.graph.facts import is_text, noun
from groundplan.checks.graph.filters import RANGES, filters
from groundplan.checks.graph.lineage import Element, aggregates
from groundplan.checks.graph.printer import printed
from groundplan.checks.graph.study import Study, Swap, name_of, narrowed
from groundplan.checks.naming import words_in
from groundplan.checks.sentinel import STARTS, Placeholder, placeholders
from groundplan.checks.soft_delete.markers import Marker, Meaning, marker_in
from groundplan.checks.subject import Issue
from groundplan.core.catalog import Table
from groundplan.core.result import to_json
from groundplan.core.words import listing
from groundplan.cypher import tree as t
from groundplan.sql.lineage import Origin


def sentinels(study: Study) -> Iterator[Issue]:
    lineage, facts = study.lineage, study.facts
    for origin in dict.fromkeys(filter(None, map(lineage.origin, study.tree.find_all(t.Property)))):
        values = [each for each in study.tree.find_all(t.Expression) if lineage.origin(each) == origin]
        uses = {use for value in values if (use := _use(study, value))}
        if not uses or origin.declared.type.startswith("TIMESTAMP"):
            continue
        named = [value for each in filters(study) if origin in each.origins for value in to_json(each.values)]
        for found in placeholders(facts, origin):
            # What never ends does end after today, and what has always held did start before it.
            is_open = facts.kind(origin) == "date" and (found.is_high or words_in(origin.column) & STARTS)
            matters = "total" in uses or (not is_open and uses & {"range", "highest" if found.is_high else "lowest"})
            if matters and not any(_singles_out(value, found) for value in named):
                yield from _without(study, origin, found, blank=bool(uses & {"total", "range"}))


def _singles_out(value: Any, found: Placeholder) -> bool:
    """The query names it, or draws a line between it and the real values."""
    low, *_, high = sorted([*found.counts, found.nearest])
    is_comparable = isinstance(value, str) == isinstance(low, str)
    return is_comparable and low <= value <= high and (value != found.nearest or value == 0)


def _use(study: Study, value: t.Expression) -> str | None:
    """None where it is listed, grouped or matched, and a placeholder shows as what it is."""
    match user := study.lineage.parent(value):
        case t.Call("sum" | "avg" | "min" | "max" | "stdev") | t.Binary("+" | "-" | "*" | "/"):
            return "total"
        case t.Binary(operator) if operator in RANGES:
            return "range"
        case t.Sort(descending=descending) if (owner := study.lineage.enclosing(user, t.Projection)) and owner.limit:
            return "highest" if descending else "lowest"
    return None


def _without(study: Study, origin: Origin, found: Placeholder, blank: bool) -> Iterator[Issue]:
    unknown = list(found.counts)

    def blanked(value: t.Expression) -> t.Expression:
        return t.Case(None, (t.When(t.Unary("NOT", _is_one_of(value, origin, unknown)), value),))

    mentions = study.lineage.mentions(origin)
    ranks = any(each.limit and each.order for each in study.lineage.projections)
    if blank and not (ranks and not any(map(aggregates, study.lineage.projections))):
        swaps: list[Swap] = [(mention, blanked) for mention in mentions]
    else:  # as NULLs they would head a descending order
        swaps = [_only_live(each, origin, unknown) for each in study.lineage.elements_in(mentions)]
    if trial := study.trial(swaps):
        meant = listing([shown(value) for value in unknown], last="or")
        yield trial.issue(found.cause(origin), "without them", f"If {meant} means unknown, leave it out with WHERE.")


def soft_deleted(study: Study) -> Iterator[Issue]:
    lineage, facts = study.lineage, study.facts
    tested = [origin for each in filters(study) for origin in each.origins]
    for table in lineage.tables:
        elements = [each for each in lineage.elements if each.tables == [table]]
        origins = [each for each in columns_of(table) if each not in tested and not lineage.mentions(each)]
        for marker in filter(None, (marker_in(facts, origin) for origin in origins if elements)):
            yield from _marked(study, table, marker, elements)


def _marked(study: Study, table: Table, marker: Marker, elements: list[Element]) -> Iterator[Issue]:
    (origin,), facts = marker.origins, study.facts
    values = list(marker.dead) or [text for text in facts.counts(origin) if is_text(origin) and not text]
    is_blank = bool(values) and not marker.dead  # an empty text stands for "not deleted"
    dead = sum(facts.counts(origin)[value] for value in values)
    dead = dead if marker.dead else facts.filled(origin) - dead
    if not 0 < dead < (rows := facts.rows(table)):
        return
    if trial := study.trial(_only_live(each, origin, values, keeps_them=is_blank) for each in elements):
        cause = f"The query includes {noun(table)}s where {marker.what} ({dead:,} of the {rows:,})."
        live = printed(_live(name_of(elements[0].part), origin, values, is_blank))
        # A live order from a customer who has since been deleted is still an order.
        calls = [call for each in study.lineage.projections for call in aggregates(each)]
        measured = study.lineage.elements_in(calls)
        is_counted = not measured or not measured.isdisjoint(elements)
        matters = marker.meaning == Meaning.UNREAL or (marker.meaning == Meaning.DELETED and is_counted)
        hint = f"If they do not count, add `{live}`; if they do, say why under the step's `accept`."
        yield trial.issue(cause, "without them", hint, "warning" if matters else "note")


def _only_live(element: Element, origin: Origin, values: list[Any], keeps_them: bool = False) -> Swap:
    return narrowed(element.part, _live(name_of(element.part), origin, values, keeps_them))


def _live(name: str, origin: Origin, values: list[Any], keeps_them: bool) -> t.Expression:
    value = t.Property(t.Variable(name), origin.column)
    unset, among = t.Unary("IS NULL", value), _is_one_of(value, origin, values)
    return t.Logical("OR", (unset, among if keeps_them else t.Unary("NOT", among))) if values else unset


def _is_one_of(value: t.Expression, origin: Origin, values: list[Any]) -> t.Expression:
    items = (t.Call("date", (t.Literal(v),)) if origin.declared.type == "DATE" else t.Literal(v) for v in values)
    return t.Binary("IN", value, t.ListOf(tuple(items)))
