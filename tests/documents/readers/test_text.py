import random

import pytest

from groundplan.core.errors import SourceError
from groundplan.sources.documents.readers.text import read


def headings(text):
    return [(b.level, b.text) for b in read(text.encode(), "a.txt").blocks if b.kind == "heading"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_paragraphs_keep_their_lines(encoding, ending):
    data = "\nThe café opens\nat nine.\n \n\fIt shuts at five.\n".replace("\n", ending).encode(encoding)
    assert [(b.text.strip(), b.place.lines) for b in read(data, "a.txt").blocks] == [
        ("The café opens\nat nine.", (2, 3)),
        ("It shuts at five.", (5, 5)),
    ]


def test_underlined_headings_nest_by_first_use():
    text = "=====\nGuide\n=====\n\nLeave\n=====\nAsk first.\n\nSick\n----\n\nCall.\n\nPay\n===\n\nMonthly."
    assert headings(text) == [(1, "Guide"), (2, "Leave"), (3, "Sick"), (2, "Pay")]
    assert read(text.encode(), "a.rst").blocks[2].place.lines == (7, 7)


def test_numbers_and_capitals():
    text = "TRAVEL POLICY\n\n4. Costs\n\n4.2 Hotels\nUp to 120 a night.\n\n5. Claims\n\nWithin a month."
    assert headings(text) == [(1, "TRAVEL POLICY"), (2, "4. Costs"), (3, "4.2 Hotels"), (2, "5. Claims")]


@pytest.mark.parametrize(
    "text",
    [
        "1. Open the valve\n2. Wait",
        "1. Open the valve\n\n2. Close the valve",
        "4.2 Staff must keep receipts.",
        "4.2 Staff who travel must\nkeep receipts.",
        "2.5 million units",
        "TOTAL: 40",
        "NO WARRANTY IS GIVEN\nOF ANY KIND.",
        "Item     Price\n--------------\nTea      2",
    ],
)
def test_what_only_resembles_a_heading(text):
    assert headings(f"{text}\n\nMore text.") == []


@pytest.mark.parametrize("data", [random.Random(0).randbytes(3000), b"\x7fELF\2\1\1" + b"\0\0\0\1" * 200])
def test_binary_is_refused(data):
    with pytest.raises(SourceError, match="binary"):
        read(data, "a.txt")


def test_colours_and_hard_spaces():
    data = "\x1b[32mAll\x1b[0m\xa0\x1b[1mwell\x1b[0m".encode()
    assert read(data, "a.txt").blocks[0].text == "All well"


def test_empty():
    assert read(b"", "a.txt").blocks == []
