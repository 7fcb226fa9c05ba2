"""`dropped_rows`: a MATCH loses the nodes that have no such relationship, and with them a zero or an amount."""

from collections.abc import Iterator
from dataclasses import dataclass

from groundplan.checks.contrast import comparable
from groundplan.checks.graph.facts import noun
from groundplan.checks.graph.lineage import Element, aggregates, all_of, conjuncts, group_keys, parts_of
from groundplan.checks.graph.study import Study, Swap, becoming, changing, name_of, rewritten
from groundplan.checks.subject import Issue, Trial
from groundplan.core.words import counted, listing
from groundplan.cypher import tree as t

_NEGLIGIBLE = 0.05
_HINT = "To keep them, MATCH the nodes first and the rest with OPTIONAL MATCH."


@dataclass(frozen=True)
class Split:
    """A MATCH in two: what finds the `anchor` nodes, and what leads on from them."""

    anchor: Element
    required: t.Match
    optional: t.Match
    beyond: set[Element]
    """What only the optional part finds."""
    filtered: set[Element]
    """Those of them that it has conditions on."""


def check(study: Study) -> Iterator[Issue]:
    lineage = study.lineage
    for projection in lineage.projections:
        before, calls = lineage.around(projection)[0], aggregates(projection)
        match = before[-1] if before else None
        if not isinstance(match, t.Match) or match.optional or projection.star or not calls:
            continue
        keyed, measured = lineage.elements_in(group_keys(projection)), lineage.elements_in(calls)
        if all(call.name in ("count", "sum", "collect") and not _is_a_divisor(study, call) for call in calls):
            splits = (_split(study, match, each, measured, keyed) for each in lineage.elements if each in keyed)
            if split := next(filter(None, splits), None):
                yield from _zeros(study, projection, split, measured)
        is_of_one = len(measured) == 1 and keyed and not keyed & measured and any(c.name == "sum" for c in calls)
        if is_of_one and (split := _split(study, match, next(iter(measured)), keyed, set())) and not split.filtered:
            yield from _orphans(study, projection, split)


def _is_a_divisor(study: Study, call: t.Call) -> bool:
    divisors = (each.right for each in study.tree.find_all(t.Binary) if each.operator in ("/", "%"))
    return any(part is call for divisor in divisors for part in study.lineage.workings(divisor))


def _split(study: Study, match: t.Match, anchor: Element, far: set[Element], near: set[Element]) -> Split | None:
    """With the arm from the anchor that holds all of `far`, and none of `near`, made optional."""
    lineage, arms, others = study.lineage, [], []
    if not isinstance(anchor.part, t.Node) or anchor in far or any(p.variable or p.shortest for p in match.paths):
        return None
    here, alone = t.Node(anchor.part.variable), []
    for path in match.paths:
        at = next((at for at, node in enumerate(path.nodes) if lineage.element(node) is anchor), None)
        if at is None:
            others.append(path)
            continue
        here = t.Node(path.nodes[at].variable)
        alone.append(t.Path((path.nodes[at],)))
        arms += [t.Path((*path.nodes[:at], here), path.relationships[:at])] * (at > 0)
        arms += [t.Path((here, *path.nodes[at + 1 :]), path.relationships[at:])] * (at < len(path.relationships))
    chosen = [arm for arm in arms if far <= lineage.elements_in([arm])]
    if len(chosen) != 1:
        return None
    (arm,), kept = chosen, [*alone, *others, *(each for each in arms if each is not chosen[0])]
    parts = [each for each in parts_of(arm) if each is not here]
    beyond = set(filter(None, map(lineage.element, parts)))
    if beyond & (near | lineage.elements_in(kept)) or any(each.part.start < match.start for each in beyond):
        return None  # it ties the anchor to other nodes, and so selects
    theirs = [each for each in conjuncts(match.where) if beyond & lineage.elements_in([each])]
    ours = [each for each in conjuncts(match.where) if each not in theirs]
    filtered = beyond & lineage.elements_in([*theirs, *(each for each in parts if each.properties or each.where)])
    optional = t.Match((arm,), all_of(theirs), optional=True)
    return Split(anchor, t.Match(tuple(kept), all_of(ours)), optional, beyond, filtered)


def _kept(study: Study, projection: t.Projection, split: Split, counts_matches: bool) -> tuple[Trial | None, int, int]:
    """The step with the arm optional; how many anchors there are; and how many of them it loses."""
    before, after = study.lineage.around(projection)
    (arm,) = split.optional.paths
    far = arm.nodes[-1] if arm.nodes[0].end == 0 else arm.nodes[0]  # the anchor's copy is not in the text
    matches = (*before[:-1], split.required, rewritten(split.optional, [changing(far, variable=name_of(far))]))
    anchor = t.Variable(next(node.variable or "" for node in arm.nodes if node.end == 0))
    found = t.Call("count", (t.Variable(name_of(far)),))
    each = t.Projection("WITH", (t.Item(anchor), t.Item(found, "found")))
    then = "RETURN count(*), count(CASE WHEN found = 0 THEN 1 END), max(found)"
    ((anchors, lost, most),) = study.probe(*matches, each, then=then).rows
    if not lost or (most > 1 and not counts_matches):
        return None, anchors, lost
    swaps: list[Swap] = [becoming(call, found) for call in projection.find_all(t.Call) if call.star and counts_matches]
    return study.trial_of(projection, [*matches, rewritten(projection, swaps), *after]), anchors, lost


def _zeros(study: Study, projection: t.Projection, split: Split, measured: set[Element]) -> Iterator[Issue]:
    trial, anchors, lost = _kept(study, projection, split, counts_matches=True)
    if trial is None or split.filtered - (measured or split.filtered):
        return  # a condition on what is not counted picks the nodes
    only_adds = set(map(comparable, study.result.rows)) <= set(map(comparable, trial.result.rows))
    ranking = next((each for each in study.lineage.projections if each.limit and each.order), None)
    is_top = ranking is not None and ranking.order[0].descending
    is_a_selection = bool(split.filtered) or 2 * lost > anchors or is_top
    asks_for_few = any(_is_met_by_zero(study, test, projection) for test in study.tree.find_all(t.Binary))
    is_a_list = ranking is None and len(study.subject.execution.schedule.downstream(study.subject.step.id)) == 1
    is_note = only_adds and (is_a_selection or is_a_list) and not asks_for_few and not _is_ranked_lowest_first(study)
    yield trial.issue(_cause(split, anchors, lost), "with them", _HINT, "note" if is_note else "warning")


def _is_met_by_zero(study: Study, test: t.Binary, projection: t.Projection) -> bool:
    is_of_total = any(study.lineage.stands_for(test.left) is call for call in aggregates(projection))
    return is_of_total and (test.operator in ("<", "<=") or (test.operator, test.right) == ("=", t.Literal(0)))


def _is_ranked_lowest_first(study: Study) -> bool:
    """By a decision that takes the step's rows."""
    steps = study.subject.execution.schedule.steps
    choices = (step for step in steps if step.kind == "decide" and step.from_.lower() == study.subject.step.id.lower())
    return any(criterion.order == "asc" for step in choices for criterion in step.rank[:1])


def _orphans(study: Study, projection: t.Projection, split: Split) -> Iterator[Issue]:
    """Only where each has at most one match, and most have one, is a match something that they all should have."""
    trial, anchors, lost = _kept(study, projection, split, counts_matches=False)
    if trial:
        matters = _NEGLIGIBLE * anchors <= lost < anchors / 2
        yield trial.issue(_cause(split, anchors, lost), "with them", _HINT, "warning" if matters else "note")


def _cause(split: Split, anchors: int, lost: int) -> str:
    tables = split.anchor.tables
    whole = counted(anchors, noun(tables[0]) if len(tables) == 1 else "node")
    names = (name for each in split.optional.paths[0].relationships for name in each.types)
    types = listing(list(dict.fromkeys(names))) or "relationship"
    return f"The MATCH drops {lost:,} of the {whole}, for want of {'such a ' if split.filtered else 'any '}{types}."
