"""`fan_out`: a second pattern, or several paths, repeat what is summed, averaged or counted.

As in SQL, the data shows that rows repeat but not whether that is meant, so there is no repair.
"""

from collections.abc import Iterator

from groundplan.checks.fan_out.intent import HOW_MANY, LIKE_A_RATE, OWNED, PER_UNIT, PRICE, singular
from groundplan.checks.graph.fan_out.repeats import measure
from groundplan.checks.graph.lineage import Alias, Element, aggregates, group_keys
from groundplan.checks.graph.study import Study, changing, name_of, rewritten
from groundplan.checks.naming import vocabulary, words_in
from groundplan.checks.subject import Issue
from groundplan.core.result import figure
from groundplan.core.words import counted, listing, name_parts
from groundplan.cypher import tree as t

_SAYS_NOTHING = vocabulary("n c cnt count total num number no of")
_MANY_USES = 6  # of each node, from which it is more an entry in a catalogue than the head of a document
_HINT = "Aggregate one pattern in a WITH before matching the next, or put WITH DISTINCT before the aggregate."


def check(study: Study) -> Iterator[Issue]:
    lineage = study.lineage
    for projection in lineage.projections if len(lineage.elements) > 1 else ():
        keyed = {lineage.element(key.subject if isinstance(key, t.Property) else key) for key in group_keys(projection)}
        for call in aggregates(projection):
            if call.name not in ("sum", "avg", "count") or call.distinct or projection.star:
                continue
            value = call.arguments[0] if call.arguments else _named(study, projection, call)
            if value is None or _shares_out(study, value):
                continue
            if call.name != "count" or not _elements(study, projection, value) <= keyed:  # or it counts the matches
                yield from _measured(study, projection, call, value)


def _named(study: Study, projection: t.Projection, count: t.Call) -> t.Variable | None:
    """count(*) counts matches, unless its alias or the step's goal says that it counts nodes of one label."""
    asked = HOW_MANY.findall(study.subject.purpose) if projection.keyword == "RETURN" else []
    for text in (_alias(study, count), *(asked if len(asked) == 1 else ())):
        named = [name for name, each in study.lineage.scope(projection).items() if _is_named_by(each, text)]
        if len(named) == 1:
            return t.Variable(named[0])
    return None


def _alias(study: Study, call: t.Call) -> str:
    item = study.lineage.parent(call)
    return (item.alias or "") if isinstance(item, t.Item) else ""


def _is_named_by(meaning: Element | Alias | None, text: str) -> bool:
    words = set(map(singular, name_parts(text))) - _SAYS_NOTHING
    tables = meaning.tables if isinstance(meaning, Element) else []
    return len(tables) == 1 and words == set(map(singular, name_parts(tables[0].name)))


def _shares_out(study: Study, value: t.Expression) -> bool:
    """A value divided by the number of its copies adds up rightly."""
    workings = study.lineage.workings
    divisors = (part.right for part in workings(value) if isinstance(part, t.Binary) and part.operator == "/")
    parts = (part for each in divisors for part in workings(each))
    return any(isinstance(p, t.Subquery) or (isinstance(p, t.Call) and p.name in ("count", "size")) for p in parts)


def _elements(study: Study, projection: t.Projection, value: t.Expression) -> set[Element]:
    named = study.lineage.scope(projection).get(value.name) if isinstance(value, t.Variable) else None
    return {named} if isinstance(named, Element) else study.lineage.elements_in([value])


def _measured(study: Study, projection: t.Projection, call: t.Call, value: t.Expression) -> Iterator[Issue]:
    if (repeats := measure(study, projection, call, value)) is None:
        return
    total, once = repeats.total, repeats.once
    if call.name == "avg":
        total, once = total / repeats.copies, once / repeats.rows
    elements = _elements(study, projection, value)
    is_total = any(map(aggregates, study.lineage.workings(value)))
    own = "an earlier WITH" if is_total or not elements else listing(sorted(set(map(str, elements))))
    where = f" over the {counted(repeats.groups, 'group')} affected" * (repeats.groups > 1)
    message = (
        f"The pattern repeats rows of {own}: `{study.text(call)}` takes {counted(repeats.rows, 'row')} "
        f"{repeats.copies:,} times. That gives {figure(total)}{where}, where each row once gives {figure(once)}."
    )
    if _sounds_intended(study, call, elements, repeats.copies / repeats.rows) and _has_one_row_each(study, projection):
        yield Issue("note", f"{message} The repeat looks intended.")
    else:
        yield Issue("warning", message, _HINT)


def _sounds_intended(study: Study, call: t.Call, elements: set[Element], uses: float) -> bool:
    """`count(p) AS purchases` counts how often, and a price is rightly added once for each sale."""
    if call.name == "count":
        alias = _alias(study, call)
        is_other = set(name_parts(alias)) - _SAYS_NOTHING and not any(_is_named_by(each, alias) for each in elements)
        return bool(is_other) and not call.star
    parts = [part for part in study.lineage.workings(call) if part is not call]
    words = {word for part in parts if isinstance(part, t.Property) for word in words_in(part.key)}
    if words & OWNED or any(map(aggregates, parts)):
        return bool(words & PER_UNIT)
    return bool(words & (PER_UNIT | PRICE) or (words & LIKE_A_RATE and uses >= _MANY_USES))


def _has_one_row_each(study: Study, projection: t.Projection) -> bool:
    """Whether any node or relationship is never repeated. With none, two sets of matches multiply each other."""
    lineage = study.lineage
    before, _ = lineage.around(projection)
    since = max((each.end for each in before if isinstance(each, t.Projection)), default=0)
    paths = [path for each in before if isinstance(each, t.Match) and each.start >= since for path in each.paths]
    parts = [each for path in paths for each in path.relationships if not each.hops]
    if not parts:
        return False
    named = [rewritten(each, [changing(part, variable=name_of(part)) for part in parts]) for each in before]
    items = (t.Item(t.Call("count", (t.Variable(name_of(part)),), once)) for part in parts for once in (False, True))
    (counts,) = study.probe(*named, t.Projection("RETURN", tuple(items))).rows
    return any(0 < rows == distinct for rows, distinct in zip(counts[::2], counts[1::2], strict=True))
