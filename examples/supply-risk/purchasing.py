"""The example's tools. Their annotations and docstrings are what a planner is told."""

import csv
from dataclasses import dataclass
from datetime import date
from pathlib import Path

_DAYS_IN_TRANSIT = {"CN": 38, "DE": 2, "KR": 41, "PL": 3, "PT": 5, "TW": 36}
_DAYS_TO_DISPATCH = 7
_NEW_YEAR_DELAY = {"CN": 14, "KR": 3, "TW": 7}


@dataclass
class Resupply:
    country: str
    days: int


def resupply_days(countries: list[str], ordered_on: date) -> list[Resupply]:
    """The days from ordering a part to having it in stock, for each country that it may come from.

    Args:
        countries: Two-letter codes, such as DE.
        ordered_on: Orders in January and February are delayed by the Lunar New Year.
    """
    if unknown := sorted(set(countries) - _DAYS_IN_TRANSIT.keys()):
        raise ValueError(f"There is no route from {', '.join(unknown)}.")
    delays = _NEW_YEAR_DELAY if ordered_on.month <= 2 else {}
    return [Resupply(c, _DAYS_TO_DISPATCH + _DAYS_IN_TRANSIT[c] + delays.get(c, 0)) for c in sorted(set(countries))]


def hold_supplier(supplier_id: str, reason: str) -> str:
    """Puts a supplier on hold, so that it gets no new orders."""
    with Path(__file__).with_name("holds.csv").open("a", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow([supplier_id, reason])
    return f"{supplier_id} is on hold."
