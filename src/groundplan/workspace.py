"""The public API: configuration in, a wired engine out."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any, Self

from groundplan import engine
from groundplan.config import Config, name_sources, read_config
from groundplan.core.catalog import SourceSummary
from groundplan.core.errors import GroundplanError, PlanError, RunError, Unanswered
from groundplan.core.events import Emit, Finished, Notice
from groundplan.core.flow import Draft, Request
from groundplan.core.model import validated
from groundplan.core.params import to_date
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door
from groundplan.core.record import Recorder
from groundplan.core.run import Run, RunSummary
from groundplan.core.threads import CANCEL, in_thread
from groundplan.models.embedder import OnnxEmbedder
from groundplan.planning.playbooks import PlaybookPlanner
from groundplan.policy.door import Estate, ScopedDoor
from groundplan.policy.roles import Policy
from groundplan.sources.open import open_source
from groundplan.sources.settings import SourceSettings
from groundplan.sources.sql.database import DuckDBCalculator
from groundplan.sources.sql.pool import WorkerPool
from groundplan.sql.keys import summarise
from groundplan.store.sqlite import Store
from groundplan.yamlfile import read_plan, read_playbooks

StrPath = str | os.PathLike[str]
MAX_QUESTION = 4000


def _ignore(event: object) -> None:
    pass


class Workspace:
    """Sources, playbooks and a policy, with a state folder for runs and caches. Safe to share between threads.

    `user=None` is everywhere the owner, who sees all that is exposed. `on_event` hears of each stage as it happens.
    """

    def __init__(
        self, *sources: StrPath, model: None = None, playbooks: StrPath | None = None, home: StrPath | None = None
    ) -> None:
        named = {name: SourceSettings(url=tuple(map(str, paths))) for name, paths in name_sources(sources).items()}
        self._open(Config(sources=named), Path.cwd(), model, playbooks, home)

    @classmethod
    def load(
        cls, path: StrPath = "groundplan.yaml", *, playbooks: StrPath | None = None, home: StrPath | None = None
    ) -> Self:
        """The workspace that a configuration file describes. Its state folder is beside the file by default."""
        workspace = cls.__new__(cls)
        file = Path(path, "groundplan.yaml") if Path(path).is_dir() else Path(path)
        workspace._open(read_config(file), file.absolute().parent, None, playbooks, home)
        return workspace

    def _open(self, config: Config, base: Path, model: None, playbooks: StrPath | None, home: StrPath | None) -> None:
        if model is not None:
            raise GroundplanError("This version has no language-model planner. Use a plan or a playbook.")
        state = Path(home or os.environ.get("GROUNDPLAN_HOME") or base / ".groundplan").absolute()
        self._config, self._pool = config, WorkerPool(config.limits.memory_mb)
        configured = base / config.playbooks if config.playbooks else None
        self._playbooks = Path(playbooks).absolute() if playbooks else configured
        if self._playbooks and not self._playbooks.exists():
            raise GroundplanError(f"The playbook folder {playbooks or config.playbooks} does not exist.")
        self._embedder = OnnxEmbedder(config.embedder, base) if config.embedder else None
        databases = {name: open_source(name, entry, base, state, self._pool) for name, entry in config.sources.items()}
        self._store = Store(state)
        self._estate = Estate(
            databases=databases,
            archives={name: entry.archives for name, entry in config.sources.items()},
            policy=Policy({name: entry.expose for name, entry in config.sources.items()}, config.roles, config.users),
            calculator=DuckDBCalculator(self._pool),
            cache=self._store,
            limits=config.limits,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()
        self._store.close()

    def ask(
        self,
        question: str,
        user: str | None = None,
        as_of: date | str | None = None,
        planner: str | None = None,
        replan: bool = True,
        *,
        params: Mapping[str, Any] | None = None,
        on_event: Emit | None = None,
    ) -> Run:
        """Plan a question and answer it. `params` override the values found in the question."""
        return self._answer(question, self._planning(question, as_of, planner, params), user, as_of, replan, on_event)

    def run(
        self,
        plan: Plan | Mapping[str, Any] | StrPath,
        params: Mapping[str, Any] | None = None,
        user: str | None = None,
        as_of: date | str | None = None,
        replan: bool = True,
        *,
        on_event: Emit | None = None,
    ) -> Run:
        """Run a plan of your own."""
        if isinstance(plan, str | os.PathLike):
            plan = read_plan(Path(plan))
        elif not isinstance(plan, Plan):
            plan = validated(Plan, plan, "The plan", PlanError)
        draft = Draft(plan.with_arguments(params or {}), "supplied", self._date(as_of))
        return self._answer(plan.question or plan.name, lambda _door, _emit: draft, user, as_of, replan, on_event)

    async def ask_async(self, question: str, *args: Any, on_event: Emit | None = None, **options: Any) -> Run:
        """`ask` without blocking. `on_event` is called on the event loop, and cancelling stops the queries."""
        return await in_thread(lambda emit: self.ask(question, *args, on_event=emit, **options), on_event)

    async def run_async(
        self, plan: Plan | Mapping[str, Any] | StrPath, *args: Any, on_event: Emit | None = None, **options: Any
    ) -> Run:
        """`run` without blocking, in the manner of `ask_async`."""
        return await in_thread(lambda emit: self.run(plan, *args, on_event=emit, **options), on_event)

    def plan(
        self,
        question: str,
        user: str | None = None,
        as_of: date | str | None = None,
        planner: str | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        on_event: Emit | None = None,
    ) -> Plan:
        """The approved plan that `ask` would start with. Raises GroundplanError if there is none."""
        planning = self._planning(question, as_of, planner, params)
        with self._door(user, on_event) as door:
            draft = planning(door, on_event or _ignore)
            engine.approve(draft, door)
        if on_event and draft.as_of != self._date(as_of):
            on_event(Notice(message=f"A plan does not hold its date. Run this one with --as-of {draft.as_of}."))
        return draft.plan

    def sources(self, user: str | None = None, *, on_event: Emit | None = None) -> list[SourceSummary]:
        """Each source's tables, keys and profiles, as `user` sees them."""
        with self._door(user, on_event) as door:
            return [summarise(door.source(name)) for name in door.names]

    def sync(self, *, on_event: Emit | None = None) -> list[SourceSummary]:
        """Load and profile every source, and fetch the encoder, now rather than when first needed."""
        if self._playbooks and self._embedder:
            self._embedder.load(on_event or _ignore)
        return self.sources(on_event=on_event)

    def runs(self, user: str | None = None, limit: int | None = 20) -> list[RunSummary]:
        """Stored runs, newest first."""
        return list(islice(self._readable(user), limit))

    def get_run(self, run_id: str, user: str | None = None) -> Run:
        """A stored run, by its id or the start of it."""
        found = list(islice(self._readable(user, run_id), 2))
        if len(found) != 1:
            raise GroundplanError(f"Several runs start with {run_id}." if found else f"There is no run {run_id}.")
        return self._store.run(found[0].id)

    def _readable(self, user: str | None, prefix: str = "") -> Iterator[RunSummary]:
        """A user reads only their own runs, and only while their access is what it was then."""
        now = {source: access.digest for source, access in self._estate.policy.access(user).items()}
        stored = self._store.summaries(user, prefix)
        return (summary for summary, then in stored if user is None or then.items() <= now.items())

    def _planning(
        self, question: str, as_of: date | str | None, planner: str | None, params: Mapping[str, Any] | None
    ) -> Callable[[Door, Emit], Draft]:
        if not question.strip() or len(question) > MAX_QUESTION:
            raise GroundplanError(f"A question must have from 1 to {MAX_QUESTION:,} characters.")
        if question != question.encode(errors="replace").decode():
            raise GroundplanError("The question holds bytes that are not text. Check the terminal's encoding.")
        if planner not in (None, "playbook", "rules", "model"):
            raise GroundplanError(f"There is no planner {planner}. The one for questions is playbook.")
        playbooks = PlaybookPlanner(read_playbooks(self._playbooks) if self._playbooks else [], self._embedder)

        def planning(door: Door, emit: Emit) -> Draft:
            if planner not in (None, "playbook"):
                raise Unanswered(f"This version has no {planner} planner. Use a playbook or a plan.")
            return playbooks.plan(Request(question, self._date(as_of), as_of is not None, params or {}), door, emit)

        return planning

    def _answer(
        self,
        question: str | None,
        planning: Callable[[Door, Emit], Draft],
        user: str | None,
        as_of: date | str | None,
        replan: bool,
        on_event: Emit | None,
    ) -> Run:
        record = Recorder(question, user, self._date(as_of), on_event or _ignore)
        limits = self._config.limits if replan else self._config.limits.model_copy(update={"replans": 0})
        access: dict[str, str] = {}
        try:
            with self._door(user, record) as door:
                access = door.access
                run = record.finish(engine.answer(planning(door, record), door, limits, record))
        except RunError as error:
            run = record.finish(error)
        except GroundplanError:
            raise
        except BaseException as error:  # a run that is interrupted or crashes leaves its record too
            what = f"crashed: {type(error).__name__}" if isinstance(error, Exception) else "was cancelled"
            self._store.save(record.finish(RunError(f"The run {what}.")), access)
            raise
        self._store.save(run, access)
        record(Finished(run=run))
        return run

    @contextmanager
    def _door(self, user: str | None, emit: Emit | None) -> Iterator[ScopedDoor]:
        try:
            yield ScopedDoor(self._estate, user, emit or _ignore, CANCEL.get() or threading.Event())
        finally:
            self._pool.release_files()

    def _date(self, as_of: date | str | None) -> date:
        try:
            return to_date(as_of or self._config.as_of or date.today())
        except ValueError:
            raise GroundplanError(f"as_of must be a date such as 2024-03-31, not {as_of!r}.") from None
