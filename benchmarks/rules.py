"""How the rules do with no model: how often they answer, and how often they are right when they do.

Usage: python benchmarks/rules.py SET... --data DIR [--wrong]
A set is a folder in DIR with questions.jsonl, databases/NAME.sqlite and perhaps unanswerable.jsonl. Where a database
has a NAME.csv beside it, the questions are asked of that.
"""

import argparse
import json
import re
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from itertools import groupby, product
from pathlib import Path
from typing import Any

from groundplan import Run, Workspace

Rows = list[list[Any]]
_AS_OF = "2026-01-01"


def is_same(gold: Any, cell: Any) -> bool:
    """Numbers agree to the gold's last decimal, as fractions or percentages, and "2024" is 2024."""
    try:
        decimals = len(repr(gold).partition(".")[2]) if isinstance(gold, float) else 6
        scales = (1, 0.01) if isinstance(gold, float) else (1,)
        return any(abs(float(cell) * scale - float(gold)) <= 0.501 * 10 ** -min(decimals, 4) for scale in scales)
    except (TypeError, ValueError):
        return str(gold).strip() == str(cell).strip()


def _place(value: Any) -> tuple[bool, float, str]:
    try:
        return False, float(value), ""
    except (TypeError, ValueError):
        return True, 0, str(value).strip()


def holds(gold: Rows, rows: Rows, *, ordered: bool) -> bool:
    """Whether some of the answer's columns are the gold rows, each as many times. Further columns do no harm."""
    if len(gold) != len(rows) or not gold:
        return len(gold) == len(rows)

    def agree(one: Rows, other: Rows, in_order: bool) -> bool:
        one, other = (each if in_order else sorted(each, key=lambda row: [*map(_place, row)]) for each in (one, other))
        return all(is_same(a, b) for pair in zip(one, other, strict=True) for a, b in zip(*pair, strict=True))

    fitting = [
        [at for at in range(len(rows[0])) if agree([[row[n]] for row in gold], [[row[at]] for row in rows], False)]
        for n in range(len(gold[0]))
    ]
    return any(agree(gold, [[row[at] for at in columns] for row in rows], ordered) for columns in product(*fitting))


def is_right(case: dict[str, Any], run: Run, database: sqlite3.Connection) -> bool:
    """Order counts where the question asks for one."""
    assert run.answer
    ordered = bool(re.search(r"sort|order(ed)? by|in .*order\b|alphabetical", case["question"], re.IGNORECASE))
    golds = filter(None, [case.get("sql"), *case.get("sql_alternatives", ())])
    return any(holds([*map(list, database.execute(sql))], run.answer.rows, ordered=ordered) for sql in golds)


def measure(folder: Path, home: Path, show_wrong: bool) -> Counter[str]:
    files = [path for path in (folder / "questions.jsonl", folder / "unanswerable.jsonl") if path.exists()]
    cases = [json.loads(line) for path in files for line in path.read_text().splitlines()]
    counts: Counter[str] = Counter()
    for name, some in groupby(sorted(cases, key=lambda case: case["db"]), lambda case: case["db"]):
        path = folder / "databases" / f"{name}.sqlite"
        source = sheet if (sheet := path.with_suffix(".csv")).exists() else path
        with (
            Workspace(source, home=home / name) as workspace,
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
        ):
            database.text_factory = lambda text: text.decode(errors="replace")
            for case in some:
                run = workspace.ask(
                    case["question"], as_of=(case.get("as_of") or _AS_OF)[:10], planner="rules", fresh=True
                )
                kind = "answerable" if case.get("sql") else "unanswerable"
                outcome = run.status if not run.answer else "right" if is_right(case, run, database) else "wrong"
                counts.update(
                    [kind, outcome, f"{kind} {outcome}", f"{outcome} {run.status}", f"{source.suffix} {kind}"]
                )
                counts[f"{source.suffix} {outcome}"] += 1
                if show_wrong and outcome not in ("right", "unanswered"):
                    reading = run.reason or run.plans[-1].description
                    print(f"{name}: {case['question']}\n  {run.status}: {reading}\n  gold: {case.get('sql')}")
        print(f"{folder.name}: {name} done", end="\033[K\r", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--wrong", action="store_true", help="Print each wrong answer's reading and the gold query.")
    arguments = parser.parse_args()
    for name in arguments.sets:
        with tempfile.TemporaryDirectory() as home:
            n = measure((arguments.data / name).resolve(), Path(home), arguments.wrong)
        answered = n["right"] + n["wrong"]
        sheets = f"; on sheets {n['.csv right']} of {n['.csv answerable']}, {n['.csv wrong']} wrong" * bool(
            n[".csv answerable"]
        )
        print(
            f"{name}: {n['right']} right of {answered} answered ({n['right'] / max(answered, 1):.1%}) and of "
            f"{n['answerable']} answerable ({n['right'] / n['answerable']:.1%}); {n['wrong answered']} wrong with no "
            f"caveat; {n['failed']} failed; declined {n['unanswerable unanswered']} of {n['unanswerable']} "
            f"unanswerable{sheets}"
        )


if __name__ == "__main__":
    main()
