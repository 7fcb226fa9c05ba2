"""What a server holds for one tenant, or for the only workspace."""

import threading
from collections.abc import Callable
from pathlib import Path

from groundplan.config import Config
from groundplan.store.sqlite import Store
from groundplan.workspace import Workspace


class Tenancy:
    def __init__(self, name: str | None, home: Path) -> None:
        self.name, self._home = name, home
        self.workspace: Workspace | None = None
        self.config: Config | None = None
        self.fault: str | None = None
        """Why there is no workspace."""
        self.lock = threading.RLock()
        """Hold it while taking the workspace and recording that it is in use."""
        self._store: Store | None = None
        self._retired: list[Workspace] = []

    @property
    def store(self) -> Store:
        """For credentials. It outlives each workspace, and a check of a token never queues behind a run being saved."""
        with self.lock:
            self._store = self._store or Store(self._home)
            return self._store

    def install(self, workspace: Workspace, config: Config) -> None:
        self._replace(workspace, config, None)

    def suspend(self, fault: str) -> None:
        self._replace(None, None, fault)

    def tidy(self, is_used: Callable[[Workspace], bool]) -> None:
        """Closes the earlier workspaces on which all work has ended."""
        with self.lock:
            idle = [each for each in self._retired if not is_used(each)]
            self._retired = [each for each in self._retired if each not in idle]
        for workspace in idle:
            workspace.close()

    def close(self) -> None:
        self.suspend("The server has stopped.")
        self.tidy(lambda _: False)
        if self._store:
            self._store.close()

    def _replace(self, workspace: Workspace | None, config: Config | None, fault: str | None) -> None:
        with self.lock:
            self._retired += [self.workspace] if self.workspace else []
            self.workspace, self.config, self.fault = workspace, config, fault
