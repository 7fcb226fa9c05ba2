"""What to make of a filter's value that nothing has, whether the query is SQL or Cypher."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.facts import Facts
from groundplan.checks.likeness import abbreviates, case_matters, plain, resembles, words
from groundplan.checks.mixed_units.units import CURRENCY_CODES
from groundplan.checks.naming import vocabulary
from groundplan.checks.subject import Issue, Trial
from groundplan.core.catalog import Table
from groundplan.core.words import listing
from groundplan.sql.lineage import Origin

MOST_LOOKED_FOR, MOST_REPORTED = 200, 10  # values of one list
_VOCABULARY = 60  # distinct values, up to which a column that repeats them is a set of categories
_ENOUGH_ROWS = 30
_KINDS = (
    vocabulary("north south east west northeast northwest southeast southwest"),
    vocabulary("monday tuesday wednesday thursday friday saturday sunday"),
    vocabulary("january february march april may june july august september october november december"),
    CURRENCY_CODES,
)


@dataclass(frozen=True)
class Sought:
    value: object
    listed: Sequence[object]
    """The other values that the same test asks for."""
    is_pattern: bool
    is_negated: bool
    is_written: bool
    """Rather than a parameter, which is never replaced."""

    @property
    def text(self) -> str:
        return str(self.value).strip("%") if self.is_pattern else str(self.value)

    def among(self, stored: Iterable[object]) -> list[str]:
        """Those that match it but for case, spacing or punctuation."""
        texts = (value for value in stored if isinstance(value, str))
        return [t for t in texts if (plain(self.text) in plain(t) if self.is_pattern else _is_same(self.text, t))]

    def issues(
        self,
        missing: str,
        counts: Mapping[Any, int],
        same: list[str],
        closed: bool,
        tried: Callable[[Any], Trial | None],
    ) -> Iterator[Issue]:
        """`missing` says that nothing has it, and `tried` runs the step with another value in its place."""
        others = [value for value in counts if value not in self.listed]
        near = same or [text for text in others if isinstance(text, str) and _is_near(self.text, text, closed)]
        instead = next(iter([*near, *others]), None)
        if instead is None or not (near or (closed and not self.is_pattern and self._is_suspect(list(counts)))):
            yield Issue("note", f"{missing}.")
        elif not (trial := tried(instead)):
            return
        elif near:
            stored = with_counts({text: counts[text] for text in near if text in counts}) or shown(instead)
            hint = f"If that is what is meant, write {shown(instead)}."
            said = f"{missing}, but it has {stored}.", f"with {shown(instead)}", hint
            is_proven = same and self.is_written and not self.is_pattern and not case_matters([self.text, *same])
            yield trial.repair(*said, f"Now using {shown(instead)}.") if is_proven else trial.issue(*said)
        else:
            known = listing([shown(value) for value in counts], most=12)
            hint = "If one of these means the same, use it. If none does, the empty match is the true answer."
            yield Issue("warning", f"{missing}, so that value matches nothing. Its values are {known}.", hint)

    def _is_suspect(self, stored: list[object]) -> bool:
        """A list that is long, names one value in several ways, or leaves out more than there is, shows care."""
        texts = [value for value in stored if isinstance(value, str)]
        found = [str(value) for value in self.listed if value in stored]
        if self.is_negated and (found or not texts):
            return False
        if found and (len(self.listed) > 2 or any(_is_near(self.text, value, closed=True) for value in found)):
            return False
        return not _is_another_of_the_kind(self.text, texts)


def is_vocabulary(facts: Facts, origin: Origin, read: Iterable[Table]) -> bool:
    """Whether so many rows use so few values that one more would be a surprise. A selection may rightly lack one."""
    distinct = facts[origin].distinct
    is_few = distinct <= _VOCABULARY and 2 * distinct <= facts.filled(origin)
    return is_few and not origin.table.filtered and max(map(facts.rows, read)) >= _ENOUGH_ROWS


def _is_same(wanted: str, stored: str) -> bool:
    return plain(wanted) == plain(stored) or (wanted.isdecimal() and wanted.lstrip("0") == stored.lstrip("0"))


def _is_near(wanted: str, stored: str, closed: bool) -> bool:
    if resembles(wanted, stored):
        return True
    return closed and (abbreviates(wanted, stored) or abbreviates(stored, wanted) or _is_part(wanted, stored))


def _is_part(one: str, other: str) -> bool:
    few, many = sorted((set(words(one)), set(words(other))), key=len)
    return bool(few) and few <= many


def _is_another_of_the_kind(wanted: str, stored: list[str]) -> bool:
    """East beside North, or W19 beside W18, is spelt as the data would spell it."""

    def shape(text: str) -> list[str]:
        return [
            next((str(n) for n, kind in enumerate(_KINDS) if w in kind), re.sub(r"\d", "#", w)) for w in words(text)
        ]

    return shape(wanted) in map(shape, stored)
