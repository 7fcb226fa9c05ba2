"""Where the arguments of a tool hold values."""

import re
from collections.abc import Iterator
from typing import Any

from groundplan.core.plan import ToolStep
from groundplan.core.reference import references_in_prose
from groundplan.planning.playbooks.lifting.spot import Spot

_DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")


def leaves(holder: Any, name: str = "") -> Iterator[tuple[Any, Any, str]]:
    """Each plain value by what holds it and its key there, with the name of its argument."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        own = key if isinstance(key, str) else name
        yield from leaves(value, own) if isinstance(value, dict | list) else [(holder, key, own)]


def spots_in_call(step: ToolStep) -> Iterator[tuple[Spot, str | None]]:
    """Each with the key of its reference, if it is one. A text that only names a value keeps that from being lifted."""
    for number, (holder, key, name) in enumerate(leaves(step.args)):
        site, value = (step.id, "args", number), holder[key]
        if isinstance(value, bool | None):
            continue
        text = str(value)
        for reference in (references := references_in_prose(text)):
            yield Spot(site, (reference.start, reference.end), None), reference.key
        for day in _DAY.finditer(text) if not _DAY.fullmatch(text) else ():
            yield Spot(site, day.span(), day[0]), None
        if not any(reference.end - reference.start == len(text) for reference in references):
            yield Spot(site, (0, len(text)), value, "equal" if isinstance(value, str) else "range", column=name), None
