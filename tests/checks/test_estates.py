"""Three made-up organisations, each with its own naming and quirks. The cases are model-written and model-labelled."""

import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from support import plan, rows, same_rows, sql, warned

from groundplan import Workspace

ESTATES = Path(__file__).with_name("estates")
CASES = [
    pytest.param(path.stem, case, id=f"{path.stem}-{number}-{case['kind']}")
    for path in sorted(ESTATES.glob("*.yaml"))
    for number, case in enumerate(yaml.safe_load(path.read_text()))
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estates")
    for script in ESTATES.glob("*.py"):
        runpy.run_path(str(script))["build"](folder / f"{script.stem}.sqlite")
    return folder


@pytest.fixture(scope="module")
def workspace(folder):
    with Workspace(*folder.glob("*.sqlite"), home=folder / "home") as opened:
        yield opened


@pytest.mark.parametrize(("estate", "case"), CASES)
def test_a_trap_is_named_and_a_look_alike_is_left_alone(workspace, folder, estate, case):
    run = workspace.run(plan(sql(case["sql"], source=estate)), as_of="2026-01-15")
    assert warned(run) == {case["kind"]} - {"clean"}
    assert [check for check in run.checks if check.outcome == "not_run"] == []
    if run.status == "answered":
        with closing(sqlite3.connect(folder / f"{estate}.sqlite")) as connection:
            assert same_rows(rows(run), connection.execute(case.get("right_sql", case["sql"])).fetchall())
    else:
        assert run.answer.text.startswith("Caveat:")
        assert all(finding.hint for finding in run.findings if finding.is_open)
