"""What a `decide` step settled by convention rather than on the evidence: NULLs, ties and repeated options."""

from collections import Counter
from collections.abc import Iterator

from groundplan.checks.contrast import shown
from groundplan.checks.sentinel import placeholders
from groundplan.checks.subject import Issue, Subject
from groundplan.checks.text_typed.forms import form_of, is_a_code
from groundplan.core.decision import Decision
from groundplan.core.plan import DecideStep
from groundplan.core.result import figure, to_json
from groundplan.core.words import counted, listing, quote
from groundplan.sql.lineage import Origin


def nulls(subject: Subject) -> Iterator[Issue]:
    step, decision, names = _decided(subject)
    for rule in decision.excluded:
        if rule.unknown:
            yield Issue(
                "note", f'The rule "{rule.because}" was NULL for {counted(rule.unknown, "option")}, which it kept.'
            )
    if decision.missing:
        criteria = listing([criterion.by for criterion in step.rank], last="or")
        who = listing([names[row] for row in decision.missing], most=5)
        yield Issue("note", f"{counted(len(decision.missing), 'option')} ranked last on a NULL {criteria}: {who}.")


def sentinels(subject: Subject) -> Iterator[Issue]:
    step, decision, names = _decided(subject)
    options = subject.execution.output(step.from_).result
    for criterion, origin in zip(step.rank, _criteria(subject, step), strict=True):
        values = to_json(options.values(origin.column))
        for found in placeholders(subject.facts, origin):
            chosen = [names[row] for row in decision.ranking[: decision.take] if values[row] in found.counts]
            if chosen and found.is_high == (criterion.order == "desc") and found.looks_the_part:
                yield Issue(
                    "warning",
                    f"{listing(chosen, most=5)} ranked first on a {origin.column} of "
                    f"{listing(list(found.counts), last='or')}, which looks like a placeholder: "
                    f"the next value is {figure(found.nearest)}.",
                    f"If it means unknown, make it NULL in {step.from_}.",
                )


def text_ranks(subject: Subject) -> Iterator[Issue]:
    step, _, _ = _decided(subject)
    for origin in _criteria(subject, step):
        if subject.facts.kind(origin) == "text" and not is_a_code(origin) and (form := form_of(subject.facts, origin)):
            name = origin.sql
            values = f"SELECT {name} FROM {quote(origin.table.name)} GROUP BY 1 ORDER BY"
            converted = form.sql.format(name)
            if subject.probe(f"{values} 1").rows != subject.probe(f"{values} {converted}, 1").rows:
                yield Issue(
                    "warning",
                    f"{origin} holds {form.kind}s as text, such as {shown(form.example)}, so {step.id} ranks them in "
                    "alphabetical order.",
                    f"Convert it in {step.from_}, or in a compute step with {converted}.",
                )


def ties(subject: Subject) -> Iterator[Issue]:
    step, decision, names = _decided(subject)
    chosen = set(decision.ranking[: decision.take])
    for tie in decision.ties:
        if not chosen.isdisjoint(tie) and not chosen.issuperset(tie):
            taken = listing([names[row] for row in tie if row in chosen], most=5)
            left = listing([names[row] for row in tie if row not in chosen], most=5)
            yield Issue(
                "warning",
                f"{len(tie):,} options tie at the cut-off: only the order of {step.option} put {taken} "
                f"ahead of {left}. Only a further criterion would separate them.",
            )
    if harmless := [row for tie in decision.ties if chosen.issuperset(tie) for row in tie]:
        who = listing([names[row] for row in harmless], most=5)
        yield Issue("note", f"{len(harmless):,} chosen options tie, and are in the order of {step.option}: {who}.")


def repeated_options(subject: Subject) -> Iterator[Issue]:
    step, decision, names = _decided(subject)
    chosen = Counter(names[row] for row in decision.ranking[: decision.take])
    if repeated := [name for name, count in chosen.items() if count > 1]:
        yield Issue(
            "warning",
            f"{listing(repeated, most=5)} came out more than once, because {step.from_} has several rows with the same "
            f"{step.option}.",
        )


def _criteria(subject: Subject, step: DecideStep) -> list[Origin]:
    options, table = subject.execution.output(step.from_).result, subject.tables.catalog()[step.from_]
    return [Origin.of(table, options.columns[options.position(criterion.by)]) for criterion in step.rank]


def _decided(subject: Subject) -> tuple[DecideStep, Decision, list[str]]:
    step, decision = subject.step, subject.output.decision
    assert isinstance(step, DecideStep) and decision is not None
    options = subject.execution.output(step.from_).result.values(step.option)
    return step, decision, [figure(option, exact=True) for option in options]
