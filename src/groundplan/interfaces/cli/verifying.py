"""The command that checks a text against a run."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from groundplan.core.errors import GroundplanError
from groundplan.interfaces.cli import options as o

app = Typer(rich_markup_mode=None)
_MOST_BYTES = 1 << 20


@app.command()
def verify(
    run_id: o.RunId,
    text: Annotated[str | None, Argument(metavar="[TEXT]", help="Default: standard input.")] = None,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="A text or Markdown file.")] = None,
    user: o.User = None,
    as_json: o.Json = False,
    config: o.Config = None,
    home: o.Home = None,
    tenant: o.Tenant = None,
) -> None:
    """Check each sentence of a text against a run's evidence. Exits with 5 if any is not verified."""
    from groundplan.interfaces.terminal.report import print_claims

    if text is not None and file:
        raise GroundplanError("Give either a TEXT or --file, not both.")
    with o.open_workspace(None, config, home, tenant) as workspace:
        run = workspace.get_run(run_id, user)
        if not (claims := workspace.verify(run.id, _read(file) if text is None else text, user)):
            raise GroundplanError("The text has no sentence to verify.")
    if as_json:
        o.print_json(claims)
    else:
        print_claims(run, claims)
    raise Exit(0 if all(claim.verified for claim in claims) else o.EXIT_STRICT)


def _read(path: Path | None) -> str:
    from groundplan.core.decoding import decode

    if path is None and sys.stdin.isatty():
        raise GroundplanError("Give the TEXT to verify, or --file, or pipe it in.")
    try:
        with path.open("rb") if path else sys.stdin.buffer as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError as problem:
        raise GroundplanError(f"{path} cannot be read: {problem.strerror}.") from None
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf", b"\xd0\xcf")):
        raise GroundplanError(f"{path or 'The input'} is not plain text. Save it as text or Markdown first.")
    if len(data) > _MOST_BYTES:
        raise GroundplanError(f"{path or 'The input'} is larger than 1 MB, which is too long to verify at once.")
    return decode(data)
