"""Whom the server works for."""

from dataclasses import dataclass

from groundplan.workspace import Workspace


@dataclass(frozen=True)
class Caller:
    """`user` is None for the workspace's owner."""

    workspace: Workspace
    user: str | None
    tenant: str | None = None

    @property
    def key(self) -> tuple[str | None, str | None]:
        return self.tenant, self.user
