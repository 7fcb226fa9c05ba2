import pytest
from shop import SHOP
from support import database

from groundplan import Workspace


@pytest.fixture(scope="session")
def shop_file(tmp_path_factory):
    return database(tmp_path_factory.mktemp("shop") / "shop.sqlite", SHOP)


@pytest.fixture(scope="session")
def shop(shop_file):
    with Workspace(shop_file, home=shop_file.parent / "home") as workspace:
        yield workspace
