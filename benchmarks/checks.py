"""How well the checks catch queries that run but mislead, and how often they warn on ordinary ones. No model is used.

Usage: python benchmarks/checks.py --data DIR [SET ...], where DIR holds traps/, spider/, spider-train/ and defog/.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from groundplan import Run, Workspace

Case = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["traps", "spider", "spider-train", "defog"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--blind", action="store_true", help="give the plans no question, only the query")
    arguments = parser.parse_args()
    for name in arguments.sets:
        score = score_trap if name == "traps" else score_gold
        totals: Counter[str] = Counter()
        for case, run in runs(arguments.data / name, "cases" if name == "traps" else "questions", arguments.blind):
            marks = score(case, run)
            totals.update(marks)
            print(case["id"], case.get("kind", ""), run.status, ", ".join(marks[1:]), run.reason or "", file=sys.stderr)
            for finding in run.findings:
                print(f"    {finding.severity} {finding.check}: {finding.message}", file=sys.stderr)
            for check in run.checks:
                print(f"    not run {check.check}: {check.reason}\n" * bool(check.reason), end="", file=sys.stderr)
        print(f"{name}: " + ", ".join(f"{count} {mark}" for mark, count in totals.most_common()))


def runs(folder: Path, file: str, blind: bool) -> Iterator[tuple[Case, Run]]:
    cases = [json.loads(line) for line in (folder / f"{file}.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as home:
        for database, group in groupby(sorted(cases, key=lambda case: case["db"]), key=lambda case: case["db"]):
            with Workspace(folder / "databases" / f"{database}.sqlite", home=home) as workspace:
                for case in group:
                    step = {"id": "result", "kind": "sql", "query": case["sql"]}
                    plan = {"question": None if blind else case["question"], "steps": [step]}
                    yield case, workspace.run(plan, as_of=(case.get("as_of") or "")[:10] or None)


def score_trap(case: Case, run: Run) -> list[str]:
    warned = {finding.check for finding in run.findings if finding.severity != "note"}
    right = case["right_rows"] is not None and run.answer and rounded(run.answer.rows) == rounded(case["right_rows"])
    if case["kind"] == "clean":
        return ["clean", *["false alarms"] * bool(warned), *["clean results changed"] * (not right)]
    marks = ["traps", "named" if case["kind"] in warned else "missed"]
    marks += ["with another warning"] * bool(warned - {case["kind"]})
    if run.replans:
        marks.append("repaired" if right else f"wrongly repaired and {run.status}")
    return marks


def score_gold(case: Case, run: Run) -> list[str]:
    warned = sorted({finding.check for finding in run.findings if finding.severity != "note"})
    marks = ["queries", *["with a warning"] * bool(warned), *warned, *["repaired"] * bool(run.replans)]
    marks += ["still qualified"] * (run.status == "qualified")
    return marks + [run.status] * (not run.answer) + ["with a check not run"] * any(c.reason for c in run.checks)


def rounded(rows: list[list[Any]]) -> list[str]:
    return sorted(repr([round(float(c), 4) if isinstance(c, int | float) else c for c in row]) for row in rows)


if __name__ == "__main__":
    main()
