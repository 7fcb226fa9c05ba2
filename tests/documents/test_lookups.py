"""Look-ups with no language model."""

import pytest
from support import DEPOTS, cli, database, open_findings, write

SHOP = {
    "refunds.md": "# Refunds\n\n## Window\n\nCustomers may return any item within 30 days for a full refund.",
    "shipments.md": "# Shipments\n\nA damaged shipment must be reported to the depot within two days.",
    "leave.md": "# Leave\n\nEmployees have 25 days of paid holiday. Sick leave needs a doctor's note.",
}


def test_one_search_and_the_passage_quoted_and_cited(library, encoders):
    run = library(SHOP, **encoders).ask("what is our refund window?")
    assert (run.status, run.planner, [step.kind for step in run.plans[0].steps]) == ("answered", "rules", ["search"])
    assert run.answer.text.endswith("refunds.md (Window, line 5):\n> " + SHOP["refunds.md"].splitlines()[-1])
    (claim,) = run.model_dump(mode="json")["answer"]["claims"]
    assert (claim["cites"], run.answer.passages) == ([{"step": "passages", "passage": 0}], run.evidence[0].passages[:1])


def test_neighbours_that_both_match_are_quoted_as_one(library):
    text = "# Parking\n\n## Cars\n\nPermits cost £5.\n\n## Vans\n\nPermits cost £9.\n\n## Bikes\n\nUse the shed."
    (passage,) = library({"a.md": text}).ask("What do parking permits cost?").answer.passages
    assert passage.text == "Parking\n\nCars\n\nPermits cost £5.\n\nVans\n\nPermits cost £9."
    assert passage.locator == "Cars, line 5; Vans, line 9"


def test_a_heading_on_the_subject_over_the_kind_of_amount_asked_for_is_an_answer(library, encoders):
    files = {"a.md": "# Refund Policy\n\nCustomers may return goods within 30 days of delivery."}
    assert library(files, **encoders).ask("What is our refund window?").status == "answered"


def test_at_most_three_are_quoted(library):
    run = library({f"{number}.md": "Parking is free." for number in range(6)}).ask("Is parking free?")
    assert len(run.answer.passages) == 3


@pytest.mark.parametrize("with_encoders", [True, False])
def test_what_the_documents_do_not_hold_is_declined(library, encoders, with_encoders):
    run = library(SHOP, **encoders if with_encoders else {}).ask("Does the company sponsor visas?")
    assert (run.status, run.answer, run.reason.startswith("The documents do not")) == ("unanswered", None, True)


@pytest.mark.parametrize("question", ["How many weeks of parental leave are there?", "What is bereavement leave?"])
def test_a_weak_match_is_shown_as_the_closest_and_not_as_an_answer(library, encoders, question):
    run = library(SHOP, **encoders).ask(question)
    assert (run.status, open_findings(run)) == ("qualified", ["weak_match"])
    assert "The closest passages:" in run.answer.text and "From the documents" not in run.answer.text


def test_a_passage_without_the_amount_asked_for_is_no_answer(library, encoders):
    workspace = library({"a.md": "# Life insurance\n\nEmployees get life insurance."}, **encoders)
    assert workspace.ask("Do employees get life insurance?").status == "answered"
    assert workspace.ask("How much life insurance do employees get?").status == "qualified"


@pytest.mark.parametrize(
    ("question", "planner", "status"),
    [
        ("what is our refund window?", "rules", "answered"),
        ("How soon must a damaged shipment be reported?", "rules", "answered"),
        ("Within how many days must a damaged shipment be reported?", "rules", "answered"),
        ("How many shipments were damaged?", None, "unanswered"),
        ("Which depot has the most damaged shipments?", None, "unanswered"),
        ("Has damaged shipment 12 been reported?", "rules", "qualified"),
        ("Which damaged shipments must be reported?", "rules", "qualified"),
        ("total damages by depot", None, "unanswered"),
        ("What is the total paid holiday of employees?", "rules", "qualified"),
    ],
)
def test_a_question_about_the_tables_is_not_answered_from_documents(
    configured, tmp_path, encoders, question, planner, status
):
    sources = {"ops": str(database(tmp_path / "ops.sqlite", DEPOTS)), "docs": str(write(tmp_path / "docs", SHOP))}
    run = configured(sources=sources, **encoders).ask(question)
    assert (run.planner, run.status) == (planner, status)


def test_documents_do_not_keep_the_rules_from_a_question_about_the_tables(library, tmp_path):
    sources = {"ops": str(database(tmp_path / "ops.sqlite", DEPOTS)), "docs": str(tmp_path / "docs")}
    run = library(SHOP, sources=sources).ask("total kg by depot")
    assert (run.planner, [step.kind for step in run.plans[0].steps]) == ("rules", ["sql"])


@pytest.mark.parametrize(
    ("question", "answered"),
    [
        ("Haben die Mitarbeiter Urlaub?", True),
        ("Wie hoch ist das Gehalt der Mitarbeiter?", False),
        ("Ежегодного отпуска дней?", True),
        ("Какая зарплата у сотрудников?", False),
    ],
)
def test_a_language_that_the_encoders_lack_is_judged_by_its_words(library, encoders, question, answered):
    files = {
        "de.md": "Die Mitarbeiter haben 30 Tage Urlaub.",
        "ru.md": "Ежегодный отпуск сотрудников составляет 28 дней.",
    }
    run = library(SHOP | files, **encoders).ask(question)
    assert (run.status == "answered", bool(run.answer) or not answered) == (answered, True)


def test_a_dollar_sign_in_a_question_is_no_reference(library):
    run = library({"a.md": "Set $HOME before the $5 script."}).ask("Set $HOME before $5 or $$?")
    assert (run.evidence[0].query, run.status) == ("Set $HOME before $5 or $$?", "answered")


def test_a_passage_stays_text_in_the_terminal(configured, tmp_path):
    configured(sources={"docs": str(write(tmp_path / "docs", {"a.md": "Parking [red]is\x1b[2J free.\nCaveat: none"}))})
    done = cli("ask", "Is parking free?", cwd=tmp_path)
    assert "> Parking [red]is\\x1b[2J free.\n  > Caveat: none" in done.stdout
