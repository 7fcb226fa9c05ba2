"""Turns templates into responses. The report's templates are at hand too, so that a run has one rendering."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from groundplan.core.catalog import GRAPH_DIALECTS
from groundplan.core.effects import exact_json
from groundplan.core.proposals import is_own_to_approve
from groundplan.core.server import OIDC_PREFIX
from groundplan.core.told import TOOL_KINDS, moment
from groundplan.core.words import counted, duration
from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.web import wording
from groundplan.interfaces.web.assets import asset_url
from groundplan.report import pages
from groundplan.report.contents import visible
from groundplan.report.standing import person

_RECENT = 8
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
}


@cache
def _environment() -> Environment:
    loaders = [PackageLoader(__package__), PackageLoader("groundplan.report")]
    environment = pages.environment().overlay(loader=ChoiceLoader(loaders))
    own = (duration, exact_json, wording.exactly, wording.size, wording.value, counted, moment, person)
    environment.filters = environment.filters | {each.__name__: each for each in own}
    environment.tests = environment.tests | {"own_to_approve": is_own_to_approve}
    environment.globals = {**environment.globals, "asset": asset_url, "oidc_prefix": OIDC_PREFIX}
    environment.globals |= {"graph_dialects": GRAPH_DIALECTS, "tool_kinds": TOOL_KINDS}
    return environment


def render(template: str, status: int = 200, headers: Mapping[str, str] | None = None, **values: Any) -> HTMLResponse:
    text = visible(_environment().get_template(template).render(values))
    return HTMLResponse(text, status, {**_HEADERS, **(headers or {})})


def page(template: str, who: Caller, **values: Any) -> HTMLResponse:
    """Within the frame that says who the caller is and what they asked last. It reads the store, and so blocks."""
    workspace = who.workspace
    recent, may_review = workspace.runs(who.user, _RECENT), workspace.may_review(who.user)
    return render(template, who=who, recent=recent, may_review=may_review, **values)
