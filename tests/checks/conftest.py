import pytest
from support import database


@pytest.fixture
def holding(configured, tmp_path):
    """Opens a workspace on one database, made by a script."""

    def open_with(script, engine="sqlite", source=None, **fields):
        database(tmp_path / f"db.{engine}", script)
        return configured(sources={"db": {"url": f"db.{engine}", **(source or {})}}, **fields)

    return open_with
