"""Sets a report's contents as HTML. `templates/sections.html` has a macro for each section."""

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


def render(template: str, contents: Contents, *stylesheets: str) -> str:
    style = "".join((files(__package__) / "templates" / name).read_text(encoding="utf-8") for name in stylesheets)
    digest = b64encode(sha256(style.encode()).digest()).decode()
    return visible(environment().get_template(template).render(report=contents, style=style, style_digest=digest))
