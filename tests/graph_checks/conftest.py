from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml
from bolt import REAL, on_real_server
from support import DEPOTS, database

from groundplan import Workspace

FIRM = Path(__file__).with_name("firm.cypher")


@pytest.fixture(scope="module", params=["ladybug", *["neo4j"] * bool(REAL)])
def url(request):
    with on_real_server(FIRM.read_text()) if request.param == "neo4j" else nullcontext(str(FIRM)) as where:
        yield where


@pytest.fixture(scope="module")
def firm(url, tmp_path_factory):
    """The graph `firm`, also as `aged` with a max_age, beside the tables `ops`."""
    folder = tmp_path_factory.mktemp("firm")
    database(folder / "ops.sqlite", DEPOTS)
    settings = {
        **dict.fromkeys(("embedder", "reranker", "reader")),
        "sources": {"firm": url, "aged": {"url": url, "max_age": "7 days"}, "ops": "ops.sqlite"},
        "roles": {
            "northern": {
                "firm": {
                    "tables": ["Depot", "Van", "BASED_AT"],
                    "rows": {"Depot": "region = 'North'"},
                    "mask": ["Van.plate"],
                    "hide": ["Van.fuel"],
                }
            }
        },
        "users": {"nora": {"roles": ["northern"]}},
        "tools": {"python": None},
        "limits": {"rows": 1500},
    }
    (folder / "groundplan.yaml").write_text(yaml.safe_dump(settings))
    with Workspace.load(folder / "groundplan.yaml") as workspace:
        yield workspace
