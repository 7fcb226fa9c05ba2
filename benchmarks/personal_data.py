"""How much personal data the detectors find, and how often they take an ordinary figure for some.

Usage: python benchmarks/personal_data.py. The cases are made up, model-written and model-labelled.
"""

import json
from collections import Counter
from pathlib import Path

from groundplan.text.personal import find_personal


def main() -> None:
    right: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for line in Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        text = case["text"]
        hidden = {at for found in find_personal(text) for at in range(found.start, found.end)}
        for wanted in case["finds"]:
            places = enumerate(wanted["value"], text.index(wanted["value"]))
            total[kind := f"{wanted['kind']} found whole"] += 1
            right[kind] += all(at in hidden for at, character in places if character.isalnum())
        if not case["finds"]:
            total["ordinary texts left alone"] += 1
            right["ordinary texts left alone"] += not hidden
    for name, count in total.items():
        print(f"{name}: {right[name]} of {count}")


if __name__ == "__main__":
    main()
