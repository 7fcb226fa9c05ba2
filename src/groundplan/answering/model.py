"""The answer in a model's words. It refers to cells and the engine fills them in, so it cannot misquote a figure."""

import re
from collections.abc import Sequence
from importlib.resources import files

from groundplan.answering import begin_answer, finish_answer, write_answer
from groundplan.answering.figures import figures_in
from groundplan.answering.lookup import write_from_passages
from groundplan.answering.references import Filling
from groundplan.answering.writer import Objection, Writer
from groundplan.core.chat import Chat, Prompt, Room
from groundplan.core.digest import Digest, definitions_text, digest, plan_text, replans_text, sections
from groundplan.core.errors import ModelError
from groundplan.core.events import Emit, Notice, Writing
from groundplan.core.plan import SearchStep
from groundplan.core.protocols import Door, tables_behind
from groundplan.core.run import Answer, Run
from groundplan.core.words import clipped, sentence

_OBJECTION = re.compile(r"RE-?PLAN\W*:\W*(.+)", re.DOTALL)
_NO_OBJECTION = re.compile(r"^\W*RE-?PLAN\W*:\W*(?i:none|no|not|n/a)( needed| necessary| required)?\W*$", re.MULTILINE)
_LONGEST_ANSWER = 8_000
_MOST_SEARCHING = 2  # plans after which a model that finds no answer in the passages may ask for another


class ModelWriter:
    def __init__(self, chat: Chat, door: Door, rules: Sequence[str], emit: Emit) -> None:
        self._chat, self._door, self._rules, self._emit = chat, door, rules, emit

    def write(self, run: Run, can_replan: bool) -> Answer | Objection | None:
        """None where the engine must write it instead: the plan is already in doubt, or no text would do."""
        if any(finding.check == "model_doubt" and finding.is_open for finding in run.findings):
            return None
        if not isinstance(run.plans[-1].answer_step, SearchStep):
            return self._from_rows(run)
        try:
            may_ask = can_replan and len(run.plans) <= _MOST_SEARCHING
            tables = [table.name for table in tables_behind(self._door)] if may_ask else None
            return write_from_passages(self._chat, run, tables)
        except ModelError as error:
            self._emit(Notice(message=f"The engine quotes the passages instead. {error}"))
            return None

    def _from_rows(self, run: Run) -> Answer | Objection | None:
        text = _Text(run, self._rules, self._emit)
        try:
            for _ in range(2):
                template = _NO_OBJECTION.sub("", self._chat.ask("answer", text.prompt, text.stream)).strip()
                if objection := _OBJECTION.search(template):
                    said = sentence(objection[1])
                    return Objection(f"The model that read the results doubts that they answer the question: {said}")
                if not text.has_rows:
                    return write_answer(run)  # with no cell to refer to, nothing would tie a text to the result
                if answer := text.answer(template):
                    return answer
            why = f"The model's text did not hold: {clipped(text.faults[0], 300)}"
        except ModelError as error:
            why = str(error)
        finally:
            text.withdraw()
        self._emit(Notice(message=f"The engine wrote the answer. {why}"))
        return None


def _given(run: Run, rules: Sequence[str]) -> set[str]:
    """The figures that an answer may repeat without a cell."""
    plan = run.plans[-1]
    parts: list[object] = [run.question, run.as_of, *rules, plan.description, *plan.arguments.values()]
    parts += [*(step.goal for step in plan.steps), *(change.reason for change in run.replans if change.by == "data")]
    parts += plan.definitions.values()
    for evidence in run.latest_evidence:
        parts += [*evidence.columns, len(evidence.rows) if evidence.step == plan.answer_step.id else ""]
        if decision := evidence.decision:
            parts += [decision.options, len(decision.passed_over)]
            parts += [f"{len(rule.rows)} {rule.because}" for rule in decision.excluded]
    return figures_in("\n".join(map(str, parts)))


class _Text:
    """The exchange about one plan's results."""

    def __init__(self, run: Run, rules: Sequence[str], emit: Emit) -> None:
        self._run, self._rules, self._emit = run, rules, emit
        self._results, self._given, self._streamed = Digest("", {}), _given(run, rules), ""
        self._rewrite: tuple[str, ...] = ()
        self.faults: list[str] = []
        self.has_rows = any(each.rows for each in run.latest_evidence if each.step == run.plans[-1].answer_step.id)

    def prompt(self, room: Room) -> Prompt:
        run, plan = self._run, self._run.plans[-1]
        self._results = digest(run, room.characters // 2)
        parts = {
            "Question": f"Today is {run.as_of}.\n\n{run.question}",
            "Business rules": "\n".join(self._rules),
            f"The plan, whose answer step is {plan.answer_step.id}": plan_text(plan),
            "Its definitions, which the engine lists after your text": definitions_text(plan),
            "Re-plans": replans_text(run),
            "Caveats": "\n".join(f"- {finding.message}" for finding in run.findings if finding.is_open),
            "Notices": "\n".join(f"- {notice}" for notice in run.notices),
            "Results": self._results.text,
        }
        instructions = (files("groundplan.answering") / "answer.md").read_text(encoding="utf-8").strip()
        return Prompt(instructions, (sections(parts), *self._rewrite))

    def stream(self, so_far: str) -> None:
        """Show whole words, and stop short of a sentence that the engine would refuse."""
        whole = re.sub(r"\S*\Z", "", so_far[:_LONGEST_ANSWER])
        whole = re.sub(r"\{\{[^}]*\Z", "", whole).rstrip()
        if self.has_rows and whole != self._streamed and not re.search(r"RE-?PLAN", whole):
            self._streamed = whole
            filling = self._filled(whole, Writer(self._run.latest_evidence))
            if not filling.faults:
                self._emit(Writing(text=filling.writer.text))

    def withdraw(self) -> None:
        if self._streamed:
            self._emit(Writing(text=""))

    def answer(self, template: str) -> Answer | None:
        """None if it has faults, which the next prompt then names."""
        template = re.sub(r"\A```\w*\n(.*)\n```\Z", r"\1", template, flags=re.DOTALL)
        filling = self._filled(template[:_LONGEST_ANSWER], begin_answer(self._run))
        filling.finish()
        self.faults = list(dict.fromkeys(filling.faults))
        if len(template) > _LONGEST_ANSWER:
            self.faults = ["It is far too long."]
        if not self.faults:
            return finish_answer(self._run, filling.writer, "model")
        again = "\n".join(["That cannot be used:", *(f"- {fault}" for fault in self.faults[:10]), "Write it again."])
        self._rewrite = (clipped(template, _LONGEST_ANSWER) or "(nothing)", again)
        return None

    def _filled(self, template: str, writer: Writer) -> Filling:
        filling = Filling(self._run, self._results.shown, self._given, writer)
        filling.fill(template)
        return filling
