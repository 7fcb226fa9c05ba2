import pytest
from reports import HOSTILE
from support import compute, plan, write

from groundplan import Workspace
from groundplan.demo import QUESTION, create


@pytest.fixture(scope="package")
def bank(tmp_path_factory):
    """The demo's configuration, without encoders: its policy is found by keywords."""
    path = create(tmp_path_factory.mktemp("demo"))
    path.write_text(f"{path.read_text()}embedder: null\nreranker: null\nreader: null\n")
    return path


@pytest.fixture(scope="package")
def demo(bank):
    with Workspace.load(bank) as workspace:
        return workspace.ask(QUESTION)


@pytest.fixture(scope="package")
def hostile(tmp_path_factory):
    """A decision with markup in its question, goals, headers, cells, rule, query and passage."""
    folder = tmp_path_factory.mktemp("hostile")
    write(folder, {"docs/a&'b.txt": f"Parcels are weighed. {HOSTILE}"})
    write(folder, {"groundplan.yaml": "{sources: {docs: docs}, embedder: null, reranker: null, reader: null}"})
    text, name = HOSTILE.replace("'", "''"), HOSTILE.replace('"', '""')
    choice = {
        "id": "pick", "kind": "decide", "from": "c", "option": "name", "take": 2, "goal": HOSTILE,
        "rank": [{"by": HOSTILE}], "exclude": [{"when": "name LIKE '%3'", "because": HOSTILE}],
    }  # fmt: skip
    steps = [
        {"id": "found", "kind": "search", "query": "parcels", "depth": "keyword"},
        compute(f"SELECT '{text}' || i AS name, i AS \"{name}\" FROM range(4) t(i)", goal=HOSTILE),
        choice,
    ]
    with Workspace.load(folder / "groundplan.yaml") as workspace:
        run = workspace.run(plan(*steps, question=HOSTILE, description=HOSTILE))
    assert run.answer, run.reason
    return run
