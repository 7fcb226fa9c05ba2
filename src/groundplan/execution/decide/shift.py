"""How a decision differs from the one that the plan made before it was changed."""

from typing import Any

from groundplan.core.decision import Shift
from groundplan.core.flow import Execution, Output, Schedule
from groundplan.core.plan import DecideStep
from groundplan.core.result import to_json


def shift(step: DecideStep, output: Output, schedule: Schedule, earlier: Execution) -> Shift | None:
    """None if the earlier plan made no such decision. An answer step is the same one under any name."""
    plan = earlier.schedule.plan
    was = plan.find(step.id) or (plan.answer_step if step.id == schedule.plan.answer_step.id else None)
    if not isinstance(was, DecideStep) or was.option.lower() != step.option.lower() or was.id not in earlier.outputs:
        return None
    before = earlier.outputs[was.id]
    assert before.decision is not None and output.decision is not None
    old, new = (_named(each, step.option) for each in (before, output))
    old_choice, new_choice = (
        _named(before, step.option, before.decision.take or 1),
        _named(output, step.option, output.decision.take or 1),
    )
    return Shift(
        since=earlier.schedule.version,
        entered=[name for key, name in new_choice.items() if key not in old_choice],
        left=[name for key, name in old_choice.items() if key not in new_choice],
        reordered=[key for key in old if key in new] != [key for key in new if key in old],
        options=before.decision.options,
        excluded=len(before.decision.left_out),
    )


def _named(output: Output, option: str, most: int | None = None) -> dict[str, Any]:
    """By their text, since a list or a struct can name an option too."""
    return {str(name): name for name in to_json(output.result.values(option)[:most])}
