"""Says where an answer rests on only part of the data, because its reader may not see the rest."""

from groundplan.answering.writer import Writer
from groundplan.core.plan import SearchStep
from groundplan.core.run import Run
from groundplan.core.words import listing


def write_coverage(writer: Writer, run: Run) -> None:
    plan, reader = run.plans[-1], run.user or "this workspace"
    parts: dict[str, dict[str, None]] = {"rows of": {}, "documents in": {}}
    for evidence in run.latest_evidence:
        what = "documents in" if isinstance(plan.find(evidence.step), SearchStep) else "rows of"
        parts[what] |= dict.fromkeys(evidence.partial)
    lines = [f"It covers only the {what} {listing(list(n))} that {reader} may see." for what, n in parts.items() if n]
    if masked := writer.evidence(plan.answer_step.id).masked:
        lines.append(f"For {reader}, {listing(masked)} {'is' if len(masked) == 1 else 'are'} masked.")
    if lines:
        writer.say("")
        writer.say(" ".join(lines).replace("It covers", "This answer covers", 1))
