"""Here the depots are on all four engines."""

import pytest
from support import DEPOTS

from groundplan import Workspace


@pytest.fixture(scope="session")
def depots_url(any_engine, databases):
    return databases.new(any_engine, DEPOTS)


@pytest.fixture(scope="session")
def depots(depots_url, tmp_path_factory):
    with Workspace(depots_url, home=tmp_path_factory.mktemp("home")) as workspace:
        yield workspace
