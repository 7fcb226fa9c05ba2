"""Last year's policy beside this year's does not win."""

from datetime import date

import pytest
from support import extraction, open_findings, rows, write

from groundplan.sources.documents.documents import read_document

QUESTION = "What is the daily meal allowance, in dollars?"
# The old wording is the nearer to the question.
OLD, NEW = "\n\nThe daily meal allowance is $50.", "\n\nOn a trip, the daily allowance for each meal is $75."
TITLE = "# Travel policy"


def matter(**fields):
    return "---\n" + "".join(f"{name}: {value}\n" for name, value in fields.items()) + "---\n"


PAIRS = {
    "front matter": {
        "travel-old.md": matter(effective="2023-01-01") + TITLE + OLD,
        "travel.md": matter(effective_date="2024-01-01") + TITLE + NEW,
    },
    "dates in the text": {
        "archive/travel.md": f"{TITLE}\n\n**Effective date:** 1st March 2023{OLD}",
        "travel.md": f"{TITLE}\n\nThis policy takes effect on January 1, 2024.{NEW}",
    },
    "a table of particulars": {
        "travel_v1.md": f"{TITLE}\n\n| Owner | Finance |\n| - | - |\n| Effective | 2023-01-01 |{OLD}",
        "travel_v2.md": f"{TITLE}\n\n| Owner | Finance |\n| - | - |\n| Effective | 2024-01-01 |{NEW}",
    },
    "years in the names": {"travel-policy-2023.md": TITLE + OLD, "travel-policy-2024.md": TITLE + NEW},
    "a file named": {"a.md": TITLE + OLD, "b.md": matter(supersedes="a.md") + "# Trips" + NEW},
    "a title named": {"a.md": TITLE + OLD, "b.md": f"# Trips\n\nThis document replaces the Travel Policy.{NEW}"},
    "an edition named": {
        "meals-2022.md": "# Meals 2022" + OLD,
        "meals-2024.md": f"# Meals 2024\n\nThis edition supersedes the 2022 edition.{NEW}",
    },
    "a successor named": {"a.md": matter(superseded_by="b.md") + TITLE + OLD, "b.md": "# Trips" + NEW},
    "a status": {"a.md": f"{TITLE}\n\nStatus: Withdrawn{OLD}", "b.md": "# Trips" + NEW},
    "a draft": {"a.md": f"{TITLE} (DRAFT){OLD}", "b.md": "# Trips" + NEW},
    "a draft by its name": {"Travel Policy 2024 DRAFT.md": TITLE + OLD, "Travel Policy 2023.md": TITLE + NEW},
    "a folder of drafts": {"drafts/travel.md": TITLE + OLD, "travel.md": TITLE + NEW},
    "an archive": {"archive/travel.md": TITLE + OLD, "travel.md": TITLE + NEW},
    "version numbers": {"travel_v9.md": TITLE + OLD, "travel_v10.md": TITLE + NEW},
    "fiscal years": {"Travel Policy FY25.md": TITLE + OLD, "Travel Policy FY24.md": TITLE + NEW},
    "a row of particulars": {
        "a.md": f"{TITLE}\n\n| Version | Status | Owner |\n| - | - | - |\n| 3 | Pending approval | Finance |{OLD}",
        "b.md": "# Trips" + NEW,
    },
    "an end": {"a.md": f"{TITLE}\n\nEffective 1 January 2023 to 31 December 2023{OLD}", "b.md": "# Trips" + NEW},
    "not begun": {"a.md": matter(effective="2025-01-01", supersedes="b.md") + TITLE + OLD, "b.md": "# Trips" + NEW},
}


@pytest.mark.parametrize("pair", PAIRS)
def test_the_rule_in_force_is_found_read_and_quoted(library, pair):
    workspace = library(PAIRS[pair], as_of="2024-06-01")
    first, *others = workspace.search(QUESTION)
    assert ("$75" in first.text, first.lapsed) == (True, None)
    assert next(each for each in others if "$50" in each.text).lapsed
    read, asked = workspace.run(extraction(QUESTION)), workspace.ask(QUESTION)
    assert (read.status, rows(read)[0][0]) == ("answered", 75)
    assert [(each.check, each.severity) for each in read.findings] == [("conflicting_passages", "note")]
    assert "$75" in asked.answer.text and "$50" not in asked.answer.text


def test_an_earlier_date_gives_the_earlier_rule(library):
    assert rows(library(PAIRS["front matter"]).run(extraction(QUESTION), as_of="2023-12-31"))[0][0] == 50


@pytest.mark.parametrize(("time", "warns"), [("in 2023", True), ("last year", True), ("in March 2024", False)])
def test_a_question_about_another_time_gets_todays_rule_with_a_caveat(library, time, warns):
    run = library(PAIRS["front matter"], as_of="2024-06-01").ask(f"What was the daily meal allowance {time}?")
    assert ("$75" in run.answer.text, "names another time" in run.answer.text) == (True, warns)


def test_a_rule_that_only_a_lapsed_document_has_is_not_passed_off(library):
    workspace = library({"a.md": matter(expires="2023-12-31") + TITLE + OLD}, as_of="2024-06-01")
    read, asked = workspace.run(extraction(QUESTION)), workspace.ask(QUESTION)
    assert (read.status, "past its last day, 2023-12-31" in read.reason) == ("unanswered", True)
    assert asked.answer.text.startswith("Caveat: No document in force matches")


RIVALS = {
    "two countries": {
        "uk/travel.md": matter(effective="2023-01-01") + TITLE + OLD,
        "us/travel.md": matter(effective="2024-01-01") + TITLE + NEW,
    },
    "yearly reports": {"report-2023.md": "# Report 2023" + OLD, "report-2024.md": "# Report 2024" + NEW},
    "one section": {"a.md": TITLE + OLD, "b.md": f"# Memo\n\nThis memo replaces section 2 of the Travel Policy.{NEW}"},
    "nothing": {"a.md": TITLE + OLD, "b.md": f"# Memo\n\nNothing in this memo supersedes the Travel Policy.{NEW}"},
    "precedence": {"a.md": TITLE + OLD, "b.md": f"# Memo\n\nIn a conflict, this memo replaces the Travel Policy.{NEW}"},
    "contracts by year": {
        "2023/contract.md": matter(effective="2023-01-01") + "# Contract" + OLD,
        "2024/contract.md": matter(effective="2024-01-01") + "# Contract" + NEW,
    },
    "a denial": {"a.md": TITLE + OLD, "b.md": f"# Memo\n\nThis memo does not replace the Travel Policy.{NEW}"},
}


@pytest.mark.parametrize("pair", RIVALS)
def test_what_is_not_superseded_is_a_conflict(library, pair):
    workspace = library(RIVALS[pair], as_of="2024-06-01")
    assert [each.lapsed for each in workspace.search(QUESTION)] == [None, None]
    for run in (workspace.run(extraction(QUESTION)), workspace.ask(QUESTION)):
        assert "conflicting_passages" in open_findings(run)
        assert "$50" in run.answer.text and "$75" in run.answer.text


def test_a_higher_priority_does_not_promote_a_value_for_something_else(configured, tmp_path):
    other = "# Refund policy\n\n## Complaints\n\nThe complaint window is 90 days.\n\nA refund goes to the card."
    write(tmp_path, {"wiki/a.md": "The refund window is 30 days.", "official/b.md": other})
    workspace = configured(sources={"wiki": "wiki", "official": {"url": "official", "priority": 1}})
    assert rows(workspace.run(extraction("How many days is the refund window?")))[0][0] == 30


def test_the_source_with_the_higher_priority_prevails(configured, tmp_path):
    write(tmp_path, {"wiki/tips.md": "# Tips" + OLD, "official/trips.md": "# Trips" + NEW})
    workspace = configured(sources={"wiki": "wiki", "official": {"url": "official", "priority": 1}})
    assert [each.source for each in workspace.search(QUESTION)] == ["official", "wiki"]
    run = workspace.run(extraction(QUESTION))
    assert (run.status, rows(run)[0][0], "of a lower priority" in run.findings[0].message) == ("answered", 75, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Version 2 | Effective from: 15/03/2024", {"effective": date(2024, 3, 15)}),
        ("Effective 1 May 2024.", {"effective": date(2024, 5, 1)}),
        ("Valid until: June 2024", {"expires": date(2024, 6, 30)}),
        ("Effective 1 May 2030, fares rise by a tenth.", {}),
        ("# Claims\n\n## Portal\n\nA new claim shows as:\n\nStatus: draft", {}),
        ("Valid: 1 January 2024 – 31 December 2024", {"effective": date(2024, 1, 1), "expires": date(2024, 12, 31)}),
        ("Applies to all travel booked from 1 February 2027.", {"effective": date(2027, 2, 1)}),
        ("---\ntitle: Refunds: the rules\nstatus: draft\n---\nText.", {"status": "draft"}),
        ('---\ntitle: "\\ud83d"\nstatus: draft\n---\nText.', {"status": "draft"}),
        ("Your card expires on 1 May 2020.", {}),
        ("Replace the filter monthly. A draft is kept for a week.", {}),
        ("This document is archived after ten years.", {}),
    ],
)
def test_what_a_document_says_of_its_own_life(text, expected):
    assert read_document(text.encode(), "a.md")[0].validity.model_dump(exclude_defaults=True) == expected


def test_a_date_with_two_readings_gets_a_notice():
    assert "can be read two ways" in read_document(b"Effective date: 01/02/2024", "a.md")[1][0]
