"""What one server serves, and to whom."""

from dataclasses import dataclass

from groundplan.workspace import Workspace


@dataclass(frozen=True)
class Caller:
    """`user` is None for the workspace's owner."""

    workspace: Workspace
    user: str | None
    tenant: str | None = None


class Site:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def close(self) -> None:
        self.workspace.close()
