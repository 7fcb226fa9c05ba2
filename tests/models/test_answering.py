"""The model-written answer. The model is a scripted mock."""

import pytest
from providers import Fail
from support import database, reply, sql

from groundplan.core.result import figure

WEIGHTS = sql(
    'SELECT name, SUM(kg) AS kg, SUM(kg) / 75.5 AS "share of all" FROM depots JOIN shipments USING (depot_id) '
    "WHERE kg IS NOT NULL GROUP BY 1 ORDER BY 1",
    "weights",
)
CHOICE = {"id": "choice", "kind": "decide", "from": "weights", "option": "name", "rank": [{"by": "kg"}], "take": 2}
PLAN = reply(WEIGHTS, CHOICE)
BOTH = "Visit {{choice.0.name}} and {{choice.1.name}}."


def own_text(run):
    return run.answer.text.partition("\n\nHow firm the choice is:")[0]


@pytest.fixture
def ask(serve, with_model):
    def run(*script, on_event=None):
        provider = serve(*script)
        done = with_model(provider).ask("Which 2 depots shipped most in 2024?", as_of="2024-06-30", on_event=on_event)
        return done, [request.text for request in provider.requests]

    return run


def test_figures_are_filled_in_and_cited(ask):
    text = (
        f"**{BOTH}** It is worth it.\n\n"
        "1. {{choice.0.name}} shipped {{ choice.0.KG }} kg, or {{choice.0.share of all|%}}% of it.\n"
        "* Next of the {{weights.rows}} is {{weights.1.name}}, with {{weights.1.kg|2}} kg."
    )
    run, prompts = ask(PLAN, text)
    assert "Brigg would replace Aston" in run.answer.text
    assert own_text(run) == (
        "Visit Corby and Aston. It is worth it.\n\n"
        "1. Corby shipped 40 kg, or 52.98% of it.\n"
        "- Next of the 3 is Brigg, with 5.50 kg."
    )
    assert (run.status, run.answer.writer, len(prompts)) == ("answered", "model", 2)
    assert "Next in line: rows 1 of weights" in prompts[1]
    cells = {evidence.step: evidence.rows for evidence in run.evidence}
    assert [[cells[c.step][c.row][c.column] for c in claim.cites] for claim in run.answer.claims[:3]] == [
        ["Corby", "Aston"],
        ["Corby", 40, 40 / 75.5],
        ["Brigg", 5.5],
    ]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (" Together they shipped 71 kg.", "gives 71"),
        (" Together they shipped eighty kg.", "gives eighty"),
        (" Aston shipped {{choice.0.kg}} kg.", "40 is the kg of Corby"),
        (" {{choice.1.name}} leads with {{choice.0.kg}}.", "40 is the kg of Corby"),
        (" Corby has {{choice.0.kg}} and Aston {{choice.0.kg}}.", "40 is the kg of Corby"),
        (" Corby and Aston have {{choice.1.kg}} and {{choice.0.kg}}.", "30 is the kg of Aston"),
        (" Brigg is next. It shipped {{choice.0.kg}}.", "40 is the kg of Corby"),
        (" Aston shipped the most, {{choice.1.kg}} kg.", '"most" does not hold'),
        (" Corby shipped {{choice.0.kg}} thousand kg.", "40 thousand is the kg of Corby"),
        (" Corby has {{choice.0.share of all}} kg.", "is the share of all of Corby"),
        (" Corby did not ship {{choice.0.kg}} kg.", "the denial of 40"),
        (" That is up 30%.", "gives 30%"),
    ],
)
def test_an_unverified_claim_gets_one_rewrite_and_is_then_marked(ask, text, told):
    run, prompts = ask(PLAN, BOTH + text)
    (claim,) = [each for each in run.answer.claims if not each.verified]
    assert (run.status, len(prompts), told in claim.problem) == ("qualified", 3, True)
    assert own_text(run).endswith(f"{claim.text} [not verified: {claim.problem}]")
    assert told in prompts[2].removeprefix(prompts[1])


def test_a_rewrite_that_holds_leaves_no_mark(ask):
    run, _ = ask(PLAN, f"{BOTH} Together they shipped 71 kg.", f"{BOTH} Together they shipped 70 kg.")
    assert (run.status, run.answer.claims[1].bindings[0].working) == ("answered", "40 + 30")


@pytest.mark.parametrize("rewrite", ["{{nothing}}", Fail(401)])
def test_a_marked_text_stands_if_its_rewrite_is_of_no_use(ask, rewrite):
    run, _ = ask(PLAN, f"{BOTH} Together they shipped 71 kg.", rewrite)
    assert (run.status, "71 kg. [not verified" in run.answer.text) == ("qualified", True)


def test_the_engines_account_leads_a_text_that_misstates_the_choice(ask):
    run, _ = ask(PLAN, "We recommend Brigg.")
    assert run.status == "qualified" and run.answer.text.startswith("Recommended, best first: Corby and Aston.")
    assert run.answer.text.endswith("The model wrote:\nWe recommend Brigg. [not verified: Brigg was not chosen]")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("{{choice.1.name}} and {{choice.0.name}}.", "must name the chosen {{choice.0.name}} and {{choice.1.name}}"),
        (BOTH + " Corby has {{choice.0.share of all}}% of it.", "looks like a fraction"),
        (BOTH + " Corby has {{choice.0.kg|%}}.", "percentage already"),
        (BOTH + " It shipped {{choice.0.kgs}}.", "Did you mean kg?"),
        (BOTH + " Then {{choice.2.name}}.", "not in a row that you were shown"),
        (BOTH + " Then {{choise.0.name}}.", "weights or choice"),
        (BOTH + " It shipped {choice.0.kg}.", "not written as"),
        ("", "must name the chosen"),
        (PLAN, "not written as"),
    ],
)
def test_a_text_that_cannot_be_read_gets_one_rewrite_and_then_gives_way_to_the_engines(ask, text, told):
    run, prompts = ask(PLAN, text)
    assert (run.status, run.answer.writer, len(prompts)) == ("answered", "engine", 3)
    assert told in prompts[2].removeprefix(prompts[1])
    assert run.answer.text.startswith("Recommended, best first: Corby and Aston.")


@pytest.mark.parametrize(
    "text",
    [
        " Corby and Aston have {{choice.0.kg}} and {{choice.1.kg}} kg, as of 2024-06-30.",
        " Corby leads with {{choice.0.kg}}, well ahead of Brigg.",
        " Corby has {{choice.0.kg}}, against {{weights.1.kg}} for Brigg.",
        " Brigg is next, with {{weights.1.kg}} against {{choice.1.kg}}.",
        " That is {{weights.2.kg}} for Corby and {{weights.0.kg}} for Aston.",
        " Brigg is the runner-up. 2 depots were chosen.",
        " Brigg is next. It has {{weights.1.kg}}.",
        "\nREPLAN: none needed.",
        "<|im_end|>",
    ],
)
def test_sound_texts_are_accepted(ask, text):
    run, prompts = ask(PLAN, BOTH + text)
    assert (run.status, run.answer.writer, len(prompts)) == ("answered", "model", 2)
    assert "REPLAN" not in run.answer.text and "<|" not in run.answer.text


def test_a_count_of_rows_can_be_the_answer(ask):
    assert ask(reply(WEIGHTS), "There are {{weights.rows}}.")[0].answer.text == "There are 3."


def test_the_engine_words_an_empty_result(ask):
    run, _ = ask(reply(sql("SELECT name FROM depots WHERE region = 'East'")), "Aston is in the East.")
    assert (run.answer.text, run.notices) == ("No rows match.", [])


def test_half_a_character_does_not_lose_the_run(ask):
    assert own_text(ask(PLAN, f"{BOTH} \ud83d Go.")[0]).endswith("\ufffd Go.")


def test_only_whole_sentences_that_hold_are_streamed(ask):
    events = []
    text = BOTH + " Corby shipped {{choice.0.kg}} kg. Aston shipped 31 kg. Brigg is next. That is all."
    ask(PLAN, text, on_event=events.append)
    drafts = {event.text for event in events if event.event == "writing"}
    assert drafts == {"Visit Corby and Aston.", "Visit Corby and Aston. Corby shipped 40 kg.", ""}


def test_rounding_cannot_misstate_a_cell(ask):
    run, _ = ask(PLAN, BOTH + " {{choice.0.share of all|0}}, {{choice.0.share of all|2}}, Brigg {{weights.1.kg|0}}.")
    assert own_text(run).endswith("0.5298, 0.53, Brigg 5.5.")


def test_a_cell_is_never_read_as_a_reference(ask, ops):
    database(ops, "UPDATE depots SET name = '{{weights.1.kg}}. X' WHERE name = 'Corby'")
    run, _ = ask(PLAN, BOTH)
    assert (run.status, run.answer.claims[0].text) == ("answered", "Visit {{weights.1.kg}}. X and Aston.")


def test_a_large_result_is_summarised_and_the_model_is_told(ask, ops):
    numbers = "WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 19999)"
    database(ops, f"CREATE TABLE log AS {numbers} SELECT n, n * 7 % 10007 AS load, 'x' || n AS tag FROM r")
    peak = next(n for n in range(20_000) if n * 7 % 10007 == 10006) + 10007
    text = f"Of {{{{q.rows}}}} entries, the heaviest has a load of {{{{q.{peak}.load}}}}."
    run, prompts = ask(reply(sql("SELECT * FROM log ORDER BY n")), "One has {{q.500.load}}.", text)
    assert run.answer.text == f"Of 20,000 entries, the heaviest has a load of {figure(10006)}."
    assert "SUMMARISED: you see only 52 of these 20,000 rows" in prompts[1] and '"load" 0 to 10006' in prompts[1]
    assert len(prompts[1]) < 6000 and len(run.answer.rows) == 20_000
