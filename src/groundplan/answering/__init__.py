"""Writes the answer with no model. Every figure in a claim is filled in from the cell that it cites."""

from collections.abc import Sequence

from groundplan.answering.decision import write_decision
from groundplan.answering.writer import Writer
from groundplan.core.plan import DecideStep, Plan
from groundplan.core.run import Answer, Evidence, Finding

ROWS_IN_TEXT = 10


def write_answer(plan: Plan, evidence: Sequence[Evidence], findings: Sequence[Finding]) -> Answer:
    """From the last plan and the evidence of every version, oldest first."""
    step, writer = plan.answer_step, Writer(evidence)
    rows = writer.evidence(step.id)
    if caveats := [finding for finding in findings if finding.is_open]:
        for finding in caveats:
            writer.say(f"Caveat: {finding.message}")
        writer.say("")
    if isinstance(step, DecideStep):
        first = next((each for each in evidence if each.step == step.id), rows)
        write_decision(writer, step, first, ROWS_IN_TEXT)
    else:
        _write_rows(writer, rows, step.goal)
    return Answer(text=writer.text, columns=rows.columns, rows=rows.rows, claims=writer.claims)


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
