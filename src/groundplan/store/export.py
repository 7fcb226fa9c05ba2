"""Checks an audit log that was exported as JSON Lines."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

from groundplan.core.audit import Fault, Verification
from groundplan.core.decoding import detect_encoding, without_repeats
from groundplan.core.errors import GroundplanError
from groundplan.store.chain import FIELDS, Entry, Walk
from groundplan.store.verify import Tell, with_progress

_LONGEST_LINE = 1 << 20


def verify_export(path: Path, head: str | None, tell: Tell) -> Verification:
    walk = Walk(head)
    try:
        with path.open("rb", buffering=1 << 16) as raw:
            start = raw.peek()  # type: ignore[attr-defined]
            file = io.TextIOWrapper(raw, detect_encoding(start), errors="replace")
            found = walk.result(walk.faults(with_progress(_entries(file), "entries", tell)))
    except OSError as error:
        raise GroundplanError(f"{path} cannot be read: {error.strerror}.") from None
    if not found.entries:
        raise GroundplanError(f"{path} holds no audit entries. It must be JSON Lines, as `audit export` writes them.")
    return found


def _entries(file: io.TextIOBase) -> Iterator[Entry | Fault]:
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line, object_pairs_hook=without_repeats)
        except (ValueError, RecursionError):
            entry = None
        is_entry = isinstance(entry, dict) and entry.keys() >= set(FIELDS) and type(entry["entry"]) is int
        yield entry if is_entry else Fault(message=f"Line {number} is not an audit entry.")
