"""The forms in which a graph comes, as far as the names of files and their first bytes tell."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from groundplan.core.decoding import decode

GRAPH_SCRIPTS = (".cypher", ".cql", ".cyp")
_DELIMITED = (".csv", ".tsv")
_ROLE = re.compile(r'(?::(ID|START_ID|END_ID)|(?<![^,;\t|"])_(labels|start|end))(?=[ "]*(?:[({,;\t|\r\n]|$))', re.I)
_HINT = re.compile(rb":(START_|END_)?ID|_labels", re.IGNORECASE)
_HEAD = 1 << 14
_OF_APOC = {"LABELS": "ID", "START": "START_ID", "END": "END_ID"}


def is_ladybug(path: Path) -> bool:
    return path.suffix.lower() == ".lbug" or ((start := _start(path, 12)).startswith(b"LBUG") and b"\0" in start)


def import_files(files: Collection[Path]) -> list[Path]:
    """Those that Neo4j's headers prove to be nodes or edges, if there are both."""
    headers = header_files(files)
    roles = {file: own for file in files if (own := _roles(headers.get(file, file)))}
    return list(roles) if set().union(*roles.values()) == set(_OF_APOC.values()) else []


def header_files(files: Collection[Path]) -> dict[Path, Path]:
    """For each file whose header is a file of its own: `movies_header.csv` for `movies.csv` or `movies-part1.csv`."""
    named = ((re.fullmatch(r"(.+?)[-_. ]?headers?", file.stem.lower()), file) for file in files)
    headers = {file: found[1] for found, file in named if found and _roles(file) and len(_lines(file)) == 1}
    paired = {}
    for file in (file for file in files if headers and file not in headers and not _roles(file)):
        fitting = (
            each for each in headers if each.parent == file.parent and file.stem.lower().startswith(headers[each])
        )
        if header := max(fitting, key=lambda each: len(headers[each]), default=None):
            paired[file] = header
    return paired


def _roles(file: Path) -> set[str]:
    """A title may stand above the header."""
    # Every folder of tables is asked, so most are told apart before their encoding is worked out.
    if file.suffix.lower() not in _DELIMITED or not _HINT.search(_start(file, _HEAD).replace(b"\0", b"")):
        return set()
    found = next(filter(None, map(_ROLE.findall, _lines(file)[:8])), [])
    return {own.upper() or _OF_APOC[apoc.upper()] for own, apoc in found}


def _lines(file: Path) -> list[str]:
    return [line for line in decode(_start(file, _HEAD)).splitlines() if line.strip(" ,;\t")]


def _start(file: Path, size: int) -> bytes:
    with suppress(OSError), file.open("rb") as opened:  # whoever reads it says why it cannot be
        return opened.read(size)
    return b""
