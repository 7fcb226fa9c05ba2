"""The forms in which a graph comes, as far as a file's name and its first bytes tell."""

from contextlib import suppress
from pathlib import Path

GRAPH_SCRIPTS = (".cypher", ".cql", ".cyp")


def is_ladybug(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        start = file.read(12)
        return start.startswith(b"LBUG") and b"\0" in start
    return False
