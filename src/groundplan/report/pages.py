"""Sets a report's contents as HTML. `templates/sections.html` has a macro for each section."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from groundplan.report.contents import Contents, visible


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader("groundplan.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def page(contents: Contents) -> str:
    # Only a stylesheet can write in the margin of each printed page.
    run = re.sub(r"\W", "", contents.run.id)
    footer = f'@page {{ @bottom-center {{ content: "Groundplan run {run}"; }} }}'
    return _render("page.html", contents, stylesheet("sections.css") + stylesheet("page.css") + footer)


def fragment(contents: Contents) -> str:
    return _render("notebook.html", contents, stylesheet("sections.css"))


def stylesheet(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _render(template: str, contents: Contents, style: str) -> str:
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return visible(environment().get_template(template).render(report=contents, style=style, style_digest=digest))
