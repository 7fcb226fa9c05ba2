"""All that a report says about a run, as plain values that each format sets in its own way."""

import re

from groundplan.core.plan import DecideStep
from groundplan.core.run import Run
from groundplan.report import assurance, graph, record, standing
from groundplan.report.account import accounts
from groundplan.report.charts import chart
from groundplan.report.links import Links
from groundplan.report.prose import blocks
from groundplan.report.steps import exhibits

# Control codes, half characters, and the marks that would reorder the text around them.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Contents:
    """With `brief`, the evidence is only the start of the answer's rows and what a link leads to."""

    def __init__(self, run: Run, brief: bool = False) -> None:
        links, answer, plan = Links(run), run.answer, run.plans[-1] if run.plans else None
        self.run, self.id = run, links.id
        self.title = run.question or (plan and (plan.description or plan.answer_step.goal)) or f"Run {run.id}"
        self.byline = f"As of {run.as_of}. Asked by {standing.person(run.user)} on {standing.moment(run.started)}."
        self.badges, self.banners = standing.badges(run), standing.banners(run)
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
        self.exhibits = exhibits(run, links, brief) if plan else []


def visible(text: str) -> str:
    """With each character that would act, rather than show, written as its code."""
    return _UNSEEN.sub(lambda found: f"U+{ord(found[0]):04X}", text.replace("\r\n", "\n"))
