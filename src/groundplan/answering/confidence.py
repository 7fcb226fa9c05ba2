"""How far to rely on an answer: the reasons and, where benchmarks have measured such answers, a figure."""

from collections.abc import Iterator

from groundplan.answering.calibration import LOOKUPS, QUERIES, Signals, lookup_signals, query_signals
from groundplan.core.plan import ExtractStep, SearchStep, SqlStep
from groundplan.core.protocols import Door
from groundplan.core.run import Answer, Run
from groundplan.core.words import counted, listing
from groundplan.text.terms import is_english

_CLOSE = 0.05  # a margin, as a share
_MOST_NAMED = 5
_MEASURED = "The figure is how often answers like this were right on benchmark questions, lowered for unseen data."
_RISKS = {
    "joins": "The query reads several tables, where misreadings are more common. Check that it joins the right ones.",
    "length": "The question is long, and long ones are misread more often. Try asking it in parts.",
    "rivals": "Several passages match about as well. Read each one, or ask again in the documents' own words.",
}


def with_confidence(answer: Answer, run: Run, door: Door, has_default_encoders: bool) -> Answer:
    first, figure = run.plans[0].steps[0], None
    signals: Signals = {}
    if why := _why_no_figure(answer, run, has_default_encoders):
        basis = [f"There is no figure, because {why}"]
    elif isinstance(first, SqlStep):
        signals = query_signals(run, answer, first, door.source(first.source).dialect)
        figure = QUERIES.figure(signals)
        basis = [_MEASURED, 'The rules read the question. Check that "Read as" says what you meant.']
    else:
        signals = lookup_signals(run, answer)
        figure = LOOKUPS.figure(signals)
        basis = [_MEASURED, "The passages are quoted word for word. Check that one of them answers what you asked."]
    risks = (reason for name, reason in _RISKS.items() if signals.get(name))
    reasons = [*basis, *_of_checks(run), *_of_claims(answer), *risks, *_of_inputs(run), *_of_the_choice(run)]
    return answer.model_copy(update={"confidence": figure, "confidence_reasons": reasons})


def _why_no_figure(answer: Answer, run: Run, has_default_encoders: bool) -> str | None:
    """The end of a sentence, and what to do instead."""
    plan = run.plans[-1]
    if run.planner == "playbook":
        return f"no benchmark measures the playbook {plan.name}. Check that its rules and parameters fit the question."
    if run.planner == "supplied":
        return "no benchmark measures a plan that was supplied. Check that its steps ask what you meant."
    if run.planner == "model" or any(change.by == "model" for change in run.replans):
        return "a model planned this, and no benchmark measures your model. Check that the steps ask what you meant."
    if answer.writer == "model":
        return "a model worded this, and no benchmark measures your model. Read the passages that it cites."
    if not isinstance(step := plan.answer_step, SearchStep):
        unmeasured = "no benchmark question has an empty answer. Check the conditions: one may be too narrow."
        return None if answer.rows else unmeasured
    if not (has_default_encoders and step.depth == "rerank" and is_english(step.query)):
        return "look-ups were measured only in English, with the default encoders and depth. Read the passages."
    if run.notices:
        return "no look-up that was measured had a notice. See whether this one's notices limit the search."
    return None


def _of_checks(run: Run) -> Iterator[str]:
    version = len(run.plans)
    if still_open := _named([f"{each.check} in {each.step}" for each in run.findings if each.is_open]):
        yield f"The checks left a caveat open: {still_open}. Settle it before you rely on the answer."
    checks = [each for each in run.checks if each.plan == version]
    if not_run := _named([f"{each.check} in {each.step}" for each in checks if each.outcome == "not_run"]):
        yield f"Not every check could run: {not_run}. What they look for is not ruled out."
    if checks and not (still_open or not_run):
        yield f"{counted(len({each.check for each in checks}), 'check')} ran and left no caveat open."
    if accepted := _named([f"{f.check} in {f.step}" for f in run.findings if f.accepted and f.plan == version]):
        yield f"The plan accepts a finding: {accepted}. Check that its reason still holds."
    if repaired := _named([change.step for change in run.replans if change.by == "data"]):
        yield f"The engine repaired {repaired}, as the data called for. Compare the results before and after."


def _of_claims(answer: Answer) -> Iterator[str]:
    if unverified := sum(not claim.verified for claim in answer.claims):
        yield f"{counted(unverified, 'claim')} could not be verified. Do not repeat what is marked without checking it."


def _of_inputs(run: Run) -> Iterator[str]:
    if read := _named([step.id for step in run.plans[-1].steps if isinstance(step, ExtractStep)]):
        yield f"A value was read from a document, in {read}. Check it against the words that are quoted."
    found = sorted(run.latest_evidence, key=lambda each: each.step)
    if called := _named([each.step for each in found if each.call and not each.call.side_effects]):
        yield f"A tool gave the rows of {called}. No check looks into how it came by them."
    if aged := _named([each.step for each in found if each.cached and not each.cached.unchanged]):
        yield f"The rows of {aged} came from a cache, and may have changed since."
    if replaced := _named([each.step for each in found if each.fallback]):
        yield f"A fallback source gave the rows of {replaced}. Check that it is up to date."


def _of_the_choice(run: Run) -> Iterator[str]:
    step = run.plans[-1].answer_step.id
    if (decision := next(each.decision for each in run.latest_evidence if each.step == step)) is None:
        return
    if decision.margin and decision.margin.share is not None and decision.margin.share < _CLOSE:
        yield f"The runner-up is within {_CLOSE:.0%} of being chosen, so a small error in the data could change that."
    untested = {row for rule in decision.excluded for row in rule.unknown_rows}.intersection(decision.ranking)
    if lacking := len(untested.union(decision.missing)):
        yield f"Values are missing for {counted(lacking, 'eligible option')}. Filling them in could change the choice."


def _named(names: list[str]) -> str:
    return listing(list(dict.fromkeys(names)), most=_MOST_NAMED)
