"""The `extract` step on the cases in extraction.jsonl, which are synthetic, model-written and model-labelled.

Usage: python benchmarks/extraction.py [--model NAME --base-url URL]
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from retrieval import lines

from groundplan import Workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    given = parser.parse_args()
    model = given.model and {"name": given.model, "base_url": given.base_url}
    cases = lines(Path(__file__).with_suffix(".jsonl"))
    with ThreadPoolExecutor(8 if model else 1) as threads:
        outcomes = list(threads.map(lambda case: outcome(case, model), cases))
    kinds = ["paraphrased" if case["paraphrased"] else case["expect"] for case in cases]
    for (kind, result), count in sorted(Counter(zip(kinds, outcomes, strict=True)).items()):
        print(f"{kind:<12} {result:<20} {count}")


def outcome(case: Mapping[str, Any], model: Mapping[str, str] | None) -> str:
    steps = [
        {"id": "found", "kind": "search", "query": case["question"]},
        {"id": "rule", "kind": "extract", "from": "found", "question": case["question"], "type": case["type"]},
    ]
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "docs")).mkdir()
        for name, text in case["documents"].items():
            (folder / name).write_text(text, encoding="utf-8")
        with Workspace(folder, home=Path(scratch, "home"), model=model) as workspace:
            run = workspace.run({"steps": steps}, replan=False)
    if run.answer is None:
        return "declined"
    if case["expect"] == "conflict":
        return "raised" if any(f.check == "conflicting_passages" and f.is_open for f in run.findings) else "missed"
    ours, right = (
        v.lower().removeprefix("the ") if isinstance(v, str) else v for v in (run.answer.rows[0][0], case["value"])
    )
    return f"{'right' if ours == right else 'wrong'}, {run.status}"


if __name__ == "__main__":
    main()
