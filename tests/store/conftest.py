import shutil
from contextlib import ExitStack

import pytest
import yaml
from support import DEPOTS, database, write

from groundplan import Workspace

ALL = {"ops": {"tables": "*"}, "docs": {"documents": "*"}}
NORTH = {"ops": {"tables": "depots", "rows": {"depots": "region = $user.region"}}}
SETTINGS = {
    **dict.fromkeys(("embedder", "reranker", "reader")),
    "sources": {"ops": "ops.sqlite", "docs": "docs"},
    "roles": {"regional": NORTH, "staff": ALL, "compliance": {**ALL, "may_review": True}},
    "users": {
        "north": {"roles": "regional", "attributes": {"region": "North"}},
        "clerk": {"roles": "staff"},
        "officer": {"roles": "compliance"},
        "deputy": {"roles": "compliance"},
    },
}


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """A folder with sources and a configuration, which tests leave alone."""
    folder = tmp_path_factory.mktemp("office")
    database(folder / "ops.sqlite", f"{DEPOTS} CREATE VIEW headcount AS SELECT COUNT(*) AS staff FROM payroll;")
    return write(folder, {"docs/rules.md": "Depots are inspected yearly.", "groundplan.yaml": yaml.safe_dump(SETTINGS)})


@pytest.fixture
def opened(office, tmp_path):
    """Opens the office with these settings changed. All that a test opens share the state folder `tmp_path/home`."""
    shutil.copytree(office, tmp_path, dirs_exist_ok=True)
    with ExitStack() as stack:

        def open_workspace(roles=(), users=(), **fields):
            merged = {"roles": SETTINGS["roles"] | dict(roles), "users": SETTINGS["users"] | dict(users)}
            (tmp_path / "groundplan.yaml").write_text(yaml.safe_dump(SETTINGS | merged | fields))
            return stack.enter_context(Workspace.load(tmp_path, home=tmp_path / "home"))

        yield open_workspace
