import pytest
from servers import SERVERS
from support import database


@pytest.fixture
def holding(configured, tmp_path, databases):
    """Opens a workspace on one database, made by a script."""

    def open_with(script, engine="sqlite", source=None, **fields):
        url = databases.new(engine, script) if engine in SERVERS else database(tmp_path / f"db.{engine}", script).name
        return configured(sources={"db": {"url": url, **(source or {})}}, **fields)

    return open_with
