"""Accuracy of the playbooks in examples/dqa on the DQA questions, by SQL and by Cypher. No model is involved.

Usage: python benchmarks/dqa.py --data DIR, where DIR holds dqa/questions.jsonl.
"""

import argparse
import json
import math
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from groundplan import Run, Workspace

KEYS = {"market": ("code",), "producers": ("building_id",), "inputs": ("building_id", "goods_id")}
KEYS |= {"nodes": ("trade_node",), "flows": ("source", "dest")}
"""The steps by which both kinds of playbook read the data, and what identifies a row of each."""
PRECISION = 1e-5  # the SQL scripts declare FLOAT, which keeps seven digits


def runs_on(kind: str, questions: list[dict[str, Any]], folder: Path, playbooks: Path) -> dict[str, Run]:
    runs = {}
    with tempfile.TemporaryDirectory() as home:
        for script, group in groupby(sorted(questions, key=itemgetter(kind)), key=itemgetter(kind)):
            with Workspace(folder / script, playbooks=playbooks, home=home) as workspace:
                for question in group:
                    run = runs[question["id"]] = workspace.ask(question["question"])
                    verdict = "right" if choice(run) == question["answer"] else f"WRONG, gold {question['answer']}"
                    print(question["id"], kind, run.status, choice(run), verdict, run.reason or "", file=sys.stderr)
    return runs


def choice(run: Run) -> Any:
    return run.answer.rows[0][0] if run.answer and run.answer.rows else None


def cells(run: Run) -> dict[str, Any]:
    """All that it retrieved, by `step[key].column`."""
    found = {}
    for evidence in (each for each in run.latest_evidence if each.step in KEYS):
        for row in (dict(zip(evidence.columns, row, strict=True)) for row in evidence.rows):
            key = ", ".join(str(row[name]) for name in KEYS[evidence.step])
            found |= {f"{evidence.step}[{key}].{name}": value for name, value in row.items()}
    return found


def differences(sql: Run, graph: Run) -> Iterator[str]:
    ours, theirs = cells(sql), cells(graph)
    for place in sorted(ours | theirs):
        one, other = ours.get(place, "absent"), theirs.get(place, "absent")
        are_numbers = isinstance(one, int | float) and isinstance(other, int | float)
        if not (math.isclose(one, other, rel_tol=PRECISION, abs_tol=1e-9) if are_numbers else one == other):
            yield f"{place} is {one} by SQL and {other} by Cypher"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--playbooks", type=Path, default=Path(__file__).parents[1] / "examples" / "dqa")
    parser.add_argument("--scenario", choices=("building", "locating"))
    arguments = parser.parse_args()
    folder = arguments.data / "dqa"
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    questions = [each for each in questions if arguments.scenario in (None, each["scenario"])]
    by_sql, by_cypher = (runs_on(kind, questions, folder, arguments.playbooks) for kind in ("sql", "cypher"))
    for scenario in dict.fromkeys(each["scenario"] for each in questions):
        count = Counter[str]()
        for question in (each for each in questions if each["scenario"] == scenario):
            sql, graph = by_sql[question["id"]], by_cypher[question["id"]]
            unlike, is_same = list(differences(sql, graph)), bool(sql.answer and graph.answer)
            is_same &= choice(sql) == choice(graph)  # both may find that there is no option
            data = "differ" if unlike else "agree"
            count.update({"asked": 1, data: 1, f"same where {data}": is_same})
            count.update(sql=choice(sql) == question["answer"], cypher=choice(graph) == question["answer"])
            if not is_same:
                cause = f"{len(unlike)} cells differ: {'; '.join(unlike[:3])}" if unlike else "THE DATA AGREE"
                files = " and ".join(Path(question[kind]).name for kind in ("sql", "cypher"))
                print(f"{question['id']}: {choice(sql)} by SQL, {choice(graph)} by Cypher. In {files}, {cause}")
        print(f"{scenario}: of {count['asked']}, {count['sql']} right by SQL and {count['cypher']} by Cypher")
        for data in ("agree", "differ"):
            print(f"  where the data {data}, the choice is the same in {count[f'same where {data}']} of {count[data]}")


if __name__ == "__main__":
    main()
