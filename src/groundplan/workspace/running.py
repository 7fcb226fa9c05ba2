"""The part of a workspace that takes one run from its start to the store."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date

from groundplan import engine
from groundplan.config import Config
from groundplan.core.errors import GroundplanError, RunError
from groundplan.core.events import Emit, Finished, Started
from groundplan.core.flow import Draft
from groundplan.core.params import to_date
from groundplan.core.record import Recorder
from groundplan.core.run import Answer, Run
from groundplan.core.stages import stage
from groundplan.core.threads import CANCEL
from groundplan.planning.replan import Replanner
from groundplan.policy.door import ScopedDoor
from groundplan.workspace.assistants import Assistants
from groundplan.workspace.history import History
from groundplan.workspace.origins import remember_sources
from groundplan.workspace.playbooks.folder import Folder
from groundplan.workspace.provenance import provenance_of
from groundplan.workspace.tracing import traced
from groundplan.yamlfile import PlanFile

Planning = Callable[[ScopedDoor, Assistants, Emit], Draft]


def ignore(event: object) -> None:
    pass


class Running(History):
    _folder: Folder
    _is_configured = True

    @property
    def _config(self) -> Config:
        return self._parts.config

    def _answer(
        self,
        question: str | None,
        planning: Planning,
        playbooks: Mapping[str, PlanFile],
        user: str | None,
        as_of: date | str | None,
        replan: bool,
        on_event: Emit | None,
        **asked: object,
    ) -> Run:
        """`asked` are further fields of the run."""
        record = Recorder(question, user, self._date(as_of), on_event or ignore)
        record.run = record.run.model_copy(update=asked)
        limits = self._config.limits
        door: ScopedDoor | None = None

        def kept(outcome: Answer | RunError) -> Run:
            run = record.finish(outcome)
            used = next((name for plan in run.plans if (name := plan.name) in playbooks), None)
            playbook = (
                self._folder.versions.note(used, playbooks[used].path, playbooks[used].text, "run", user)
                if used
                else None
            )
            provenance = provenance_of(self._config, door.versions if door else {}, playbook)
            if run.plans and not self._is_configured:
                remember_sources(run, self._config, self._parts.store)
            with stage("store"):
                run = self._keep(run.model_copy(update={"provenance": provenance}), door.rights.digests if door else {})
            whole.facts["status"] = run.status
            return run

        outcome: Answer | RunError
        with traced("run", record.run.id) as whole:
            try:
                record(Started(id=record.run.id))
                with self._door(user, record) as door:
                    assistants = Assistants(self._parts, door, record)
                    with stage("plan") as planned:
                        draft = assistants.settle(planning(door, assistants, record))
                        planned.facts["planner"] = draft.planner
                    replanner = Replanner(assistants.planner, limits.replans if replan else 0, record)
                    outcome = engine.answer(draft, assistants.means, limits, replanner, assistants.writer, record)
            except RunError as error:
                outcome = whole.error = error
            except GroundplanError:
                raise
            except BaseException as error:  # a run that is interrupted or crashes leaves its record too
                what = f"crashed: {type(error).__name__}" if isinstance(error, Exception) else "was cancelled"
                kept(RunError(f"The run {what}."))
                raise
            run = kept(outcome)
            record(Finished(run=run))
        return run

    @contextmanager
    def _door(self, user: str | None, emit: Emit | None) -> Iterator[ScopedDoor]:
        try:
            yield ScopedDoor(self._parts.estate, user, emit or ignore, CANCEL.get() or threading.Event())
        finally:
            self._parts.pool.release_files()

    def _date(self, as_of: date | str | None) -> date:
        try:
            return to_date(as_of or self._config.as_of or date.today())
        except ValueError:
            raise GroundplanError(f"as_of must be a date such as 2024-03-31, not {as_of!r}.") from None
