"""Makes the calls of a run that is being approved, each at most once."""

import threading

from groundplan.core.effects import Effect
from groundplan.core.errors import Conflict, GroundplanError, RunError
from groundplan.core.result import to_json
from groundplan.core.run import Run
from groundplan.core.tools import MaybeMade, Tools
from groundplan.policy.door import ScopedDoor
from groundplan.workspace.wiring import Parts


def approve_and_call(parts: Parts, run: Run, user: str | None, comment: str) -> None:
    """The store gives a run one verdict, and only whoever wrote it goes on to the calls.

    Each call's entry is written with the verdict or the outcome before it, so none is ever `not_made` and yet next.
    """
    tools = _tools_for(parts, run)
    parts.store.review(run.id, "approved", user, comment, first=run.effects[0])
    for number, effect in enumerate(run.effects, 1):
        ended = _made(tools, effect)
        following = next(iter(run.effects[number:]), None) if ended.state == "made" else None
        if not parts.store.end_call(run.id, number, ended, user, following):
            return


def _tools_for(parts: Parts, run: Run) -> Tools:
    """The asker's, as they are now. What would stop any call is raised here, before the verdict is spent."""
    try:
        # Nothing cancels it: a call that is cut off may or may not have taken effect.
        tools = ScopedDoor(parts.estate, run.user, lambda _: None, threading.Event()).tools
        for call in (each.call for each in run.effects):
            now = tools.proposed(call.tool, call.arguments)
            if (now.version, now.side_effects) != (call.version, True):
                raise RunError(f"The definition of the tool {call.tool} has changed since.")
    except RunError as error:
        kind = type(error) if error.status == "denied" else Conflict
        advice = "No call was made. Put that right, or reject the run and ask again."
        raise kind(f"The run {run.id} cannot be approved. {error} {advice}") from None
    return tools


def _made(tools: Tools, effect: Effect) -> Effect:
    try:
        result, _ = tools.call(effect.call, approved=True)
    except GroundplanError as error:
        never_left = isinstance(error, RunError) and not isinstance(error, MaybeMade)
        return effect.model_copy(update={"state": "not_made" if never_left else "unknown", "reason": str(error)})
    given = {"columns": list(result.columns), "rows": to_json(list(result.rows)), "truncated": result.truncated}
    return effect.model_copy(update={"state": "made", **given})
