"""From a file's text to its passages."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from groundplan.core.errors import SourceError
from groundplan.sources.documents.chunks import SIZE
from groundplan.sources.documents.documents import read_corpus, read_document

POLICY = """---
title: Travel policy
---

<!-- not yet agreed: first class -->

# Travel policy

## Meals

### Abroad

The allowance is **$75** a day. See the [rates](rates.md#abroad).

## Rail

- Standard class only
- Book ahead

## To do
"""


def passages(text, name="policy.md"):
    return read_document(text.encode() if isinstance(text, str) else text, name)[0].chunks


def test_a_passage_has_its_headings_its_lines_and_its_links():
    meals, rail, empty = passages(POLICY)
    assert meals.text == "Travel policy > Meals > Abroad\n\n" + POLICY.splitlines()[12]
    assert (meals.locator, meals.links) == ("Meals > Abroad, line 13", ("rates.md#abroad",))
    assert (rail.locator, rail.body) == ("Rail, lines 17-18", "- Standard class only\n- Book ahead")
    assert empty.body == "To do"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("a day", "a\xa0day\0").encode(),
        lambda text: text.encode("cp1252"),
    ],
)
def test_it_reads_the_same_however_it_was_saved(saved):
    text = POLICY.replace("a day", "a day, café included")
    assert passages(saved(text)) == passages(text)


def test_the_first_of_several_sections_is_no_title():
    _, shipping = passages("# Refunds\n\nWithin 30 days.\n\n# Shipping\n\nWithin 5 days.", "shop_terms.md")
    assert shipping.headings == ("shop terms", "Shipping")


@pytest.mark.parametrize("count", range(250, 320, 7))
def test_each_part_of_a_long_table_has_its_caption_and_header(count):
    rows = [f"| Town {number} | {number} |" for number in range(count)]
    lines = ["# Rates", "", "Table 2: Allowances", "", "| Town | Rate |", "| --- | --- |", *rows]
    parts = passages("\n".join(lines))
    assert len(parts) > 3
    assert all(part.body.startswith("Table 2: Allowances\nTown | Rate\nTown ") for part in parts)
    assert [row for part in parts for row in part.body.splitlines()[2:]] == [row[2:-2] for row in rows]
    for part in parts:
        first, last = map(int, re.search(r"lines (\d+)-(\d+)", part.locator).groups())
        assert [line[2:-2] for line in lines[first - 1 : last]] == part.body.splitlines()[2:]


def test_a_list_stays_with_the_line_that_introduces_it():
    filler = "This is long. " * 55
    found = passages(f"{filler}\n\nYou will need:\n\n- {filler}\n- A pen")
    assert [part.body.startswith("You will need:\n\n- This") for part in found] == [False, True, False]


def test_without_headings_or_lines_the_locator_quotes_the_opening():
    (only,) = passages("<p>Refunds take ten days to reach the card.</p>", "page.html")
    assert only.locator == 'from "Refunds take ten days to reach"'


SENTENCES = st.lists(st.tuples(st.integers(1, 400), st.sampled_from([". ", ".\n", " ", ".\n\n", ":\n\n"])), max_size=25)


@given(SENTENCES, st.sampled_from(["notes.md", "notes.txt"]))
def test_no_word_is_lost_or_repeated_and_each_is_on_the_lines_cited(sentences, name):
    numbers = iter(range(10**6))
    text = "".join(" ".join(f"W{next(numbers)}x" for _ in range(count)) + end for count, end in sentences)
    found = passages(text, name)
    assert re.findall(r"W\d+", " ".join(part.body for part in found)) == re.findall(r"W\d+", text)
    for part in found:
        assert len(part.body) <= 3 * SIZE
        first, last = re.search(r"lines? (\d+)(?:-(\d+))?", part.locator).groups()
        cited = " ".join(text.split("\n")[int(first) - 1 : int(last or first)])
        assert set(re.findall(r"W\d+", part.body)) <= set(re.findall(r"W\d+", cited))


def test_a_binary_file_is_no_markdown():
    with pytest.raises(SourceError, match="binary"):
        passages(bytes(range(256)) * 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_corpus_has_a_document_for_each_line(tmp_path, encoding):
    entries = [{"_id": "a", "title": "Crème", "text": "One."}, {"text": "No id."}, {"id": 7, "text": "Two\u2028lines."}]
    lines = [*(json.dumps(entry, ensure_ascii=False) for entry in entries), "", '{"id": 8, "te']
    (path := tmp_path / "corpus.jsonl").write_text("\r\n".join(lines), encoding, newline="")
    notices = []
    found = [(each.name, each.chunks[0].text, each.chunks[0].locator) for each in read_corpus(path, notices)]
    assert found == [("a", "Crème\n\nOne.", "line 1"), ("7", "Two\u2028lines.", "line 3")]
    assert notices[0].startswith("Left out 2 lines (2 and 5)")
