"""A run as a document that can be handed on: HTML, Markdown, CSV, or a notebook's view."""

from groundplan.core.run import Run
from groundplan.report import pages, plain, spreadsheet
from groundplan.report.contents import Contents

__all__ = ["csv", "html", "markdown", "notebook", "reply"]


def html(run: Run) -> str:
    """One self-contained page, with no script."""
    return pages.page(Contents(run))


def notebook(run: Run) -> str:
    """A compact fragment, whose styles and ids keep to itself."""
    return pages.fragment(Contents(run, brief=True))


def markdown(run: Run) -> str:
    return plain.write(Contents(run))


def reply(run: Run) -> str:
    """A chat's message, in Markdown with no link and no image."""
    return plain.write_reply(Contents(run, brief=True))


def csv(run: Run, step: str | None = None) -> str:
    """Every row of a step under the last plan: by default the answer's."""
    return spreadsheet.write(spreadsheet.evidence_of(run, step))
