"""Takes lifted values out of what a plan says to its reader: its description, its goals and its reasons."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date

from groundplan.core.errors import Unanswered
from groundplan.planning.playbooks.lifting.dates import day_of, year_of
from groundplan.planning.playbooks.lifting.lift import Lift, names_it
from groundplan.planning.playbooks.mentions import find_mentions


def generalised(text: str | None, lifts: Mapping[str, Lift], today: date) -> str | None:
    """`lifts` are by their parameters' names. Text that would still name an old value is dropped."""
    for name, lift in lifts.items() if text else ():
        text = _without(text or "", name, lift, today)
    return None if text is None or any(names_it([text], traces(lift)) for lift in lifts.values()) else text


def traces(lift: Lift) -> list[object]:
    """The words by which a text could name what was lifted."""
    found: list[object] = [lift.mention.value, lift.mention.text] if lift.mention else []
    is_a_year = lift.name == "year"
    for spot in (spot for spot in lift.spots if year_of(spot)):
        day = None if is_a_year else day_of(spot)
        found += [year_of(spot), *([f"{day:%B}", f"{day:%b}", f"Q{(day.month + 2) // 3}"] if day else [])]
    return found


def _without(text: str, name: str, lift: Lift, today: date) -> str:
    for old, new in lift.reworded.items():
        text = text.replace(old, new)
    if (mention := lift.mention) is None:
        return text
    said, noun = [mention.text, str(mention.value)], name.replace("_", " ")
    with suppress(Unanswered):
        said += [
            each.text for each in find_mentions(text, {}, set(), today, dated=False) if each.value == mention.value
        ]
    spelt = "|".join(map(re.escape, sorted(said, key=len, reverse=True)))
    if mention.kind == "number" and lift.name != "year":
        return re.sub(rf"(?<![\w.,-])({spelt})(?![\w-]|[.,]\d)", "N", text, flags=re.IGNORECASE)
    pattern = rf"(?<![\w.-])(the )?[\"']?({spelt})[\"']?( {re.escape(noun)})?(?![\w-])"
    reworded = re.sub(pattern, f"the given {noun}", text, flags=re.IGNORECASE)
    return reworded[:1].upper() + reworded[1:] if text[:1].isupper() else reworded
