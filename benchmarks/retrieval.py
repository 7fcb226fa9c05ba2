"""Search at each depth, and look-ups, beside bm25s on the same files. Only --model involves a language model.

Usage: python benchmarks/retrieval.py --data DIR [--home DIR] [SET ...]

DIR holds multihop/{musique,2wiki,hotpotqa}, scifact and handbook. The vectors take about ten minutes on two cores:
name a --home to keep them.
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import log2
from pathlib import Path
from statistics import mean, median
from typing import Any

import bm25s
import snowballstemmer

from groundplan import Event, Workspace

DEPTHS = ("keyword", "hybrid", "rerank", "multihop")
SETS = ("musique", "2wiki", "hotpotqa", "scifact", "handbook")
Ranker = Callable[[str, int], list[Any]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", default=SETS, help=", ".join(SETS))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--depth", action="append", choices=DEPTHS, help="Default: all.")
    parser.add_argument("--questions", type=Path, help="Other questions on the handbook, in the same form.")
    parser.add_argument("--model", help="Writes the answers to the handbook's questions.")
    parser.add_argument("--base-url")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, depths = given.home or Path(scratch), given.depth or DEPTHS
        model = given.model and {"name": given.model, "base_url": given.base_url}
        for name in given.sets:
            if name == "handbook":
                handbook(given.data / name, given.questions, home, model)
            elif name == "scifact":
                corpus(given.data / name, judgements(given.data / name), "nDCG@10", ndcg, 10, home, depths)
            else:
                folder = given.data / "multihop" / name
                wanted = [(each["question"], set(each["supporting"])) for each in lines(folder / "questions.jsonl")]
                corpus(folder, wanted, "Recall@5", recall, 5, home, depths)


def corpus(
    folder: Path,
    wanted: Sequence[tuple[str, set[str]]],
    measure: str,
    score: Callable[[list[str], set[str]], float],
    k: int,
    home: Path,
    depths: Sequence[str],
) -> None:
    entries = lines(folder / "corpus.jsonl")
    print(f"\n{folder.name}: {measure}, {len(wanted)} questions on {len(entries):,} passages")
    with Workspace(folder / "corpus.jsonl", home=home) as workspace:
        workspace.sync(on_event=show)
        rankers = {"bm25s": baseline({e.get("id") or e["_id"]: f"{e['title']} {e['text']}" for e in entries})}
        for depth in depths:
            rankers[depth] = lambda query, k, depth=depth: [p.document for p in workspace.search(query, k, depth=depth)]
        for name, rank in rankers.items():
            scores, seconds = [], []
            for question, right in wanted:
                began = time.perf_counter()
                scores.append(score(list(dict.fromkeys(rank(question, k))), right))
                seconds.append(time.perf_counter() - began)
            print(f"  {name:<9} {mean(scores):.3f}  {1000 * median(seconds):6.0f} ms", flush=True)


def handbook(folder: Path, questions: Path | None, home: Path, model: Mapping[str, str] | None) -> None:
    asked = lines(questions or folder / "questions.jsonl")
    lookups = [each for each in asked if each["answer"]]

    def holds(case: Mapping[str, Any], passages: Sequence[Any]) -> bool:
        right = (each for each in passages if each.document in (case["file"], *case.get("also", ())))
        return any(case["answer"].lower() in " ".join(each.text.lower().split()) for each in right)

    with Workspace(folder / "policies", home=home, model=model) as workspace, ThreadPoolExecutor(8) as threads:
        (summary,) = workspace.sync(on_event=show)
        print(f"\nhandbook: {len(lookups)} look-ups and {len(asked) - len(lookups)} unanswerable questions")
        every = {(p.document, p.locator): p for p in every_passage(workspace, folder / "policies")}
        assert len(every) == summary.documents.passages
        rank = baseline({key: passage.text for key, passage in every.items()})
        found = mean(holds(each, [every[key] for key in rank(each["question"], 3)]) for each in lookups)
        print(f"  bm25s, on the same passages: the answer is in the top three for {found:.0%}")
        outcomes: Counter[tuple[str, str]] = Counter()
        runs = list(
            (threads.map if model else map)(partial(workspace.ask, fresh=True), (each["question"] for each in asked))
        )
        for case, run in zip(asked, runs, strict=True):
            is_held = case["answer"] and run.answer and holds(case, run.answer.passages)
            outcomes["unanswerable" if not case["answer"] else "held" if is_held else "missed", run.status] += 1
    held = outcomes["held", "answered"] + outcomes["held", "qualified"]
    print(f"  ask: a cited passage holds the answer for {held} of {len(lookups)} ({held / len(lookups):.0%})")
    for kind in ("held", "missed", "unanswerable"):
        print(f"    {kind:<13}", *(f"{s} {outcomes[kind, s]:<4}" for s in ("answered", "qualified", "unanswered")))
    if model:
        written = sum(run.answer.writer == "model" for run in runs if run.answer)
        print(f"  the model wrote {written} answers, in {mean(len(run.calls) for run in runs):.2f} calls a question")


def every_passage(workspace: Workspace, folder: Path) -> list[Any]:
    """Each is found by its own page's text."""
    pages = (" ".join(path.read_text(encoding="utf-8").split())[:300] for path in sorted(folder.rglob("*.md")))
    return [passage for page in pages for passage in workspace.search(page, 1000, depth="hybrid")]


def baseline(texts: Mapping[Any, str]) -> Ranker:
    stem, keys = snowballstemmer.stemmer("english").stemWords, list(texts)
    index = bm25s.BM25()
    index.index(bm25s.tokenize(list(texts.values()), stemmer=stem, show_progress=False), show_progress=False)

    def rank(query: str, k: int) -> list[Any]:
        tokens = bm25s.tokenize(query, stemmer=stem, return_ids=False, show_progress=False)
        return [keys[at] for at in index.retrieve(tokens, k=k, show_progress=False).documents[0]]

    return rank


def recall(found: list[str], right: set[str]) -> float:
    return len(right.intersection(found)) / len(right)


def ndcg(found: list[str], right: set[str]) -> float:
    best = sum(1 / log2(place + 2) for place in range(min(10, len(right))))
    return sum((each in right) / log2(place + 2) for place, each in enumerate(found)) / best


def judgements(folder: Path) -> list[tuple[str, set[str]]]:
    queries, right = {each["_id"]: each["text"] for each in lines(folder / "queries.jsonl")}, defaultdict(set)
    for line in (folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        query, document, _ = line.split()
        right[query].add(document)
    return [(queries[query], documents) for query, documents in right.items()]


def lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def show(event: Event) -> None:
    if event.event in ("progress", "notice"):
        print(f"    {event.message}", file=sys.stderr)


if __name__ == "__main__":
    main()
