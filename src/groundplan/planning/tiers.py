"""Who plans a question: the first tier that is sure of itself."""

from collections.abc import Sequence

from groundplan.core.errors import GroundplanError, ModelError, Unanswered
from groundplan.core.events import Emit
from groundplan.core.flow import Draft, Request
from groundplan.core.plan import Plan
from groundplan.core.protocols import Door, Embedder
from groundplan.planning.model import ModelPlanner
from groundplan.planning.playbooks import PlaybookPlanner


class Tiers:
    def __init__(self, only: str | None, playbooks: Sequence[Plan], embedder: Embedder | None) -> None:
        if only not in (None, "playbook", "rules", "model"):
            raise GroundplanError(f"There is no planner {only}. Choose playbook or model.")
        self._only, self._playbooks, self._embedder = only, playbooks, embedder

    def plan(self, request: Request, door: Door, model: ModelPlanner | None, emit: Emit) -> Draft:
        if self._only == "rules":
            raise Unanswered("This version has no rules planner. Use a playbook, a model or a plan.")
        if self._only == "model":
            if model is None:
                raise Unanswered("There is no model. Name one with --model, or as `model` in the configuration.")
            return model.plan(request, self._playbooks, self._embedder)
        try:
            return PlaybookPlanner(self._playbooks, self._embedder).plan(request, door, emit)
        except Unanswered as without_model:
            if self._only:
                raise
            if model is None:
                raise Unanswered(f"{without_model} A language model can plan it too: name one with --model.") from None
            try:
                return model.plan(request, self._playbooks, self._embedder)
            except ModelError as error:
                raise Unanswered(f"{error} Without a model: {without_model}") from None
