"""Text and paths as DuckDB SQL."""

import glob
from pathlib import Path


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def one_file(path: Path) -> str:
    """Arguments for a `read_*` function, which would otherwise expand `[1]` and make columns of `year=2024/`."""
    return f"{literal(glob.escape(str(path.absolute())))}, hive_partitioning = false"
