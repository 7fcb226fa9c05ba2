"""Version 1 of the HTTP API."""

from fastapi import APIRouter

from groundplan.interfaces.http.api import asking, playbooks, runs, sources

router = APIRouter(prefix="/v1")
for part in (asking, runs, playbooks, sources):
    router.include_router(part.router)
