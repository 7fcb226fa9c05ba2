"""Each step of the last plan: what it asked, and what came back."""

import re
from dataclasses import dataclass

from groundplan.core.plan import ComputeStep, CypherStep, DecideStep, ExtractStep, Plan, SearchStep, Step, ToolStep
from groundplan.core.run import Evidence, Passage, Run, StepRecord
from groundplan.core.told import arguments_text, origins
from groundplan.core.words import counted
from groundplan.report.highlight import cypher_pieces
from groundplan.report.links import Line, Links, line, series
from groundplan.report.tables import Order, Table, table

_KINDS = {
    "sql": "Query",
    "cypher": "Graph query",
    "tool": "Tool",
    "compute": "Calculation",
    "search": "Search",
    "extract": "Reading",
    "decide": "Decision",
}
_ANSWER_ROWS, _OTHER_ROWS, _FEWEST_ROWS = 500, 100, 5
_CELLS = 20_000
"""For the answer's table, and again for all others together."""
_PASSAGES = 10


@dataclass(frozen=True)
class Quoted:
    id: str
    number: int
    passage: Passage
    is_cited: bool

    @property
    def about(self) -> str:
        each = self.passage
        standing = each.lapsed or (f"in force from {each.effective}" if each.effective else None)
        facts = (f"source {each.source}", f"version {each.version}", standing, each.match and f"{each.match} match")
        return ", ".join(filter(None, facts))


@dataclass(frozen=True)
class Exhibit:
    id: str | None
    name: str
    goal: str | None
    about: Line
    query: str
    problem: str | None
    is_skipped: bool
    table: Table | None
    passages: list[Quoted]
    notes: list[str]
    is_cypher: bool = False

    @property
    def pieces(self) -> list[tuple[str, str]]:
        return cypher_pieces(self.query) if self.is_cypher else [("", self.query)]


def kind(step: Step) -> str:
    return _KINDS.get(step.kind, step.kind)


def wording(step: Step) -> str:
    """What the step asks, in the plan's words."""
    if isinstance(step, ExtractStep):
        return step.question
    if isinstance(step, ToolStep):
        return f"call {step.tool}\n{arguments_text(step.args)}"
    if not isinstance(step, DecideStep):
        return step.query.strip()
    rules = [f"exclude when {rule.when}" for rule in step.exclude]
    ranks = [f"rank by {c.by} {c.order}{'' if c.weight is None else f', weight {c.weight:g}'}" for c in step.rank]
    return "\n".join([f"choose {step.option} from {step.from_}", *rules, *ranks, f"take {step.take or 'all'}"])


def records(run: Run) -> dict[str, StepRecord]:
    return {record.step: record for record in run.steps if record.plan == len(run.plans)}


def needs(run: Run) -> dict[str, list[str]]:
    """The steps that each step uses."""
    plan, recorded = run.plans[-1], records(run)
    if not any(record.needs for record in recorded.values()) and not (recorded and run.provenance):
        return {step.id: _named(plan, step) for step in plan.steps}
    used = {name: {each.lower() for each in record.needs} for name, record in recorded.items()}
    return {step.id: [name for name in plan.ids if name.lower() in used.get(step.id, ())] for step in plan.steps}


def _named(plan: Plan, step: Step) -> list[str]:
    """For a plan that never ran, or a run older than the record of needs: the earlier steps that its text names."""
    text = re.sub(r"'[^']*'", "", wording(step))
    names = re.findall(r"\$(\w+)\.", text) + [earlier for _, earlier, _ in step.expect.coverage]
    if isinstance(step, ComputeStep):
        names += re.findall(r'(?i)(?:\bfrom|\bjoin|,)\s*"?(\w+)', text)
    if isinstance(step, DecideStep | ExtractStep):
        names.append(step.from_)
    lowered = {name.lower() for name in names}
    return [name for name in plan.ids[: plan.ids.index(step.id)] if name.lower() in lowered]


def outcome(run: Run, step: Step, evidence: Evidence | None, record: StepRecord | None) -> str:
    if evidence is None:
        return record.status if record else "not run"
    if record and record.status == "failed":
        return "not read, and left as a gap"
    if evidence.call and evidence.call.side_effects:
        return next((each.standing for each in run.effects if each.step == step.id), "not made")
    if isinstance(step, SearchStep):
        return counted(len(evidence.passages), "passage")
    return counted(len(evidence.rows), "row")


def exhibits(run: Run, links: Links, brief: bool, order: Order | None = None) -> list[Exhibit]:
    """Call it last, when every link is made. `brief` keeps only what is linked to."""
    plan, recorded, used = run.plans[-1], records(run), needs(run)

    def prominence(step: Step) -> tuple[bool, bool]:
        return bool(run.answer) and step is plan.answer_step, bool(links.cells[step.id] or links.passages[step.id])

    found = []
    for step in sorted(plan.steps, key=prominence, reverse=True):
        evidence, record, is_answer = links.evidence(step.id), recorded.get(step.id), step is plan.answer_step
        if brief and not (evidence and any(prominence(step))):
            continue
        rows, passages, notes = None, [], []
        is_proposal = bool(evidence and evidence.call and evidence.call.side_effects)
        has_rows = not (isinstance(step, SearchStep) or is_proposal or (record and record.status == "failed"))
        is_tabular = has_rows and (is_answer or not brief)
        if evidence and (is_tabular or links.cells[step.id]):
            most, cells = (_ANSWER_ROWS, _CELLS) if is_answer else (_OTHER_ROWS, _CELLS // len(plan.steps))
            first = min(most, max(_FEWEST_ROWS, cells // max(1, len(evidence.columns))))
            rows = table(evidence, links, 10 * is_answer if brief else first, order)
        if evidence:
            passages = _passages(evidence, links, 0 if brief else _PASSAGES)
            if len(passages) < len(evidence.passages):
                notes = [f"Cut to {len(passages):,} of {len(evidence.passages):,} passages, with all that are cited."]
        source = f" of {evidence.source}" if evidence and evidence.source else ""
        source = f" {step.tool}" if isinstance(step, ToolStep) else source
        said = [
            f"{kind(step)}{source}: {outcome(run, step, evidence, record)}.",
            *(origins(evidence) if evidence else ()),
        ]
        about = line(" ".join(said))
        if used[step.id] and not brief:
            about += line(" Uses ", series(map(links.step, used[step.id]), 0), ".")
        query, is_cypher = _asked(step, evidence), isinstance(step, CypherStep)
        problem = record.reason if record and record.status != "done" else None
        is_skipped, target = bool(record and record.status == "skipped"), links.step(step.id).target
        found.append(
            Exhibit(target, step.id, step.goal, about, query, problem, is_skipped, rows, passages, notes, is_cypher)
        )
    return found


def _asked(step: Step, evidence: Evidence | None) -> str:
    """As it was sent, if it was."""
    if evidence and evidence.call:
        return arguments_text(evidence.call.arguments)
    return evidence.query.strip() if evidence and evidence.query else wording(step)


def _passages(evidence: Evidence, links: Links, first: int) -> list[Quoted]:
    cited = links.passages[evidence.step]
    return [
        Quoted(links.id("passage", evidence.step, at), at, passage, at in cited)
        for at, passage in enumerate(evidence.passages)
        if at < first or at in cited
    ]
