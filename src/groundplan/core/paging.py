"""Shows part of a long list to a reader with little room, and says which part."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TypeVar

from groundplan.core.errors import GroundplanError
from groundplan.core.words import counted

T = TypeVar("T")


def page(items: Sequence[T], offset: int, most: int, noun: str) -> Sequence[T]:
    if offset and offset >= len(items):
        raise GroundplanError(f"The offset {offset:,} is past the end of {counted(len(items), noun)}.")
    return items[offset : offset + most]


def fitting(items: Sequence[T], characters: int) -> list[T]:
    """The first that fit, and at least one."""
    totals = accumulate(len(str(item)) + 4 for item in items)
    return list(items[: max(1, next((at for at, total in enumerate(totals) if total > characters), len(items)))])


def shown(offset: int, count: int, total: int, noun: str, call: str = "") -> str | None:
    """None if that is all of them. `call` is what else the request for more must say."""
    if count == total:
        return None
    part = f"{count:,} of {counted(total, noun)}" + (f", after the first {offset:,}" if offset else "")
    return f"{part}; for more, call {call or 'again with '}offset={offset + count}" if offset + count < total else part
