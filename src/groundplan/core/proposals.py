"""Which calls a run proposes, and how its answer says so."""

from groundplan.core.effects import Effect, exact_json
from groundplan.core.run import Run
from groundplan.core.words import clipped

LEAD = "Proposed, and not done by this run:"
_LONGEST_ARGUMENTS = 600


def calls_in(run: Run) -> list[Effect]:
    """Those of the last plan, in the order that it lists them."""
    calls = {each.step: each.call for each in run.latest_evidence}
    names = run.plans[-1].ids if run.plans else ()
    return [Effect(step=name, call=call) for name in names if (call := calls.get(name)) and call.side_effects]


def proposal(effect: Effect) -> str:
    """A line of the answer. That is sealed, so it must stay true whatever becomes of the call."""
    arguments = clipped(exact_json(effect.call.arguments), _LONGEST_ARGUMENTS)
    return f"{LEAD} call {effect.call.tool} with {arguments}. Only approving the run makes the call."


def is_own_to_approve(run: Run) -> bool:
    """Whether it is the owner's, and waits for nothing but a yes to its calls, which are one reason between them."""
    return run.user is None and bool(run.effects) and len(run.held_because) == 1
