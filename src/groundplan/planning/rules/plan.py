"""An intent as a plan: one query, and a `decide` step where it is a choice among options."""

from collections.abc import Sequence

from groundplan.core.plan import Criterion, DecideStep, Exclusion, Plan, SqlStep, Step
from groundplan.core.words import listing, quote
from groundplan.planning.rules.intent import Compare, Defined, Intent, parts_of
from groundplan.planning.rules.reader import Candidate
from groundplan.planning.rules.reading import Reading, headings
from groundplan.planning.rules.schema.tables import Field
from groundplan.sql.dialects import dialect_of


def plan_of(candidate: Candidate, question: str, left_out: Sequence[str] = ()) -> Plan:
    """`left_out` are the words that a draft passes over."""
    intent, query, source = candidate.intent, candidate.query, candidate.source.view.name
    reading = Reading(intent)
    steps: list[Step] = [
        SqlStep(
            id="options" if intent.decide else "result", kind="sql", goal=reading.title(), source=source, query=query
        )
    ]
    if intent.decide:
        steps.append(_choice(intent, reading))
    definitions = {each.name: _meaning(each) for each in parts_of(intent) if isinstance(each, Defined)}
    definitions |= {
        " ".join(e.items[0].words): repr(e.items[0].value) for e in candidate.linking.links if e.is_a_synonym
    }
    quoted = listing([f'"{words}"' for words in left_out])
    omission = f" It leaves out {quoted}." if left_out else ""
    return Plan(
        question=question, description=reading.sentence() + omission, definitions=definitions, steps=tuple(steps)
    )


def _choice(intent: Intent, reading: Reading) -> DecideStep:
    names, (order,) = headings(intent), intent.order
    unique = [at for at, each in enumerate(intent.show) if isinstance(each, Field) and each.unique]
    tests = {each: f"{quote(name)} = 1" for each, name in zip(intent.flags, names[len(intent.show) :], strict=True)}
    for each in (each for each in intent.exclude if each not in tests and isinstance(each, Compare)):
        tests[each] = f"{quote(names[intent.show.index(each.cell)])} IN ({dialect_of('duckdb').literals(each.values)})"
    return DecideStep.model_validate(
        {
            "id": "choice",
            "kind": "decide",
            "from": "options",
            "option": names[unique[0] if unique else 0],
            "exclude": [Exclusion(when=test, because=reading.condition(each)) for each, test in tests.items()],
            "rank": [Criterion(by=names[intent.show.index(order.by)], order="desc" if order.descending else "asc")],
            "take": intent.take,
        }
    )


def _meaning(used: Defined) -> str:
    meaning = used.entity.table.meaning
    return (meaning.metrics | meaning.filters)[used.name].in_words
