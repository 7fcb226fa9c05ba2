"""The record of how a run went: where its plan came from, its re-plans, and what it rested on."""

import difflib
import json
from dataclasses import dataclass

from groundplan.core.result import figure
from groundplan.core.run import Replan, Run
from groundplan.core.told import described, moment
from groundplan.core.tools import ToolCall
from groundplan.core.words import counted, listing
from groundplan.report.links import Facts, facts
from groundplan.report.standing import person
from groundplan.report.steps import wording
from groundplan.report.tables import cut

_BY = {
    "data": "a repair that the data proves",
    "model": "a change by the model",
    "engine": "a change by the engine",
}
_PLANNERS = {
    "supplied": "The plan was supplied by the caller.",
    "playbook": "The plan comes from a playbook.",
    "rules": "The plan was compiled from the question by rules, with no model.",
    "model": "The plan was written or chosen by a language model.",
}
_WRITERS = {"engine": "The engine, from the evidence", "model": "A language model"}
_SEAL = "It seals the stored run, not this file. To check it: groundplan audit verify --head HASH"
_LONGEST_MESSAGE = 20_000


@dataclass(frozen=True)
class Change:
    title: str
    facts: Facts
    diff: list[str]
    """The lines of the step that were removed and added, after `- ` and `+ `."""


@dataclass(frozen=True)
class Sent:
    title: str
    messages: list[tuple[str, str]]


def origin(run: Run) -> Facts:
    plan = run.plans[-1]
    values = {"as_of": run.as_of, **plan.arguments}
    return facts(
        (
            "Origin",
            " ".join(filter(None, [_PLANNERS.get(run.planner or ""), plan.name and f"Its name is {plan.name}."])),
        ),
        ("From a cache", f"It was first made on {moment(run.plan_cached.at)}." if run.plan_cached else None),
        ("Purpose", plan.description),
        ("Parameters", ", ".join(f"${name} = {figure(value, exact=True)}" for name, value in values.items())),
    )


def changes(run: Run) -> list[Change]:
    return [
        Change(
            f"Plan {each.plan} changed {each.step}: {_BY[each.by]}",
            facts(("Why", each.reason), ("Before", each.before), ("After", each.after), ("To settle it", each.setting)),
            _diff(run, each),
        )
        for each in run.replans
    ]


def _diff(run: Run, change: Replan) -> list[str]:
    steps = [plan.find(change.step) for plan in run.plans[change.plan - 2 : change.plan]]
    if len(steps) < 2:
        return []
    before, after = (wording(step).splitlines() if step else [] for step in steps)
    lines = list(difflib.unified_diff(before, after, n=0))[2:]
    return [f"{each[0]} {each[1:]}" for each in lines if each[0] != "@"]


def provenance(run: Run) -> Facts:
    known, seal, usage = run.provenance, run.seal, run.usage
    book = known and known.playbook
    models = listing(list(dict.fromkeys(call.model for call in run.calls)))
    tokens = f"{usage.input_tokens:,} tokens read and {usage.output_tokens:,} written"
    calls = f"{counted(len(run.calls), 'call')} to {models}, {tokens}." if run.calls else None
    silence = "No model replied." if run.exchanges else "Nothing was sent to one." if known else "No call is recorded."
    tools = [_called(each.step, each.call) for each in run.latest_evidence if each.call]
    return facts(
        ("Run", f"{run.id}, started {moment(run.started)} by {person(run.user)}; took {usage.seconds:.2f} s"),
        ("Release", f"Groundplan {known.release}" if known else "Not recorded, nor are the versions of what it read."),
        ("Access policy version", known.policy if known else None),
        ("Playbook", f"{book.name}, version {book.version} ({book.digest})" if book else None),
        ("Source versions", [f"{name}: {version}" for name, version in known.sources.items()] if known else None),
        ("Tools", tools),
        ("Language model", calls or silence),
        ("Answer written by", _WRITERS[run.answer.writer] if run.answer else None),
        ("Audit seal", [f"Entry {seal.entry} of the audit log", seal.hash, _SEAL] if seal else "This run has none."),
    )


def _called(step: str, call: ToolCall) -> str:
    reply = f", reply {call.reply}" if call.reply else ""
    return f"{step}: {call.tool}, {described(call)}, definition {call.version}{reply}"


def exchanges(run: Run) -> list[Sent]:
    found = []
    for number, each in enumerate(run.exchanges, 1):
        turns = [("Its earlier reply" if at % 2 else "Message", turn) for at, turn in enumerate(each.turns)]
        schema = [("Form asked of the reply", json.dumps(each.reply_schema))] if each.reply_schema else []
        messages = [("Instructions", each.instructions), *turns, *schema, ("Reply", each.reply or "(none)")]
        messages += [("Failure", each.failure)] if each.failure else []
        title = f"Request {number}, to {each.model}: {each.purpose}"
        found.append(Sent(title, [(name, cut(text, _LONGEST_MESSAGE)) for name, text in messages]))
    return found


def ways_on(run: Run) -> Facts:
    """What would help a question that the rules could not settle."""
    if not (unsettled := run.unsettled):
        return []
    return facts(
        ("Possible readings", unsettled.readings),
        *((f"“{word}” might mean", listing(places, last="or")) for word, places in unsettled.choices.items()),
        ("Nearest plan, not run", unsettled.draft.description if unsettled.draft else None),
        ("Can be answered here", unsettled.suggestions),
    )
