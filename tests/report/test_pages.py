import re
from datetime import UTC, datetime

import pytest
from reports import facts, parsed, target, texts
from support import DEPOTS, compute, database, extraction, plan, search, sql

from groundplan.core.provenance import Exchange
from groundplan.core.review import Verdict
from groundplan.core.run import Binding, CheckRecord, Cite, Claim
from groundplan.report import html, markdown, notebook


def changed(value, **fields):
    return value.model_copy(update=fields)


def saying(run, text, *claims):
    return changed(run, answer=changed(run.answer, text=text, claims=list(claims), writer="model"))


@pytest.fixture(scope="module")
def large(calculator):
    return calculator.run(plan(compute("SELECT i AS n, i * 3 AS triple FROM range(5000) t(i)")))


@pytest.mark.parametrize("form", [html, notebook])
def test_each_figure_leads_to_the_cell_that_holds_it(demo, form):
    page = parsed(form(demo))
    pairs = [(link.text(), target(page, link)) for link in page.css(".gp-answer a") if link.parent.tag != "span"]
    cells = [(text, cell.text()) for text, cell in pairs if cell.tag == "td"]
    assert len(cells) > 40
    assert all(text == held for text, held in cells)
    assert [text.strip('"') in node.text() for text, node in pairs if node.tag == "figure"] == [True]


def test_an_older_run_is_linked_and_drawn_from_its_texts(demo):
    claims = [changed(claim, start=None, bindings=[]) for claim in demo.answer.claims]
    steps = [changed(step, needs=[]) for step in demo.steps]
    old = changed(demo, answer=changed(demo.answer, claims=claims), steps=steps, provenance=None, seal=None)
    page, new = parsed(html(old)), parsed(html(demo))
    assert texts(page, ".gp-answer td > a") == texts(new, ".gp-answer td > a") != []
    assert texts(page, ".gp-spoken") == texts(new, ".gp-spoken")
    assert "At least six months" in target(page, page.css(".gp-reference a")[-1]).text()
    assert facts(page)["Release"].startswith("Not recorded")


def test_the_chosen_options_are_a_table_and_other_lists_stay_lists(demo, calculator):
    page = parsed(html(demo))
    assert texts(page, ".gp-answer th")[:4] == ["rank", "branch", "alerts per 1000 accounts", "last audit"]
    assert texts(page, ".gp-answer tbody td")[:4] == ["1", "Hazelbrook", "157.33", "2022-12-29"]
    assert any(each.startswith("Birchwick: audited too recently (") for each in texts(page, ".gp-answer li"))
    assert "| 1 | Hazelbrook | 157.33 | 2022-12-29 | low | 59 | 375 | (choice row 0) |" in markdown(demo)
    names = parsed(html(calculator.run(plan(compute("FROM (VALUES ('a'), ('b')) t(name)")))))
    assert texts(names, ".gp-answer li > a") == ["a", "b"]


def test_the_account_of_a_decision_tells_what_the_answer_does_not(demo):
    assert not {"Options", "Excluded", "Margin"} & set(facts(parsed(html(demo))))
    page = parsed(html(saying(demo, "See below.")))
    told = facts(page)
    assert told["Options"] == "60 came in from candidates: 34 eligible, 5 chosen."
    assert told["Excluded"].startswith("26 by the rule “audited too recently”.")
    assert re.fullmatch("Fernfield, the last one chosen, .* Rowanbrook, by 9.07 .*78.95 against 69.88.", told["Margin"])
    assert texts(page, ".gp-tipping td")[1:5] == ["69.88", "above 78.95", "Rowanbrook", "Fernfield"]
    assert "No longer chosen: Birchwick and Larchdale." in told["After the re-plan"]
    assert len(target(page, page.css(".gp-section-choice a")[3]).css("a")) == 26


def test_the_plan_and_the_provenance_are_told(demo):
    page = parsed(html(demo))
    told = facts(page)
    assert told["Why"] == demo.replans[0].reason
    assert any("audits_archive" in line for line in texts(page, "ins"))
    assert "Uses branches, alerts, audits." in texts(page, ".gp-spoken")
    assert [each.split()[0] for each in texts(page, ".gp-exhibit h3")[:3]] == ["choice", "gap", "candidates"]
    assert len(page.css(".gp-arrows polygon")) == 5
    assert demo.seal.hash in told["Audit seal"]
    assert demo.provenance.sources["bank"] in told["Source versions"]


def test_caveats_and_a_restricted_view_stand_above_the_answer_once(calculator):
    run = calculator.run(plan(compute("SELECT 1 AS n", expect={"min_rows": 2})))
    page = parsed(html(changed(run, user="clerk", evidence=[changed(run.evidence[0], partial=["depots"])])))
    caveats, view = texts(page, "header .gp-banner")
    assert run.findings[0].message in caveats
    assert "the part of depots that clerk may see" in view
    assert texts(page, ".gp-answer p") == ["N: 1. [c row 0]"]


@pytest.mark.parametrize("form", [html, notebook, markdown])
def test_the_review_comes_before_the_answer(demo, form):
    def before_the_answer(**fields):
        return form(changed(demo, **fields)).partition("Recommended,")[0]

    assert "It is large." in before_the_answer(review="pending", held_because=["It is large."])
    for outcome in ("approved", "rejected"):
        verdict = Verdict(outcome=outcome, by="auditor", at=datetime(2024, 4, 2, 9, tzinfo=UTC), comment="See page 2")
        said = f"{outcome.capitalize()} by auditor on 2024-04-02 09:00 UTC: “See page 2”"
        assert said in before_the_answer(review=outcome, verdict=verdict)


def test_confidence_unrun_checks_and_what_a_model_was_sent_are_shown(demo):
    skipped = CheckRecord(check="fan_out", step="gap", plan=2, outcome="not_run", reason="Out of time.")
    sent = Exchange(model="m", purpose="plan", instructions="Be exact.", turns=["Which?"], failure="It timed out.")
    answer = changed(demo.answer, confidence=0.996, confidence_reasons=["It is plain."])
    page = parsed(html(changed(demo, answer=answer, checks=[*demo.checks, skipped], exchanges=[sent])))
    assert "99%" in texts(page, ".gp-badges b")
    assert "It is plain." in texts(page, "li")
    assert facts(page)["Could not run"] == "fan_out on gap. Out of time."
    assert texts(page, ".gp-sent pre") == ["Be exact.", "Which?", "(none)", "It timed out."]


def test_a_computed_figure_shows_its_working_and_a_cut_keeps_its_operands(large):
    cites = [Cite(step="c", row=4000, column=1), Cite(step="c", row=3000, column=1)]
    binding = Binding(start=11, end=16, cites=cites, working="12,000 - 9,000")
    claim = Claim(text="It rose by 3,000.", cites=cites, verified=True, start=0, bindings=[binding])
    page = parsed(html(saying(large, claim.text, claim)))
    working = target(page, page.css_first(".gp-answer a"))
    assert "12,000 - 9,000" in working.text()
    assert [target(page, link).text() for link in working.css("a")] == ["12,000", "9000"]
    assert texts(page, ".gp-cut") == [
        "Showing the first 500 of 5,000 rows, and 2 more that are linked to. A CSV report of this step has them all."
    ]
    assert texts(page, ".gp-skipped") == ["2,500 not shown", "999 not shown"]


@pytest.mark.parametrize("form", [html, notebook, markdown])
def test_an_unverified_claim_is_marked_once(large, form):
    claim = Claim(text="It is 7.", cites=[Cite(step="c", row=9999, column=0)], verified=False, problem="no cell has 7")
    written = form(saying(large, "Well. It is 7. [not verified: no cell has 7] So.", claim))
    assert written.count("no cell has 7") == 1
    assert "0 of 1 verified" in written
    assert "1 statement could not be verified" in written
    assert form is markdown or texts(parsed(written), "mark") == ["It is 7."]


def test_a_wide_table_is_split_and_loses_no_column(calculator):
    run = calculator.run(plan(compute(f"SELECT {', '.join(f'{n}.123456 AS column_{n}' for n in range(60))}")))
    page = parsed(html(run))
    assert len(page.css("table")) > 4
    assert [name for name in texts(page, "thead th") if name != "row"] == run.answer.columns
    assert page.css_first("td").attributes["title"] == "0.123456"


def test_two_hundred_steps_are_drawn_unless_they_are_a_tangle(calculator):
    run = calculator.run(plan(compute("SELECT 1 AS a", "s0")))

    def drawn(uses):
        steps = tuple(changed(run.plans[0].steps[0], id=f"s{n}") for n in range(200))
        records = [changed(run.steps[0], step=f"s{n}", needs=[f"s{each}" for each in uses(n)]) for n in range(200)]
        page = parsed(html(changed(run, plans=[changed(run.plans[0], steps=steps)], steps=records, answer=None)))
        return len(page.css(".gp-box")), len(page.css(".gp-exhibit"))

    assert drawn(lambda n: [n - 1] * bool(n)) == drawn(lambda n: [0] * bool(n)) == (200, 200)
    assert drawn(lambda n: range(199) if n == 199 else []) == (200, 200)
    assert drawn(lambda n: [n - 100] * (n >= 100)) == (0, 200)


def test_every_kind_of_run_has_a_report(calculator, library, tmp_path):
    depots_file = database(tmp_path / "ops.sqlite", DEPOTS)
    docs = library({"rules.md": "# Leave\n\nNotice of 14 days must be given before leave."})
    with_masks = {"ops": {"tables": ["payroll"], "mask": ["payroll.person"]}}
    ops = library({}, sources={"ops": str(depots_file)}, roles={"r": with_masks}, users={"clerk": {"roles": ["r"]}})
    expected = [
        (ops.ask("What is the total churn?", planner="rules"), "Why there is no answer"),
        (ops.run(plan(sql("DELETE FROM depots"))), "Why it was denied"),
        (ops.ask("How many depots are there?", user="nobody"), "The user nobody is not known."),
        (ops.run(plan(sql("SELECT * FROM payroll")), user="clerk"), "person (masked)"),
        (calculator.run(plan(compute("SELECT CAST('x' AS INT)", "a"), compute("FROM a"))), "Calculation: skipped."),
        (calculator.run(plan(compute("SELECT 'x' AS x", "a"), compute("SELECT x::INT FROM a"))), "Every check on c,"),
        (calculator.run(plan(compute("SELECT 1 WHERE false"))), "No rows."),
        (calculator.run(plan(compute("SELECT [1, 2] AS a, {'b': true} AS b, '' AS c, NULL AS d"))), "NULL"),
        (docs.run(plan(search("notice before leave", depth="keyword"))), "Notice of 14 days"),
        (docs.run(extraction("How many days of notice must be given?")), "Reading: 1 row."),
    ]
    for run, words in expected:
        assert words in parsed(html(run)).body.text()
        assert words in markdown(run)
        assert run.status.capitalize() in texts(parsed(notebook(run)), ".gp-badges b")
        assert "SECRET" not in html(run)


def test_two_runs_share_a_notebook_and_leave_its_styles_alone(demo, large):
    page = parsed(demo._repr_html_() + large._repr_html_())
    style = re.sub(r"/\*.*?\*/|@media[^{]*{|\([^()]*\)", "", page.css_first("style").text(), flags=re.DOTALL)
    selectors = [each.strip() for group in re.findall(r"([^{}]+){", style) for each in group.split(",")]
    assert len(selectors) > 50
    assert [each for each in selectors if not re.match(r"\.gp(\s|\.|$)", each)] == []
    assert len(parsed(large._repr_html_()).css(".gp-rows tbody tr")) == 24  # those of its chart
