"""Shows a run as it happens: the plan, each step, the findings, and any re-plan with its reason."""

from rich.console import Console
from rich.live import Live
from rich.text import Text

from groundplan.core.events import (
    Checked,
    Event,
    Notice,
    Planned,
    Progress,
    Replanned,
    StepEnded,
    StepStarted,
    Understood,
    Writing,
)
from groundplan.core.plan import SEARCH_COLUMNS
from groundplan.core.run import Run
from groundplan.core.words import counted
from groundplan.interfaces.terminal.text import output, text

_STYLES = {"done": "green", "failed": "red", "skipped": "dim", "note": "dim", "warning": "yellow", "error": "red"}


class LiveView:
    def __init__(self, console: Console | None = None) -> None:
        self._console = console or output(stderr=True)
        self._width, self._read_as = 0, ""
        self._draft: Live | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Progress():
                self._console.print(text(f"{event.message} ...", "dim"))
            case Notice():
                self._console.print(text(f"Notice: {event.message}", "yellow"))
            case Understood():
                self._read_as = event.read_as
                self._console.print(Text.assemble("Understood as: ", text(event.read_as, "bold")))
            case Planned():
                self._plan(event)
            case StepStarted():
                self._line("running", "dim", event.step, "")
            case StepEnded():
                self._step(event)
            case Checked():
                for finding in event.findings:
                    if finding.severity != "note":
                        self._line(finding.severity, _STYLES[finding.severity], finding.check, finding.message)
            case Replanned():
                self._replan(event)
            case Writing():
                self._write(event.text)

    def replay(self, run: Run) -> None:
        """Show a stored run as it looked at the time."""
        for message in run.notices:
            self(Notice(message=message))
        for version, plan in enumerate(run.plans, 1):
            if version == 1:
                self(Planned(plan=plan, planner=run.planner or "supplied", as_of=run.as_of))
            else:
                self(Replanned(plan=plan, changes=[change for change in run.replans if change.plan == version]))
            evidence = {each.step: each for each in run.evidence if each.plan == version}
            for record in run.steps:
                if record.plan == version:
                    self(StepEnded(record=record, evidence=evidence.get(record.step)))
            self(Checked(findings=[finding for finding in run.findings if finding.plan == version], checks=[]))

    def _plan(self, event: Planned) -> None:
        plan = event.plan
        self._width = max(11, *map(len, plan.ids))
        if plan.question and plan.question != self._read_as:
            self._console.print(text(plan.question, "bold"))
        chosen = f"playbook {plan.name}, chosen by the model" if plan.name else "model"
        compiled = "a look-up" if plan.answer_step.kind == "search" else "rules"
        origin = {"playbook": f"playbook {plan.name}", "model": chosen, "rules": compiled}.get(
            event.planner, event.planner
        )
        settings = [origin, f"as of {event.as_of}", *(f"{name} = {value}" for name, value in plan.arguments.items())]
        self._console.print(Text.assemble(("\nPlan 1", "bold"), text(f" ({', '.join(settings)})")))
        if event.planner == "model" and plan.description:
            self._line("reading", "cyan", "", plan.description)
        for step in plan.steps:
            self._line(step.kind, "cyan", step.id, step.goal or "")
        self._console.print()

    def _step(self, event: StepEnded) -> None:
        record, detail = event.record, event.record.reason if event.record.status == "skipped" else ""
        label: str
        label, style = record.status, _STYLES[record.status]
        if (evidence := event.evidence) and record.status == "failed":
            label, style, detail = "gap", "yellow", "not read, and taken as no rows"
        elif evidence and evidence.call and evidence.call.side_effects:
            label, style, detail = "held", "yellow", f"proposes a call to {evidence.call.tool}"
        elif evidence:
            timing = "unchanged" if record.reused else "from a cache" if evidence.cached else f"{record.seconds:.2f} s"
            noun = "passage" if tuple(evidence.columns) == SEARCH_COLUMNS else "row"
            detail = f"{counted(len(evidence.rows), noun)}, {timing}{', from the fallback' * evidence.fallback}"
        self._line(label, style, record.step, detail or "")

    def _replan(self, event: Replanned) -> None:
        self._console.print(Text.assemble((f"\nPlan {event.changes[0].plan}", "bold"), " (re-planned)"))
        self._width = max(self._width, *map(len, event.plan.ids))
        if (first := event.changes[0]).by != "data":
            self._line(first.by, "magenta", "", first.reason)
        for change in event.changes:
            if change.by != "data":
                step = event.plan.find(change.step)
                self._line("changed", "magenta", change.step, (step and step.goal) or "")
                continue
            lines = [change.reason, f"Before: {change.before}. After: {change.after}."]
            lines += [f"To settle it for good, set {change.setting}"] if change.setting else []
            self._line("repair", "magenta", change.step, "\n".join(lines))
        self._console.print()

    def _write(self, draft: str) -> None:
        """On a terminal, the model's text shows as it comes, and gives way to the answer."""
        if draft and self._console.is_terminal:
            self._draft = self._draft or Live(console=self._console, transient=True, redirect_stdout=False)
            self._draft.update(text(f"\n{draft}", "dim"))
            self._draft.start(refresh=True)
        elif self._draft:
            self._draft.stop()
            self._draft = None

    def _line(self, label: str, style: str, name: str, detail: str) -> None:
        head = Text.assemble((f"  {label:<8}", style), text(f"{name:<{self._width}}  ", "bold"))
        lines = text(detail).wrap(self._console, max(20, self._console.width - len(head)))
        for number, line in enumerate(lines):
            whole = (Text(" " * len(head)) if number else head) + line
            whole.rstrip()
            self._console.print(whole)
