"""The routes on sources and tools, and on the files that the owner adds to them."""

from tempfile import TemporaryFile

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from groundplan.core.catalog import SourceSummary, Upload
from groundplan.core.toolbox import ToolSummary
from groundplan.interfaces.http.api.owner import Owner
from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.http.streams import perform, start

router = APIRouter(tags=["sources"])
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


@router.get("/sources")
async def list_sources(who: Who, request: Request) -> list[SourceSummary]:
    """Each source's tables, documents and freshness, as you see them."""
    return await perform(request, who, lambda _: who.workspace.sources(who.user))


@router.get("/tools")
async def list_tools(who: Who, request: Request) -> list[ToolSummary]:
    """The tools that you may call, each with what it takes."""
    return await perform(request, who, lambda _: who.workspace.tools(who.user))


@router.post("/sync")
async def sync(who: Owner, request: Request) -> list[SourceSummary]:
    """Load, profile and index every source now. For the owner."""
    return await perform(request, who, lambda _: who.workspace.sync())


@router.get("/uploads")
def list_uploads(who: Owner) -> list[Upload]:
    """The files that were added. For the owner."""
    return who.workspace.uploads()


@router.put("/uploads/{name}", openapi_extra={"requestBody": _BYTES})
async def upload(name: str, who: Owner, request: Request, replace: bool = False) -> Upload:
    """Add a data file, a database or a document. One that cannot be read is refused. For the owner."""
    with TemporaryFile() as file:
        async for chunk in request.stream():
            await run_in_threadpool(file.write, chunk)
        file.seek(0)
        return await start(request, who, lambda _: who.workspace.upload(name, file, replace=replace)).result()


@router.delete("/uploads/{name}", status_code=204)
def remove_upload(name: str, who: Owner) -> None:
    """Remove a file that was added. Runs keep the evidence that they took from it. For the owner."""
    who.workspace.remove_upload(name)
