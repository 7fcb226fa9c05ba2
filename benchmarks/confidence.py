"""Fits the confidence figure on some databases and corpora, and tests it on the others. No language model is involved.

Usage: python benchmarks/confidence.py --data DIR [--cache DIR]

DIR holds the four sets of rules.py, handbook, multihop/musique and tatqa. Asking their questions takes about fifteen
minutes on two shared cores: name a --cache to keep the runs, and delete it when the rules or the search change.
"""

import argparse
import json
import re
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from rules import is_right

from groundplan import Run, Workspace
from groundplan.answering.calibration import LOOKUPS, QUERIES, Calibration, Signals, lookup_signals, query_signals

_AS_OF = "2026-01-01"
_MOST_LOOKUPS, _LEFT_OUT = 150, 5  # of a corpus, and one in so many has its passage taken away
_BANDS = (0, 0.4, 0.6, 0.8, 1)
_RIDGE = 1.0
Asked = Iterator[tuple[Run, bool]]
"""Each run that gave an answer, and whether it is right."""


class Case(NamedTuple):
    signals: Signals
    right: bool


class Lookup(NamedTuple):
    question: str
    answer: str | None
    documents: set[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path)
    given = parser.parse_args()
    data = given.data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        cases = partial(cached, given.cache or Path(scratch))
        halves: tuple[list[Case], list[Case]] = [], []
        for name in ("spider", "spider-train", "defog", "traps"):
            for at, database in enumerate(sorted((data / name / "databases").glob("*.sqlite"))):
                halves[at % 2].extend(cases(f"{name}-{database.stem}", partial(queries, database)))
        report("Queries", QUERIES, *halves)
        first, second, held = (cases(e.__name__, partial(lookups, e, data)) for e in (handbook, musique, tatqa))
        report("Look-ups", LOOKUPS, first + second, held)


def report(title: str, shipped: Calibration, fitting: Sequence[Case], held: Sequence[Case]) -> None:
    fitted = fit(fitting, shipped)
    print(f"\n{title}: fitted on {len(fitting)} answers, {mean(each.right for each in fitting):.1%} right")
    print(f"{fitted}\nThat is {'' if fitted == shipped else 'NOT '}the one in answering/calibration.py.\n")
    bare = replace(fitted, allowance=0)
    print("| Figure | Held-out answers | Mean figure | Without the allowance | Right | 95% interval |")
    for low, high in (*pairwise(_BANDS), (0, 1)):
        if some := [each for each in held if low <= fitted.figure(each.signals) < high]:
            stated, raw = (mean(model.figure(each.signals) for each in some) for model in (fitted, bare))
            right = mean(each.right for each in some)
            least, most = wilson(right, len(some))
            cells = (f"{low} to {high}", len(some), f"{stated:.2f}", f"{raw:.2f}", f"{right:.2f}")
            print("|", " | ".join(map(str, cells)), f"| {least:.2f} to {most:.2f} |")
    figures, rate = np.array([fitted.figure(each.signals) for each in held]), mean(each.right for each in fitting)
    raw_figures, rights = np.array([bare.figure(each.signals) for each in held]), np.array([e.right for e in held])
    area = (np.sign(figures[rights][:, None] - figures[~rights]).mean() + 1) / 2
    briers = (np.mean((each - rights) ** 2) for each in (figures, raw_figures, rate))
    print("Brier score {:.3f}, without the allowance {:.3f}, of the fitted part's rate {:.3f}".format(*briers))
    print(f"Area under the ROC curve {area:.2f}")


def fit(cases: Sequence[Case], like: Calibration) -> Calibration:
    """Logistic regression by projected gradient ascent, with no negative cost and a ridge on the costs."""
    risks = np.array([[1, *(-each.signals[name] for name in like.costs)] for each in cases], float)
    rights, weights = np.array([each.right for each in cases]), np.zeros(risks.shape[1])
    for _ in range(20_000):
        slope = risks.T @ (rights - 1 / (1 + np.exp(-risks @ weights)))
        slope[1:] -= _RIDGE * weights[1:]
        weights += slope / len(cases)
        weights[1:] = weights[1:].clip(min=0)
    base, *costs = weights.round(2).tolist()
    return replace(like, base=base, costs=dict(zip(like.costs, costs, strict=True)))


def wilson(share: float, count: int, z: float = 1.96) -> tuple[float, float]:
    middle, reach = share + z * z / (2 * count), z * (share * (1 - share) / count + (z / count / 2) ** 2) ** 0.5
    return (middle - reach) / (1 + z * z / count), (middle + reach) / (1 + z * z / count)


def cached(cache: Path, name: str, ask: Callable[[Path], Asked]) -> list[Case]:
    """Only the answers that get a figure."""
    if not (path := cache / f"{name}.jsonl").exists():
        print(f"Asking {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as home:
            runs = [{"run": run.model_dump(mode="json"), "right": right} for run, right in ask(Path(home))]
        cache.mkdir(parents=True, exist_ok=True)
        write_lines(path, runs)
    kept = ((Run.model_validate(each["run"]), each["right"]) for each in lines(path))
    return [Case(signals(run), right) for run, right in kept if run.answer and run.answer.confidence is not None]


def signals(run: Run) -> Signals:
    assert run.answer
    step = run.plans[0].steps[0]
    return query_signals(run, run.answer, step, "sqlite") if step.kind == "sql" else lookup_signals(run, run.answer)


def queries(path: Path, home: Path) -> Asked:
    """An answer to an unanswerable question is wrong."""
    files = (path.parents[1] / name for name in ("questions.jsonl", "unanswerable.jsonl"))
    asked = [each for file in files if file.exists() for each in lines(file) if each["db"] == path.stem]
    with (
        Workspace(path, home=home) as workspace,
        closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
    ):
        database.text_factory = lambda text: text.decode(errors="replace")
        for case in asked:
            run = workspace.ask(case["question"], as_of=(case.get("as_of") or _AS_OF)[:10], planner="rules")
            if run.answer:
                yield run, is_right(case, run, database)


def lookups(corpus: Callable[[Path, Path], tuple[Path, list[Lookup]]], data: Path, home: Path) -> Asked:
    """An answer is right if a passage that it quotes is of the right document and has the gold answer's words."""

    def plain(text: str) -> str:
        return " ".join(text.lower().split())

    source, asked = corpus(data, home / "corpus.jsonl")
    with Workspace(source, home=home / "state") as workspace:
        workspace.sync()
        for question, gold, documents in asked:
            if (run := workspace.ask(question, as_of=_AS_OF)).answer:
                quoted = (plain(each.text) for each in run.answer.passages if each.document in documents)
                yield run, gold is not None and any(plain(gold) in text for text in quoted)


def handbook(data: Path, _: Path) -> tuple[Path, list[Lookup]]:
    folder = data / "handbook"
    asked = lines(folder / "questions.jsonl")
    return folder / "policies", [Lookup(e["question"], e["answer"], {e["file"], *e.get("also", ())}) for e in asked]


def musique(data: Path, corpus: Path) -> tuple[Path, list[Lookup]]:
    """The single hops that are worded as questions, on their paragraphs and a third of the others."""
    folder, found = data / "multihop" / "musique", {}
    for hops in (each["decomposition"] for each in lines(folder / "questions.jsonl")):
        for hop in (hop for hop in hops if ">>" not in hop["question"]):
            question = re.sub(r"#(\d)", lambda n, hops=hops: hops[int(n[1]) - 1]["answer"], hop["question"])
            found[question] = Lookup(question, hop["answer"], {hop["supporting"]})
    asked = list(found.values())[:_MOST_LOOKUPS]
    wanted, gone = (set().union(*(e.documents for e in some)) for some in (asked, asked[_LEFT_OUT - 1 :: _LEFT_OUT]))
    entries = (each for at, each in enumerate(lines(folder / "corpus.jsonl")) if each["id"] in wanted or at % 3 == 0)
    write_lines(corpus, [each for each in entries if each["id"] not in gone])
    return corpus, asked


def tatqa(data: Path, corpus: Path) -> tuple[Path, list[Lookup]]:
    """The questions that a span of text answers, on the paragraphs of their reports taken together."""
    reports = {each["id"]: each["paragraphs"] for each in lines(data / "tatqa" / "contexts.jsonl")}
    every = lines(data / "tatqa" / "questions.jsonl")
    asked = [each for each in every if (each["answer_type"], each["answer_from"]) == ("span", "text")][:_MOST_LOOKUPS]
    kept = [name for at, name in enumerate(dict.fromkeys(each["context"] for each in asked), 1) if at % _LEFT_OUT]
    write_lines(corpus, [{"id": each["id"], "text": each["text"]} for name in kept for each in reports[name]])
    return corpus, [Lookup(e["question"], e["answer"][0], {p["id"] for p in reports[e["context"]]}) for e in asked]


def lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_lines(path: Path, entries: Sequence[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(each)}\n" for each in entries), encoding="utf-8")


if __name__ == "__main__":
    main()
