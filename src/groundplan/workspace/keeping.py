"""The part of a workspace that keeps its playbooks and its added files."""

from typing import IO

from groundplan.core.catalog import Upload
from groundplan.core.errors import NotFound, PlanError
from groundplan.core.plan import Plan
from groundplan.core.playbooks import ListedPlaybook, PlaybookRevision, SavedPlaybook
from groundplan.core.words import did_you_mean
from groundplan.workspace.running import Running


class Keeping(Running):
    def playbooks(self, user: str | None = None) -> list[ListedPlaybook]:
        """Those that `user` may use. The owner is also shown broken ones, and those of which only versions are left."""
        if user is None:
            return self._folder.listed()
        usable = self._usable_playbooks(user)
        return [each for each in self._folder.listed() if each.name in usable and not each.problem]

    def playbook(self, name: str, user: str | None = None) -> Plan:
        """A playbook that `user` may use."""
        if name not in (usable := self._usable_playbooks(user)):
            broken = user is None and (file := self._folder.find(name)) and file.problem
            raise PlanError(broken) if broken else NotFound(f"There is no playbook {name}.{did_you_mean(name, usable)}")
        return usable[name]

    def _usable_playbooks(self, user: str | None) -> dict[str, Plan]:
        with self._audited("playbooks", user), self._door(user, None) as door:
            return self._folder.usable(door)

    def playbook_history(self, name: str) -> list[PlaybookRevision]:
        """Every version of a playbook, oldest first. An edit that has not yet been run is recorded now."""
        return self._folder.history(name)

    def rollback_playbook(self, name: str, to: int | None = None) -> SavedPlaybook:
        """Restore version `to`, by default the last sound one before the file's present text, as a new version."""
        return self._folder.rollback(name, to)

    def uploads(self) -> list[Upload]:
        """The files that were added with `upload`."""
        return self._uploads.listed()

    def upload(self, name: str, content: IO[bytes], *, replace: bool = False) -> Upload:
        """Keep a data file, a database or a document in the state folder, as a source that only the owner sees."""
        return self._uploads.add(name, content, replace)

    def remove_upload(self, name: str) -> None:
        self._uploads.remove(name)
        self._parts.caches.clear()
