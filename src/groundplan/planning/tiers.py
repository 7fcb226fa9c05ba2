"""Who plans a question: the first tier that is sure of itself."""

from collections.abc import Sequence
from dataclasses import replace

from groundplan.core.errors import GroundplanError, ModelError, Unanswered
from groundplan.core.events import Emit, Notice
from groundplan.core.flow import Draft, Request
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door, Embedder
from groundplan.planning.lookup import home_of, lookup
from groundplan.planning.model import ModelPlanner
from groundplan.planning.playbooks import PlaybookPlanner


class Tiers:
    def __init__(self, only: str | None, embedder: Embedder | None) -> None:
        if only not in (None, "playbook", "rules", "model"):
            raise GroundplanError(f"There is no planner {only}. Choose playbook, rules or model.")
        self._only, self._embedder = only, embedder

    def plan(
        self, request: Request, playbooks: Sequence[Plan], door: Door, model: ModelPlanner | None, emit: Emit
    ) -> Draft:
        def by_model() -> Draft:
            if model is None:
                raise Unanswered("There is no model. Name one with --model, or as `model` in the configuration.")
            return model.plan(request, playbooks, self._embedder)

        if self._only == "model":
            return by_model()
        if self._only == "rules":
            if (home := home_of(request.question, door)) == "tables":
                raise Unanswered("The rules plan only look-ups in documents. Use a playbook, a model or a plan.")
            return lookup(request, home)
        try:
            return PlaybookPlanner(playbooks, self._embedder).plan(request, door, emit)
        except Unanswered as error:
            if self._only:
                raise
            without_model = error
        home = "tables" if request.params else home_of(request.question, door)
        if home == "documents" or (home == "either" and model is None):
            return replace(lookup(request, home), otherwise=by_model if model else None)
        if model is None:
            raise Unanswered(f"{without_model} A language model can plan it too: name one with --model.")
        try:
            return by_model()
        except ModelError as error:
            if home == "tables":
                raise Unanswered(f"{error} Without a model: {without_model}") from None
            emit(Notice(message=f"No model could plan it. {error}"))
            return lookup(request, home)
