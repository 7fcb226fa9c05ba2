"""The page on sources. They may take long to read, so it fetches them as a part."""

from fastapi import APIRouter, Response

from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.web.failures import PageRoute
from groundplan.interfaces.web.rendering import page

router = APIRouter(route_class=PageRoute)


@router.get("/sources")
def sources_page(who: Who) -> Response:
    return page("sources.html", who, uploads=who.workspace.uploads() if who.user is None else [])
