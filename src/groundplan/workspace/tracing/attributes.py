"""What spans say. `measures_of` and the `of_` functions give no text of a user's, a model's or a source's."""

import json

from groundplan.core.events import Checked, Event, Exchanged, Finished, ModelCalled, Planned, Replanned
from groundplan.core.plan import Plan, Step
from groundplan.core.run import Run
from groundplan.core.stages import Stage

Attributes = dict[str, str | int | float | bool]
_PROVIDERS = {"google": "gcp.gemini"}  # where the GenAI conventions have another name


def of_step(step: Step, plan: Plan) -> Attributes:
    """By its position, since a planner makes a step's id from the question's words."""
    return {"groundplan.step.kind": step.kind, "groundplan.step.number": plan.steps.index(step) + 1}


def of_model(stage: Stage) -> Attributes:
    provider = str(stage.facts["provider"])
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
        "gen_ai.request.model": (stage.subject or "").removeprefix(f"{provider}:"),
    }


def measures_of(event: Event) -> Attributes:
    """For the span in which the event happens."""
    match event:
        case ModelCalled(call=call):
            return {"gen_ai.usage.input_tokens": call.input_tokens, "gen_ai.usage.output_tokens": call.output_tokens}
        case Checked(checks=checks) if checks:
            not_run = sum(each.outcome == "not_run" for each in checks)
            return {"groundplan.check.ran": len(checks) - not_run, "groundplan.check.not_run": not_run}
        case Finished(run=run):
            return _of_run(run)
    return {}


def _of_run(run: Run) -> Attributes:
    claims = run.answer.claims if run.answer else []
    measures = {
        "groundplan.run.follows": run.follows,
        "groundplan.run.review": run.review,
        "groundplan.run.planner": run.planner,
        "groundplan.run.open_findings": sum(finding.is_open for finding in run.findings),
        "groundplan.run.claims": len(claims),
        "groundplan.run.verified_claims": sum(claim.verified for claim in claims),
        "groundplan.run.confidence": run.answer.confidence if run.answer else None,
    }
    return {key: value for key, value in measures.items() if isinstance(value, str | int | float)}


def step_content(step: Step) -> dict[str, str | None]:
    return {"groundplan.step.id": step.id, "groundplan.step.text": step.model_dump_json(exclude_defaults=True)}


def content_of(event: Event) -> dict[str, str | None]:
    match event:
        case Planned(plan=plan) | Replanned(plan=plan):
            return {"groundplan.plan.name": plan.name}
        case Exchanged(exchange=sent):
            turns = [_message("assistant" if at % 2 else "user", turn) for at, turn in enumerate(sent.turns)]
            return {
                "gen_ai.system_instructions": json.dumps([{"type": "text", "content": sent.instructions}]),
                "gen_ai.input.messages": json.dumps(turns),
                "gen_ai.output.messages": sent.reply and json.dumps([_message("assistant", sent.reply)]),
            }
        case Finished(run=run):
            said = run.answer.text if run.answer else run.reason
            return {"groundplan.question": run.question, "groundplan.answer": said, "user.name": run.user}
    return {}


def _message(role: str, text: str) -> dict[str, object]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
