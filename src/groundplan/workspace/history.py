"""The part of a workspace that keeps runs and gives them back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

from groundplan.core.errors import Denied, GroundplanError
from groundplan.core.run import Run, RunSummary
from groundplan.workspace.wiring import Parts


class History:
    _parts: Parts

    def runs(self, user: str | None = None, limit: int | None = 20) -> list[RunSummary]:
        """Stored runs, newest first."""
        return list(islice(self._readable(user), limit))

    def get_run(self, run_id: str, user: str | None = None) -> Run:
        """A stored run, by its id or the start of it."""
        found = list(islice(self._readable(user, run_id), 2))
        if len(found) != 1:
            raise GroundplanError(f"Several runs start with {run_id}." if found else f"There is no run {run_id}.")
        return self._parts.store.run(found[0].id)

    def _readable(self, user: str | None, prefix: str = "") -> Iterator[RunSummary]:
        """A user reads only their own runs, and only while their access is what it was then."""
        now = self._parts.estate.policy.rights(user).digests
        stored = self._parts.store.summaries(prefix)
        return (run for run, then in stored if user is None or (run.user == user and then.items() <= now.items()))

    def _keep(self, run: Run, access: Mapping[str, str]) -> Run:
        """Store a run that has just ended, and return it as stored."""
        return run.model_copy(update={"seal": self._parts.store.save(run, access)})

    @contextmanager
    def _audited(self, action: str, user: str | None, run: str | None = None) -> Iterator[None]:
        """Logs a denial that leaves no run."""
        try:
            yield
        except Denied:
            self._parts.store.log("denial", user, {"action": action}, run)
            raise
