"""How a language model does with no playbook.

Usage: python benchmarks/model.py SUITE... --model NAME [--base-url URL] --data DIR
The suites are demo, chinook, dqa, dqa-graph and traps. DIR holds the folders chinook, dqa and traps.
"""

import argparse
import json
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from groundplan import Run, Workspace, demo


@dataclass(frozen=True)
class Case:
    id: str
    question: str
    source: dict[str, Any]
    gold: list[list[Any]] | None
    """None where the question should be declined."""
    as_of: str = "2026-01-01"
    ordered: bool = True
    documents: Path | None = None


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def spread(items: list[Any], count: int, skip: int) -> list[Any]:
    """Evenly spaced, so that the choice owes nothing to the results."""
    return [items[(n * len(items) // count + skip) % len(items)] for n in range(count)]


def demo_cases(_data: Path, scratch: Path, _skip: int) -> list[Case]:
    """The gold rows are the playbook's, which the project's tests work out again from the base tables."""
    config = demo.create(scratch / "demo")
    with Workspace.load(config) as workspace:
        run = workspace.ask(demo.QUESTION)
    assert run.answer
    source = yaml.safe_load(config.read_text())["sources"]["bank"] | {"url": str(config.parent / "bank.sqlite")}
    gold = [row[:1] for row in run.answer.rows]
    return [Case("demo", demo.QUESTION, source, gold, str(run.as_of), documents=config.parent / "policies")]


def chinook_cases(data: Path, _scratch: Path, _skip: int) -> list[Case]:
    path = data / "chinook" / "chinook.sqlite"
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        return [
            Case(f"chinook-{number}", case["question"], {"url": str(path)}, database.execute(case["sql"]).fetchall())
            for number, case in enumerate(lines(Path(__file__).with_name("chinook_cases.jsonl")), 1)
        ]


def dqa_cases(data: Path, _scratch: Path, skip: int, form: str = "sql") -> list[Case]:
    folder = data / "dqa"
    questions = lines(folder / "questions.jsonl")
    return [
        Case(
            case["id"],
            case["question"],
            {"url": str(folder / case[form]), "business_rules": (folder / case["rules"]).read_text().strip()},
            [[case["answer"]]],
        )
        for scenario in ("building", "locating")
        for case in spread([case for case in questions if case["scenario"] == scenario], 3, skip)
    ]


def traps_cases(data: Path, _scratch: Path, skip: int) -> list[Case]:
    folder = data / "traps"
    return [
        Case(c["id"], c["question"], {"url": str(folder / "databases" / f"{c['db']}.sqlite")}, c["rows"], ordered=False)
        for c in spread(lines(folder / "questions.jsonl"), 10, skip)
    ]


SUITES = {
    "demo": demo_cases,
    "chinook": chinook_cases,
    "dqa": dqa_cases,
    "dqa-graph": partial(dqa_cases, form="cypher"),
    "traps": traps_cases,
}


def same(gold: Any, cell: Any) -> bool:
    """Numbers to two decimals, as fractions or percentages. A surname matches a full name."""
    if isinstance(gold, str):
        return isinstance(cell, str) and (cell == gold or cell.endswith(f" {gold}"))
    scales = (1, 100) if isinstance(gold, float) else (1,)
    return isinstance(cell, int | float) and any(abs(cell * scale - gold) <= 0.00501 for scale in scales)


def is_right(case: Case, run: Run) -> bool:
    """The answer has as many rows as the gold one, each holding a gold row's values. Further columns do no harm."""
    if case.gold is None or run.answer is None:
        return case.gold is None and run.status == "unanswered"
    rows = run.answer.rows
    return len(rows) == len(case.gold) and all(
        any(all(any(same(v, cell) for cell in row) for v in gold) for row in ([rows[n]] if case.ordered else rows))
        for n, gold in enumerate(case.gold)
    )


def ask(case: Case, model: dict[str, Any], scratch: Path, keep: Path | None) -> tuple[bool, Run]:
    config = scratch / case.id / "groundplan.yaml"
    config.parent.mkdir(exist_ok=True)
    documents = {"policies": str(case.documents)} if case.documents else {}
    config.write_text(json.dumps({"model": model, "sources": {"data": case.source, **documents}}))
    with Workspace.load(config) as workspace:
        run = workspace.ask(case.question, as_of=case.as_of, planner="model")
    if keep:
        (keep / f"{case.id}.json").write_text(run.model_dump_json())
    right, usage = is_right(case, run), run.usage
    calls = " ".join(call.purpose for call in run.calls)
    tokens = f"{usage.input_tokens}+{usage.output_tokens} tokens, {usage.seconds:.0f} s"
    print(f"{case.id}: {'right' if right else 'WRONG'}, {run.status}; {calls}; {tokens}", flush=True)
    return right, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--data", type=Path, default=Path())
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--skip", type=int, default=0, help="Move the sample of dqa and traps on by this many.")
    parser.add_argument("--jobs", type=int, default=1, help="Questions to ask at once.")
    parser.add_argument("--keep", type=Path, help="A folder to write each run to.")
    arguments = parser.parse_args()
    model = {"name": arguments.model, "base_url": arguments.base_url, "timeout": 1800}
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as threads:
        scratch = Path(folder)
        asked = {
            suite: [
                threads.submit(ask, case, model, scratch, arguments.keep)
                for case in SUITES[suite](arguments.data.resolve(), scratch, arguments.skip)
            ]
            for suite in arguments.suites
        }
        results = {suite: [future.result() for future in futures] for suite, futures in asked.items()}
    for suite, outcomes in results.items():
        unflagged = sum(not right and run.status == "answered" for right, run in outcomes)
        calls = sum(run.usage.model_calls for _, run in outcomes)
        right = sum(right for right, _ in outcomes)
        print(f"{suite}: {right} of {len(outcomes)} right, {unflagged} wrong with no caveat, {calls} model calls")


if __name__ == "__main__":
    main()
