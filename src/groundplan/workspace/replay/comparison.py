"""Sets a stored run beside its rerun, step by step."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from groundplan.core.errors import Denied
from groundplan.core.plan import ComputeStep, DecideStep, ExtractStep, SearchStep, SqlStep, Step, ToolStep
from groundplan.core.provenance import UNKNOWN
from groundplan.core.replay import Difference, Level, State
from groundplan.core.run import Evidence, Passage, Run, StepRecord
from groundplan.workspace.replay.calls import compare_proposals
from groundplan.workspace.replay.passages import compare_passages
from groundplan.workspace.replay.recall import words_of
from groundplan.workspace.replay.rerun import Rerun
from groundplan.workspace.replay.rows import Noise
from groundplan.workspace.replay.shape import Shape, shape_of
from groundplan.workspace.replay.tables import TableComparison, shared_columns

MOST_LISTED = 50  # for each step


class Comparison:
    def __init__(self, run: Run, again: Rerun, is_same_policy: bool) -> None:
        self._run, self._again, self._is_same_policy = run, again, is_same_policy
        self._schedule = again.execution.schedule
        self._then, self._now = _finished(run), _finished(again.run)
        gaps = [*again.execution.gaps, *(name for name, each in again.execution.outputs.items() if each.gap)]
        self.after_gaps = set().union(*map(self._schedule.downstream, gaps))
        """What rests on a source that cannot be reached now shows nothing of what the data has become."""
        self._now = {name: each for name, each in self._now.items() if name not in self.after_gaps}
        self._steps = [step for step in self._schedule.steps if step.id in self._then and step.id in self._now]
        """Those that finished both times."""
        self._shapes = {step.id: self._shape(step) for step in self._steps}
        self.differences: list[Difference] = []
        self.more: dict[str, int] = {}
        self._moved: set[str] = set()
        self._reworded: set[str] = set()
        """The `extract` steps that read the same value from other words."""
        for step in reversed(self._schedule.steps):  # what is nearest to the answer comes first
            self._compare(step)

    def state(self, level: Level) -> State | None:
        steps = [step for step in self._schedule.steps if self._belongs(step, level)]
        if level == "recommendation" and not steps:
            return None
        # A copy that differs from what the source gave may only be behind it.
        stand_ins = set[str]().union(
            *(self._schedule.downstream(name) for name, each in self._now.items() if each.fallback)
        )
        moved = self._moved - stand_ins
        is_changed = any(each.level == level for each in self.differences if each.step in moved)
        moved -= self._reworded if level == "numbers" else set()
        if is_changed or (level != "recommendation" and any(step.id in moved for step in steps)):
            return "changed"
        in_doubt = stand_ins.union(self.cut_off)
        return "same" if all(step in self._steps and step.id not in in_doubt for step in steps) else "unknown"

    @cached_property
    def cut_off(self) -> list[str]:
        """The steps that may have changed beyond the row limit."""
        return [step.id for step in self._steps if self._now[step.id].truncated and not self.is_untouched(step.id)]

    def is_untouched(self, step_id: str) -> bool:
        """Whether all that the step rests on is known to be as it was."""
        return step_id not in self._touched

    def _belongs(self, step: Step, level: Level) -> bool:
        if self._proposes(step):
            return level == "recommendation"
        is_worked_out, is_answer = isinstance(step, ComputeStep | DecideStep), step is self._schedule.plan.answer_step
        if level == "recommendation":
            return isinstance(step, DecideStep) or (step.id in self._shapes and self._shapes[step.id].chooses)
        return not is_worked_out if level == "data" else is_worked_out or is_answer or isinstance(step, ExtractStep)

    def _proposes(self, step: Step) -> bool:
        calls = (side[step.id].call for side in (self._then, self._now) if step.id in side)
        return any(call and call.side_effects for call in calls)

    def _compare(self, step: Step) -> None:
        if step not in self._steps:
            self.differences += self._outcome(step)
            return
        before, after = self._then[step.id], self._now[step.id]
        found: list[Difference] | TableComparison
        if self._proposes(step):
            found = list(compare_proposals(before, after))
        elif isinstance(step, SearchStep):
            bears, is_held = lambda passage: self._bears(step, passage), self._again.door.documents.holds
            found = list(compare_passages(before, after, bears, is_held))
        else:
            result = self._again.execution.outputs[step.id].result
            typed = zip(result.columns, result.types or (), strict=False)
            decimals = [name for name, kind in typed if kind.startswith("DECIMAL")]
            is_untouched = self.is_untouched(step.id)
            noise = Noise.NONE if step.id not in self._summed else Noise.UNTOUCHED if is_untouched else Noise.SUMMED
            if isinstance(step, ExtractStep) and before.rows[0][0] == after.rows[0][0]:
                self._reworded.add(step.id)
            level: Level = "numbers" if self._belongs(step, "numbers") and step.id not in self._reworded else "data"
            found = TableComparison(before, after, self._shapes[step.id], level, noise, decimals, is_untouched)
        self.differences += islice(found, MOST_LISTED)
        self._moved |= {step.id} if len(found) else set()
        self.more |= {step.id: len(found) - MOST_LISTED} if len(found) > MOST_LISTED else {}

    def _outcome(self, step: Step) -> Iterator[Difference]:
        """For a step that did not finish both times. One that is skipped now has its cause in another."""
        old, new = _record(self._run, step.id), _record(self._again.run, step.id)
        error, before = self._again.execution.errors.get(step.id), (old.reason or old.status) if old else "skipped"
        was_denied = self._run.status == "denied"
        if error and (old is None or old.status != "failed" or (isinstance(error, Denied) and not was_denied)):
            how = {"denied": "is now denied", "unanswered": "now finds no answer"}.get(error.status, "now fails")
            yield Difference(step=step.id, what=f"the step {how}", before=before, after=str(error), level="data")
        elif new and new.status == "failed" and step.id in self._then:
            yield Difference(step=step.id, what="the step is now a gap", before=before, after=new.reason, level="data")
        elif step.id in self._now:
            yield Difference(step=step.id, what="the step now finishes", before=before, after="done", level="data")

    def _bears(self, step: Step, passage: Passage) -> bool:
        """Whether it matches well enough to be an answer or a rival, or was used as one."""
        is_answer = step is self._schedule.plan.answer_step
        fair = ("strong", "weak", None) if is_answer else ("strong",)
        return passage.match in fair or words_of(passage) in self._used

    @cached_property
    def _used(self) -> set[tuple[str, str, str]]:
        extracts = [step.id for step in self._schedule.steps if isinstance(step, ExtractStep)]
        read = (side[name] for side in (self._then, self._now) for name in extracts if name in side)
        cited = self._run.answer.passages if self._run.answer else []
        return {words_of(passage) for passage in (*cited, *(p for each in read for p in each.passages))}

    def _shape(self, step: Step) -> Shape:
        source = self._again.door.source(step.source) if isinstance(step, SqlStep) else None
        return shape_of(step, self._schedule.plan, shared_columns(self._then[step.id], self._now[step.id]), source)

    @cached_property
    def _summed(self) -> set[str]:
        return {name for step, shape in self._shapes.items() if shape.sums for name in self._schedule.downstream(step)}

    @cached_property
    def _touched(self) -> set[str]:
        then, now = self._run.provenance.sources if self._run.provenance else {}, self._again.door.versions
        same = {name for name, version in now.items() if version == then.get(name) and UNKNOWN not in version}

        def is_as_it_was(step: Step) -> bool:
            if not (self._is_same_policy and step in self._steps):
                return False
            old, new = self._then[step.id], self._now[step.id]
            if isinstance(step, ToolStep) or old.fallback or new.fallback:  # no version speaks for these
                return False
            names = new.source.split(", ") if new.source and isinstance(step, SearchStep) else [new.source]
            return old.query == new.query and (new.source is None or same.issuperset(names))

        touched = (step.id for step in self._schedule.steps if not is_as_it_was(step))
        return set().union(*map(self._schedule.downstream, touched))


def _record(run: Run, step: str) -> StepRecord | None:
    return next((each for each in run.steps if (each.step, each.plan) == (step, len(run.plans))), None)


def _finished(run: Run) -> dict[str, Evidence]:
    """An optional step that could not be read has evidence too, which is empty."""
    failed = {each.step for each in run.steps if (each.plan, each.status) == (len(run.plans), "failed")}
    return {each.step: each for each in run.latest_evidence if each.step not in failed}
