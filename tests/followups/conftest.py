import pytest
import yaml
from shop import SHOP, TODAY
from support import database, plan, sql, write

from groundplan import Workspace

BUSIEST = {
    "name": "busiest",
    "asks": ["Which two outlets should we visit next?", "Which {n} outlets in the {region} should we visit next?"],
    "params": {
        "n": {"type": "integer", "default": 2},
        "region": {"default": "all", "values": "shop.stores.region"},
    },
    **plan(
        sql(
            "SELECT store_name FROM stores WHERE region = COALESCE(NULLIF($region, 'all'), region) "
            "ORDER BY floor_sqm DESC LIMIT $n",
            source="shop",
        )
    ),
}
PAGES = {
    "leave.md": "# Parental leave\n\nParental leave lasts sixteen weeks for employees.",
    "sick.md": "# Sick leave\n\nSick leave lasts ten days.",
    "contractors.md": "# Contractors\n\nFor contractors, parental leave lasts four weeks.",
}


@pytest.fixture(scope="session")
def shop_config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversations")
    database(folder / "shop.sqlite", SHOP)
    held = {"name": "pay", "review": "required", "asks": ["Whose pay should we raise?"], "params": {"n": 1}}
    held |= plan(sql("SELECT last_name FROM staff ORDER BY salary LIMIT $n", source="shop"))
    northern = {"tables": ["stores"], "rows": {"stores": "region = 'North'"}}
    settings = {
        **dict.fromkeys(["embedder", "reranker", "reader"]),
        "as_of": TODAY,
        "playbooks": "playbooks",
        "sources": {"shop": "shop.sqlite", "docs": "docs"},
        "roles": {"northern": {"shop": northern}},
        "users": {name: {"roles": ["northern"]} for name in ("ann", "bob")},
    }
    files = {"groundplan.yaml": settings, "playbooks/busiest.yaml": BUSIEST, "playbooks/pay.yaml": held}
    write(folder, {name: yaml.dump(content, sort_keys=False) for name, content in files.items()})
    write(folder / "docs", PAGES)
    return folder / "groundplan.yaml"


@pytest.fixture(scope="session")
def shop(shop_config):
    with Workspace.load(shop_config) as workspace:
        yield workspace


@pytest.fixture
def talk(shop):
    """Asks each question as a follow-up to the one before, and gives the last run."""

    def ask(*questions, after=None, **options):
        for question in questions:
            after = shop.ask(question, follows=after and after.id, **options)
        return after

    return ask
