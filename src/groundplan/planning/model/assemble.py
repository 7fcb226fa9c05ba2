"""Makes a plan of a model's reply. Every fault is a PlanError, in words that the model can act on."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from groundplan.core.errors import GroundplanError, PlanError, RunError
from groundplan.core.flow import Request, work_of
from groundplan.core.model import validated
from groundplan.core.plan import (
    MAX_QUERY,
    ComputeStep,
    CypherStep,
    DecideStep,
    Expect,
    Plan,
    QueryStep,
    RetrievalStep,
    SearchStep,
    SqlStep,
    Step,
    ToolStep,
)
from groundplan.core.protocols import Door
from groundplan.core.words import clipped, did_you_mean
from groundplan.planning.actions import check_acts_no_further
from groundplan.planning.model.definitions import with_definitions
from groundplan.planning.model.reply import Reply, is_cypher
from groundplan.planning.playbooks import choices_at
from groundplan.planning.schedule import references_of, schedule
from groundplan.sql.guard import guard
from groundplan.sql.parse import parse
from groundplan.sql.steps import step_query
from groundplan.sql.tables import tables_used

_CLOCK = re.compile(r"'now'|\bcurrent_(date|timestamp)\b|\b(now|today)\(\)", re.IGNORECASE)
_CYPHER_CLOCK = re.compile(r"\b((local)?(date|datetime|timestamp)|current_(date|timestamp))\(\s*\)", re.IGNORECASE)
_MATCHES = re.compile(r"\b(match|create|merge|call|load)\b", re.IGNORECASE)  # the others are for the guard to refuse


def made_whole(reply: Reply, request: Request) -> Request:
    """A follow-up as the model understood it or, if it does not say, joined to the question before it."""
    if not request.earlier:
        return request
    question = " ".join((reply.read_as or "").split()) or f"{request.earlier[-1].question} Then: {request.question}"
    return replace(request, question=clipped(question, MAX_QUERY), earlier=(), last_plan=None)


def first_plan(reply: Reply, request: Request, playbooks: Sequence[Plan], rules: Sequence[str], door: Door) -> Plan:
    if reply.playbook:
        return _from_playbook(reply, request, playbooks, door)
    steps = list(reply.steps) or [_only_step(reply, door)]
    fields: dict[str, Any] = {
        "question": request.question,
        "description": reply.reading,
        "answer": reply.answer,
        "steps": steps,
    }
    plan = _checked({**fields, "params": {**request.params, **reply.params}}, request.params, request, door)
    _check_tools(plan, door.tools.listed)
    used = {ref.key for step in plan.steps for ref in references_of(step, door)}
    if unused := next((name for name in request.params if name.lower() not in used), None):
        raise PlanError(f"The caller set the parameter {unused}, but no step uses ${unused}.")
    plan = with_definitions(plan, reply.uses or (), rules, door)
    # Adapting a playbook is no way round its review.
    borrows = any(playbook.review and _queries(playbook) & _queries(plan) for playbook in playbooks)
    return plan.model_copy(update={"review": "required"}) if borrows else plan


def _queries(plan: Plan) -> set[str]:
    return {" ".join(step.query.split()) for step in plan.steps if isinstance(step, SqlStep | CypherStep | ComputeStep)}


def next_plan(reply: Reply, old: Plan, authored: bool, request: Request, rules: Sequence[str], door: Door) -> Plan:
    """In an `authored` plan, which a person wrote, the safeguards and the parameters' values are not the model's."""
    if not (reply.steps or reply.query):
        raise PlanError("Reply with steps, keep, look or cannot.")
    steps = _with_kept(list(reply.steps) or [_only_step(reply, door)], reply.answer, old)
    fields: dict[str, Any] = old.model_dump() | {"steps": steps, "description": reply.reading or old.description}
    fields["params"] = fields["params"] | reply.params | (fields["params"] if authored else {})
    answer = old.answer_step.id
    still_there = any(isinstance(step, Mapping) and step.get("id") == answer for step in steps)
    fields["answer"] = reply.answer or (answer if still_there and answer != old.steps[-1].id else None)
    plan = _checked(fields, request.params, request, door)
    for step in old.steps:
        if isinstance(step, RetrievalStep) and (again := plan.find(step.id)) and again.kind == step.kind:
            plan = plan.with_step(again.model_copy(update={"optional": step.optional}))
        if (again := plan.find(step.id)) and work_of(again) == work_of(step) | {"accept": {}}:
            plan = plan.with_step(again.model_copy(update={"accept": step.accept}))
        if authored and _safeguards(step) not in (_safeguards(None), _safeguards(plan.find(step.id))):
            raise PlanError(
                f"The step {step.id} must stay, with `expect` and `exclude` as the plan's author wrote them."
            )
    _check_tools(plan, [*door.tools.listed, *tools_of(old)])
    check_acts_no_further(plan, old, authored, door.tools)
    claimed = old.definitions if reply.uses is None else reply.uses
    return plan if authored else with_definitions(plan, claimed, rules, door)


def tools_of(plan: Plan) -> list[str]:
    return [step.tool for step in plan.steps if isinstance(step, ToolStep)]


def _check_tools(plan: Plan, known: Sequence[str]) -> None:
    """The owner has `python` unasked, but a model only where the configuration lists it."""
    for name in (name for name in tools_of(plan) if name not in known):
        raise PlanError(f"There is no tool {name}.{did_you_mean(name, known)}")


def _safeguards(step: Step | None) -> tuple[object, object]:
    return step.expect if step else Expect(), step.exclude if isinstance(step, DecideStep) else ()


def _only_step(reply: Reply, door: Door) -> dict[str, Any]:
    if not reply.query:
        raise PlanError("There is no plan yet. Reply with one.")
    kind = (
        "cypher" if door.graphs and (is_cypher(reply.query) or reply.source in door.graphs or not door.names) else "sql"
    )
    return {"id": "result", "kind": kind, "source": reply.source, "query": reply.query.strip()}


def _with_kept(steps: list[Any], answer: str | None, old: Plan) -> list[Any]:
    changed = {str(step.get("id")): step for step in steps if isinstance(step, Mapping)}
    if len(changed) == len(steps) and not answer and changed.keys() <= set(old.ids) - {old.answer_step.id}:
        steps = [changed.get(name, name) for name in old.ids]  # it sent only the steps that it changed
    for name in (step for step in steps if isinstance(step, str) and old.find(step) is None):
        raise PlanError(f"There is no step {name} to keep.{did_you_mean(name, old.ids)}")
    return [kept.model_dump() if isinstance(step, str) and (kept := old.find(step)) else step for step in steps]


def _from_playbook(reply: Reply, request: Request, playbooks: Sequence[Plan], door: Door) -> Plan:
    named = {playbook.name or "": playbook for playbook in playbooks}
    if (name := reply.playbook or "") not in named:
        raise PlanError(f"There is no playbook {name}.{did_you_mean(name, named)}")
    plan = _filled(named[name], {**reply.params, **request.params})
    for param, value in plan.arguments.items():
        is_usual = value == named[name].arguments.get(param)  # such as "all"
        if param in reply.params and not is_usual and (path := plan.params[param].values):
            choices = choices_at(door, plan.params[param], plan)
            known = [str(each) for spellings in choices.values() for each in spellings]
            for given in map(str, value if isinstance(value, list) else [value]):
                if given not in known:
                    raise PlanError(f"{given} is not a value of {path}.{did_you_mean(given, known)}")
    return plan.model_copy(update={"question": request.question})


def _filled(plan: Plan, arguments: Mapping[str, Any]) -> Plan:
    try:
        return plan.with_arguments(arguments)
    except GroundplanError as error:
        raise PlanError(str(error)) from None


def _checked(fields: Mapping[str, Any], arguments: Mapping[str, Any], request: Request, door: Door) -> Plan:
    plan = _filled(validated(Plan, fields, "The plan", PlanError), arguments)
    for step in plan.steps:
        if _reads_the_clock(step) and request.as_of != date.today():
            raise PlanError(f"The step {step.id} reads the clock, but today is {request.as_of} here. Write $as_of.")
    for step in (step for step in plan.steps if isinstance(step, SearchStep) and not door.documents.names):
        raise PlanError(f"The step {step.id} is a search, but there are no documents.")
    for step in (step for step in plan.steps if isinstance(step, CypherStep) and not door.graphs):
        raise PlanError(f"The step {step.id} is Cypher, but there is no graph.")
    for step in (step for step in plan.steps if isinstance(step, SqlStep) and door.graphs and not door.names):
        raise PlanError(f"The step {step.id} is SQL, but there are no tables. A graph takes a cypher step.")
    ordered = schedule(plan, 0, request.as_of, door)
    reading = (step for step in plan.steps if _reads_a_source(step, door))
    if not any(plan.answer_step.id in ordered.downstream(step.id) for step in reading):
        raise PlanError(
            f"The answer step {plan.answer_step.id} draws on no table or document. An answer must come from the data."
        )
    return plan


def _reads_the_clock(step: Step) -> bool:
    if isinstance(step, CypherStep):
        return bool(_CYPHER_CLOCK.search(step.query))
    return isinstance(step, QueryStep) and bool(_CLOCK.search(step_query(step)))


def _reads_a_source(step: Step, door: Door) -> bool:
    if isinstance(step, CypherStep):
        return bool(_MATCHES.search(step.query))
    if isinstance(step, ToolStep):
        with suppress(RunError):
            return door.tools.spec(step.tool).kind != "python"  # whose code is the model's own
        return True
    if not isinstance(step, SqlStep):
        return isinstance(step, SearchStep)
    with suppress(RunError):  # a bad query is for approval to report, where it leaves a record
        query = parse(step.query, door.source(step.source).dialect)
        guard(query)
        return bool(tables_used(query))
    return True
