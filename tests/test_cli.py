import json
import signal
import subprocess

import jsonschema
import pytest
import yaml
from support import DEPOTS, FOREVER, cli, command, database, plan, sql

HEAVY = (
    *("asyncio", "chardet", "duckdb", "httpx2", "huggingface_hub", "markdown_it", "numpy", "onnxruntime"),
    *("opentelemetry", "phonenumbers", "pydantic_ai", "sqlalchemy", "tokenizers", "groundplan.text.personal"),
    *("groundplan.planning.rules", "groundplan.cypher.tree", "ladybug", "neo4j"),
)


@pytest.fixture
def folder(tmp_path):
    database(tmp_path / "ops.sqlite", DEPOTS)
    (tmp_path / "corrupt.sqlite").write_text("not a database" * 99)
    (tmp_path / "slow.yaml").write_text("sources: {ops: ops.sqlite}\nlimits: {seconds: 0.2}\n")
    return tmp_path


def write_plan(folder, query, **fields):
    (folder / "plan.yaml").write_text(yaml.safe_dump(plan(sql(query, **fields), params={"n": 1})))


@pytest.mark.parametrize(
    ("query", "fields", "arguments", "status", "said"),
    [
        ("SELECT $n + 1 AS total", {}, "ops.sqlite --param n=41 --strict", 0, "Total: 42."),
        ("SELECT 1", {"expect": {"min_rows": 2}}, "ops.sqlite", 0, "Qualified"),
        ("SELECT 1", {"expect": {"min_rows": 2}}, "ops.sqlite --strict", 5, "Caveat"),
        ("SELECT 1 FROM depots", {}, "corrupt.sqlite", 1, "corrupt.sqlite is corrupt"),
        (FOREVER, {}, "--config slow.yaml", 1, "timed out"),
        ("SELECT 1", {}, "missing.sqlite", 2, "missing.sqlite does not exist"),
        ("SELECT 1", {"quary": 1}, "ops.sqlite", 2, "unknown field"),
        ("SELECT 1", {}, "ops.sqlite --as-of soon", 2, "must be a date"),
        ("SELECT 1", {}, "ops.sqlite --param n", 2, "NAME=VALUE"),
        ("SELECT 1", {}, "", 2, "no source holds tables"),
        ("DELETE FROM depots", {}, "ops.sqlite", 4, "DELETE is refused"),
        ("SELECT 1", {}, "ops.sqlite --as stranger", 4, "not known"),
    ],
)
def test_exit_status_and_message(folder, query, fields, arguments, status, said):
    write_plan(folder, query, **fields)
    done = cli("run", "plan.yaml", *arguments.split(), cwd=folder)
    assert done.returncode == status
    assert said in (done.stdout if status in (0, 5) else done.stderr)


def test_a_question_that_nothing_can_plan(folder):
    done = cli("ask", "How is business?", "ops.sqlite", "--json", cwd=folder)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (3, "unanswered")


def interrupted(folder, source, once, how=signal.SIGINT):
    with subprocess.Popen(
        command("run", "plan.yaml", source), cwd=folder, stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if once in line)
        process.send_signal(how)
        return process.wait(20), process.stderr.read()


@pytest.mark.parametrize(("how", "ending"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_ctrl_c_ends_cleanly_and_leaves_the_record(folder, how, ending):
    write_plan(folder, FOREVER)
    status, rest = interrupted(folder, "ops.sqlite", once="running", how=how)
    assert (status, rest.splitlines()[-1]) == (ending, "Cancelled.")
    stored = json.loads(cli("show", "--json", cwd=folder).stdout)
    assert (stored["status"], stored["reason"]) == ("failed", "The run was cancelled.")


def test_ctrl_c_during_a_load_leaves_no_partial_table(folder):
    (folder / "big.csv").write_text("a,b\n" + "1,x\n" * 300_000)
    write_plan(folder, "SELECT COUNT(*) FROM big")
    assert interrupted(folder, "big.csv", once="Loading") == (130, "Cancelled.\n")
    assert "300,000" in cli("run", "plan.yaml", "big.csv", cwd=folder).stdout


def test_from_init_to_a_stored_run(folder):
    assert cli("init", "ops.sqlite", cwd=folder).returncode == 0
    assert cli("init", cwd=folder).returncode == 2
    assert "-> depots" in cli("sources", cwd=folder).stdout
    printed = cli("plan", "How many rows are in shipments?", cwd=folder).stdout
    jsonschema.validate(yaml.safe_load(printed), json.loads(cli("schema", cwd=folder).stdout))
    (folder / "saved.yaml").write_text(printed)
    run = json.loads(cli("run", "saved.yaml", "--json", cwd=folder, GROUNDPLAN_HOME="state").stdout)
    assert run["answer"]["rows"] == [[5]]
    assert cli("runs", cwd=folder).stdout == "No runs yet.\n"
    assert run["id"] in cli("runs", "--home", "state", cwd=folder).stdout
    assert json.loads(cli("show", run["id"][:6], "--home", "state", "--json", cwd=folder).stdout) == run
    assert "Rows in shipments: 5." in cli("show", "--home", "state", cwd=folder).stdout


def test_text_from_data_stays_text_in_the_terminal(folder):
    write_plan(folder, "SELECT '[red]x[/bold] :smile:' || char(27) || '[2J' AS \"[/b]\"")
    done = cli("run", "plan.yaml", "ops.sqlite", cwd=folder)
    assert r"[/b]: [red]x[/bold] :smile:\x1b[2J" in done.stdout


def imported(*arguments, cwd):
    """The modules that a command loads."""
    done = cli(*arguments, cwd=cwd, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0, done.stderr
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines() if line.startswith("import time:")}


def test_help_loads_no_engine(tmp_path):
    assert imported("--help", cwd=tmp_path) & {"typer", "pydantic", "sqlglot", "rich", "yaml", *HEAVY} == {"typer"}


def test_a_plain_question_loads_nothing_heavy_but_the_rules(folder):
    loaded = imported("ask", "total kg by region", "ops.sqlite", cwd=folder)
    assert loaded & {"sqlglot", *HEAVY} == {"sqlglot", "groundplan.planning.rules"}


def test_a_plain_query_loads_nothing_heavy(folder):
    write_plan(folder, "SELECT region, SUM(kg) FROM shipments JOIN depots USING (depot_id) GROUP BY region")
    assert imported("run", "plan.yaml", "ops.sqlite", cwd=folder) & {"sqlglot", *HEAVY} == {"sqlglot"}
