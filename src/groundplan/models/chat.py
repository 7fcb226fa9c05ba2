"""A workspace's language models, and the list of fallbacks that each run goes down."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from groundplan.core.chat import Prompt, Room
from groundplan.core.errors import ModelError
from groundplan.core.events import Emit, Notice
from groundplan.core.limits import Limits
from groundplan.core.run import Purpose
from groundplan.models.budget import ModelBudget
from groundplan.models.endpoint import Endpoint, Failure
from groundplan.models.hosted import HostedModel
from groundplan.models.local import LocalModel
from groundplan.models.session import Session
from groundplan.models.settings import ModelSettings


class Fallbacks:
    def __init__(self, sessions: Sequence[Session], budget: ModelBudget, emit: Emit) -> None:
        self._sessions, self._budget, self._emit = sessions, budget, emit

    @property
    def simple(self) -> bool:
        return any(session.room.simple for session in self._left[:1])

    @property
    def _left(self) -> list[Session]:
        return [session for session in self._sessions if session.problem is None]

    def ask(
        self, purpose: Purpose, compose: Callable[[Room], Prompt], hear: Callable[[str], None] | None = None
    ) -> str:
        with self._budget.running():
            for session in self._left:
                try:
                    return session.ask(purpose, compose, hear)
                except Failure as failure:
                    self._give_up(session, str(failure))
        raise self._exhausted()

    def dismiss(self, reason: str) -> None:
        current, *others = self._left
        if not others and not current.room.simple:
            current.room = replace(current.room, simple=True)
            self._emit(Notice(message=f"The model {current.name} {reason}, so it was asked for one query instead."))
            return
        self._give_up(current, reason)
        if not others:
            raise self._exhausted()

    def _give_up(self, session: Session, reason: str) -> None:
        session.problem = f"The model {session.name} {reason}."
        if self._left:
            self._emit(Notice(message=f"{session.problem} Falling back to {self._left[0].name}."))

    def _exhausted(self) -> ModelError:
        return ModelError(" ".join(session.problem or "" for session in self._sessions))


class LanguageModels:
    """Nothing is contacted or loaded until a run asks it something."""

    def __init__(
        self, planning: Sequence[ModelSettings], answering: Sequence[ModelSettings] | None, base: Path
    ) -> None:
        # A model that needs simple requests cannot be trusted to cite cells.
        writers = [each for each in (planning if answering is None else answering) if not each.room.simple]
        self._lists = (planning, writers)
        self.any_remote = any(each.is_remote for each in (*planning, *writers))
        self._endpoints: dict[ModelSettings, Endpoint] = {
            each: LocalModel(each, base) if each.provider == "local" else HostedModel(each)
            for each in (*planning, *writers)
        }

    def for_run(self, limits: Limits, cancel: threading.Event, emit: Emit) -> tuple[Fallbacks | None, Fallbacks | None]:
        """The models that plan and those that write the answer, on one budget."""
        budget = ModelBudget(limits, cancel, emit)
        sessions = {each: Session(endpoint, budget, emit) for each, endpoint in self._endpoints.items()}
        planning, answering = (
            Fallbacks([sessions[each] for each in dict.fromkeys(models)], budget, emit) if models else None
            for models in self._lists
        )
        return planning, answering

    def close(self) -> None:
        for endpoint in self._endpoints.values():
            endpoint.close()
