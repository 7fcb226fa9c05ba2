"""The warnings and errors that are new or gone."""

from collections.abc import Collection, Iterator

from groundplan.core.replay import Difference
from groundplan.core.run import Run
from groundplan.workspace.replay.rerun import Rerun

_OF_THE_CLOCK = {"stale_source"}  # which touching a file can settle


def compare_findings(run: Run, again: Rerun, left_aside: Collection[str]) -> Iterator[Difference | str]:
    """With a sentence for what is only context. A planner's doubts are no checks, and are left aside."""
    then, now = _findings(run), _findings(again.run)
    for (check, step), before in then.items():
        if step in again.kept or step in left_aside or (after := now.get((check, step), "")) == before:
            continue
        if (check, step) not in now:
            if before and step in again.execution.outputs:
                yield f"The check {check} did not run on {step}, so its finding is not confirmed."
        elif (before and after) or check in _OF_THE_CLOCK:
            yield f"The check {check} on {step} now finds{f': {after}' if after else ' nothing.'}"
        else:
            what = f"the finding {check} is {'new' if after else 'gone'}"
            yield Difference(step=step, what=what, before=before or None, after=after or None, level="data")
    finished = {each.step for each in run.latest_evidence}
    for (check, step), after in now.items():
        if after and (check, step) not in then and step in finished and step not in left_aside:
            yield f"The check {check} did not run on {step} then. It finds: {after}"


def _findings(run: Run) -> dict[tuple[str, str], str]:
    """For each check that ran on a step of the last plan, what it warned of."""
    last, said = len(run.plans), {}
    for record in (each for each in run.checks if each.plan == last and each.outcome != "not_run"):
        own = (f for f in run.findings if (f.check, f.step, f.plan) == (record.check, record.step, last))
        said[record.check, record.step] = " ".join(f.message for f in own if f.is_open and record.outcome == "found")
    return said
