"""`text_typed`: numbers that are stored as text, and so are compared, sorted or converted wrongly."""

import re
from collections.abc import Callable, Iterator

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.graph.facts import is_text
from groundplan.checks.graph.filters import RANGES, Filter, filters
from groundplan.checks.graph.printer import printed
from groundplan.checks.graph.study import Study, Swap
from groundplan.checks.subject import Issue
from groundplan.checks.text_typed.forms import NOTHING, is_a_code
from groundplan.cypher import tree as t
from groundplan.sql.lineage import Origin

_NUMBER = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?", re.ASCII)
_MOST_OF_IT = 0.8
_Conversion = Callable[[t.Expression], t.Expression]


def check(study: Study) -> Iterator[Issue]:
    tests = [each for each in filters(study) if each.operator in RANGES]
    used = (study.lineage.origin(each) for each in study.tree.find_all(t.Property))
    for origin in filter(is_text, dict.fromkeys(filter(None, used))):
        yield from _numbers(study, origin, [each for each in tests if each.origins == [origin]])


def _numbers(study: Study, origin: Origin, tests: list[Filter]) -> Iterator[Issue]:
    lineage = study.lineage
    compared = [each for each in tests if _NUMBER.fullmatch(str(each.values[0])) and not is_a_code(origin)]
    values = [] if is_a_code(origin) else [p for p in study.tree.walk() if _is_ranked(study, p, origin)]
    parsed = [m for m in lineage.mentions(origin) if _is_call(lineage.parent(m), "tofloat", "tointeger")]
    if not (compared or values or parsed) or not (numbers := _stored_numbers(study, origin)):
        return
    has_commas = any("," in text for text in numbers)

    def without_commas(value: t.Expression) -> t.Expression:
        return t.Call("replace", (value, t.Literal(","), t.Literal(""))) if has_commas else value

    def converted(value: t.Expression) -> t.Expression:
        return t.Call("tofloat", (without_commas(value),))

    swaps: list[Swap] = [(mention, without_commas) for mention in parsed if has_commas]
    swaps += [(part, _with_nulls_last(converted) if isinstance(part, t.Sort) else converted) for part in values]
    for each in compared:
        swaps += [each.reading(converted), *((part, converted) for part, v in each.given if isinstance(v, str))]
    if not (trial := study.trial(swaps, ordered=study.is_ordered)):
        return
    test = f"WHERE {printed(converted(t.Variable('v')))} IS NULL"
    others = dict(map(tuple, study.facts.of_values(origin, f"{test} RETURN v, count(*) AS n ORDER BY n DESC LIMIT 50")))
    cause = f"{origin} holds numbers as text, such as {shown(max(numbers, key=len))}"
    cause += f", and also {with_counts(others, most=2)}." if others else "."
    said = cause, "as numbers", f"Convert it first: {printed(converted(t.Property(t.Variable('n'), origin.column)))}."
    # A later step may match the greatest value with the stored text.
    bound = (key for output in study.subject.execution.outputs.values() for key in output.values)
    is_handed_on = any(key.startswith(f"{study.subject.step.id.lower()}.") for key in bound)
    is_safe = not is_handed_on or all(isinstance(part, t.Sort) for part in values)
    is_proven = is_safe and all(text.strip().lower() in NOTHING for text in others)
    yield trial.repair(*said, "Now reading numbers.") if is_proven else trial.issue(*said)


def _stored_numbers(study: Study, origin: Origin) -> list[str]:
    """With leading zeros they are codes."""
    texts = [text for text in study.facts.counts(origin) if text.strip().lower() not in NOTHING]
    numbers = [text for text in texts if _NUMBER.fullmatch(text)]
    is_coded = any(re.fullmatch(r"0\d+", text) for text in texts)
    return numbers if len(numbers) >= _MOST_OF_IT * len(texts) and not is_coded else []


def _is_ranked(study: Study, part: t.Part, origin: Origin) -> bool:
    if isinstance(part, t.Sort):
        return study.lineage.origin(part.value) == origin
    is_extreme = _is_call(study.lineage.parent(part), "min", "max")
    return is_extreme and isinstance(part, t.Expression) and study.lineage.origin(part) == origin


def _is_call(part: t.Part | None, *names: str) -> bool:
    return isinstance(part, t.Call) and part.name in names


def _with_nulls_last(converted: _Conversion) -> Callable[[t.Sort], t.Sort]:
    """What does not convert would come first in a descending order."""

    def change(key: t.Sort) -> t.Sort:
        return t.Sort(t.Unary("-", converted(key.value)) if key.descending else converted(key.value))

    return change
