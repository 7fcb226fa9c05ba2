"""Recorded replies of a real model, replayed through the real client, and checked against the demo's own tables."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from support import rows

from groundplan import Workspace
from groundplan.demo import create

RECORDINGS = yaml.safe_load(Path(__file__).with_name("recordings.yaml").read_text(encoding="utf-8"))
FIVE = ["Hazelbrook", "Maplehaven", "Elmdale", "Willowgate", "Fernfield"]


@pytest.fixture
def replay(serve, tmp_path):
    def run(name):
        recording, config = RECORDINGS[name], create(tmp_path)
        if not recording["playbook"]:
            (tmp_path / "playbooks" / "aml-audit.yaml").unlink()
        provider = serve(*(exchange["reply"] for exchange in recording["exchanges"]))
        with Workspace.load(config, model=provider.entry) as workspace:
            done = workspace.ask(recording["question"], planner="model")
        assert [call.purpose for call in done.calls] == [exchange["purpose"] for exchange in recording["exchanges"]]
        return done

    return run


def gold(folder, query):
    with closing(sqlite3.connect(folder / "bank.sqlite")) as bank:
        return bank.execute(query).fetchone()[0]


@pytest.mark.parametrize(("name", "count"), [("audit", 5), ("paraphrase", 3)])
def test_the_decision(replay, name, count):
    run = replay(name)
    assert (run.status, run.answer.writer, [row[0] for row in rows(run)]) == ("answered", "model", FIVE[:count])
    assert "157.33" in run.answer.text and "Birchwick" in run.answer.text


def test_a_count_over_the_table_and_its_archive(replay, tmp_path):
    run = replay("never_high")
    high = "SELECT branch_id FROM {} WHERE severity = 'high'"
    query = f"SELECT 60 - COUNT(*) FROM ({high.format('audits')} UNION {high.format('audits_archive')})"
    assert run.answer.text.startswith(f"{gold(tmp_path, query)} branches have never")


def test_two_readings_that_disagree_qualify_the_answer(replay):
    run = replay("region")
    assert (run.status, run.answer.writer, rows(run)[0][0]) == ("qualified", "model", "West")
    assert run.answer.text.startswith("Caveat: choice does not choose East, unlike other_readings")


@pytest.mark.parametrize(("name", "reason"), [("profit", "no profit"), ("ambiguous", "What kind of problem")])
def test_what_it_declined(replay, name, reason):
    run = replay(name)
    assert run.status == "unanswered" and reason in run.reason
