"""Accuracy of the playbooks in examples/dqa on the DQA questions. No model is involved.

Usage: python benchmarks/dqa.py --data DIR, where DIR holds dqa/questions.jsonl.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

from groundplan import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--playbooks", type=Path, default=Path(__file__).parents[1] / "examples" / "dqa")
    arguments = parser.parse_args()
    folder = arguments.data / "dqa"
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    asked: Counter[str] = Counter()
    right: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        for script, group in groupby(sorted(questions, key=lambda q: q["sql"]), key=lambda q: q["sql"]):
            with Workspace(folder / script, playbooks=arguments.playbooks, home=home) as workspace:
                for question in group:
                    run = workspace.ask(question["question"])
                    chosen = run.answer.rows[0][0] if run.answer and run.answer.rows else None
                    asked[question["scenario"]] += 1
                    right[question["scenario"]] += chosen == question["answer"]
                    verdict = "right" if chosen == question["answer"] else f"WRONG, gold {question['answer']}"
                    print(f"{question['id']} {run.status} {chosen} {verdict} {run.reason or ''}", file=sys.stderr)
    for scenario, count in asked.items():
        print(f"{scenario}: {right[scenario]} of {count} ({right[scenario] / count:.0%})")


if __name__ == "__main__":
    main()
