"""`mixed_spelling`: one category is stored under several spellings."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from groundplan.checks.graph.filters import EQUALITIES, Filter, filters
from groundplan.checks.graph.lineage import TIDYING, group_keys
from groundplan.checks.graph.study import Study, listed
from groundplan.checks.mixed_spelling import ASKS_FOR_SPELLINGS, MOST_GROUPS, judged
from groundplan.checks.mixed_spelling.groups import Spellings, certain_groups, likely_groups
from groundplan.checks.subject import Issue, Trial
from groundplan.cypher import tree as t
from groundplan.sql.lineage import Origin


def check(study: Study) -> Iterator[Issue]:
    lineage, tests = study.lineage, [each for each in filters(study) if each.operator in EQUALITIES]
    keys = [key for projection in study.tree.find_all(t.Projection) for key in group_keys(projection)]
    keys += [value for call in study.tree.find_all(t.Call) if call.distinct for value in call.arguments]
    grouped = [origin for key in keys for origin in lineage.origins(key)]
    for origin in dict.fromkeys([*grouped, *(origin for each in tests for origin in each.origins)]):
        if study.facts.kind(origin) != "text" or any(_has_its_own_idea(study, p) for p in lineage.mentions(origin)):
            continue
        own = [each for each in tests if origin in each.origins]
        counts = Counter({text: n for text, n in study.facts.counts(origin).items() if any(map(str.isalnum, text))})
        certain, likely = certain_groups(counts), likely_groups(counts)
        if origin not in grouped:
            certain, likely = ([group for group in each if _named(group, own)] for each in (certain, likely))
        yield from _report(study, origin, own, certain, likely)


def _has_its_own_idea(study: Study, mention: t.Property) -> bool:
    """It takes the text apart, or matches it with another property, which respelt it might no longer do."""
    user = next(p for p in study.lineage.above(mention) if not (isinstance(p, t.Call) and p.name in TIDYING))
    if isinstance(user, t.Binary):
        return all(study.lineage.origins(side) for side in (user.left, user.right))
    return isinstance(user, t.Call) and user.name in ("substring", "replace", "size", "left", "right", "split")


def _named(group: Spellings, tests: list[Filter]) -> list[str]:
    """Those that a filter asks for, exactly if any are."""
    asked = {value for each in tests for value in each.values if isinstance(value, str)}
    folded = {value.strip().lower() for value in asked}
    return [text for text in group if text in asked] or [text for text in group if text.strip().lower() in folded]


def _report(
    study: Study, origin: Origin, tests: list[Filter], certain: list[Spellings], likely: list[Spellings]
) -> Iterator[Issue]:
    def are_wanted(groups: list[Spellings]) -> bool:
        """A later step may name a spelling that the repair would replace."""
        schedule, own = study.subject.execution.schedule, study.subject.step.id
        later = schedule.downstream(own) - {own}
        written = "".join(step.model_dump_json() for step in schedule.steps if step.id in later)
        return bool(ASKS_FOR_SPELLINGS.search(study.subject.purpose)) or any(text in written for text in chain(*groups))

    respelt = partial(_respelt, study, origin, tests)
    return judged(lambda: study.result, study.facts, [origin], certain, likely, respelt, are_wanted)


def _respelt(study: Study, origin: Origin, tests: list[Filter], groups: list[Spellings]) -> Trial | None:
    def askers(text: str) -> list[Filter]:
        return [each for each in tests if text in each.values]

    merges = {}
    for group in groups[:MOST_GROUPS]:
        kept = min(_named(group, tests) or group, key=lambda text: text != text.strip())
        # Spellings that are only ever named side by side, as in one IN, are meant as one value.
        if others := [text for text in group if text != kept and askers(text) in ([], askers(kept))]:
            merges[kept] = others

    def respelt(value: t.Expression) -> t.Expression:
        cases = (t.When(t.Binary("IN", value, listed(others)), t.Literal(kept)) for kept, others in merges.items())
        return t.Case(None, tuple(cases), value)

    swaps = [(mention, respelt) for mention in study.lineage.mentions(origin)]
    return study.trial([*swaps, *(each.reading(respelt) for each in tests if each.holder)]) if merges else None
