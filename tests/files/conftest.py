from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pytest

from groundplan.core.errors import SourceError
from groundplan.core.words import quote
from groundplan.sources.files import ReadOptions
from groundplan.sources.files.loading import FileLoader


class Loaded(NamedTuple):
    types: dict[str, str]
    rows: list[tuple[Any, ...]]
    notices: list[str]


@pytest.fixture(scope="module")
def connection() -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="module")
def load_all(connection: duckdb.DuckDBPyConnection) -> Callable[..., dict[str, Loaded | str]]:
    """Each table of a file, or why it was refused. Checks that a refusal leaves no table."""

    def load_all(path: Path, name: str = "book", **settings: Any) -> dict[str, Loaded | str]:
        loader = FileLoader("files", path.name, {name: path}, {name: ReadOptions(**settings)})
        found: dict[str, Loaded | str] = {}
        for table in loader.load(connection, lambda event: None):
            if table.problem:
                found[table.name] = table.problem
                continue
            result = connection.execute(f"FROM {quote(table.name)}")
            types = {column: str(type_) for column, type_, *_ in result.description}
            found[table.name] = Loaded(types, result.fetchall(), list(table.notices))
            connection.execute(f"DROP TABLE {quote(table.name)}")
        assert connection.execute("SHOW TABLES").fetchall() == []
        return found

    return load_all


@pytest.fixture(scope="module")
def load(load_all: Callable[..., Any], tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Loaded]:
    """The one table of a file, or of content saved under `name`. Raises its refusal."""
    folder = tmp_path_factory.mktemp("files")

    def load(content: str | bytes | Path, name: str = "data.csv", **settings: Any) -> Loaded:
        path = content if isinstance(content, Path) else folder / name
        if not isinstance(content, Path):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        [found] = load_all(path, 'my "table"', **settings).values()
        if isinstance(found, str):
            raise SourceError(found)
        return found

    return load
