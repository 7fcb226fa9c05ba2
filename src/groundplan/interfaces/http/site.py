"""What one server serves."""

from groundplan.core.server import ServerSettings
from groundplan.interfaces.http.work import Work
from groundplan.workspace import Workspace


class Site:
    def __init__(self, workspace: Workspace, settings: ServerSettings | None = None) -> None:
        self.workspace, self.settings = workspace, settings or ServerSettings()
        self.work = Work(self.settings)

    def close(self) -> None:
        self.work.close()
        self.workspace.close()
