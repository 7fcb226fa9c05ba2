"""How often a reworded question runs its playbook, and how often a look-alike wrongly does.

The cases in playbook_cases.jsonl are model-written and model-labelled. Of each playbook's eight `yes` questions, the
first four are light rewordings and the rest free paraphrases.
"""

import json
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

from groundplan import GroundplanError, Plan, Workspace


def open_workspace(folder: Path, case: dict[str, Any]) -> Workspace:
    """The case's tables, a table for each parameter's values, and a playbook that does nothing with them."""
    with closing(sqlite3.connect(folder / "data.sqlite")) as database, database:
        for table, columns in case["tables"].items():
            database.execute(f'CREATE TABLE "{table}" ({", ".join(map(json.dumps, columns))})')
        for name, param in case["params"].items():
            if choices := param.pop("choices", None):
                database.execute(f"CREATE TABLE {name}_choices (choice)")
                database.executemany(f"INSERT INTO {name}_choices VALUES (?)", [[choice] for choice in choices])
                param["values"] = f"data.{name}_choices.choice"
    step = {
        "id": "nothing",
        "kind": "compute",
        "query": f"SELECT 1 LIMIT ${case['count']}" if case["count"] else "SELECT 1",
    }
    playbook = {field: case[field] for field in ("name", "asks", "params")} | {"steps": [step]}
    (folder / "playbook.json").write_text(json.dumps(playbook))
    return Workspace(folder / "data.sqlite", playbooks=folder / "playbook.json", home=folder / "home")


def planned(workspace: Workspace, question: str) -> Plan | None:
    try:
        return workspace.plan(question)
    except GroundplanError:
        return None


def main() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for line in Path(__file__).with_name("playbook_cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        with tempfile.TemporaryDirectory() as folder, open_workspace(Path(folder), case) as workspace:
            for number, wanted in enumerate(case["yes"]):
                outcome = "declined"
                if plan := planned(workspace, wanted["q"]):
                    right = plan.with_arguments(wanted["params"]).arguments == plan.arguments
                    outcome = "ran" if right else "ran with wrong parameters"
                counts["light rewording" if number < 4 else "free paraphrase", outcome] += 1
            for question in case["no"]:
                counts["look-alike", "ran" if planned(workspace, question) else "declined"] += 1
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind}: {count} {outcome}")


if __name__ == "__main__":
    main()
