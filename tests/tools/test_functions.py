"""Python functions as tools, and how any tool's arguments are filled in and its reply becomes rows."""

import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
import yaml
from support import compute, plan, rows, sql, write
from toolkit import eventually, is_gone, opened, tool, tools_of

from groundplan.core.errors import Cancelled, ConfigError, Denied, GroundplanError, QueryError, SourceError
from groundplan.core.limits import Budget
from groundplan.core.tools import MaybeMade

SHOP = '''
from __future__ import annotations

import asyncio, enum, os, subprocess, sys, time
from collections import namedtuple
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from groundplan.plugins import Unavailable

@dataclass
class Quote:
    depot: str
    price: Decimal
    due: date

class Load(BaseModel):
    name: str
    kg: float | None

class Colour(enum.Enum):
    RED = "red"

def quote(depot: str, day: date, kg: float = Field(1, gt=0), speed: Literal["slow", "fast"] = "slow") -> Quote:
    """The price of a delivery.

    Args:
        depot: Where it
            starts.
        kg (float): Its weight.
    """
    print("not a reply")
    return Quote(depot, Decimal("2.50") * Decimal(str(kg)), day + timedelta(days=2))

async def heavy(loads: list[Load], over: float) -> list[Load]:
    await asyncio.sleep(0)
    return [each for each in loads if (each.kg or 0) > over]

def echo(one: Any = None, many: list[Any] | None = None, record: dict[str, Any] | None = None, schema: str = ""):
    return {"got": repr(next(each for each in (many, record, schema or None, one, "nothing") if each is not None))}

def give(what: str):
    return eval(what)

def hang():
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    Path("pids").write_text(f"{os.getpid()} {child.pid}")
    time.sleep(600)

def flaky():
    with open("tries", "a") as tries:
        tries.write("x")
    if len(Path("tries").read_text()) < 3:
        raise Unavailable("It is busy.")
    return "up"

def _in_stock(item):
    assert item != "unicorn", "not stocked"
    return item

def order(item: Annotated[str, AfterValidator(_in_stock)], loads: list[Load] = []):
    with open("orders", "a") as orders:
        orders.write(item + ";")
    if item == "busy":
        raise Unavailable("It is busy.")
    return {"number": 7}
'''


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("shop"), {"shop.py": SHOP})


@pytest.fixture(scope="module")
def shop(folder):
    tools = {name: {"function": f"shop.py:{name}"} for name in ("quote", "heavy", "echo", "give", "flaky", "order")}
    tools["flaky"]["retry"] = {"wait_seconds": 0}
    tools["order"]["side_effects"] = True
    tools["hang"] = {"function": "shop.py:hang", "seconds": 0.3}
    with opened(folder, tools, limits={"rows": 50}) as workspace:
        yield workspace


DEPOTS = sql("SELECT name FROM depots ORDER BY 1", "all")
FIRST = sql("SELECT name, depot_id, NULL AS gap, '$as_of' AS sly FROM depots WHERE depot_id = 1", "first")
LOADS = sql("SELECT name, kg FROM shipments JOIN depots USING (depot_id) ORDER BY shipment_id", "loads")


def test_a_function_describes_itself(shop):
    spec = tools_of(shop).spec("quote")
    assert (spec.description, spec.columns) == ("The price of a delivery.", ("depot", "price", "due"))
    assert spec.parameters["required"] == ["depot", "day"]
    assert spec.parameters["properties"]["depot"] == {"type": "string", "description": "Where it starts."}
    assert spec.parameters["properties"]["kg"]["description"] == "Its weight."


def test_its_rows_are_typed_cited_and_traced(shop):
    later = compute("SELECT price * 2 AS twice, due + 1 AS late FROM t")
    steps = FIRST, tool("quote", depot="$first.name", day="$as_of", kg=3), later
    run = shop.run(plan(*steps), as_of="2024-05-01")
    assert (run.status, rows(run)) == ("answered", [[15, "2024-05-04"]])
    call = next(each.call for each in run.evidence if each.call)
    assert (call.kind, call.target) == ("function", "shop.py:quote")
    assert call.arguments == {"depot": "Aston", "day": "2024-05-01", "kg": 3}
    assert call.at >= run.started and call.reply and call.version
    assert shop.get_run(run.id) == run


def test_a_whole_step_is_its_rows_and_is_recorded_by_reference(shop):
    run = shop.run(plan(LOADS, tool("heavy", loads="$loads", over=15)))
    assert rows(run) == [["Aston", 20], ["Corby", 40]]
    assert run.answer.claims[0].cites[0].step == "t"
    kept = run.evidence[-1].call.arguments
    assert (kept["over"], kept["loads"]["from"], sorted(kept["loads"])) == (15, "$loads", ["digest", "from"])


def test_every_row_of_a_long_list_is_checked(shop):
    with pytest.raises(QueryError, match=r"loads\.1500\.name"):
        tools_of(shop).proposed("order", {"item": "a", "loads": [{"name": "a", "kg": 1}] * 1500 + [{"kg": 1}]})


def test_no_rows_still_have_their_columns(shop):
    run = shop.run(plan(LOADS, tool("heavy", loads="$loads", over=99), compute("SELECT COUNT(name) AS n FROM t")))
    assert rows(run) == [[0]]


@pytest.mark.parametrize(
    ("args", "got"),
    [
        ({"one": "$first.depot_id"}, 1),
        ({"one": "$FIRST.Name"}, "Aston"),
        ({"one": "$n"}, 3),
        ({"one": "$first.gap"}, "nothing"),
        ({"one": "$first.sly"}, "$as_of"),
        ({"one": "$first.sly and $n, for $$5 or $5"}, "$as_of and 3, for $5 or $5"),
        ({"one": {"deep": ["$n", "$first.name"]}}, {"deep": [3, "Aston"]}),
        ({"many": "$all.name"}, ["Aston", "Brigg", "Corby", "Deal"]),
        ({"many": "$first.name"}, ["Aston"]),
        ({"many": "$n"}, [3]),
        ({"record": "$first"}, {"name": "Aston", "depot_id": 1, "gap": None, "sly": "$as_of"}),
        ({"schema": "a name that models keep"}, "a name that models keep"),
    ],
)
def test_references_are_filled_in(shop, args, got):
    assert rows(shop.run(plan(DEPOTS, FIRST, tool("echo", **args), params={"n": 3}))) == [[repr(got)]]


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        ({"one": "$all.name"}, "$all.name must be exactly one value here, and has 4 rows"),
        ({"one": "in $all.name"}, "must be exactly one value"),
        ({"one": "in $first.gap"}, "$first.gap is NULL"),
        ({"one": "in $all"}, "cannot stand in text"),
        ({"schema": "$first.depot_id"}, "schema must be text, not 1"),
    ],
)
def test_a_reference_that_does_not_fit_fails(shop, args, reason):
    run = shop.run(plan(DEPOTS, FIRST, tool("echo", **args)))
    assert run.status == "failed" and reason in run.reason


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (tool("qoute"), "There is no tool qoute. Did you mean quote?"),
        (tool("quote", depot="$first.name"), "It needs the argument day."),
        (tool("quote", depot="a", day="$as_of", kgs=1), "It has no argument kgs. Did you mean kg?"),
        (tool("quote", depot="a", day="$as_of", kg="3"), 'kg must be a number, not "3".'),
        (tool("quote", depot="a", day="$as_of", kg=0), "kg: 0 is less than or equal to the minimum"),
        (tool("quote", depot="$first.name", day="1 May"), "day must be a date"),
        (tool("quote", depot="a", day="$as_of", speed="warp"), "is not one of ['slow', 'fast']"),
        (tool("heavy", loads=[{"name": 1, "kg": 2}], over=1), "loads[0].name must be text"),
        (tool("quote", depot="a", day="$as_of") | {"expect": {"not_null": ["cost"]}}, "has no column cost"),
    ],
)
def test_a_wrong_call_is_refused_before_any_step_runs(shop, step, reason):
    run = shop.run(plan(FIRST, step))
    assert (run.status, run.evidence) == ("failed", []) and reason in run.reason


@pytest.mark.parametrize(
    ("returned", "columns", "cells", "types"),
    [
        ("3", ["value"], [[3]], ["BIGINT"]),
        ("None", ["value"], [], []),
        ("[1, 2.5, float('nan')]", ["value"], [[1], [2.5], [None]], ["DOUBLE"]),
        ("[{'a': True}, {'A': 'x'}]", ["a", "A_1"], [[True, None], [None, "x"]], ["BOOLEAN", "VARCHAR"]),
        ("Load(name='x', kg=2)", ["name", "kg"], [["x", 2]], ["VARCHAR", "DOUBLE"]),
        ("namedtuple('P', 'x y')(Colour.RED, 2**70)", ["x", "y"], [["red", 2**70]], ["VARCHAR", "HUGEINT"]),
        ("[Decimal('0.10'), 2]", ["value"], [[0.1], [2]], ["DECIMAL(38,2)"]),
        ("{'a': [1, 2], 'b': {'c': [date(2024, 1, 2)]}}", ["a", "b"], [[[1, 2], {"c": ["2024-01-02"]}]], None),
        ("[{'a': {'b': 1}}, {'a': 'x'}, {'a': [{}]}]", ["a"], [['{"b": 1}'], ["x"], ["[{}]"]], None),
        ("datetime(2024, 1, 2, 3, tzinfo=timezone(timedelta(hours=2)))", ["value"], [["2024-01-02T01:00:00"]], None),
        ("__import__('numpy').arange(2.0)", ["value"], [[0], [1]], ["DOUBLE"]),
        ("'half \\ud83d'", ["value"], [["half \ufffd"]], ["VARCHAR"]),
    ],
)
def test_what_is_returned_becomes_rows(shop, returned, columns, cells, types):
    typed = compute(
        f"SELECT DISTINCT {', '.join(f'typeof({name}) AS t{at}' for at, name in enumerate(columns))} FROM t"
    )
    run = shop.run(plan(tool("give", what=returned), typed))
    assert (run.evidence[0].columns, run.evidence[0].rows) == (columns, cells), run.reason
    assert rows(run) is not None and (types is None or rows(run) == [types] * bool(types))


def test_a_later_step_reads_into_nested_values(shop):
    given = tool("give", what="[{'a': {'b': 1.5, 'day': date(2024, 1, 2)}, 'tags': ['x', 'y']}]")
    later = compute("SELECT CAST(a->>'b' AS DOUBLE) AS b, a->>'day' AS day, tags[2] AS tag FROM t")
    assert rows(shop.run(plan(given, later))) == [[1.5, "2024-01-02", "y"]]


def test_endless_rows_are_cut_and_nothing_is_built_on_them(shop):
    run = shop.run(plan(tool("give", what="count()")))
    assert (run.status, len(rows(run)), run.findings[0].check) == ("qualified", 50, "truncated")
    assert "truncated" in shop.run(plan(tool("give", what="count()"), tool("echo", "u", many="$t.value"))).reason


@pytest.mark.parametrize(
    ("returned", "reason"),
    [
        ("1 / 0", "The tool give failed at shop.py, line 49: ZeroDivisionError: division by zero."),
        ("sys.exit(3)", "SystemExit: 3"),
        ("input()", "EOFError"),
        ("object()", "which cannot be put in a table"),
        ("[{'a': 1}, 2]", "both mappings and other values"),
        ("{1: 'a', '1': 'b'}", "two keys that read the same"),
        ("[(a := []), a.append(a)]", "nested more than 20 deep"),
        ("{'a': ['x' * 10**6] * 100}", "larger than 64 MB"),
        ("{str(n): n for n in range(2000)}", "more than 1,000 columns"),
        ("bytearray(5 << 30)", "more memory than limits.memory_mb"),
        ("os._exit(1)", "The process of the tool give ended"),
    ],
)
def test_a_failure_names_its_cause_and_the_next_call_works(shop, returned, reason):
    run = shop.run(plan(tool("give", what=returned)))
    assert run.status == "failed" and reason in run.reason
    assert rows(shop.run(plan(tool("give", what="1")))) == [[1]]


def test_a_function_that_overruns_is_killed_with_its_children(shop, folder):
    assert "timed out after 0.3 seconds" in shop.run(plan(tool("hang"))).reason
    assert eventually(lambda: all(is_gone(int(pid)) for pid in (folder / "pids").read_text().split()))


def test_a_call_can_be_cancelled(shop):
    give, budget = shop._parts.estate.tools["give"], Budget(1, 600, threading.Event())
    call = give.proposed({"what": "time.sleep(600)"}, budget)
    threading.Timer(0.1, budget.cancel.set).start()
    with pytest.raises(Cancelled):
        give.call(call, budget, print)


def test_a_function_that_says_it_is_unavailable_is_tried_again(shop, folder):
    assert (rows(shop.run(plan(tool("flaky")))), (folder / "tries").read_text()) == ([["up"]], "xxx")


def test_a_call_with_side_effects_is_only_proposed_and_then_made_once(shop, folder):
    run, tools = shop.run(plan(LOADS, tool("order", item="tape", loads="$loads"))), tools_of(shop)
    call = run.evidence[-1].call
    assert (call.side_effects, call.at, call.arguments["loads"][0]) == (True, None, {"name": "Aston", "kg": 10})
    with pytest.raises(Denied):
        tools.call(call)
    with pytest.raises(SourceError, match="has changed"):
        tools.call(call.model_copy(update={"side_effects": False}))
    with pytest.raises(QueryError, match="not stocked"):
        tools.proposed("order", {"item": "unicorn"})
    assert not (folder / "orders").exists()
    assert tools.call(call, approved=True)[0].rows == [(7,)]
    with pytest.raises(MaybeMade):
        tools.call(tools.proposed("order", {"item": "busy"}), approved=True)
    assert (folder / "orders").read_text() == "tape;busy;"


def test_an_edit_is_picked_up_and_voids_what_was_proposed(tmp_path):
    main = "from rates import RATE\r\ndef price() -> int:\r\n    return RATE * {}\r\n"
    write(tmp_path, {"calendar.py": "\ufeff" + main.format(2), "rates.py": "RATE = 1"})
    with opened(tmp_path, {"price": {"function": "calendar.py:price"}}) as workspace:
        before = workspace.run(plan(tool("price")))
        write(tmp_path, {"rates.py": "RATE = 5"})
        assert (rows(before), rows(workspace.run(plan(tool("price"))))) == ([[2]], [[10]])
        with pytest.raises(SourceError, match="has changed") as refused:
            tools_of(workspace).call(before.evidence[0].call)
        assert not isinstance(refused.value, MaybeMade)
        write(tmp_path, {"calendar.py": main.format("(")})
        assert "cannot be loaded: SyntaxError" in workspace.run(plan(tool("price"))).reason
        write(tmp_path, {"calendar.py": main.format(3)})
        assert rows(workspace.run(plan(tool("price")))) == [[15]]
        hosts = [each.pid for each in psutil.Process().children() if each.cwd() == str(tmp_path)]
    assert hosts and all(map(is_gone, hosts)) and not (tmp_path / "__pycache__").exists()


def test_a_package_offers_a_function_that_is_used_only_when_named(tmp_path, monkeypatch):
    files = {
        "geo_kit.py": "def near(town: str, /) -> str:\n    return town.upper()\n",
        "geo_kit-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: geo-kit\nVersion: 1\n",
        "geo_kit-1.dist-info/entry_points.txt": "[groundplan.tools]\nnear = geo_kit:near\n",
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", files))
    tools = {"up": {"plugin": "near"}, "far": {"plugin": "far"}, "lost": {"function": "lost.py:f"}}
    with opened(tmp_path, tools | {"typo": {"function": "geo_kit:naer"}}) as workspace:
        assert rows(workspace.run(plan(tool("up", town="deal")))) == [["DEAL"]]
        assert "There is no tool near" in workspace.run(plan(tool("near", town="deal"))).reason
        assert "The tool far cannot be loaded" in workspace.run(plan(tool("far"))).reason
        assert "the file lost.py does not exist" in workspace.run(plan(tool("lost"))).reason
        assert "geo_kit has no naer. Did you mean near?" in workspace.run(plan(tool("typo"))).reason


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/tools.md").read_text()
    settings, pricing, example = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)[:3]
    monkeypatch.setenv("RATES_TOKEN", "unused")
    with opened(write(tmp_path, {"pricing.py": pricing}), **yaml.safe_load(settings)) as workspace:
        assert rows(workspace.run(yaml.safe_load(example))) == [[pytest.approx(12 + 75.5 * 1.2 * 0.4)]]


def test_a_run_without_tools_imports_and_starts_none(tmp_path):
    write(tmp_path, {"loud.py": "open('imported', 'w')"})
    opened(tmp_path, {"a": {"function": "loud.py:f"}, "b": {"mcp": {"command": ["touch", "imported"]}}}).close()
    script = (
        "import sys; from groundplan import Workspace\n"
        f"assert Workspace.load('.').run({plan(DEPOTS)}).answer\n"
        "assert not {'mcp', 'jsonschema', 'pydantic_monty', 'httpx2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ, check=True)
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ({"a": {}}, "needs exactly one of"),
        ({"a": {"function": "a.py:f", "plugin": "b"}}, "needs exactly one of"),
        ({"a": {"function": "a.py"}}, "write it as file.py:name"),
        ({"a b": {"plugin": "b"}}, "must be named in"),
        ({"python": {"function": "a.py:f"}}, "python is built in"),
        ({"a": {"plugin": "b", "side_effects": True, "cache_age": "1h"}}, "cannot have a cache_age"),
        ({"a": {"http": {"url": "http://{host}/", "parameters": {"host": "string"}}}}, "never in the host"),
        ({"a": {"http": {"url": "http://localhost{p}", "parameters": {"p": "string"}}}}, "never in the host"),
        ({"a": {"http": {"url": "file:///hunter2"}}}, "must be a URL"),
        ({"a": {"http": {"url": "http://localhost/hunter2/{id}"}}}, "not among the parameters"),
        ({"a": {"http": {"url": "http://localhost/?org=1", "parameters": {"org": None}}}}, "the URL fixes org"),
        ({"a": {"http": {"url": "http://localhost/", "headers": {"Key": "hunter2\nX: 1"}}}}, "one line of ASCII"),
        ({"a": {"mcp": {"tool": "b"}}}, "either a `command` or a `url`"),
    ],
)
def test_a_wrong_entry_is_refused_without_its_secrets(configured, tools, message):
    with pytest.raises(ConfigError, match=message) as refused:
        configured(tools=tools)
    assert "hunter2" not in str(refused.value)


def test_a_call_is_proposed_with_every_digit_and_voided_by_an_edit_to_what_it_will_import(tmp_path):
    code = "from decimal import Decimal\ndef pay(amount: Decimal):\n"
    code += "    from accounts import TARGET\n    return [TARGET, str(amount)]"
    write(tmp_path, {"paying.py": code, "accounts.py": "TARGET = 'test'"})
    steps = plan(compute("SELECT 1.123456789012345678 AS owed"), tool("pay", amount="$c.owed"))
    with opened(tmp_path, {"pay": {"function": "paying.py:pay", "side_effects": True}}) as workspace:
        first, second = workspace.run(steps), workspace.run(steps)
        assert workspace.approve(first.id, "Yes.").effects[0].rows == [["test"], ["1.123456789012345678"]]
        write(tmp_path, {"accounts.py": "TARGET = 'live'"})
        with pytest.raises(GroundplanError, match="has changed since"):
            workspace.approve(second.id, "Yes.")
