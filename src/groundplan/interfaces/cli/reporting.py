"""The command that writes a report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, Typer

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.cli import options as o

if TYPE_CHECKING:
    from groundplan.core.run import Run

Format = Literal["html", "markdown", "csv"]
_FORMATS: dict[str, Format] = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
}

app = Typer(rich_markup_mode=None)


@app.command()
def report(
    run_id: o.RunOrLatest = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Where to write it; - is standard output. Default: report-RUN.html."
        ),
    ] = None,
    format: Annotated[Format | None, Option("--format", help="Default: by the suffix of FILE, else html.")] = None,
    step: Annotated[
        str | None,
        Option("--step", metavar="STEP", help="For CSV, the step whose rows to write. Default: the answer's."),
    ] = None,
    user: o.User = None,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Write a stored run as a self-contained page, as Markdown, or a step's rows as CSV."""
    from groundplan.interfaces.terminal.text import printable

    format = format or _format_of(output, "csv" if step else "html")
    if step and format != "csv":
        raise GroundplanError(f"--step chooses the rows of a CSV file, but a report in {format} has every step.")
    with o.open_workspace(None, config, home, tenant) as workspace:
        run = workspace.get_run(run_id or o.latest_run(workspace, user), user)
    text = run.report(format, step)
    for warning in _untold(run, step) if format == "csv" else ():
        print(printable(warning), file=sys.stderr)
    if output == Path("-"):
        sys.stdout.buffer.write((printable(text) if sys.stdout.isatty() else text).encode())
        return
    suffix = next(suffix for suffix, each in _FORMATS.items() if each == format)
    path = output or Path(f"report-{run.id}{f'-{step}' if step else ''}{suffix}")
    # Without the mark Excel takes UTF-8 for a local code page, and a file that starts with ID for another format.
    is_marked = format == "csv" and (not text.isascii() or text.startswith("ID"))
    _write(path, text.encode("utf-8-sig" if is_marked else "utf-8"))
    print(printable(str(path)))


def _format_of(path: Path | None, default: Format) -> Format:
    if path is None or not path.suffix:
        return default
    if path.suffix.lower() not in _FORMATS:
        advice = (
            "Print the HTML report from a browser" if path.suffix.lower() == ".pdf" else "End it in .html, .md or .csv"
        )
        raise GroundplanError(
            f"A report cannot be written as {path.suffix}, as {path} asks. {advice}, or give --format."
        )
    return _FORMATS[path.suffix.lower()]


def _untold(run: "Run", step: str | None) -> list[str]:
    """What a reader should know of the rows, and CSV has no place for."""
    from groundplan.report.standing import banners

    said = [f"{banner.title}. {line}" for banner in banners(run) if banner.tone != "good" for line in banner.lines]
    name = (step or run.plans[-1].answer_step.id).lower()
    if any(each.truncated for each in run.latest_evidence if each.step.lower() == name):
        said.append("These are not all the rows: the query was stopped at limits.rows.")
    return said


def _write(path: Path, content: bytes) -> None:
    """All of it, or else what was there stays."""
    from groundplan.workspace.writing import replace_file

    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced, and a folder is an error
            path.write_bytes(content)
        else:
            replace_file(path, content)
    except OSError as problem:
        why = "its folder does not exist" if isinstance(problem, FileNotFoundError) else problem.strerror
        raise GroundplanError(f"{path} cannot be written: {why}. Name another file with --output.") from None
