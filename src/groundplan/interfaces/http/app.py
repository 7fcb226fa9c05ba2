"""Puts the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from groundplan.interfaces import web
from groundplan.interfaces.http import api, completions, monitoring
from groundplan.interfaces.http.errors import Failure, handle_errors
from groundplan.interfaces.http.site import Site


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield

    app = FastAPI(
        title="Groundplan",
        version=version("groundplan"),
        lifespan=lifespan,
        docs_url=None,  # both pages load their scripts from another site
        redoc_url=None,
        responses={"4XX": {"model": Failure, "description": "The request was refused."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    handle_errors(app)
    for router in (api.router, completions.router, monitoring.router, web.router):
        app.include_router(router)
    return app
