from itertools import pairwise
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from groundplan.text.personal import find_personal

GROUPS = yaml.safe_load(Path(__file__).with_name("detection.yaml").read_text(encoding="utf-8"))
CASES = [case for group in GROUPS.values() for case in (group.splitlines() if isinstance(group, str) else group)]
PROSE = st.text(st.characters(categories=["L", "P", "Z"], exclude_characters="@＠"), max_size=30)
BRACKETS = st.sampled_from([('"', '"'), ("'", "'"), (" (", ") "), ("\n", "\n"), (": ", ". "), (" ", " ")])
GAPS = st.sampled_from([" ", "-", "\N{NO-BREAK SPACE}", "\N{EN DASH}"])
FIGURES = st.one_of(
    st.integers(-(10**12), 10**12).map(str),
    st.integers(0, 10**12).map("{:,}".format),
    st.integers(0, 10**12).map(lambda number: f'"{number:,}"'.replace(",", " ")),
    st.floats(-1e12, 1e12).map(repr),
    st.builds(format, st.datetimes(), st.sampled_from(["", "%d.%m.%Y %H:%M", "%m/%d/%y", "%d-%m-%Y"])),
    st.uuids().map(str),
)


def marked(text):
    for found in reversed(find_personal(text)):
        text = f"{text[: found.start]}«{found.kind} {text[found.start : found.end]}»{text[found.end :]}"
    return text


def digits(count):
    return st.text("0123456789", min_size=count, max_size=count)


def in_fours(number, gap):
    return gap.join(number[start : start + 4] for start in range(0, len(number), 4))


def assert_found_whole(kind, value, before, brackets, after):
    before += brackets[0]
    found = find_personal(before + value + brackets[1] + after)
    assert (kind, len(before), len(before + value)) in [(each.kind, each.start, each.end) for each in found]


@pytest.mark.parametrize("case", CASES)
def test_what_is_marked_is_found_and_nothing_else(case):
    first, *rest = case.replace("»", "").split("«")
    assert marked(first + "".join(part.split(" ", 1)[1] for part in rest)) == case


@given(st.sampled_from(["400", "510", "650", "353"]), digits(12), GAPS | st.just(""), PROSE, BRACKETS, PROSE)
def test_a_valid_card_is_found_whole(issuer, account, gap, before, brackets, after):
    body = issuer + account
    total = sum(map(int, body[1::2] + "".join(str(2 * int(digit)) for digit in body[::2])))
    assert_found_whole("CARD", in_fours(f"{body}{-total % 10}", gap), before, brackets, after)


@given(st.sampled_from([("NO", 11), ("BE", 12), ("DE", 18), ("PL", 24)]), digits(24), GAPS, PROSE, BRACKETS, PROSE)
def test_a_valid_iban_is_found_whole(layout, account, gap, before, brackets, after):
    country, account = layout[0], account[: layout[1]]
    check = 98 - int(f"{account}{ord(country[0]) - 55}{ord(country[1]) - 55}00") % 97
    for value in (f"{country}{check:02}{account}", in_fours(f"{country.lower()}{check:02}{account}", gap)):
        assert_found_whole("IBAN", value, before, brackets, after)


@given(st.lists(st.lists(FIGURES, min_size=1, max_size=6), min_size=1, max_size=4))
def test_rows_of_figures_and_dates_give_nothing(rows):
    assert find_personal("\n".join(f"{number}: {', '.join(row)}" for number, row in enumerate(rows))) == []


@given(st.lists(st.sampled_from([*"07 -.(+@\n\\٣²", "a@example.com", "415-555-0132", "4111 ", "tel ", "DE89"])))
def test_finds_are_in_order_and_never_overlap(parts):
    text = "".join(parts)
    edges = [0, *(edge for found in find_personal(text) for edge in (found.start, found.end)), len(text)]
    assert all(one <= other for one, other in pairwise(edges))
