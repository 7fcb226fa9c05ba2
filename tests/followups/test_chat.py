"""`groundplan chat`, on a pipe and at a terminal."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest
import yaml
from support import DEPOTS, FOREVER, command, database, plan, sql, write
from typer.testing import CliRunner

from groundplan.interfaces.cli import app


def test_each_line_of_a_pipe_follows_the_last(shop_config):
    lines = "How many stores are there?\n\nin the North\n/new\nin the North\n/quit\nHow many staff are there?\n"
    done = CliRunner().invoke(app, ["chat", "--config", str(shop_config), "--json"], lines)
    first, second, third = map(json.loads, done.stdout.splitlines())
    assert (second["follows"], second["answer"]["rows"], third["follows"]) == (first["id"], [[2]], None)
    asked = CliRunner().invoke(app, ["ask", "and the West?", "--follows", second["id"], "--config", str(shop_config)])
    assert "Understood as: How many stores are there in the West?" in asked.stdout


def test_commands_show_the_last_run_and_a_mistake_does_not_end_the_chat(shop_config):
    lines = b"/plan\n/evidnce\n\xff\nList the stores in the South\n/plan\n/evidence\n/help\n"
    done = CliRunner().invoke(app, ["chat", "--config", str(shop_config)], lines)
    assert done.exit_code == 2
    assert all(said in done.stderr for said in ("Ask one first", "Did you mean /evidence?", "not text", "/new "))
    assert "kind: sql" in done.stdout
    assert "Abbey" in done.stdout.partition("kind: sql")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a pseudo-terminal.")
def test_at_a_terminal_ctrl_c_cancels_the_run_and_lines_can_be_edited(tmp_path):
    database(tmp_path / "ops.sqlite", DEPOTS)
    slow = {"name": "slow", "asks": ["Ponder eternity"], **plan(sql(FOREVER, "endless"))}
    settings = {"embedder": None, "playbooks": "books", "sources": {"ops": "ops.sqlite"}}
    write(tmp_path, {"books/slow.json": json.dumps(slow), "groundplan.yaml": yaml.dump(settings)})
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "dumb", "COLUMNS": "200"}
    chat = subprocess.Popen(command("chat"), cwd=tmp_path, env=environment, stdin=theirs, stdout=theirs, stderr=theirs)

    def wait_for(*marks):
        seen = b""
        for mark in marks:
            while mark.encode() not in seen:
                assert select.select([ours], [], [], 60)[0], seen
                seen += os.read(ours, 4096)
            seen = seen.partition(mark.encode())[2]

    try:
        wait_for("> ")
        os.write(ours, b"How many depots are there?\n")
        wait_for("depots: 4", "> ")
        os.write(ours, b"Ponder eternity\n")
        wait_for("running endless")
        chat.send_signal(signal.SIGINT)
        wait_for("Cancelled.", "> ")
        os.write(ours, b"the North\x01only in \n")  # Ctrl-A goes to the start of the line
        wait_for("Understood as: How many depots are there in the North?", "depots: 2", "> ")
        os.write(ours, b"\x04")
        assert chat.wait(60) == 0
    finally:
        chat.kill()
        os.close(ours)
        os.close(theirs)
