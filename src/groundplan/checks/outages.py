"""`gap` and `fallback`: what a source's failure has kept from the answer, or put in its place."""

from collections.abc import Iterator

from groundplan.core.flow import Execution
from groundplan.core.plan import CypherStep, SqlStep, Step
from groundplan.core.protocols import Door
from groundplan.core.run import Finding
from groundplan.core.words import listing


def findings(execution: Execution, door: Door) -> Iterator[Finding]:
    schedule, told = execution.schedule, set()

    def warning(check: str, step: Step, message: str, hint: str) -> Finding:
        return Finding(check=check, step=step.id, plan=schedule.version, severity="warning", message=message, hint=hint)

    for step in schedule.steps:
        output = execution.outputs.get(step.id)
        if cause := execution.gaps.get(step.id) or (output and output.gap):
            message = f"This answer is partial. {_missing(step, execution)} {cause}"
            yield warning("gap", step, message, "Ask again when the source is back.")
        source = output.source if output and isinstance(step, SqlStep | CypherStep) else None
        if source and source in door.on_fallback and source not in told:
            told.add(source)
            saved = door.view(source).modified()
            age = f"was last changed on {saved:%Y-%m-%d} at {saved:%H:%M} UTC" if saved else "may be behind it"
            message = f"The fallback of {source} was read in its place, and {age}. {door.on_fallback[source]}"
            yield warning("fallback", step, message, "Ask again when the source is back.")


def _missing(step: Step, execution: Execution) -> str:
    which = f"The step {step.id}" + (f" ({' '.join(step.goal.split()).rstrip('.')})" if step.goal else "")
    if step.id not in execution.gaps:
        return f"{which} searched only some of its sources."
    later = [each.id for each in execution.schedule.steps if each.id in execution.schedule.downstream(step.id)][1:]
    if step.id in execution.outputs and later:
        return f"{which} could not be read, so {listing(later)} went on as if it had no rows."
    return f"{which} could not be read" + (f", so {listing(later)} did not run." if later else ".")
