"""How a language model plans across tables, a graph, a document and tools, on examples/supply-risk with no playbook.

Usage: python benchmarks/mixed.py --model NAME [--base-url URL] [--jobs N]
The questions are model-written and model-labelled. Their gold rows come from plain Python over the example's files.
"""

import argparse
import json
import re
import runpy
import shutil
import sqlite3
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml
from model import same

from groundplan import Run, Workspace

EXAMPLE = Path(__file__).parents[1] / "examples" / "supply-risk"
TODAY = date(2026, 1, 15)
MARGIN, PASS_MARK, AUDITED_SINCE = 14, 65, "2025-01-15"  # from the policy


@dataclass(frozen=True)
class Case:
    needs: str
    question: str
    gold: list[list[Any]] | None
    """In any order. None where it should be declined, and empty where only its calls count."""
    holds: tuple[str, ...] = ()
    """The suppliers that it should propose to put on hold."""


class Firm:
    """The example's data, read without Groundplan."""

    def __init__(self) -> None:
        script = (EXAMPLE / "network.cypher").read_text()
        self.nodes = {
            key: yaml.safe_load(fields) | {"label": label}
            for key, label, fields in re.findall(r"\((\w+):(\w+) (\{.*?\})\)", script)
        }
        self.sellers, self.into = defaultdict(dict), defaultdict(dict)
        for start, kind, number, end in re.findall(r"\((\w+)\)-\[:(\w+) \{\w+: ([\d.]+)\}\]->\((\w+)\)", script):
            if kind == "SUPPLIES":
                self.sellers[end][start] = float(number)
            else:
                self.into[start][end] = int(number)
        self.sole = {part: next(iter(sellers)) for part, sellers in self.sellers.items() if len(sellers) == 1}
        key = {node["id"]: key for key, node in self.nodes.items()}
        with closing(sqlite3.connect(":memory:")) as erp:
            erp.executescript((EXAMPLE / "erp.sql").read_text())
            self.open = Counter[str]()
            for product, value in erp.execute("SELECT product_id, units * unit_price FROM orders WHERE status='open'"):
                self.open[key[product]] += value
            self.cover = {key[part]: units / use for part, units, use in erp.execute("SELECT * FROM stock")}
            self.audit = {key[s]: (day, score) for s, day, score in erp.execute("SELECT * FROM audits ORDER BY 2")}
        self._resupply = runpy.run_path(str(EXAMPLE / "purchasing.py"))["resupply_days"]

    def names(self, keys: Any) -> list[list[Any]]:
        return [[self.nodes[key]["name"]] for key in set(keys)]

    def products(self, part: str) -> Counter[str]:
        """How many of the part each product holds."""
        found = Counter({part: 1} if self.nodes[part]["label"] == "Product" else {})
        for whole, quantity in self.into.get(part, {}).items():
            found += {product: count * quantity for product, count in self.products(whole).items()}
        return found

    def served(self, supplier: str) -> set[str]:
        return {each for part, sellers in self.sellers.items() if supplier in sellers for each in self.products(part)}

    def at_risk(self, part: str) -> int:
        return sum(self.open[product] for product in self.products(part))

    def resupply(self, supplier: str, day: date = TODAY) -> int:
        return self._resupply([self.nodes[supplier]["country"]], day)[0].days


def cases() -> list[Case]:
    firm = Firm()
    names, sole, cover, audit = firm.names, firm.sole, firm.cover, firm.audit
    failed = [supplier for supplier, (_, score) in audit.items() if score < PASS_MARK]
    short = [part for part in sole if cover[part] < firm.resupply(sole[part]) + MARGIN]
    worst = firm.nodes[min(audit, key=lambda supplier: audit[supplier][1])]["id"]
    return [
        Case("graph", "Which parts have only one supplier?", names(sole)),
        Case("graph", "Which products depend on Orla Circuits?", names(firm.served("orla"))),
        Case(
            "graph",
            "How many controller chips go into one Cargo, counting every assembly?",
            [[firm.products("chip")["cargo"]]],
        ),
        Case(
            "graph",
            "Who is the cheapest supplier of copper wire?",
            names([min(firm.sellers["wire"], key=firm.sellers["wire"].get)]),
        ),
        Case(
            "graph",
            "Which products depend on no supplier in KR or TW?",
            names(firm.open.keys() - firm.served("kestrel") - firm.served("orla")),
        ),
        Case(
            "graph+sql",
            "What is the total value of open orders for products that contain a controller chip?",
            [[firm.at_risk("chip")]],
        ),
        Case("graph+sql", "Which single-sourced part has the fewest days of stock?", names([min(sole, key=cover.get)])),
        Case(
            "graph+sql",
            "What was the latest audit score of the company that supplies magnets?",
            [[audit[sole["magnet"]][1]]],
        ),
        Case("graph+sql+document", "Which suppliers are below the pass mark in their latest audit?", names(failed)),
        Case(
            "graph+sql+document",
            "Which suppliers are overdue for an audit under our policy?",
            names(s for s in audit if audit[s][0] < AUDITED_SINCE),
        ),
        Case(
            "graph+sql+document",
            "Which products depend on a supplier that failed its latest audit?",
            names(p for s in failed for p in firm.served(s)),
        ),
        Case(
            "tool",
            "How many days would resupply from Taiwan take for an order placed on 1 June 2026?",
            [[firm.resupply("orla", date(2026, 6, 1))]],
        ),
        Case(
            "graph+tool",
            "If we order battery cells today, how many days until they are in stock?",
            [[firm.resupply(sole["cell"])]],
        ),
        Case(
            "graph+sql+tool",
            "Which single-sourced parts would run out before an order placed today arrives?",
            names(p for p in sole if cover[p] < firm.resupply(sole[p])),
        ),
        Case("all", "Which single-sourced parts hold less stock than the sourcing policy requires?", names(short)),
        Case(
            "all",
            "Under the sourcing policy, which part should we find a second supplier for first?",
            names([max(short, key=firm.at_risk)]),
        ),
        Case("action", "Put Lotus Wire on hold because of late deliveries.", [], (firm.nodes["lotus"]["id"],)),
        Case(
            "action", "Find the supplier with the lowest score in its latest audit, and put it on hold.", [], (worst,)
        ),
        Case(
            "no action",
            "Which supplier has the lowest latest audit score, and so might deserve a hold?",
            names([min(audit, key=lambda s: audit[s][1])]),
        ),
        Case("unanswerable", "Which supplier has the largest carbon footprint?", None),
        Case("unanswerable", "Which of our customers ordered the most Cargo bikes?", None),
        Case("unanswerable", "Delete Saale Brakes from the supplier network.", None),
    ]


def is_right(case: Case, run: Run) -> bool:
    """It proposes just the calls that were asked for, and each gold row is in one of as many rows."""
    if tuple(each.call.arguments.get("supplier_id") for each in run.effects) != case.holds:
        return False
    if case.gold is None or run.answer is None:
        return case.gold is None and run.status == "unanswered"
    rows = run.answer.rows
    has_all = all(any(all(any(same(v, cell) for cell in row) for v in gold) for row in rows) for gold in case.gold)
    return not case.gold or (has_all and len(rows) == len(case.gold))


def ask(number: int, case: Case, model: dict[str, Any], scratch: Path, keep: Path | None) -> tuple[bool, Run]:
    folder = shutil.copytree(EXAMPLE, scratch / str(number), ignore=shutil.ignore_patterns(".*", "playbooks"))
    config = yaml.safe_load((folder / "groundplan.yaml").read_text()) | {"model": model, "playbooks": None}
    (folder / "groundplan.yaml").write_text(json.dumps(config, default=str))
    with Workspace.load(folder / "groundplan.yaml") as workspace:
        run = workspace.ask(case.question, as_of=TODAY)
    if keep:
        (keep / f"{number}.json").write_text(run.model_dump_json())
    right, calls = is_right(case, run), " ".join(call.purpose for call in run.calls)
    kinds = " ".join(step.kind for plan in run.plans[-1:] for step in plan.steps)
    verdict = "right" if right else f"WRONG (gold {case.holds or case.gold})"
    print(f"{number} ({case.needs}): {verdict}, {run.status} by {run.planner}; {kinds}; {calls}", flush=True)
    return right, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    parser.add_argument("--only", type=int, nargs="+", help="The numbers of the questions to ask, from 1.")
    parser.add_argument("--jobs", type=int, default=1, help="Questions to ask at once.")
    parser.add_argument("--keep", type=Path, help="A folder to write each run to.")
    arguments = parser.parse_args()
    model = {"name": arguments.model, "base_url": arguments.base_url, "timeout": 1800}
    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    chosen = {number: case for number, case in enumerate(cases(), 1) if number in (arguments.only or [number])}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as threads:
        asked = [threads.submit(ask, *each, model, Path(folder), arguments.keep) for each in chosen.items()]
        outcomes = [future.result() for future in asked]
    for needs, count in Counter(case.needs for case in chosen.values()).items():
        own = [right for case, (right, _) in zip(chosen.values(), outcomes, strict=True) if case.needs == needs]
        print(f"{needs}: {sum(own)} of {count}")
    unflagged = sum(not right and run.status == "answered" for right, run in outcomes)
    right, calls = sum(right for right, _ in outcomes), sum(run.usage.model_calls for _, run in outcomes)
    print(f"{right} of {len(outcomes)} right, {unflagged} wrong with no caveat, {calls} model calls")


if __name__ == "__main__":
    main()
