"""The web app: pages rendered on the server, whose scripts act through the JSON API."""

from fastapi import FastAPI

from groundplan.interfaces.web import assets, parts, plans, runs, sources
from groundplan.interfaces.web.failures import not_found


def add_to(app: FastAPI) -> None:
    for module in (assets, runs, plans, sources, parts):
        app.include_router(module.router, include_in_schema=False)
    app.add_exception_handler(404, not_found)
