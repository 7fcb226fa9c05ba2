"""The built-in `python` tool."""

import threading

import pytest
from support import compute, plan, rows, sql
from toolkit import opened, tool

from groundplan.core.errors import Cancelled
from groundplan.core.limits import Budget

STOCK = sql("SELECT name, day, kg FROM shipments JOIN depots USING (depot_id) WHERE kg > 10", "stock")


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    limits = {"memory_mb": 64, "rows": 100}
    with opened(tmp_path_factory.mktemp("sandbox"), {"python": None}, limits=limits) as workspace:
        yield workspace


def python(code, **args):
    return tool("python", code=code, **args)


def test_a_what_if_over_earlier_rows_feeds_a_decision(workspace):
    code = (
        "def grown(kg, months):\n    return kg * (1 + growth) ** months\n"
        "print('ignored')\n"
        "[{'name': r['name'], 'kg': grown(r['kg'], today.month - r['day'].month)} for r in stock]"
    )
    choice = {"id": "best", "kind": "decide", "from": "t", "option": "name", "rank": [{"by": "kg", "order": "desc"}]}
    choice["take"] = 1
    steps = STOCK, python(code, stock="$stock", growth="$growth", today="$as_of"), choice
    assert rows(workspace.run(plan(*steps, params={"growth": 0.5}), as_of="2024-04-01")) == [["Corby", 60]]
    assert rows(workspace.run(plan(*steps, params={"growth": 2}), as_of="2024-04-01")) == [["Aston", 180]]


def test_code_is_never_filled_in_and_a_value_is_never_code(workspace):
    run = workspace.run(plan(python("['$n $$ $nowhere.x', n]", n="$n"), params={"n": "1 + 1"}))
    assert rows(run) == [["$n $$ $nowhere.x"], ["1 + 1"]]


def test_decimals_multiply_with_rates_and_dataclasses_are_rows(workspace):
    code = "from __future__ import annotations\n"
    code += "from dataclasses import dataclass\n@dataclass\nclass Row:\n    total: float\n[Row(price * 1.5)]"
    assert rows(workspace.run(plan(compute("SELECT 2.50 AS price"), python(code, price="$c.price")))) == [[3.75]]


def test_chance_is_the_same_each_time(workspace):
    first, second = (rows(workspace.run(plan(python("import random\nrandom.random()")))) for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("def f(x):\n    return 1 / x\nf(0)", "on line 2 (`return 1 / x`): ZeroDivisionError"),
        ("{'a': 1}.values()", "which makes no rows"),
        ("lambda: 1", "which makes no rows"),
        ("x = 1", "End it with an expression"),
        ("open('ops.sqlite', 'rb').read()", "on line 1"),
        ("import pathlib\nlist(pathlib.Path('.').iterdir())", "on line 2"),
        ("import os\nos.getenv('PATH')", "on line 2"),
        ("import socket", "No module named"),
        ("import subprocess", "No module named"),
        ("import datetime\ndatetime.date.today()", "on line 2"),
        ("import time\ntime.sleep(600)\ntime.time()", "on line 3"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("'x' * 10**9", "more memory"),
        ("a = 'x' * 1000\nfor _ in range(9):\n    a = [a] * 9\na", "larger than 64 MB"),
        ("10 ** 5000", "more than 300 digits"),
        ("open", "cannot be put in a table"),
    ],
)
def test_it_reaches_nothing_and_stays_within_limits(workspace, code, reason):
    run = workspace.run(plan(python(code)))
    assert run.status == "failed" and reason in run.reason


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (python("x = 1\nx +* 2"), "on line 2 (`x +* 2`): SyntaxError"),
        (python("len($stock)"), "Give a $reference as an argument"),
        (python("1", **{"two words": "$stock"}), "cannot be the name of a Python variable"),
        (python(1), "code must be text"),
        (python("1" * 100_001), "longer than 100,000"),
        (tool("python"), "needs the argument code"),
    ],
)
def test_wrong_code_is_refused_before_any_step_runs(workspace, step, reason):
    run = workspace.run(plan(STOCK, step))
    assert (run.status, run.evidence) == ("failed", []) and reason in run.reason


def test_an_endless_loop_times_out_or_is_cancelled(tmp_path, workspace):
    with opened(tmp_path, {"python": {"seconds": 0.2}}) as hasty:
        assert "timed out after 0.2 seconds" in hasty.run(plan(python("while True:\n    pass"))).reason
    sandbox, budget = workspace._parts.estate.tools["python"], Budget(1, 600, threading.Event())
    call = sandbox.proposed({"code": "while True:\n    pass"}, budget)
    threading.Timer(0.1, budget.cancel.set).start()
    with pytest.raises(Cancelled):
        sandbox.call(call, budget, print)
