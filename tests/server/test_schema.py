"""Requests that schemathesis makes up from the OpenAPI document, sent to a real server."""

import json
import os
import subprocess
import sys

from serving import served
from support import DEPOTS, database, plan, sql, write

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
KNOWN = '[dictionaries.{0}]\nvalues = ["{1}"]\n[parameters."path.{0}"]\ndictionary = "{0}"\nprobability = 0.7\n'


def test_no_request_crashes_the_server_or_gets_an_undocumented_reply(configured, tmp_path):
    """FUZZ_EXAMPLES=200 makes it a long search, with every boundary value too."""
    database(tmp_path / "ops.sqlite", DEPOTS)
    count = plan(sql("SELECT COUNT(*) AS depots FROM depots"), name="count", asks=["Count the depots"])
    write(tmp_path, {"docs/a.md": "Depots are inspected yearly.", "playbooks/a.json": json.dumps(count)})
    workspace = configured(sources={"ops": "ops.sqlite", "docs": "docs"}, playbooks="playbooks")
    # Made-up ids find nothing, so most requests for a run or a playbook are given a real one.
    known = KNOWN.format("run_id", run_id := workspace.run(count).id) + KNOWN.format("name", "count")
    write(tmp_path, {"schemathesis.toml": known})
    examples = os.environ.get("FUZZ_EXAMPLES")
    with served(workspace) as client:
        options = ["--checks", CHECKS, "--seed", "1", "--suppress-health-check", "all", "--no-color"]
        options += ["--max-examples", examples or "12", "--phases", "coverage,fuzzing" if examples else "fuzzing"]
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.url}/openapi.json", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        print(done.stdout, client.get("/metrics").text)
        assert done.returncode == 0, done.stdout + done.stderr
        assert len(workspace.runs()) > 1 and workspace.feedback(run_id), "It did not get past validation."
