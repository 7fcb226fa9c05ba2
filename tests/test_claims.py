"""Verifying anyone's text against a run."""

import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli, compute, database, plan, sql, write

from groundplan import GroundplanError, Workspace

CASES = yaml.safe_load(Path(__file__).with_name("claims.yaml").read_text(encoding="utf-8"))
SETTLED = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@pytest.fixture(scope="module")
def firm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    database(folder / "db.sqlite", CASES["script"])
    write(folder / "docs", CASES["documents"])
    sources = {"db": {"url": "db.sqlite"}, "docs": {"url": "docs"}}
    access = {"roles": {"none": {"docs": {"documents": ["**"]}}}, "users": {"outsider": {"roles": ["none"]}}}
    config = {"sources": sources, "embedder": None, "reranker": None, "reader": None, **access}
    write(folder, {"groundplan.yaml": yaml.safe_dump(config)})
    with Workspace.load(folder / "groundplan.yaml") as workspace:
        runs = {name: workspace.run(each["plan"], as_of="2025-01-15") for name, each in CASES["runs"].items()}
        yield workspace, runs, folder


def sentences(kind):
    return [(name, each) for name, run in CASES["runs"].items() for each in run[kind]]


@pytest.mark.parametrize(("name", "text"), sentences("verified"))
def test_a_true_sentence_is_verified(firm, name, text):
    workspace, runs, _ = firm
    assert [claim.problem for claim in workspace.verify(runs[name].id, text)] in ([None], [None, None])


@pytest.mark.parametrize(("name", "text"), sentences("refused"))
def test_a_false_or_unsupported_sentence_is_not(firm, name, text):
    workspace, runs, _ = firm
    claim = workspace.verify(runs[name].id, text)[-1]
    assert (claim.verified, bool(claim.problem)) == (False, True)


@pytest.mark.parametrize("name", CASES["runs"])
def test_the_engines_own_answer_is_verified(firm, name):
    workspace, runs, _ = firm
    assert {claim.verified for claim in workspace.verify(runs[name].id, runs[name].answer.text)} == {True}


def test_each_figure_is_bound_to_its_cell_or_its_arithmetic(firm):
    workspace, runs, _ = firm
    text = "## Sales\n\nIn short:\n- North had $1.2M in 2024, up 23.4%.\n- South had $1.2M\n  in 2024."
    true, false = workspace.verify(runs["years"].id, text)
    bound = {true.text[each.start : each.end]: each for each in true.bindings}
    assert [cite.model_dump() for cite in bound["$1.2M"].cites] == [{"step": "q", "row": 1, "column": 2}]
    assert bound["23.4%"].working == "(1,234,000 − 1,000,000) ÷ 1,000,000"
    assert text[false.start :] == false.text and "revenue usd of North, 2024" in false.problem


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_may_end_in_any_way(firm, end):
    workspace, runs, _ = firm
    claims = workspace.verify(runs["years"].id, end.join(["# Draft", "North had 4,400", "orders in 2024", "So it is"]))
    assert [claim.verified for claim in claims] == [True, False]


def test_a_sentence_from_a_document_cites_its_passage(firm):
    workspace, runs, _ = firm
    (claim,) = workspace.verify(runs["policy"].id, "Receipts must be submitted within 30 days.")
    passages = runs["policy"].evidence[0].passages
    assert [passages[cite.passage].document for cite in claim.cites] == ["expenses.md"]


def test_a_run_is_authorised_again(firm):
    workspace, runs, _ = firm
    with pytest.raises(GroundplanError):
        workspace.verify(runs["years"].id, "North had $1.2M in 2024.", user="outsider")


def test_a_run_with_no_answer_bears_nothing_out(firm):
    workspace, _, _ = firm
    for run in (
        workspace.run(plan(sql("SELECT nothing FROM sales"))),
        workspace.ask("Why is it so?", planner="playbook"),
    ):
        assert [claim.verified for claim in workspace.verify(run.id, "North had 5. It is the highest.")] == [False] * 2


@pytest.mark.parametrize(("text", "told"), [("x" * 50_001, "at most 50,000"), (b"North", "must be a string")])
def test_a_text_that_cannot_be_verified_is_refused(firm, text, told):
    workspace, runs, _ = firm
    with pytest.raises(GroundplanError, match=told):
        workspace.verify(runs["years"].id, text)


def test_a_sentence_that_would_take_too_long_is_not_verified(firm, monkeypatch):
    workspace, runs, _ = firm
    monkeypatch.setattr("groundplan.answering.claims.evidence.effort.PER_SENTENCE", 20)
    claims = workspace.verify(runs["years"].id, "North made up 51.3% of revenue in 2024.")
    assert [claim.problem for claim in claims] == ["there is too much to check against so many rows"]


def test_the_command(firm):
    _, runs, folder = firm
    write(folder, {"draft.txt": "North had €5 in 2024.\r\nSouth fell 10% in 2024.\r\n".encode("utf-16")})
    done = cli("verify", runs["years"].id[:8], "--file", "draft.txt", cwd=folder)
    assert done.returncode == 5 and "NOT VERIFIED  North had €5" in done.stdout and "1 of 2 sentences" in done.stdout
    done = cli("verify", runs["years"].id, "South fell 10% in 2024.", "--json", cwd=folder)
    assert (done.returncode, [claim["verified"] for claim in json.loads(done.stdout)]) == (0, [True])


@SETTLED
@given(st.lists(st.integers(1000, 10**8), min_size=3, max_size=3, unique=True), st.data())
def test_one_changed_digit_or_direction_is_always_found(calculator, amounts, data):
    old, new, other = amounts
    rows = f"VALUES ('Aston', {old}, {new}), ('Brigg', {other}, {other})"
    run = calculator.run(plan(compute(f"SELECT * FROM ({rows}) t(depot, kg_2023, kg_2024)")))
    way, opposite = ("rose", "fell")[:: 1 if new > old else -1]
    figure, form = data.draw(
        st.sampled_from(
            [
                (f"{new:,}", "Aston {way} to {figure} kg in 2024."),
                (f"{abs(new - old):,}", "Aston {way} by {figure} kg from 2023 to 2024."),
                (f"{100 * abs(new - old) / old:.2f}", "In 2024, Aston {way} {figure}%."),
            ]
        )
    )
    at = data.draw(st.sampled_from([at for at, each in enumerate(figure) if each.isdecimal()]))
    changed = figure[:at] + str((int(figure[at]) + 4) % 9 + 1) + figure[at + 1 :]
    texts = [form.format(way=w, figure=f) for w, f in [(way, figure), (way, changed), (opposite, figure)]]
    assert [calculator.verify(run.id, text)[0].verified for text in texts] == [True, False, False]


WORDS = [word for _, text in sentences("verified") + sentences("refused") for word in text.split()]
ODD = ["0", "1e99", "9" * 50, "2024-02-31", "31 February", "-", "(", '"', "%", "§", "¶", "#", "\n", "\ud83d", "٣", "²"]


@settings(SETTLED, max_examples=150)
@given(st.sampled_from(list(CASES["runs"])), st.lists(st.sampled_from(WORDS + ODD * 10), max_size=25))
def test_any_jumble_gets_a_verdict_that_points_into_the_text(firm, name, words):
    workspace, runs, _ = firm
    for claim in workspace.verify(runs[name].id, text := " ".join(words)):
        text = text.replace("\ud83d", "\ufffd")
        assert text[claim.start :].startswith(claim.text) and claim.verified == (claim.problem is None)
        assert all(0 <= each.start < each.end <= len(claim.text) for each in claim.bindings)
