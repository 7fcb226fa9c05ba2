"""Serves one user over standard input and output."""

from mcp.types import CallToolResult

from groundplan.core.threads import in_thread
from groundplan.interfaces.mcp.calls import Call, Task
from groundplan.interfaces.mcp.server import Server
from groundplan.workspace import Workspace


def serve(workspace: Workspace, user: str | None) -> None:
    """Until the input ends. Meanwhile the SDK sends whatever else is printed, also by a child, to standard error."""

    async def perform(_: Call, task: Task) -> CallToolResult:
        return await in_thread(lambda emit: task(workspace, user, emit), None)

    Server(perform).run()
