"""Puts the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from starlette.routing import Route

from groundplan.interfaces import web
from groundplan.interfaces.http import api, completions, monitoring, session
from groundplan.interfaces.http.errors import Failure, handle_errors
from groundplan.interfaces.http.guards import Guards
from groundplan.interfaces.http.site import Site
from groundplan.interfaces.mcp.http import Endpoint


def create_app(site: Site) -> FastAPI:
    agents = Endpoint(site)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with site.tended(), agents.running():
            yield

    app = FastAPI(
        title="Groundplan",
        version=version("groundplan"),
        lifespan=lifespan,
        telemetry=monitoring.NO_TELEMETRY,
        docs_url=None,  # both pages load their scripts from another site
        redoc_url=None,
        responses={"4XX": {"model": Failure, "description": "The request was refused."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    handle_errors(app)
    app.router.routes.append(Route("/mcp", agents))
    for router in (api.router, session.router, completions.router, monitoring.router):
        app.include_router(router)
    web.add_to(app)
    app.add_middleware(Guards, site)
    monitoring.monitor(app, site)
    return app
