"""A workspace with a tool that has side effects: each call adds a line to a ledger."""

from contextlib import ExitStack

import yaml
from support import DEPOTS, database, plan, sql, write

from groundplan import Workspace

TOOLS = '''
import os, pathlib, time

HERE = pathlib.Path(__file__).parent


def book(depot: str, then: str = "") -> dict:
    """Books an inspection."""
    with (HERE / "ledger").open("a") as ledger:
        ledger.write(depot + "\\n")
    if then == "fail":
        raise ValueError("The diary is full.")
    while then == "wait" and not (HERE / "go").exists():
        time.sleep(0.01)
    return {"ticket": "TICKET-" + depot}


def rate() -> dict:
    """Today's rate."""
    return {"rate": float((HERE / "rate").read_text())}
'''
GRAPH = """
CREATE (a:Depot {name: 'Aston'}), (b:Depot {name: 'Brigg'}), (c:Depot {name: 'Corby'}), (m:Manager {name: 'M1'}),
  (a)-[:ROUTE {km: 10}]->(b), (a)-[:ROUTE {km: 25}]->(c), (b)-[:ROUTE {km: 30}]->(c), (m)-[:RUNS]->(a);
"""
ALL = {"ops": {"tables": "*"}, "net": {"tables": "*"}}
SETTINGS = {
    **dict.fromkeys(("embedder", "reranker", "reader")),
    "sources": {"ops": "ops.sqlite", "net": "net.cypher"},
    "tools": {
        "book": {"function": "tools.py:book", "side_effects": True},
        "rate": {"function": "tools.py:rate"},
    },
    "roles": {
        "staff": {**ALL, "tools": ["book", "rate"]},
        "reader": {**ALL, "may_review": True},
        "booker": {"tools": "book"},
    },
    "users": {
        "clerk": {"roles": "staff"},
        "auditor": {"roles": "reader"},
        "officer": {"roles": ["reader", "booker"]},
    },
}
FIRST = sql("SELECT name FROM depots WHERE depot_id = 1", id="first")


def booking(depot="$first.name", id="booked", **args):
    return {"id": id, "kind": "tool", "tool": "book", "args": {"depot": depot, **args}}


def cypher(query, id="g", **fields):
    return {"id": id, "kind": "cypher", "query": query, **fields}


def states(run):
    return [each.state for each in run.effects]


class Office(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.ledger = folder, folder / "ledger"
        write(folder, {"tools.py": TOOLS, "net.cypher": GRAPH, "ledger": "", "rate": "1.5"})
        database(folder / "ops.sqlite", DEPOTS)
        self.workspace = self.opened()

    def opened(self, **changed):
        """Another workspace on the same store, with entries of these settings replaced."""
        merged = {k: SETTINGS[k] | v if isinstance(v, dict) else v for k, v in changed.items()}
        (self.folder / "groundplan.yaml").write_text(yaml.safe_dump(SETTINGS | merged))
        return self.enter_context(Workspace.load(self.folder, home=self.home))

    @property
    def home(self):
        return self.folder / "state"

    def propose(self, *steps, user=None, **fields):
        run = self.workspace.run(plan(FIRST, *(steps or [booking()]), **fields), user=user)
        assert run.answer, run.reason
        return run

    @property
    def made(self):
        return self.ledger.read_text().splitlines()
