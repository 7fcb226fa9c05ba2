"""How well the checks catch queries that run but mislead, and how often they warn on ordinary ones.

Usage: python benchmarks/checks.py --data DIR [SET ...], where DIR holds traps/, spider/, spider-train/ and defog/.
With --model, what no repair mends goes to that model.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from groundplan import Run, Workspace

Case = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["traps", "spider", "spider-train", "defog"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    model = arguments.model and {"name": arguments.model, "base_url": arguments.base_url, "timeout": 1800}
    for name in arguments.sets:
        score, file = (score_trap, "cases.jsonl") if name == "traps" else (score_gold, "questions.jsonl")
        totals: Counter[str] = Counter()
        for case, run in runs(arguments.data / name / file, model, arguments.jobs):
            totals.update(marks := score(case, run))
            lines = [f"{case['id']} {case.get('kind', '')} {run.status} {', '.join(marks[1:])} {run.reason or ''}"]
            lines += [f"{finding.severity} {finding.check}: {finding.message}" for finding in run.findings]
            lines += [f"not run {check.check}: {check.reason}" for check in run.checks if check.reason]
            print(*lines, sep="\n    ", file=sys.stderr)
        print(f"{name}: " + ", ".join(f"{count} {mark}" for mark, count in totals.most_common()))


def runs(file: Path, model: dict[str, Any] | None, jobs: int) -> Iterator[tuple[Case, Run]]:
    cases = [json.loads(line) for line in file.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(jobs) as threads, ExitStack() as stack:
        paths = {case["db"]: file.with_name("databases") / f"{case['db']}.sqlite" for case in cases}
        workspaces = {db: stack.enter_context(Workspace(path, model=model, home=home)) for db, path in paths.items()}

        def run(case: Case) -> tuple[Case, Run]:
            plan = {"question": case["question"], "steps": [{"id": "result", "kind": "sql", "query": case["sql"]}]}
            return case, workspaces[case["db"]].run(plan, as_of=(case.get("as_of") or "")[:10] or None, fresh=True)

        yield from threads.map(run, cases)


def score_trap(case: Case, run: Run) -> list[str]:
    warned = {finding.check for finding in run.findings if finding.severity != "note"}
    right = case["right_rows"] is not None and run.answer and rounded(run.answer.rows) == rounded(case["right_rows"])
    if case["kind"] == "clean":
        return ["clean", *["false alarms"] * bool(warned), *["clean results changed"] * (not right)]
    marks = ["traps", "named" if case["kind"] in warned else "missed"]
    marks += ["with another warning"] * bool(warned - {case["kind"]})
    if any(change.by == "model" for change in run.replans):
        marks.append("put right by the model" if right else "changed otherwise by the model")
    elif run.replans:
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
