"""Pieces of a page that its script fetches. They change nothing, and their errors are JSON."""

from typing import Annotated

from fastapi import APIRouter, Body, Query, Request, Response

from groundplan.core.errors import NotFound
from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.http.streams import perform
from groundplan.interfaces.web.rendering import render
from groundplan.report.contents import CheckedText, Contents
from groundplan.report.tables import Direction, Order

router = APIRouter(prefix="/parts")


@router.get("/runs/{run_id}")
def run_part(run_id: str, who: Who) -> Response:
    run = who.workspace.get_run(run_id, who.user)
    may_review, feedback = who.workspace.may_review(who.user), who.workspace.feedback(run.id, who.user)
    return render("parts/run.html", who=who, report=Contents(run), may_review=may_review, feedback=feedback)


@router.get("/runs/{run_id}/rows")
def rows_part(
    run_id: str, who: Who, step: str, column: Annotated[int, Query(ge=0)], direction: Direction | None = None
) -> Response:
    """Sorted here, where all of the rows are: the highest of those on the page may not be the highest."""
    order = Order(step, column, direction) if direction else None
    report = Contents(who.workspace.get_run(run_id, who.user), order=order)
    if not (exhibit := next((each for each in report.exhibits if each.name == step), None)):
        raise NotFound(f"The run {report.run.id} has no step {step}.")
    return render("parts/rows.html", exhibit=exhibit)


@router.post("/runs/{run_id}/checked")
async def checked_part(run_id: str, text: Annotated[str, Body(embed=True)], who: Who, request: Request) -> Response:
    def task(_: object) -> Response:
        claims = who.workspace.verify(run_id, text, who.user)
        return render("parts/checked.html", checked=CheckedText(who.workspace.get_run(run_id, who.user), text, claims))

    return await perform(request, who, task)


@router.get("/sources")
async def sources_part(who: Who, request: Request, brief: bool = False) -> Response:
    def task(_: object) -> Response:
        sources = who.workspace.sources(who.user)
        if brief:
            return render("parts/scope.html", who=who, sources=sources)
        return render("parts/sources.html", who=who, sources=sources, tools=who.workspace.tools(who.user))

    return await perform(request, who, task)
