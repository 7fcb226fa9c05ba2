"""The routes on playbooks."""

from fastapi import APIRouter, Request

from groundplan.core.plan import Plan
from groundplan.core.playbooks import ListedPlaybook, PlaybookRevision, SavedPlaybook
from groundplan.interfaces.http.api.owner import Owner
from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.http.payload import Payload
from groundplan.interfaces.http.streams import perform

router = APIRouter(tags=["playbooks"])


class NewPlaybook(Payload):
    name: str | None = None
    question: str | None = None
    force: bool = False
    replace: bool = False


class Rollback(Payload):
    to: int | None = None


@router.get("/playbooks")
def list_playbooks(who: Who) -> list[ListedPlaybook]:
    """Those that you may use."""
    return who.workspace.playbooks(who.user)


@router.get("/playbooks/{name}", response_model_exclude_unset=True)  # a role has its own defaults for a search
def get_playbook(name: str, who: Who) -> Plan:
    """A playbook, in the form that `/v1/run` takes."""
    return who.workspace.playbook(name, who.user)


@router.get("/playbooks/{name}/versions")
def list_versions(name: str, who: Owner) -> list[PlaybookRevision]:
    """Every version, oldest first. For the owner."""
    return who.workspace.playbook_history(name)


@router.post("/playbooks/{name}/rollback")
def rollback(name: str, body: Rollback, who: Owner) -> SavedPlaybook:
    """Restore a version, by default the one before, as a new version. For the owner."""
    return who.workspace.rollback_playbook(name, body.to)


@router.post("/runs/{run_id}/playbook")
async def save_playbook(run_id: str, body: NewPlaybook, who: Owner, request: Request) -> SavedPlaybook:
    """Turn a good run into a playbook. For the owner."""
    return await perform(request, who, lambda _: who.workspace.save_playbook(run_id, **body.model_dump()))
