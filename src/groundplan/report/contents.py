"""All that a report says about a run, as plain values that each format sets in its own way."""

import re

from groundplan.core.plan import DecideStep
from groundplan.core.run import Claim, Run
from groundplan.core.told import moment
from groundplan.report import assurance, graph, record, standing
from groundplan.report.account import accounts
from groundplan.report.calls import calls
from groundplan.report.charts import chart
from groundplan.report.links import Links
from groundplan.report.prose import blocks, checked
from groundplan.report.steps import exhibits
from groundplan.report.tables import Order

# Control codes, half characters, and the marks that would reorder the text around them.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Contents:
    """With `brief`, the evidence is only the start of the answer's rows and what a link leads to."""

    def __init__(self, run: Run, brief: bool = False, order: Order | None = None) -> None:
        links, answer, plan = Links(run), run.answer, run.plans[-1] if run.plans else None
        self.run, self.id = run, links.id
        purpose = plan and (plan.description or plan.answer_step.goal)
        self.title = run.whole_question or purpose or f"Run {run.id}"
        self.byline = f"As of {run.as_of}. Asked by {standing.person(run.user)} on {moment(run.started)}."
        if run.read_as:
            self.byline += f" It follows the run {run.follows}, and was put as “{run.question}”."
        self.badges, self.banners = standing.badges(run), standing.banners(run)
        self.calls = calls(run)
        self.heading = "Recommendation" if plan and isinstance(plan.answer_step, DecideStep) else "Answer"
        self.answer = blocks(run, answer, links) if answer else []
        self.ways_on = record.ways_on(run)
        self.chart = chart(run, links) if answer else None
        # The chart follows the line that gives the choice, or else the table of rows, or else the whole answer.
        tables = (number for number, block in enumerate(self.answer, 1) if block.grid)
        self.chart_after = 1 if self.heading == "Recommendation" else next(tables, len(self.answer))
        self.reasons = answer.confidence_reasons if answer else []
        in_answer = plan.answer_step if plan and answer and answer.writer == "engine" else None
        self.accounts = [] if brief else [each.told(each.step is in_answer) for each in accounts(run, links)]
        self.origin = record.origin(run) if plan else []
        self.boxes = graph.boxes(run, links) if plan else []
        self.tiers = graph.tiers(self.boxes) if plan else []
        self.changes = record.changes(run)
        self.findings, self.passed, self.gaps = assurance.findings(run), assurance.passed(run), assurance.gaps(run)
        self.provenance, self.exchanges = record.provenance(run), record.exchanges(run)
        self.workings = links.workings
        self.exhibits = exhibits(run, links, brief, order) if plan else []

    @property
    def sections(self) -> dict[str, str]:
        """By name, the title of each section after the answer that has something to say."""
        sections = (
            ("confidence", "Confidence", self.reasons),
            ("choice", "The decision in detail", self.accounts),
            ("plan", "Plan", self.boxes),
            ("checks", "Findings and checks", self.boxes or self.run.notices),
            ("provenance", "Provenance", self.provenance),
            ("evidence", "Queries and evidence", self.exhibits),
            ("workings", "Workings", self.workings),
            ("sent", "What was sent to a model", self.exchanges),
        )
        return {name: title for name, title, content in sections if content}


class CheckedText:
    """Someone's own text about a run, marked and linked as an answer is, with the evidence that its links lead to."""

    def __init__(self, run: Run, text: str, claims: list[Claim]) -> None:
        links = Links(run, "gp-text")
        self.claims, self.blocks = claims, checked(text, claims, links)
        self.workings = links.workings
        self.exhibits = exhibits(run, links, brief=True) if run.plans else []


def visible(text: str) -> str:
    """With each character that would act, rather than show, written as its code."""
    return _UNSEEN.sub(lambda found: f"U+{ord(found[0]):04X}", text.replace("\r\n", "\n"))
