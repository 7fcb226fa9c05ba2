"""A document's labels, and whether a grant takes it in by them and by its path."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # each worker that reads documents would wait for all of core
    from groundplan.core.protocols import Selector

LABEL_FIELDS = ("label", "labels", "classification", "sensitivity")


def labels_in(fields: Mapping[str, object]) -> list[str]:
    """From front matter, a page's meta tags, or a line of a corpus."""
    values = (value for name in LABEL_FIELDS if (value := fields.get(name)) is not None)
    items = (str(item) for value in values for item in (value if isinstance(value, list) else [value]))
    return sorted({_plain(part) for item in items for part in re.split(r"[,;\n]", item)} - {""})


def fields_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Of a name that is repeated, the last value counts. But no label may be lost, so those add up."""
    fields: dict[str, str] = {}
    for name, value in ((name.strip().lower(), value) for name, value in pairs):
        fields[name] = f"{fields[name]}\n{value}" if name in fields and name in LABEL_FIELDS else value
    return fields


class Sieve:
    def __init__(self, selectors: Sequence["Selector"], by_path: Mapping[str, Sequence[str]]) -> None:
        self._by_path = {_plain(label): _pattern(paths) for label, paths in by_path.items()}
        self._selectors = [
            (_pattern(each.paths), None if each.labels is None else set(map(_plain, each.labels))) for each in selectors
        ]

    def passes(self, name: str, own: Collection[str]) -> bool:
        labels = {*own, *(label for label, paths in self._by_path.items() if paths.fullmatch(name))}
        return any(
            paths.fullmatch(name) and (allowed is None or (labels and labels <= allowed))
            for paths, allowed in self._selectors
        )


def unmatched(by_path: Mapping[str, Sequence[str]], names: Collection[str]) -> dict[str, list[str]]:
    """A notice for each path that labels nothing. If it is misspelt, documents lack a label that would protect them."""
    paths = ((path, label) for label, paths in by_path.items() for path in paths)
    return {
        path: [f"No document has this path, which `labels` gives for {label}."]
        for path, label in paths
        if not any(map(_pattern([path]).fullmatch, names))
    }


def _plain(label: str) -> str:
    return " ".join(label.strip(" \t\"'[]").casefold().split())


def _pattern(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_expression, patterns)) or "(?!)", re.DOTALL)


def _expression(pattern: str) -> str:
    """`*` stays within a folder and `**` goes through any. A folder's own name stands for all that is in it."""
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", "**" if pattern == "*" else pattern.removeprefix("./").strip("/"))
    return f"(?:{''.join(wild.get(part) or re.escape(part) for part in parts)}{'(?:/.*)?' * (len(parts) == 1)})"
