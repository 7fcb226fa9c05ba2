"""Resolves a plan's references, which give the order of its steps."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date
from graphlib import CycleError, TopologicalSorter

from groundplan.core.errors import PlanError, RunError
from groundplan.core.flow import Schedule
from groundplan.core.plan import ComputeStep, DecideStep, ExtractStep, Plan, SqlStep, Step, ToolStep
from groundplan.core.protocols import Door
from groundplan.core.reference import Reference
from groundplan.core.words import did_you_mean
from groundplan.sql.parse import parse
from groundplan.sql.steps import step_query, step_references
from groundplan.sql.tables import tables_used


def schedule(plan: Plan, version: int, as_of: date, door: Door) -> Schedule:
    """Raises one PlanError that lists every unknown reference, or shows a cycle."""
    needs, problems = {}, []
    params = {name.lower(): name for name in (*plan.params, "as_of")}
    for step in plan.steps:
        found = references_of(step, door)
        whole = [each for each in found if _is_whole_step(each, step, plan, params)]
        found = [each for each in found if each not in whole]
        for reference in found:
            if reference.column is None and reference.name.lower() not in params:
                hint = f" Write a step's column as {reference}.column." if plan.find(reference.name) else ""
                hint = hint or did_you_mean(str(reference), (f"${name}" for name in params.values()))
                problems.append(f"  step {step.id}: {reference} is not a parameter.{hint}")
        named = [each.name for each in (*found, *whole) if each.column or each in whole]
        named += _steps_named(step, plan)
        for name in named:
            if plan.find(name) is None:
                others = (other for other in plan.ids if other != step.id)
                problems.append(f"  step {step.id}: there is no step {name}.{did_you_mean(name, others)}")
        needs[step.id] = tuple(dict.fromkeys(needed.id for name in named if (needed := plan.find(name))))
    problems += _waiting_on_effects(plan, needs, door)
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as cycle:
        problems.append(f"  these steps need each other in a cycle: {' -> '.join(reversed(cycle.args[1]))}.")
    if problems:
        raise PlanError("\n".join(["The plan is not valid:", *dict.fromkeys(problems)]))
    return Schedule(plan, version, as_of, tuple(sorted(plan.steps, key=lambda step: order.index(step.id))), needs)


def references_of(step: Step, door: Door) -> list[Reference]:
    with suppress(RunError):  # a bad source or bad syntax is for approval to report
        return step_references(step, door.source(step.source).dialect if isinstance(step, SqlStep) else "duckdb")
    return []


def _waiting_on_effects(plan: Plan, needs: Mapping[str, Collection[str]], door: Door) -> Iterator[str]:
    for step in (step for step in plan.steps if isinstance(step, ToolStep)):
        with suppress(RunError):  # an unknown tool is for approval to report
            for other in (other for other in needs if step.id in needs[other]):
                if door.tools.spec(step.tool).side_effects:
                    yield (
                        f"  step {other}: it cannot use {step.id}, since {step.tool} has side effects and is called "
                        "only once the run is approved."
                    )


def _is_whole_step(reference: Reference, step: Step, plan: Plan, params: Collection[str]) -> bool:
    """Only a tool takes all of a step's rows. A parameter of the same name comes first."""
    is_bare = reference.column is None and reference.name.lower() not in params
    return is_bare and isinstance(step, ToolStep) and plan.find(reference.name) is not None


def _steps_named(step: Step, plan: Plan) -> Iterator[str]:
    yield from (earlier for _, earlier, _ in step.expect.coverage)
    if isinstance(step, DecideStep | ExtractStep):
        yield step.from_
    if isinstance(step, ComputeStep | DecideStep):
        with suppress(RunError):
            yield from (use.name for use in tables_used(parse(step_query(step), "duckdb")) if plan.find(use.name))
