"""Changes and runs in a seeded order. Every answer must be that of a workspace with no cache."""

import hashlib
import json
import random
from collections import Counter
from contextlib import ExitStack

import pytest
from servers import SERVERS
from support import DEPOTS, plan, reply, sql

from groundplan import Workspace

USERS = [None, "ann", "bo"]
TOTAL = "SELECT COUNT(*) AS n, SUM(kg) AS kg FROM shipments"
BY_DEPOT = "SELECT name, SUM(kg) AS kg FROM depots d JOIN shipments s ON s.depot_id = d.depot_id GROUP BY 1 ORDER BY 1"
ASKINGS = [
    lambda workspace, user: workspace.run(plan(sql(BY_DEPOT)), user=user),
    lambda workspace, user: workspace.ask("How heavy are the loads?", user, planner="playbook"),
    lambda workspace, user: workspace.ask("What is the weight of the loads?", user, planner="model"),
]


def echo(request):
    """A plan that differs whenever anything that the model is shown does."""
    shown = hashlib.sha256(request.text.encode()).hexdigest()[:8]
    return reply(sql(TOTAL.replace("SELECT", f"SELECT 'x{shown}' AS shown,")))


class World:
    def __init__(self, folder, url, change, model, dice):
        self._folder, self._url, self._change, self._model, self._dice = folder, url, change, model, dice
        self._turns, self._stack = Counter(), ExitStack()
        (folder / "books").mkdir()
        self.change("playbook")

    def _now(self, what, *choices):
        return choices[self._turns[what] % len(choices)]

    def change(self, what):
        self._turns[what] += 1
        if what == "data":
            self._change(f"UPDATE shipments SET kg = kg + 1 WHERE shipment_id = {self._dice.randint(1, 4)}")
        elif what == "playbook":
            step = sql(f"{TOTAL} WHERE shipment_id <> {self._now(what, 1, 2, 3)}")
            book = plan(step, name="loads", asks=["How heavy are the loads?"])
            (self._folder / "books" / "loads.json").write_text(json.dumps(book))
        else:
            self.open()

    def open(self):
        self.close()
        conventions = self._now("convention", {}, {"live": "shipment_id <> 2"}, {"sentinels": {"kg": [40]}})
        source = {"url": self._url, "tables": {"shipments": conventions}}
        source["business_rules"] = self._now("rule", "Loads are in kg.", "Loads are net.")
        grant = {"tables": ["depots", "shipments"], "rows": {"shipments": "depot_id <= $user.depot"}}
        grant |= self._now("grant", {}, {"mask": ["depots.name"]}, {"rows": {"shipments": "depot_id > $user.depot"}})
        depots = {"ann": self._now("attribute", 1, 2, 3), "bo": 2}
        config = {
            "embedder": None,
            "reranker": None,
            "reader": None,
            "model": self._model,
            "answer_model": "none",
            "playbooks": "books",
            "sources": {"ops": source},
            "roles": {"clerk": {"ops": grant}},
            "users": {name: {"roles": ["clerk"], "attributes": {"depot": depot}} for name, depot in depots.items()},
        }
        self.workspaces = []
        for cache in ("on", "off"):
            (path := self._folder / f"{cache}.json").write_text(json.dumps(config | {"cache": cache}))
            self.workspaces.append(self._stack.enter_context(Workspace.load(path, home=self._folder / cache)))

    def close(self):
        self._stack.close()


def substance(run):
    return run.status, run.reason, run.plans, run.findings, [(each.query, each.rows) for each in run.evidence]


@pytest.mark.parametrize("any_engine", ["sqlite", *SERVERS])
def test_no_change_leaves_an_answer_stale(any_engine, databases, serve, tmp_path):
    url, dice, hits = databases.new(any_engine, DEPOTS), random.Random(any_engine), Counter()
    world = World(tmp_path, url, lambda script: databases.change(url, script), serve(echo).entry, dice)
    changes = ["data", "grant", "attribute"] + ["playbook", "convention", "rule"] * (any_engine == "sqlite")
    world.open()
    try:
        for change in [None, *dice.sample(changes, len(changes)), None, "data"]:
            if change:
                world.change(change)
            # One user asks everything after each change, so that there is always something that could be stale.
            asked = [*((ask, "ann") for ask in ASKINGS), (dice.choice(ASKINGS), dice.choice(USERS))]
            for ask, user in dice.sample(asked, len(asked)):
                kept, plain = (ask(workspace, user) for workspace in world.workspaces)
                assert substance(kept) == substance(plain) and plain.answer, (change, user)
                hits.update(plan=bool(kept.plan_cached), rows=any(each.cached for each in kept.evidence))
    finally:
        world.close()
    if any_engine == "mysql":
        assert hits.total() == 0
    elif any_engine != "postgres":  # whose version any other test's write moves on
        assert hits["plan"] and hits["rows"] >= 3
