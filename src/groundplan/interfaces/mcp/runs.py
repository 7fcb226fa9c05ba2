"""A run as an agent reads it: what puts it in doubt, then the answer, then as much evidence as there is room for."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from groundplan.core.errors import NotFound
from groundplan.core.paging import fitting
from groundplan.core.plan import Plan
from groundplan.core.run import Cite, Claim, Evidence, Run
from groundplan.core.words import counted, did_you_mean, listing, without_flags
from groundplan.core.yamltext import as_yaml
from groundplan.interfaces.mcp.evidence import Window, step_result, text_of
from groundplan.interfaces.mcp.results import Action, Change, Found, RunResult, Sentence, StepResult, Verdicts

if TYPE_CHECKING:
    from groundplan.workspace.agent import Agent

SEES_LESS = "Some of this user's sources may not go to an agent, and were left out."
_OF_THE_ANSWER, _OF_OTHERS = Window(30, 6000, 600), Window(5, 1000, 300)
_FOR_OTHERS, _FOR_ANSWER, _FOR_FINDINGS, _FOR_PLAN, _FOR_CLAIMS, _LINE = 8000, 6000, 6000, 12_000, 16_000, 1000
_MOST_NOTICES, _MOST_CITES = 10, 6
_NEXT = {
    "qualified": "Follow the hints and run it again, or pass the findings on with the answer.",
    "unanswered": "Read describe_tables and write a plan for run_plan, or say that the sources do not hold it.",
    "denied": "Only a query that reads, on what describe_catalog lists, can run. No wording of a plan widens that.",
    "failed": "Mend the step that is named, and call run_plan again. describe_tables has the names.",
}


def in_brief(agent: "Agent", run: Run, *, with_plan: bool = False) -> RunResult:
    checks = [each for each in run.checks if each.plan == len(run.plans)]
    failed = {each.check for each in checks if each.outcome != "passed"}
    evidence, left = _evidence(agent, run, _known(run, with_plan))
    told = _standing(agent, run)
    update = {
        "caveats": told.caveats + [f"No room for the steps {listing(left, 30)}. read_run has them."] * bool(left),
        "next": _NEXT.get(run.status),
        "read_as": run.read_as and text_of(agent, run.read_as, _LINE),
        "planner": None if run.planner == "supplied" else run.planner,
        "as_of": run.as_of,
        "answer": run.answer and text_of(agent, run.answer.text, _FOR_ANSWER),
        "confidence": run.answer and run.answer.confidence,
        "evidence": evidence,
        "checks_passed": list(dict.fromkeys(each.check for each in checks if each.check not in failed)),
        "plan": plan_text(agent, run.plans[-1]) if with_plan and run.plans else None,
    }
    return told.model_copy(update=update)


def one_step(agent: "Agent", run: Run, step: str, window: Window) -> RunResult:
    steps = {each.step.lower(): each for each in run.latest_evidence}
    if (evidence := steps.get(step.lower())) is None:
        known = [each.step for each in steps.values()]
        raise NotFound(f"The run {run.id} has no results of a step {step}.{did_you_mean(step, known)}")
    result = step_result(agent, evidence, window, None if window.offset else evidence.query)
    return _standing(agent, run).model_copy(update={"replans": [], "evidence": [result]})


def verdicts(agent: "Agent", run: Run, claims: list[Claim]) -> Verdicts:
    """A sentence can agree with evidence that is itself in doubt."""
    caveats = [*_review(run), *(f"Open finding: {each.message}" for each in run.findings if each.is_open)]
    caveats += [f"The run is {run.status}, and has no answer."] * (run.answer is None)
    sentences = [_sentence(agent, run, claim) for claim in sorted(claims, key=lambda claim: claim.verified)]
    taken, wrong = fitting(sentences, _FOR_CLAIMS), sum(not claim.verified for claim in claims)
    cut = f"{len(taken):,} of {counted(len(claims), 'sentence')}, of which {wrong:,} are not verified"
    return Verdicts(
        verified=not wrong,
        caveats=_few(agent, caveats, "caveat"),
        shown=cut if len(taken) < len(claims) else None,
        claims=taken,
    )


def plan_text(agent: "Agent", plan: Plan) -> str:
    return text_of(agent, as_yaml(plan.model_dump(mode="json", exclude_defaults=True)), _FOR_PLAN)


def _standing(agent: "Agent", run: Run) -> RunResult:
    def said(text: str | None) -> str | None:
        return text and text_of(agent, text, _LINE)

    standing = sorted((each for each in run.findings if not each.resolved), key=lambda each: not each.is_open)
    findings = [
        Found(severity=f.severity, check=f.check, step=f.step, message=said(f.message), hint=said(f.hint))
        for f in standing
    ]
    changes = [
        Change(step=c.step, by=c.by, reason=said(c.reason), before=said(c.before), after=said(c.after))
        for c in run.replans
    ]
    found, made = fitting(findings, _FOR_FINDINGS), fitting(changes, _FOR_FINDINGS)
    caveats = [*_review(run), *[SEES_LESS] * agent.sees_less, *run.notices]
    caveats += ["Its plan came from a cache, and was run and checked again."] * bool(run.plan_cached)
    cuts = ((len(found), len(findings), "finding"), (len(made), len(changes), "re-plan"))
    return RunResult(
        status=run.status,
        run_id=run.id,
        review=run.review,
        reason=run.reason and text_of(agent, without_flags(run.reason), 4 * _LINE),
        caveats=_few(agent, caveats, "notice") + [f"Shown: {a} of {counted(b, n)}." for a, b, n in cuts if a < b],
        effects=[Action(step=e.step, tool=e.call.tool, state=e.state, reason=said(e.reason)) for e in run.effects],
        findings=found,
        replans=made,
        checks_not_run=_few(agent, list(_not_run(run)), "check"),
    )


def _review(run: Run) -> Iterator[str]:
    if run.review == "pending":
        yield " ".join(["This answer waits for a person's review. Tell the user so.", *run.held_because])
    if undone := [each.call.tool for each in run.effects if each.state in ("proposed", "not_made")]:
        yield f"Not done: the call of {listing(undone, 10)}. Only a person's approval of a pending run makes a call."
    if unsure := [each.call.tool for each in run.effects if each.state == "unknown"]:
        yield f"The call of {listing(unsure, 10)} may have taken effect. Do not propose it again until a person checks."
    if run.verdict and run.review == "rejected":
        yield f"A reviewer rejected this answer: {run.verdict.comment}"


def _not_run(run: Run) -> Iterator[str]:
    checks = defaultdict(list)
    for each in (each for each in run.checks if each.plan == len(run.plans) and each.outcome == "not_run"):
        checks[each.step, each.reason].append(each.check)
    return (f"{listing(names)} on {step}: {reason}" for (step, reason), names in checks.items())


def _few(agent: "Agent", lines: list[str], noun: str) -> list[str]:
    more = [f"And {counted(len(lines) - _MOST_NOTICES, f'more {noun}')}."] * (len(lines) > _MOST_NOTICES)
    return [text_of(agent, line, _LINE) for line in lines[:_MOST_NOTICES]] + more


def _known(run: Run, with_plan: bool) -> Plan | None:
    """The plan whose queries need not be repeated: the caller has it, or a person has reviewed it."""
    if not run.plans or (run.planner in ("rules", "model") and not with_plan):
        return None
    return run.plans[-1 if with_plan else 0]


def _evidence(agent: "Agent", run: Run, known: Plan | None) -> tuple[list[StepResult], list[str]]:
    """The answer's step first. With the names of the steps for which there is no room."""
    if not run.plans:
        return [], []
    last, results, room = run.plans[-1].answer_step.id, list[StepResult](), _FOR_OTHERS
    order = {step: at for at, step in enumerate(run.plans[-1].ids)} | {last: -1}
    steps = sorted(run.latest_evidence, key=lambda each: order[each.step])
    for each in steps:
        query = None if known and _is_as_written(each, known) else each.query
        results.append(step_result(agent, each, _OF_THE_ANSWER if each.step == last else _OF_OTHERS, query))
        if each.step != last and (room := room - len(results[-1].model_dump_json(exclude_defaults=True))) < 0:
            break
    return results, [each.step for each in steps[len(results) :]]


def _is_as_written(evidence: Evidence, plan: Plan) -> bool:
    step = plan.find(evidence.step)
    return step is not None and getattr(step, "query", evidence.query) == evidence.query


def _sentence(agent: "Agent", run: Run, claim: Claim) -> Sentence:
    steps, cites = {each.step: each for each in run.latest_evidence}, []
    for cite in claim.cites:
        if isinstance(cite, Cite):
            cites.append(f"{cite.step}.{steps[cite.step].columns[cite.column]}, row {cite.row}")
        else:
            cites.append(steps[cite.step].passages[cite.passage].place)
    cites = list(dict.fromkeys(cites))
    return Sentence(
        verified=claim.verified,
        text=text_of(agent, claim.text, _LINE),
        problem=claim.problem and text_of(agent, claim.problem, _LINE),
        cites=cites[:_MOST_CITES] + [f"and {len(cites) - _MOST_CITES:,} more"] * (len(cites) > _MOST_CITES),
    )
