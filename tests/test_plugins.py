"""Sources and checks of other packages, found as pip would leave them."""

import json
import re
from pathlib import Path

import pytest
from support import compute, plan, rows, sql, write

from groundplan import GroundplanError

PACKAGE = """
import json, time
from datetime import date
from decimal import Decimal
from pathlib import Path
from groundplan.plugins import Unavailable

class Ledger:
    def __init__(self, url):
        self.path = Path(url)

    def tables(self):
        with self.path.with_suffix(".log").open("a") as log:
            log.write("read\\n")
        if (text := self.path.read_text()) == "down":
            raise Unavailable(f"{self.path} is down")
        entries = json.loads(text)
        return {"entries": ({**e, "amount": Decimal(e["amount"]), "day": date(2024, 1, 2)} for e in entries)}

class Versioned(Ledger):
    def version(self):
        return self.path.read_text()

class Ragged(Ledger):
    def tables(self):
        return {"entries": [(1, 2)]}

def negative(step):
    if step.kind == "sql" and (count := step.probe("SELECT COUNT(*) AS n FROM entries WHERE amount < 0")[0]["n"]):
        yield f"{count} entries are negative."

def broken(step):
    step.rows[0].clear()
    raise KeyError("secret")
"""
POINTS = """
[groundplan.sources]
ledger = ledgers:Ledger
versioned = ledgers:Versioned
ragged = ledgers:Ragged
[groundplan.checks]
negative = ledgers:negative
broken = ledgers:broken
absent = ledgers:absent
"""
ENTRIES = [{"team": "a", "amount": "0.10"}, {"team": "a", "amount": "0.20", "note": "x"}, {"team": "b", "amount": "-5"}]
TOTAL = plan(sql("SELECT SUM(amount) AS total FROM entries"))
TEAM_A = {
    "roles": {"r": {"books": {"tables": ["entries"], "rows": {"entries": "team = 'a'"}}}},
    "users": {"u": {"roles": ["r"]}},
}


def install(folder, monkeypatch, module, code, points):
    info = f"{module}-1.0.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n"
    write(folder, {f"{module}.py": code, f"{info}/METADATA": metadata, f"{info}/entry_points.txt": points})
    monkeypatch.syspath_prepend(folder)


@pytest.fixture
def books(tmp_path, monkeypatch, configured):
    install(tmp_path / "site", monkeypatch, "ledgers", PACKAGE, POINTS)
    (tmp_path / "books.json").write_text(json.dumps(ENTRIES))

    def open_workspace(plugin="ledger", **fields):
        source = {"url": str(tmp_path / "books.json"), "plugin": plugin, "retry": {"wait_seconds": 0}}
        # Another memory limit has the workers started as they are in use, and so with this path.
        return configured(sources={"books": source}, limits={"memory_mb": 1000}, **fields)

    return open_workspace


@pytest.mark.parametrize(("plugin", "reads"), [("ledger", 4), ("versioned", 2)])
def test_a_source_keeps_its_types_is_under_the_policy_and_follows_a_change(books, tmp_path, plugin, reads):
    workspace = books(plugin, **TEAM_A)
    assert rows(workspace.run(TOTAL, user="u")) == [[0.3]]
    assert rows(workspace.run(plan(sql("SELECT year(day), note FROM entries ORDER BY amount DESC LIMIT 1")))) == [
        [2024, "x"]
    ]
    assert workspace.run(plan(sql("DELETE FROM entries"))).status == "denied"
    assert rows(workspace.run(TOTAL)) == [[-4.7]]
    (tmp_path / "books.json").write_text(json.dumps(ENTRIES[:1]))
    assert rows(workspace.run(TOTAL)) == [[0.1]]
    assert (tmp_path / "books.log").read_text().count("read") == reads
    assert len(list(tmp_path.rglob("v*.duckdb"))) == 1


def test_a_source_that_fails_says_why_without_its_url(books, tmp_path):
    (tmp_path / "books.json").write_text("down")
    run = books().run(TOTAL)
    assert (run.status, run.reason) == (
        "failed",
        "Step q: The source books cannot be read: its url is down. It was tried 3 times.",
    )
    assert "each row must be a mapping" in books("ragged").run(TOTAL).reason


def test_a_check_warns_and_probes_only_what_the_caller_sees(books):
    workspace = books(checks=["negative"], **TEAM_A)
    run = workspace.run(TOTAL)
    assert (run.status, [(each.check, each.message) for each in run.findings if each.is_open]) == (
        "qualified",
        [("negative", "1 entries are negative.")],
    )
    run = workspace.run(TOTAL, user="u")
    assert (run.status, [each.outcome for each in run.checks if each.check == "negative"]) == ("answered", ["passed"])


def test_a_check_that_breaks_is_listed_as_not_run(books):
    run = books(checks="broken").run(
        plan(sql("SELECT COUNT(*) AS n FROM entries"), compute("SELECT n + 1 AS m FROM q"))
    )
    assert rows(run) == [[4]]
    assert [(each.outcome, each.reason) for each in run.checks if each.check == "broken"] == [
        ("not_run", "The check failed with KeyError.")
    ] * 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"plugin": "leger"}, "No installed package offers leger in groundplan.sources. Did you mean ledger?"),
        ({"checks": ["negativ"]}, "Did you mean negative?"),
        ({"checks": ["absent"]}, "The check absent (ledgers:absent) cannot be loaded"),
        ({"checks": ["fan_out"]}, "is built in"),
    ],
)
def test_a_wrong_name_is_refused(books, fields, message):
    with pytest.raises(GroundplanError, match=re.escape(message)):
        books(**fields)


def test_the_manuals_package_works(tmp_path, monkeypatch, configured):
    page = (Path(__file__).parents[1] / "docs/plugins.md").read_text()
    points, code = (re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ("toml", "python"))
    install(tmp_path / "site", monkeypatch, "acme", code, points.replace("project.entry-points.", "").replace('"', ""))
    (tmp_path / "teams.ini").write_text("[north]\nbudget = -4\n[south]\nbudget = 9\n")
    source = {"url": str(tmp_path / "teams.ini"), "plugin": "ini"}
    workspace = configured(sources={"teams": source}, checks=["negative"], limits={"memory_mb": 1000})
    run = workspace.run(plan(sql("SELECT section, CAST(budget AS INT) AS budget FROM sections ORDER BY 1")))
    assert rows(run) == [["north", -4], ["south", 9]]
    assert [each.message for each in run.findings if each.is_open] == ["budget is below zero in 1 of the rows of q."]
