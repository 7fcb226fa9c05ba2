"""How follow-up questions fare: right, refused or wrong.

Usage: python benchmarks/followups.py PART... --data DIR [--model NAME [--base-url URL] [--planner model]] [--show]
The parts are development and held_out, in followups.yaml. DIR holds the databases that it names.
"""

import argparse
import json
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml
from rules import holds

from groundplan import Run, Workspace

_AS_OF = "2026-01-01"
Conversation = dict[str, str | None]


def outcome_of(run: Run, sql: str | None, database: sqlite3.Connection) -> str:
    if run.answer is None:
        return "refused" if sql else "declined"
    is_right = sql and holds([*map(list, database.execute(sql))], run.answer.rows, ordered=False)
    return "right" if is_right else "wrong"


def talk(
    workspace: Workspace, turns: Conversation, database: sqlite3.Connection, planner: str | None
) -> Iterator[tuple[Run, str, bool]]:
    """Each turn's run and outcome, and whether every turn before it went as its label says."""
    follows, is_on_track = None, True
    for question, sql in turns.items():
        run = workspace.ask(question, as_of=_AS_OF, planner=planner, follows=follows, fresh=True)
        outcome = outcome_of(run, sql, database)
        yield run, outcome, is_on_track
        stands_alone = outcome == "right" and run.read_as is None
        follows, is_on_track = run.id, stands_alone or (is_on_track and outcome in ("right", "declined"))


def measure(part: dict[str, list[Conversation]], arguments: argparse.Namespace, scratch: Path) -> Counter[str]:
    """A turn after one that went astray is counted apart: its label assumes a question that was never answered."""
    counts: Counter[str] = Counter()
    model: dict[str, Any] = {"name": arguments.model, "base_url": arguments.base_url, "timeout": 1800}
    for name, conversations in part.items():
        path, config = (arguments.data / name).resolve(), scratch / Path(name).stem / "groundplan.yaml"
        config.parent.mkdir()
        config.write_text(json.dumps({"sources": {"data": str(path)}} | ({"model": model} if arguments.model else {})))
        with (
            Workspace.load(config) as workspace,
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
        ):
            for turns in conversations:
                for run, outcome, is_on_track in talk(workspace, turns, database, arguments.planner):
                    kind = "first" if run.follows is None else "later" if is_on_track else "astray"
                    counts.update([kind, f"{kind} {outcome}", f"{kind} {outcome} {run.status}"])
                    counts["calls"] += run.usage.model_calls
                    if arguments.show:
                        print(f"{kind:7}{outcome:9}{run.question}  ->  {run.reason or run.read_as or ''}", flush=True)
    return counts


def main() -> None:
    parts = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--planner", choices=["model"], help="Leave no question to the rules.")
    parser.add_argument("--show", action="store_true", help="Print each turn, and how it was read.")
    arguments = parser.parse_args()
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            n = measure(parts[name], arguments, Path(scratch))
        titles = {"first": "first turns", "later": "follow-ups", "astray": "follow-ups to a turn that went astray"}
        for kind, title in titles.items():
            print(
                f"{name}, {n[kind]} {title}: {n[f'{kind} right']} right, {n[f'{kind} declined']} rightly declined, "
                f"{n[f'{kind} refused']} refused, {n[f'{kind} wrong']} wrong "
                f"({n[f'{kind} wrong answered']} with no caveat)"
            )
        print(f"{name}: {n['calls']} model calls")


if __name__ == "__main__":
    main()
