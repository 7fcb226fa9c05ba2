"""Writes the answer with no model. Every figure in a claim is filled in from the cell that it cites."""

from typing import Literal

from groundplan.answering.cached import write_cached
from groundplan.answering.coverage import write_coverage
from groundplan.answering.decision import write_decision
from groundplan.answering.passages import write_extractions, write_quotes
from groundplan.answering.writer import Writer
from groundplan.core.digest import definitions_text
from groundplan.core.plan import DecideStep, ExtractStep, SearchStep, SqlStep
from groundplan.core.proposals import calls_in, proposal
from groundplan.core.run import ROWS_IN_TEXT, Answer, Evidence, Run


def write_answer(run: Run) -> Answer:
    writer = begin_answer(run)
    write_result(writer, run)
    write_reading(writer, run)
    return finish_answer(run, writer, "engine")


def write_result(writer: Writer, run: Run) -> None:
    step = run.plans[-1].answer_step
    if any(each.step == step.id for each in calls_in(run)):
        return  # the answer began with it
    if isinstance(step, DecideStep):
        write_decision(writer, step, _first_choice(run, step), ROWS_IN_TEXT)
    elif isinstance(step, SearchStep):
        write_quotes(writer, run)
    elif isinstance(step, ExtractStep):
        label = " ".join((step.goal or "The value").split()).rstrip(".:")
        writer.claim(f"{label}: ", writer.cell(writer.evidence(step.id), 0, 0), ".")
    else:
        _write_rows(writer, writer.evidence(step.id), step.goal)


def write_reading(writer: Writer, run: Run) -> None:
    """Where no person wrote the plan. A look-up has no reading but the question itself."""
    plan = run.plans[-1]
    is_compiled = run.planner == "rules" and any(isinstance(step, SqlStep) for step in plan.steps)
    if plan.description and (is_compiled or run.planner == "model"):
        writer.say("")
        writer.say(f"Read as: {' '.join(plan.description.split())}")


def begin_answer(run: Run) -> Writer:
    """Whoever writes an answer, it leads with the open findings, and with the calls that it only proposes."""
    writer = Writer(run.latest_evidence)
    caveats = [f"Caveat: {finding.message}" for finding in run.findings if finding.is_open]
    for line in (leading := [*caveats, *map(proposal, calls_in(run))]):
        writer.say(line)
    if leading:
        writer.say("")
    return writer


def finish_answer(run: Run, writer: Writer, by: Literal["engine", "model"]) -> Answer:
    result = writer.evidence(run.plans[-1].answer_step.id)
    write_extractions(writer, run)
    write_coverage(writer, run)
    write_cached(writer, run)
    if definitions := definitions_text(run.plans[-1]):
        writer.say(f"\nDefinitions used:\n{definitions}")
    return Answer(
        text=writer.text.rstrip("\n"),
        columns=result.columns,
        rows=result.rows,
        passages=writer.passages,
        claims=writer.claims,
        writer=by,
    )


def _first_choice(run: Run, step: DecideStep) -> list[object]:
    """The options that the step chose under the earliest plan that finished it and named them the same way."""
    for evidence in run.evidence:
        then = run.plans[evidence.plan - 1].find(step.id)
        if evidence.step == step.id and isinstance(then, DecideStep) and then.option == step.option:
            column = evidence.position(step.option)
            return [row[column] for row in evidence.rows]
    return []


def _write_rows(writer: Writer, evidence: Evidence, goal: str | None) -> None:
    count, columns = len(evidence.rows), range(len(evidence.columns))
    heading = goal and " ".join(goal.split()).rstrip(".:")
    if count == 0:
        writer.say(f"{heading}: no rows match." if heading else "No rows match.")
    elif count == 1 and len(columns) == 1:
        label = writer.label(evidence, 0)
        writer.claim(heading or label[:1].upper() + label[1:], ": ", writer.cell(evidence, 0, 0), ".")
    elif count == 1:
        writer.claim(heading or "The result", ": ", *writer.facts(evidence, 0, columns), ".")
    else:
        shown = f", the first {ROWS_IN_TEXT} shown" if count > ROWS_IN_TEXT else ""
        writer.say(f"{heading or 'The result'} ({count:,} rows{shown}):")
        for row in range(min(count, ROWS_IN_TEXT)):
            facts = writer.facts(evidence, row, columns[1:])
            writer.claim(
                writer.cell(evidence, row, 0, exact=bool(facts)), *([": ", *facts] if facts else []), ".", lead="- "
            )
