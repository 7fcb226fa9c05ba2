from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pytest

from groundplan.sources.files import ReadOptions, load_table


class Loaded(NamedTuple):
    types: dict[str, str]
    rows: list[tuple[Any, ...]]
    notices: list[str]


@pytest.fixture(scope="module")
def connection() -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="module")
def load(connection: duckdb.DuckDBPyConnection, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Loaded]:
    """Loads a file, or content saved as data.csv, and checks that a refusal leaves no table."""
    folder = tmp_path_factory.mktemp("files")

    def load(content: str | bytes | Path, **settings: Any) -> Loaded:
        path = content if isinstance(content, Path) else folder / "data.csv"
        if not isinstance(content, Path):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            notices = load_table(path, connection, 'my "table"', ReadOptions(**settings))
            result = connection.execute('FROM "my ""table"""')
            loaded = Loaded({name: str(type_) for name, type_, *_ in result.description}, result.fetchall(), notices)
            connection.execute('DROP TABLE "my ""table"""')
            return loaded
        finally:
            assert connection.execute("SHOW TABLES").fetchall() == []

    return load
