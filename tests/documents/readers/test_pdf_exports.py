"""What word processors do to a page: justified lines, footnotes, shaded rows, and breaks in mid-sentence."""

import pytest
from pdfs import drawn, grid, text

from groundplan.sources.documents.readers import read
from groundplan.sources.documents.readers.pdf.paragraphs import CAPTION

PROSE = "Staff who travel must book through the agency and keep\nevery receipt until the claim has been paid in full."
JOINED = PROSE.replace("\n", " ")


def blocks(*pages):
    return read(drawn(*pages), "a.pdf").blocks


def texts(*pages):
    return [block.text for block in blocks(*pages)]


def placed(*pages):
    return [(block.place.part, block.text) for block in blocks(*pages)]


def justified(words, x=72, y=120, width=170):
    """In lines whose letters are all 5.56 points wide, each word followed by a drawn space."""
    content = b""
    for index, line in enumerate(words.split("\n")):
        left, gap = x, (width - 5.56 * len(line.replace(" ", ""))) / line.count(" ")
        for word in line.split():
            content += text(f"{word} ", left, y + 12 * index)
            left += 5.56 * len(word) + gap
    return content


def test_justified_lines_are_no_table():
    words = (
        "an open hand and a deep bag\nheaded upon a dune\nand opened one\nunbounded hedgehog\nand had a bone and an egg"
    )
    assert texts(justified(words)) == [words.replace("\n", " ")]


def test_evenly_spaced_cells_are_still_a_table():
    assert texts(justified("one bad egg\nodd end bun\npen and pad")) == [
        "one | bad | egg\nodd | end | bun\npen | and | pad"
    ]


def test_columns_end_where_a_table_with_the_same_gap_begins():
    left = "The first column starts here and it\ngoes on for a few lines before the\nsentence crosses over to the next"
    right = "column, where it comes to an end\nafter another line or two of words\nthat fill the rest of it."
    rows = [["City", "Hotel"], ["Rome", "190"], ["Oslo", "260"]]
    page = text(left) + text(right, 250) + grid(rows, 170, xs=(68, 300, 400), ruled=False)
    assert texts(page) == [f"{left} {right}".replace("\n", " "), "City | Hotel\nRome | 190\nOslo | 260"]


def test_rows_without_rules_between_them_stay_apart():
    rows = [["Level", "Response"], ["High\n\nLow", "Call the duty officer and\nfreeze changes.\nRaise a ticket."]]
    assert texts(grid(rows, height=44)) == [
        "Level | Response\nHigh | Call the duty officer and freeze changes.\nLow | Raise a ticket."
    ]


def test_a_footnote_follows_the_paragraph_that_cites_it():
    page = text("The cap is 150") + text("1", 136, 116, size=6) + text("Meals", y=150, size=14) + text(PROSE, y=170)
    page += text("1 Without the\ncity tax.", y=680, size=8)
    assert texts(page) == ["The cap is 150[1]", "[1] Without the city tax.", "Meals", JOINED]


def test_a_power_is_no_footnote():
    page = text("It is 9 m") + text("2", 108.5, 116, size=6) + text("2 copies are kept.", y=680, size=8)
    assert texts(page) == ["It is 9 m2", "2 copies are kept."]


@pytest.mark.parametrize("rest", ["the agency.", "Head Office."])
def test_a_sentence_cut_by_a_page_ends_where_it_began(rest):
    cut = "Staff who travel must keep every receipt and must\nnever book a flight or a hotel other than through"
    assert placed(text(cut, y=660), text(f"{rest} Ask first.")) == [
        ("page 1", f"{cut} {rest}".replace("\n", " ")),
        ("page 2", "Ask first."),
    ]


def test_a_short_last_line_does_not_run_on():
    assert texts(text(f"{PROSE}\nSigned for the board", y=660), text(PROSE))[-1] == JOINED


def test_a_row_cut_by_a_page_ends_where_it_began():
    header = ["City", "Note", "Rate"]
    first = grid([header, ["Rome", "Less if the hotel", "70"]], 620)
    second = grid([header, ["", "serves breakfast", ""], ["Oslo", "None", "99"]], 100)
    assert texts(first, second) == [
        "City | Note | Rate\nRome | Less if the hotel serves breakfast | 70",
        "City | Note | Rate\nOslo | None | 99",
    ]


def test_page_numbers_in_german_are_dropped():
    assert texts(*(text(PROSE) + text(f"Seite {n} von 2", 300, 760, size=8) for n in (1, 2))) == [JOINED, JOINED]


def test_a_stretched_space_in_a_cell_is_only_a_space():
    page = grid([["Item", "Rule"], ["Eggs", ""]], xs=(72, 200, 400)) + justified("one each", 204, 150, 150)
    assert texts(page) == ["Item | Rule\nEggs | one each"]


def test_a_mark_in_a_heading_makes_no_note_of_the_text():
    page = text("Meals", size=14) + text("1", 109, 115, size=8) + text(f"1 March is the start.\n{PROSE}", y=150)
    assert texts(page + text("1 Not drinks.", y=680, size=8))[:3] == [
        "Meals[1]",
        "[1] Not drinks.",
        "1 March is the start.",
    ]


def test_a_russian_caption_is_recognised():
    assert CAPTION.match("Таблица 2 – Суточные")
