"""Extraction with no language model."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import compute, extract, extraction, open_findings, plan, rows, search

from groundplan import GroundplanError
from groundplan.text.quantities import quantities_in
from groundplan.text.sentences import find_quote

GAP = "How many months must pass between two audits?"
TABLE = "| Grade | Leave (days) | Bonus |\n| - | - | - |\n| Junior | 22 | 5% |\n| Senior | 28 | 12.5% |"
LIMITS = "| Role | Limit ({}) |\n| - | - |\n| Deputy Director | 50 |\n| Director | 250 |"
NOTICE = "Notice is 30 days during probation. Notice is 90 days after probation."
HOTELS = "Hotel limits per night:\n\n- London: £200\n- Outside London: £120"
FEES = "The restocking fee is 15% for opened electronics and 25% for furniture."


def read(library, text, question, kind="integer", **settings):
    return library({"policy.md": text}, **settings).run(extraction(question, kind))


@pytest.mark.parametrize(
    ("text", "question", "kind", "value"),
    [
        ("At least six months must pass between two audits. Reports take 2 months.", GAP, "integer", 6),
        ("Two audits must be at least **twenty-four (24)** months apart.", GAP, "integer", 24),
        ("A year and a half is long. At least one year must pass between audits.", GAP, "integer", 12),
        ("## 4.2 Audits\n\nThe interval is 9 months.\n\n## 4.3 Visits\n\nThe interval is 3 months.", GAP, "integer", 9),
        ("The warranty is 2 years and 6 months.", "How many months is the warranty?", "integer", 30),
        ("The freezer is kept at minus 18 degrees.", "What is the freezer kept at?", "integer", -18),
        (LIMITS.format("$000"), "What is a director's limit, in dollars?", "integer", 250_000),
        (LIMITS.format("£m"), "What is a director's limit, in pounds?", "integer", 250_000_000),
        (LIMITS.format("$000"), "What is a director's limit, in thousands?", "integer", 250),
        (LIMITS.format("$"), "What is a deputy director's limit?", "integer", 50),
        ("Лимит составляет 5 млн рублей.", "Лимит составляет?", "integer", 5_000_000),
        (NOTICE, "How many days is the notice after probation?", "integer", 90),
        (NOTICE, "How many days is the notice during probation?", "integer", 30),
        (HOTELS, "What is the hotel limit outside London?", "integer", 120),
        (HOTELS, "What is the hotel limit in London?", "integer", 200),
        ("| Grade | Hotel |\n| - | - |\n| A | $100 |\n| B | $150 |", "Hotel for grade A?", "integer", 100),
        ("The hotel limit is ~~90 euros~~ 110 euros.", "What is the hotel limit?", "integer", 110),
        ("Pay takes 3 days.[1] Notice is 9 days.", "How many days is the notice?", "integer", 9),
        ("Notice is four weeks.", "How many days is the notice?", "integer", 28),
        ("Claims are paid in five working days.", "In how many business days are claims paid?", "int", 5),
        (
            "The board approves deals over $1.5 million.",
            "Over what amount does the board approve deals?",
            "number",
            1.5e6,
        ),
        (TABLE, "How many days of leave does a senior get?", "integer", 28),
        (TABLE, "What is the senior bonus, in percent?", "number", 12.5),
        (FEES, "What is the restocking fee percentage for opened electronics?", "number", 15),
        (
            "Parcels:\n\n- Standard: at most 31.5 kg\n- Economy: 20 kg",
            "How many kg is a standard parcel?",
            "number",
            31.5,
        ),
        ("The minimum order is 5 and the maximum order 50.", "What is the maximum order?", "integer", 50),
        ("The sale starts on 1 May 2025 and ends on June 3, 2025.", "When does the sale start?", "date", "2025-05-01"),
        ("Die Gebühr für das Konto ist 1.250,50 EUR.", "Was ist die Gebühr für das Konto?", "number", 1250.5),
    ],
)
def test_a_value_with_its_exact_quote(library, text, question, kind, value):
    run = read(library, text, question, kind)
    ((found, quote),) = rows(run)
    assert (run.status, found, run.answer.columns) == ("answered", value, ["value", "quote"])
    (passage,) = run.answer.passages
    assert quote in passage.text
    assert run.answer.claims[-1].model_dump()["cites"] == [{"step": "rule", "passage": 0}]


@pytest.mark.parametrize(
    ("text", "question", "kind", "why"),
    [
        ("Audits follow a risk rating. Reports are due in 2 months.", GAP, "integer", "No passage plainly"),
        ("At least 180 days must pass between two audits.", GAP, "integer", "exactly in the unit"),
        ("At least 1.5 months must pass between two audits.", GAP, "integer", "type: number"),
        ("Claims are paid in five working days.", "In how many days are claims paid?", "integer", "exactly in the"),
        ("Maternity leave is 18 weeks.", "How many weeks is paternity leave?", "integer", "No passage plainly"),
        ("The limit is EUR 5.000.", "What is the limit, in euros?", "number", "No passage plainly"),
        ("Non-exempt staff get 10 days.", "How many days do exempt staff get?", "integer", "No passage plainly"),
        ("Managers get 30 days, staff 25.", "How many days do staff get?", "integer", "No passage plainly"),
        ("The course budget is $90 per month.", "What is the course budget per year?", "integer", "No passage plainly"),
        (LIMITS.replace("250", "None"), "What is a director's limit?", "integer", "No passage plainly"),
        ("The minimum order is 5.", "What is the maximum order?", "integer", "No passage plainly"),
        ("Monitors may be up to 27 inches.", "How many monitors may I have?", "integer", "No passage plainly"),
        (TABLE, "How many days of leave does a director get?", "integer", "No passage plainly"),
        ("The sale ends on 01/02/2025.", "When does the sale end?", "date", "no single reading"),
        ("Gift cards are not refundable.", "Are gift cards refundable?", "boolean", "language model"),
    ],
)
def test_it_fails_rather_than_guesses(library, encoders, text, question, kind, why):
    run = read(library, text, question, kind, **encoders)
    assert (run.status, run.steps[-1].status, why in run.reason) == ("unanswered", "failed", True), run.reason


def test_the_reader_finds_text_and_settles_a_close_call(library, encoders):
    run = read(
        library, "Write-offs are approved by the finance director.", "Who approves write-offs?", "string", **encoders
    )
    assert (run.status, rows(run)[0][0]) == ("answered", "the finance director")
    question = "What is the restocking fee percentage for furniture?"
    assert (open_findings(run := read(library, FEES, question, **encoders)), rows(run)[0][0]) == ([], 25)
    assert open_findings(read(library, FEES, question)) == ["weak_match"]


@pytest.mark.parametrize(
    ("other", "findings"),
    [
        ("Audits of a branch must be 9 months apart.", ["conflicting_passages"]),
        ("At least 90 days must pass between audits.", ["conflicting_passages"]),
        ("Audits must be half a year apart.", []),
        ("Inspections must be 9 months apart.", []),
    ],
)
def test_a_competing_value_is_a_conflict(library, other, findings):
    run = library({"a.md": "Six months must pass between two audits.", "b.md": other}).run(extraction(GAP))
    assert (open_findings(run), rows(run)[0][0]) == (findings, 6)


@pytest.mark.parametrize(
    "text",
    [
        "The notice is no longer 30 days.",
        "Previously, the notice was 30 days. It is now 60 days.",
        "From 2090 the notice will be 30 days.",
        "The notice is not 30 days.",
        "The union proposed a notice of 30 days.",
    ],
)
def test_a_value_that_may_not_be_the_present_rule_has_a_caveat(library, text):
    assert open_findings(read(library, text, "How many days is the notice?")) == ["weak_match"]


def test_a_special_case_does_not_silently_win(library):
    text = "# Annual leave\n\nEmployees get 25 days.\n\n## Unused\n\n5 days of annual leave may be carried over."
    run = read(library, text, "How many days of annual leave do employees get?")
    assert (rows(run)[0][0], run.status) == (25, "answered") or open_findings(run) == ["conflicting_passages"]


def test_a_conflict_can_be_accepted(library):
    workspace = library({"a.md": "Six months must pass between audits.", "b.md": "Audits are 9 months apart."})
    run = workspace.run(extraction(GAP, accept={"conflicting_passages": "The second is about another bank."}))
    assert (run.status, run.findings[0].severity) == ("answered", "note")


def test_steps_chain_through_a_value(library, encoders):
    files = {
        "a.md": "Oak pallets are supplied by Harrow Mill.",
        "b.md": "Harrow Mill delivers within 12 days.",
        "c.md": "Denby Yard delivers within 3 days.",
    }
    steps = [
        search("oak pallets"),
        extract("Who supplies oak pallets?", "string", id="supplier"),
        search("$supplier.value delivery", id="terms"),
        extract("Within how many days does $supplier.value deliver?", id="days", source="terms"),
        compute("SELECT $as_of + to_days($days.value) AS due"),
    ]
    run = library(files, **encoders).run(plan(*steps), as_of="2024-03-01")
    assert (run.status, rows(run)) == ("answered", [["2024-03-13T00:00:00"]])
    assert [each.document for each in run.answer.passages] == ["a.md", "b.md"]


def test_it_must_read_from_a_search(library):
    with pytest.raises(GroundplanError, match="must extract from a search step"):
        library({"a.md": "Text."}).run(plan(compute("SELECT 1"), extract(GAP, source="c")))


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("one hundred and twenty days, or between two and three weeks", [120, 2, 3]),
        ("€250k, 10 000 kg, USD 500, $2m and 1½ hours", [250_000, 10_000, 500, 2_000_000, 1.5]),
        ("20 days a year, within a year or a quarter of an hour", [20, 1, 0.25]),
        ("section 4.2 and Tier 1, at 10:00 or 5 pm on 1 March 2024, COVID-19", []),
        ("1. Keep it at -18 degrees", [-18]),
        ("thirty (60) days", []),
    ],
)
def test_quantities(text, values):
    assert [each.value for each in quantities_in(text)] == values


@given(
    st.integers(0, 10**10), st.sampled_from([(",", ".", False), (".", ",", True), (" ", ",", True), ("", ".", False)])
)
def test_a_number_reads_the_same_in_each_style(cents, style):
    group, point, decimal_comma = style
    written = f"{cents // 100:,}".replace(",", group) + f"{point}{cents % 100:02}"
    (quantity,) = quantities_in(f"A fee of {written} EUR applies.", decimal_comma)
    assert (quantity.value, quantity.unit.kind) == (Fraction(cents, 100), "euros")


@pytest.mark.parametrize(
    ("quote", "found"),
    [("it's within 130 days", "It’s within\n**130** days"), ("30 days", None), ("within 13", None), (" ", None)],
)
def test_a_quote_is_found_as_the_text_has_it_and_never_inside_a_number(quote, found):
    assert find_quote(quote, "It’s within\n**130** days.") == found
