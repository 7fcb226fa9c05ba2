"""Numbers, periods and names, as people write them."""

from datetime import date

import pytest

from groundplan.planning.rules.english.names import Matcher, words_of
from groundplan.planning.rules.english.periods import period_in
from groundplan.planning.rules.english.tokens import number_in, tokenise


def words(text):
    return [token.word for token in tokenise(text)]


@pytest.mark.parametrize(
    ("text", "today", "expected"),
    [
        ("2024", "2025-06-18", "in 2024"),
        ("Q3 2024", "2025-06-18", "in Q3 2024"),
        ("first half of last year", "2025-06-18", "from 2024-01-01 to 2024-06-30"),
        ("Feb 29th, 2024", "2025-06-18", "on 2024-02-29"),
        ("29 February 2023", "2025-06-18", "None"),
        ("25/12/2024", "2025-06-18", "on 2024-12-25"),
        ("03/04/2024", "2025-06-18", "None"),
        ("last month", "2025-01-31", "in December 2024"),
        ("last quarter", "2025-06-18", "in Q1 2025"),
        ("last week", "2025-06-18", "from 2025-06-09 to 2025-06-15"),
        ("year to date", "2025-06-18", "from 2025-01-01 to 2025-06-18"),
        ("last 30 days", "2025-06-30", "in June 2025"),
        ("past three months", "2025-06-30", "in Q2 2025"),
        ("last 3 months", "2025-06-18", "from 2025-03-19 to 2025-06-18"),
        ("last 3 months", "2025-12-30", "from 2025-10-01 to 2025-12-30"),
        ("last two full years", "2025-06-18", "from 2023-01-01 to 2024-12-31"),
        ("last 99999999 years", "2025-06-18", "None"),
        ("1990s", "2025-06-18", "from 1990-01-01 to 1999-12-31"),
    ],
)
def test_periods(text, today, expected):
    assert str(period_in(words(text), date.fromisoformat(today))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,200.50", 1200.5), ("-3", -3), ("2.5k", 2500), ("twenty five", 25), ("a million", 10**6), (".5", 0.5),
        ("1,20", None), ("3rd", None), ("10kg", None),
    ],
)  # fmt: skip
def test_numbers(text, expected):
    assert number_in(words(text)) == expected


@pytest.mark.parametrize(
    ("said", "name", "matches"),
    [
        ("date of birth", "dob", True),
        ("life expectancy", "lifeexpectancy", True),
        ("kilometres", "DistanceKm", True),
        ("clients", "tbl_customer", True),
        ("price", "Unit Price ($)", True),
        ("units", "unit_price", False),
        ("salary", "max_salary", False),
        ("credit", "credit_limit", False),
        ("profit", "revenue", False),
    ],
)
def test_names(said, name, matches):
    tokens = tokenise(said)
    found = Matcher(tokens, {"of"}, cryptic=False).matches(words_of(name, words(said)))
    assert any((each.start, each.end) == (0, len(tokens)) for each in found) == matches
