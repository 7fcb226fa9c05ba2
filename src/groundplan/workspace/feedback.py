"""The part of a workspace that keeps what readers thought of its runs."""

from typing import get_args

from groundplan.core.errors import GroundplanError
from groundplan.core.feedback import Feedback, Rating
from groundplan.core.words import whole_characters
from groundplan.workspace.caching import forget_plans
from groundplan.workspace.history import MAX_COMMENT, History


class Opinions(History):
    def give_feedback(
        self, run_id: str, rating: Rating, comment: str | None = None, user: str | None = None
    ) -> Feedback:
        """Rate a run that `user` may read. It takes the place of their earlier feedback on that run."""
        if rating not in get_args(Rating):
            raise GroundplanError("A rating is good or bad.")
        if comment is not None and not (isinstance(comment, str) and len(comment) <= MAX_COMMENT):
            raise GroundplanError(f"A comment is a text of at most {MAX_COMMENT:,} characters.")
        said = whole_characters((comment or "").strip()) or None
        run = self._find(run_id, user, "feedback")
        given = self._parts.store.add_feedback(run.id, rating, said, user)
        if rating == "bad":
            forget_plans(self._parts, run.user, run.question)
        return given

    def feedback(self, run_id: str, user: str | None = None) -> list[Feedback]:
        """Everyone's latest feedback on a run that `user` may read, oldest first."""
        return self._parts.store.feedback(self._find(run_id, user, "read").id)
