import pytest
from pdf_oxide import PdfDocument
from pdfs import drawn, grid, pdf, text

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import MAX_PAGES
from groundplan.sources.documents.readers import read

PROSE = "Staff who travel must book through the agency and keep\nevery receipt until the claim has been paid in full."
JOINED = PROSE.replace("\n", " ")
RATES = [["City", "Hotel", "Meals"], ["London", "250", "80"], ["New York", "", "95"], ["Paris", "220", "75"]]
RATES_READ = "City | Hotel | Meals\nLondon | 250 | 80\nNew York |  | 95\nParis | 220 | 75"


def blocks(*pages, **options):
    return read(drawn(*pages, **options), "a.pdf").blocks


def texts(*pages, **options):
    return [block.text for block in blocks(*pages, **options)]


def test_paragraphs_are_rejoined_and_placed_on_their_pages():
    long = " ".join([JOINED] * 4)
    reading = read(pdf(f"# Travel\n\n{long}\n\nAsk first.", "The end."), "a.pdf")
    assert [(block.kind, block.text, block.place.part) for block in reading.blocks] == [
        ("heading", "Travel", "page 1"),
        ("text", long, "page 1"),
        ("text", "Ask first.", "page 1"),
        ("text", "The end.", "page 2"),
    ]
    assert not reading.notices


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("the ofﬁce will reim-\nburse it", "the office will reimburse it"),
        ("it is open to part-\ntime staff", "it is open to part-time staff"),
        ("a co-pay, and the co-\npay is due", "a co-pay, and the co-pay is due"),
        ("it takes from 10-\n15 days", "it takes from 10-15 days"),
        ("it applies outside the -\nand in it", "it applies outside the - and in it"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs(broken, whole):
    assert texts(text(broken)) == [whole]


def test_headings_get_levels_from_size_weight_and_number():
    page = text("Handbook", size=20) + text("1. Travel", y=160, bold=True) + text("1.1 Booking", y=190, bold=True)
    page += text(PROSE, y=220) + text("Never book a flight by yourself.", y=270, bold=True)
    assert [block.level for block in blocks(page)] == [1, 2, 3, 0, 0]


def test_list_items_keep_their_markers_and_are_no_table():
    page = text("•") + text(PROSE, x=90) + text("•", y=144) + text("Fly economy", x=90, y=144)
    page += text("1.\n2.", y=170) + text("Ask\nBook", x=95, y=170)
    assert texts(page) == [f"• {JOINED}", "• Fly economy", "1. Ask", "2. Book"]


def test_columns_are_read_one_after_the_other():
    left = "The first column starts here and it\ngoes on for a few lines before the\nsentence crosses over to the next"
    right = "column, where it comes to an end\nafter another line or two of words\nthat fill the rest of it."
    page = text("A title that runs across both of the columns", size=18) + text(left, y=160) + text(right, 250, 160)
    assert texts(page)[1:] == [f"{left} {right}".replace("\n", " ")]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_has_its_caption_and_its_empty_cells(ruled):
    page = text(PROSE) + text("Table 2: Rates", y=170) + grid(RATES, 180, ruled=ruled) + text(PROSE, y=280)
    before, table, after = blocks(page)
    assert (table.kind, table.text, table.level) == ("table", f"Table 2: Rates\n{RATES_READ}", 2)
    assert before.text == after.text == JOINED


@pytest.mark.parametrize("ruled", [True, False])
def test_wrapped_cells_stay_in_their_row(ruled):
    rows = [["Grade", "Rule", "Limit"], ["A", "Business class on any\nflight over six hours", "900"], ["B", "No", "40"]]
    assert texts(grid(rows, height=30, ruled=ruled)) == [
        "Grade | Rule | Limit\nA | Business class on any flight over six hours | 900\nB | No | 40"
    ]


def test_rows_between_two_rules_are_not_merged():
    assert texts(grid([RATES[0], ["Rome\nOslo", "1\n2", "3\n4"]], height=30)) == [
        "City | Hotel | Meals\nRome | 1 | 3\nOslo | 2 | 4"
    ]


def test_a_full_cell_is_not_joined_to_the_next():
    page = grid([["Item", "Cost"], ["", ""]], xs=(72, 122, 200)) + text("Room 101 250", 76, 150)
    assert texts(page) == ["Item | Cost\nRoom 101 | 250"]


def test_numbers_set_apart_by_character_spacing_stay_apart():
    row = text("Rome", 76, 150) + b"BT /R 10 Tf 204 642 Td 30 Tc (13) Tj 0 Tc ET\n"
    assert texts(grid([["City", "A", "B"]], xs=(72, 200, 236, 300), ruled=False) + row) == [
        "City | A | B\nRome | 1 | 3"
    ]


@pytest.mark.parametrize("repeated", [True, False])
def test_a_table_keeps_its_caption_and_header_on_the_next_page(repeated):
    more = [RATES[0]] * repeated + [["Rome", "190", "70"], ["Oslo", "260", "99"]]
    _, second = blocks(text("Table 1. Rates", y=590) + grid(RATES, 600), grid(more, 50, bold=repeated))
    assert second.text == "Table 1. Rates\nCity | Hotel | Meals\nRome | 190 | 70\nOslo | 260 | 99"
    assert (second.level, second.place.part) == (2, "page 2")


def test_running_headers_are_kept_once_and_page_numbers_never():
    header = text("Effective 1 March 2024", y=40, size=8)
    pages = [header + text(PROSE) + text(f"Page {n} of 3", 300, 760, size=8) for n in (1, 2, 3)]
    assert texts(*pages) == [JOINED, "Effective 1 March 2024", JOINED, JOINED]


def test_a_first_line_that_counts_with_the_pages_is_kept():
    pages = [text(f"Invoice {n}", y=60) + text(PROSE) + text(str(n), 300, 760) for n in (1, 2, 3)]
    assert texts(*pages) == ["Invoice 1", JOINED, "Invoice 2", JOINED, "Invoice 3", JOINED]


@pytest.mark.parametrize(
    ("rotate", "matrix"),
    [(90, b"1 0 0 1 0 0"), (90, b"0 1 -1 0 792 0"), (270, b"0 -1 1 0 -200 700"), (0, b"-1 0 0 -1 612 792")],
)
def test_a_rotated_page_reads_as_an_upright_one(rotate, matrix):
    rows = [RATES[0], *[[city, "On request", "Included"] for city in ("Rome", "Oslo", "Bern")]]
    page = text(PROSE, y=220) + grid(rows, 260, height=13, ruled=False) + grid(RATES, 400)
    assert texts(matrix + b" cm\n" + page, rotate=rotate) == [JOINED, "\n".join(map(" | ".join, rows)), RATES_READ]


def test_pages_without_text_are_named():
    (notice,) = read(pdf("", "", "Some text.", ""), "a.pdf").notices
    assert "no text layer on pages 1-2, 4" in notice


@pytest.mark.parametrize(
    ("stated", "title"),
    [("Reisekosten für 2024", "Reisekosten für 2024"), ("Microsoft Word - x.doc", ""), ("untitled", ""), ("a_v2", "")],
)
def test_only_a_real_title_is_taken(stated, title):
    assert read(pdf("Text.", title=stated), "a.pdf").title == title


def test_only_a_password_to_open_it_stops_the_reading():
    def locked(password):
        return PdfDocument.from_bytes(pdf("Some text.")).to_bytes_encrypted(password, "owner")

    assert read(locked(""), "a.pdf").blocks[0].text == "Some text."
    with pytest.raises(SourceError, match="needs a password"):
        read(locked("secret"), "a.pdf")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Sign in</html>", "not a PDF"),
        (b"%PDF-1.7\nrubbish", "damaged"),
        (pdf("Some text.")[:300], "damaged"),
        (pdf(*[""] * (MAX_PAGES + 1)), "limit is 2,000"),
    ],
    ids=["empty", "html", "rubbish", "cut", "long"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(SourceError, match=cause):
        read(data, "a.pdf")
