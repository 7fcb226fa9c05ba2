"""A model's part in look-ups and extraction, against a mock provider."""

import json
import re

import pytest
from providers import Fail
from support import extract, extraction, open_findings, reply, rows, search, sql, write

FILES = {
    "audits.md": "# Audit policy\n\nA depot’s audits must be at least **one year** apart. Reports take 2 months.",
    "refunds.md": "# Refunds\n\nThe refund window is thirty days.",
}
GAP, WINDOW = "What is the gap between a depot's audits, in months?", "What is the refund window?"
QUOTE = "A depot's audits must be at least one year apart."


@pytest.fixture
def asking(configured, serve, tmp_path, ops):
    def open_workspace(*script, files=FILES, **fields):
        provider = serve(*script)
        sources = {"ops": str(ops), "docs": str(write(tmp_path / "docs", files))}
        return configured(sources=sources, model=provider.entry, **fields), provider

    return open_workspace


def found(*entries):
    return json.dumps({"found": [{"passage": 1, "quote": quote, "value": value} for quote, value in entries]})


def purposes(run):
    return [call.purpose for call in run.calls]


def test_a_look_up_is_one_call_and_its_sentences_cite_passages(asking):
    workspace, _ = asking('Refunds are open for 30 days [1]. It is called the "refund window".[1]')
    run = workspace.ask(WINDOW)
    assert (run.status, run.planner, purposes(run), run.answer.writer) == ("answered", "rules", ["answer"], "model")
    assert run.answer.text == 'Refunds are open for 30 days. It is called the "refund window".'
    assert [(claim.cites[0].passage, claim.verified) for claim in run.answer.claims] == [(0, True), (0, True)]
    assert [passage.document for passage in run.answer.passages] == ["refunds.md"]


@pytest.mark.parametrize(
    "text",
    [
        "It is 60 days [1].",
        "It is 3 days [1].",  # the number of its line
        "It is thirty days.",
        "It is 30 weeks [1].",
        "It is two days [1].",
        "Shipping is free. It is 30 days [1].",
        "It is thirty days [1]. Shipping is free.",
        "It is thirty days [7].",
        'It says "no questions asked" [1].',
        "There is no refund window [1].",
        "Refunds are paid in cash at any branch [1].",
    ],
)
def test_a_sentence_that_its_passage_does_not_support_gets_one_rewrite_and_is_then_marked(asking, text):
    run = asking(text)[0].ask(WINDOW)
    assert (run.status, purposes(run), run.answer.text.count("[not verified: ")) == ("qualified", ["answer"] * 2, 1)
    assert any(claim.verified and re.search("(thirty|30) days", claim.text) for claim in run.answer.claims)


def test_a_rewrite_can_mend_it(asking):
    workspace, provider = asking("It is 60 days [1].", "It is 30 days [1].")
    run = workspace.ask(WINDOW)
    assert (run.status, run.answer.text) == ("answered", "It is 30 days.")
    assert '"It is 60 days." is not verified' in provider.requests[1].text


@pytest.mark.parametrize("text", ["", Fail(401)])
def test_no_text_gives_way_to_the_quotes(asking, text):
    run = asking(text)[0].ask(WINDOW)
    assert (run.answer.writer, run.notices[0].startswith("The engine quotes")) == ("engine", True)
    assert "> The refund window is thirty days." in run.answer.text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("PLAN A pays $2,500,000 [1], [1].", "PLAN A pays $2,500,000."),
        ("It pays $2.5 million ([1]).", "It pays $2.5 million."),
        ("In short:\n- By 10:30 on 1 May. [1]", "In short:\n- By 10:30 on 1 May."),
    ],
)
def test_the_ways_in_which_models_write_and_cite(asking, text, shown):
    run = asking(text, files={"a.md": "Plan A's refund window pays $2.5 million by 10:30 on 1 May."})[0].ask(WINDOW)
    assert run.answer.text == shown


def test_if_no_model_can_plan_the_look_up_stands_with_the_doubt(asking):
    run = asking("PLAN: It needs more.", Fail(401))[0].ask(WINDOW)
    assert (open_findings(run), "thirty days" in run.answer.text) == (["model_doubt"], True)


@pytest.mark.parametrize(("quote", "wrong"), [("The cap is $2", 2), ("5 million", 5_000_000), ("cap", 7)])
def test_a_clipped_quote_proves_nothing(asking, quote, wrong):
    workspace, _ = asking(found((quote, wrong)), found(("cap", 2_500_000)), files={"a.md": "The cap is $2.5 million."})
    assert rows(workspace.run(extraction("What is the cap?"))) == [[2_500_000, "The cap is $2.5 million."]]


def test_a_text_that_rests_on_a_lapsed_document_is_no_answer(asking):
    files = {"refunds.md": f"---\nstatus: withdrawn\n---\n{FILES['refunds.md']}"}
    run = asking("It is thirty days [1].", files=files)[0].ask(WINDOW)
    assert (run.answer.writer, open_findings(run)) == ("engine", ["weak_match"])


def test_the_model_can_say_that_the_documents_lack_it(asking):
    run = asking("NONE: They do not cover gift cards.")[0].ask("What is the refund window for gift cards?")
    assert (run.status, purposes(run), run.reason.endswith("gift cards.")) == ("unanswered", ["answer"], True)


def test_a_look_up_that_needs_more_goes_to_the_planner(asking):
    script = ["PLAN: It needs the tables.", reply(sql("SELECT COUNT(*) AS n FROM depots")), "There are {{q.0.n}}."]
    workspace, _ = asking(*script)
    run = workspace.ask("What about our sites?")
    assert (run.status, run.planner, run.answer.text) == ("answered", "model", "There are 4.")
    assert (purposes(run), run.replans[0].by) == (["answer", "plan", "answer"], "model")


def test_without_a_replan_it_cannot_ask_for_a_plan(asking):
    workspace, provider = asking("PLAN: It needs the tables.")
    assert workspace.ask(WINDOW, replan=False).status == "unanswered"
    assert "PLAN:" not in provider.requests[0].text


def test_a_models_plan_mixes_a_rule_with_data(asking):
    steps = [search("depot audits"), extract(GAP), sql("SELECT $rule.value * COUNT(*) AS n FROM depots")]
    workspace, provider = asking(reply(*steps), found((QUOTE, 12)), "That makes {{q.0.n}} months.")
    run = workspace.ask("What is the total audit interval of all depots?")
    assert (run.status, rows(run), purposes(run)) == ("answered", [[48]], ["plan", "extract", "answer"])
    assert run.answer.text.endswith('"A depot’s audits must be at least **one year** apart."')
    assert "Audit policy" in provider.requests[0].text and "`extract` reads" in provider.requests[0].text


def test_the_planner_is_shown_only_titles_that_the_user_may_see(asking):
    grants = {"ops": {"tables": "*"}, "docs": {"documents": "refunds.md"}}
    workspace, provider = asking(reply(cannot="No."), roles={"r": grants}, users={"clerk": {"roles": ["r"]}})
    workspace.ask("How many depots are there?", "clerk", planner="model")
    assert "Refunds" in provider.requests[0].text and "Audit policy" not in provider.requests[0].text


@pytest.mark.parametrize(
    "wrong", [found((QUOTE, 1)), found(("Audits must be 12 months apart.", 12)), found((QUOTE, "soon")), "Twelve."]
)
def test_an_extraction_that_does_not_hold_is_sent_back(asking, wrong):
    run = asking(wrong, found((QUOTE, 12)))[0].run(extraction(GAP))
    assert (run.status, rows(run)[0][0], purposes(run)) == ("answered", 12, ["extract", "extract"])


def test_after_two_that_do_not_hold_the_wording_takes_over(asking):
    run = asking(found((QUOTE, 6)))[0].run(extraction(GAP))
    assert (rows(run)[0][0], run.notices[0].startswith("A value was read without the model")) == (12, True)


def test_the_model_can_find_that_nothing_states_it(asking):
    run = asking('{"found": [], "why": "No passage gives a fine"}')[0].run(
        extraction("What is the audit fine?"), replan=False
    )
    assert (run.status, run.reason.endswith("No passage gives a fine.")) == ("unanswered", True)


@pytest.mark.parametrize("named", [[(QUOTE, 12)], [(QUOTE, 12), ("9 months apart", 9)]])
def test_a_conflict_is_raised_whether_or_not_the_model_names_it(asking, named):
    workspace, _ = asking(found(*named), files=FILES | {"memo.md": "A depot's audits are 9 months apart."})
    run = workspace.run(extraction(GAP), replan=False)
    assert (rows(run)[0][0], open_findings(run)) == (12, ["conflicting_passages"])


def test_a_number_in_another_languages_words_is_used_with_a_caveat(asking):
    text = "Zwischen den Prüfungen müssen sechs Monate liegen, und nicht weniger."
    run = asking(found((text, 6)), files={"a.md": text})[0].run(extraction("Wie viele Monate?"), replan=False)
    assert (rows(run)[0][0], open_findings(run)) == (6, ["weak_match"])
