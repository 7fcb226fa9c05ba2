import json
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from support import DEPOTS, cli, database, open_findings, plan, rows, sql
from typer.testing import CliRunner

from groundplan import Workspace
from groundplan.demo import QUESTION, create
from groundplan.interfaces.cli import app


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return create(tmp_path_factory.mktemp("demo")).parent


@pytest.fixture(scope="module")
def bank(folder):
    with Workspace.load(folder / "groundplan.yaml") as workspace:
        yield workspace


@pytest.fixture
def policy(folder):
    """The bank's audit policy, for a test to edit."""
    path = folder / "policies" / "audit-policy.md"
    original = path.read_bytes()
    yield path
    path.write_bytes(original)


def recomputed(folder, audit_tables, region=None, before="2023-10-01"):
    """The five, in plain Python from the base tables."""
    with closing(sqlite3.connect(folder / "bank.sqlite")) as db:
        names = {id: name for id, name, where in db.execute("SELECT * FROM core_branch") if region in (None, where)}
        accounts = db.execute("SELECT account_id, branch_id, closed_on FROM core_account").fetchall()
        raised = db.execute("SELECT account_id, raised_on FROM core_alert").fetchall()
        audits = sorted((day, b, s) for table in audit_tables for _, b, day, s in db.execute(f"SELECT * FROM {table}"))
    branch_of = {account: branch for account, branch, _ in accounts}
    active = Counter(branch for _, branch, closed in accounts if closed is None or closed >= "2024-04-01")
    alerts = Counter(branch_of[account] for account, day in raised if "2023-10-01" <= day <= "2024-03-31")
    last = dict.fromkeys(names, (None, None)) | {branch: (day, severity) for day, branch, severity in audits}
    eligible = [branch for branch in names if (last[branch][0] or "") < before]
    eligible.sort(key=lambda branch: -alerts[branch] / active[branch])
    return [[names[b], pytest.approx(1000 * alerts[b] / active[b]), *last[b]] for b in eligible[:5]]


def test_the_five_are_those_of_an_independent_computation(bank, folder):
    run = bank.ask(QUESTION)
    assert (run.status, run.planner, len(run.plans), str(run.as_of)) == ("answered", "playbook", 2, "2024-04-01")
    assert [row[:4] for row in rows(run)] == recomputed(folder, ["core_audit", "core_audit_old"])
    assert [(f.check, f.plan, f.resolved) for f in run.findings if f.severity != "note"] == [
        ("expectation", 1, True),
        ("split_table", 1, True),
    ]
    assert "40 of the 60" in run.findings[0].message
    assert {step.step for step in run.steps if step.reused} == {"branches", "quarters", "alerts", "policy", "gap"}


def test_without_a_replan_the_wrong_five_are_qualified(bank, folder):
    wrong, right = bank.ask(QUESTION, replan=False), bank.ask(QUESTION)
    assert (wrong.status, open_findings(wrong)) == ("qualified", ["expectation", "split_table"])
    assert wrong.answer.text.startswith("Caveat:")
    assert [row[:4] for row in rows(wrong)] == recomputed(folder, ["core_audit"])
    dropped = {row[0] for row in rows(wrong)} - {row[0] for row in rows(right)}
    assert len(dropped) == 2
    for name in dropped:
        assert f"- {name}: audited too recently (last audit 2023-1" in right.answer.text
    shift = right.evidence[-1].decision.shift
    assert (shift.since, set(shift.left), shift.entered) == (1, dropped, [row[0] for row in rows(right)[3:]])
    assert (shift.options, shift.excluded) == (60, len(wrong.evidence[-1].decision.left_out))
    assert f"this one brought in {' and '.join(shift.entered)}." in right.answer.text


@pytest.mark.parametrize(("rule", "before"), [("three months", "2024-01-01"), ("one year", "2023-04-01")])
def test_editing_the_policy_changes_the_recommendation(bank, folder, policy, rule, before):
    first = bank.ask(QUESTION)
    policy.write_text(policy.read_text().replace("six months", rule))
    second = bank.ask(QUESTION)
    assert "At least six months" in bank.get_run(first.id).answer.passages[0].text
    assert (second.status, rows(second) != rows(first)) == ("answered", True)
    assert [row[:4] for row in rows(second)] == recomputed(folder, ["core_audit", "core_audit_old"], before=before)
    assert f'"At least {rule} must pass' in second.answer.text


@pytest.mark.parametrize(
    ("rule", "months"),
    [
        ("A branch may be audited at most once every 12 months.", 12),
        ("The head of compliance decides when a branch is audited again.", None),
        ("At least 180 days must pass between two audits of the same branch.", None),
        ("", None),
    ],
)
def test_no_other_number_in_the_policy_passes_for_the_rule(bank, policy, rule, months):
    policy.write_text(re.sub("At least six months.*", rule, policy.read_text()))
    run = bank.ask(QUESTION)
    read = [each.rows[0][0] for each in run.latest_evidence if each.step == "gap"]
    assert (run.status, read) == (("answered", [months]) if months else ("unanswered", []))


def test_a_regional_analyst_gets_the_five_of_their_region(bank, folder):
    run = bank.ask(QUESTION, user="north_analyst")
    assert [row[:4] for row in rows(run)] == recomputed(folder, ["core_audit", "core_audit_old"], "North")


def test_a_role_without_the_archive_hears_of_the_40_branches_and_not_of_the_table(bank):
    run = bank.ask(QUESTION, user="external_reviewer")
    assert (run.status, run.replans) == ("qualified", [])
    assert "nothing for 40 of the 60" in run.answer.text
    assert "audits_archive" in repr(bank.sources("north_analyst"))
    assert not re.search("audits_archive|core_audit", run.model_dump_json() + repr(bank.sources("external_reviewer")))


def test_only_the_approved_views_can_be_read(bank):
    assert {table.view for table in bank.sources()[0].tables} == {True}
    assert "There is no table core_account" in bank.run(plan(sql("SELECT * FROM core_account"))).reason


def test_it_works_with_a_notice_when_no_encoder_can_be_had(tmp_path, folder):
    done = cli(
        "demo",
        "--json",
        cwd=tmp_path,
        HF_HUB_OFFLINE="1",
        HF_HOME=str(tmp_path / "empty"),
        HF_HUB_CACHE=str(tmp_path / "empty"),
    )
    run = json.loads(done.stdout)
    assert "matched by their words alone" in run["notices"][0]
    assert run["notices"][0] in done.stderr
    assert [row[:4] for row in run["answer"]["rows"]] == recomputed(folder, ["core_audit", "core_audit_old"])


def test_the_commands_that_it_ends_with_work(tmp_path, monkeypatch):
    database(tmp_path / "sales.sqlite", DEPOTS)
    (tmp_path / "targets.csv").write_text("region,target\nNorth,5\n")
    done = cli("demo", "--dir", "my demo", cwd=tmp_path)
    assert "Plan 2 (re-planned)" in done.stderr
    commands = [shlex.split(line) for line in done.stdout.splitlines() if " -m groundplan " in line]
    assert len(commands) == 9
    monkeypatch.chdir(tmp_path)
    for command in commands:  # in this process, which has the encoders loaded
        assert CliRunner().invoke(app, command[3:], catch_exceptions=False).exit_code == 0, command


def test_it_never_overwrites_a_workspace(tmp_path):
    (tmp_path / "groundplan.yaml").write_text("mine")
    assert cli("demo", "--dir", ".", cwd=tmp_path).returncode == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_wheel_holds_all_that_the_demo_needs(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[1], check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path, "zip")
    assert (tmp_path / "groundplan" / "py.typed").exists()
    # `python -m` prefers the package in the current folder to the installed one.
    assert json.loads(cli("demo", "--json", cwd=tmp_path).stdout)["status"] == "answered"


def test_a_follow_up_chooses_afresh_within_one_region(bank, folder):
    run = bank.ask("and only the North?", follows=bank.ask(QUESTION).id)
    assert run.status == "answered"
    assert [row[:4] for row in rows(run)] == recomputed(folder, ["core_audit", "core_audit_old"], "North")
