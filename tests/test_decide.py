import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import compute, open_findings, plan, rows, sql


def options(table):
    cells = ", ".join(str(tuple(row)).replace("None", "NULL") for row in table)
    return compute(f"SELECT * FROM (VALUES {cells}) AS t(name, a, b)", id="options")


def decide(**fields):
    return {"id": "choice", "kind": "decide", "from": "options", "option": "name", **fields}


def names(run):
    return [row[0] for row in rows(run)]


cells = st.none() | st.integers(-3, 3)
tables = st.lists(st.tuples(cells, cells), min_size=1, max_size=8).map(
    lambda pairs: [(f"o{9 - index}", *pair) for index, pair in enumerate(pairs)]
)
orders = st.sampled_from(["asc", "desc"])


@given(tables, orders, orders, st.integers(1, 9))
def test_ordered_criteria_agree_with_sql(calculator, table, first, second, take):
    step = decide(
        exclude=[{"when": "a = b"}], rank=[{"by": "a", "order": first}, {"by": "b", "order": second}], take=take
    )
    reference = compute(
        f"FROM options WHERE (a = b) IS NOT TRUE "
        f"ORDER BY a {first} NULLS LAST, b {second} NULLS LAST, name LIMIT {take}"
    )
    run = calculator.run(plan(options(table), reference, step))
    assert rows(run) == next(evidence.rows for evidence in run.evidence if evidence.step == "c")


@given(tables, st.integers(1, 9), st.integers(1, 9))
def test_weights_agree_with_exact_arithmetic(calculator, table, heavy, light):
    eligible = [row for row in table if row[1] != 3]

    def scaled(row, column, sign):
        known = [sign * each[column] for each in eligible if each[column] is not None]
        if row[column] is None or min(known) == max(known):
            return 0
        return Fraction(sign * row[column] - min(known), max(known) - min(known))

    eligible = sorted(eligible, key=lambda r: (None in r, -heavy * scaled(r, 1, 1) - light * scaled(r, 2, -1), r[0]))
    rank = [{"by": "a", "weight": heavy / 10}, {"by": "b", "order": "asc", "weight": light / 10}]
    run = calculator.run(plan(options(table), decide(exclude=[{"when": "a = 3"}], rank=rank)))
    assert names(run) == [row[0] for row in eligible]


def test_nulls_and_ties_are_counted_and_reported(calculator):
    table = [("w", 2, None), ("x", 2, 0), ("y", None, 0), ("z", 9, 1)]
    run = calculator.run(
        plan(options(table), decide(exclude=[{"when": "b = 1", "because": "shut"}], rank=[{"by": "a"}]))
    )
    assert (run.status, names(run)) == ("answered", ["w", "x", "y"])
    assert [finding.message for finding in run.findings] == [
        'The rule "shut" was NULL for 1 option, which it kept.',
        "1 option ranked last on a NULL a: y.",
        "2 chosen options tie, and are in the order of name: w and x.",
    ]


def test_a_tie_at_the_cutoff_or_an_option_chosen_twice_qualifies(calculator):
    tied = calculator.run(plan(options([("y", 1, 0), ("x", 1, 0)]), decide(rank=[{"by": "a"}], take=1)))
    assert (names(tied), open_findings(tied)) == (["x"], ["tie_at_cutoff"])
    twice = calculator.run(plan(options([("x", 2, 0), ("x", 1, 0)]), decide(rank=[{"by": "a"}], take=2)))
    assert open_findings(twice) == ["duplicate_rows"]


def test_floating_point_noise_does_not_break_a_tie(calculator):
    noisy = compute("SELECT 'x' AS name, 0.3::DOUBLE AS a UNION SELECT 'y', 0.1::DOUBLE + 0.2::DOUBLE", id="options")
    assert open_findings(calculator.run(plan(noisy, decide(rank=[{"by": "a"}], take=1)))) == ["tie_at_cutoff"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(99.996, "99.996"), (0.999999, "0.999999"), (12345.678, "12,345.68"), (0.012345678, "0.01235"), (2024.0, "2024")],
)
def test_rounding_never_makes_a_figure_look_whole(calculator, value, text):
    assert calculator.run(plan(compute(f"SELECT {value}::DOUBLE AS n"))).answer.text == f"N: {text}."


def test_a_rule_with_a_window_or_a_subquery_hits_the_right_rows(calculator):
    rules = [{"when": "rank() OVER (ORDER BY a DESC) = 1"}, {"when": "name IN (SELECT name FROM barred)"}]
    table = [("x", 1, 0), ("y", 3, 0), ("z", 2, 0)]
    run = calculator.run(plan(options(table), compute("SELECT 'x' AS name", id="barred"), decide(exclude=rules)))
    assert names(run) == ["z"]


def test_the_answer_says_when_too_few_or_none_are_left(calculator):
    few = calculator.run(plan(options([("x", 1, 0)]), decide(take=3)))
    assert "fewer than the 3 asked for" in few.answer.text
    none = calculator.run(plan(options([("x", 1, 0)]), decide(exclude=[{"when": "true", "because": "shut"}], take=1)))
    assert rows(none) == []
    assert none.answer.text.startswith("No option can be recommended")


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"take": "$n"}, "must be a whole number"), ({"rank": [{"by": "name", "weight": 1}]}, "needs numbers or dates")],
)
def test_a_decision_that_cannot_be_made_fails(calculator, fields, message):
    assert message in calculator.run(plan(options([("x", 1, 0)]), decide(**fields), params={"n": -1})).reason


@pytest.mark.parametrize(
    "last", [[], [decide(exclude=[{"when": "kg > 30", "because": "full"}], rank=[{"by": "kg"}], take=1)]]
)
def test_every_figure_in_a_claim_is_in_a_cell_that_it_cites(depots, last):
    query = "SELECT name, SUM(kg) / 3 AS third, SUM(kg) AS kg FROM depots JOIN shipments USING (depot_id) GROUP BY name"
    run = depots.run(plan(sql(query, id="options"), *last))
    evidence = {each.step: each.rows for each in run.evidence}
    claims = [claim for claim in run.answer.claims if not any(each.working for each in claim.bindings)]
    assert len(claims) >= 4
    for claim in claims:
        cited = [evidence[cite.step][cite.row][cite.column] for cite in claim.cites]
        assert claim.text in run.answer.text
        assert cited[0] in claim.text
        figures = [float(figure) for figure in re.findall(r"\d+(?:\.\d+)?", claim.text)]
        assert figures == pytest.approx([cell for cell in cited if isinstance(cell, int | float)], rel=1e-3)


def firmness(run):
    return run.answer.text.partition("How firm the choice is:\n")[2].splitlines()


def test_exclusions_are_counted_with_their_overlap_and_what_they_could_not_test(calculator):
    table = [("v", 1, 1), ("w", 9, 9), ("x", 9, 0), ("y", 2, None), ("z", None, 0)]
    rules = [
        {"when": f"{column} > {most}", "because": why}
        for column, most, why in (("a", 5, "dear"), ("b", 5, "late"), ("a", 99, "barred"))
    ]
    run = calculator.run(plan(options(table), decide(exclude=rules, rank=[{"by": "a"}], take=1)))
    assert run.status == "answered"
    assert (
        "Considered 5 options.\nExcluded 2 of 5 options: dear.\nExcluded 1 of 5 options: late.\n"
        "Excluded 0 of 5 options: barred.\nExcluded 2 in all, with 1 under more than one rule.\nRanked 3 options"
    ) in run.answer.text
    assert "- 1 option with no value for a ranked last on it: z." in firmness(run)
    assert "- 1 option stayed in because a missing value left a rule untested (late): y." in firmness(run)


@pytest.mark.parametrize(
    ("table", "rank", "lines"),
    [
        (
            [("x", 78.947, 0), ("y", 69.879, 0)],
            [{"by": "a"}],
            [
                "x leads the runner-up, y, by 9.07 on a (78.95 against 69.88).",
                "y would replace x if its a rose from 69.88 to above 78.95.",
            ],
        ),
        (
            [("x", 1, "2024-01-01"), ("y", 1, "2024-02-01")],
            [{"by": "a"}, {"by": "b", "order": "asc"}],
            [
                "x leads the runner-up, y, by 31 days on b (2024-01-01 against 2024-02-01).",
                "y would replace x if its a were any higher than 1.",
                "y would replace x if its b moved from 2024-02-01 to before 2024-01-01.",
            ],
        ),
        (
            [("x", 10.50002, 0), ("y", 10.50001, 0)],
            [{"by": "a"}],
            [
                "x leads the runner-up, y, by 0.00001 on a (10.50002 against 10.50001).",
                "y would replace x if its a rose from 10.50001 to above 10.50002.",
            ],
        ),
        ([("x", "red", 0), ("y", "blue", 0)], [{"by": "a"}], ["x leads the runner-up, y, on a (red against blue)."]),
        (
            [("x", 1, 1), ("y", 9, None)],
            [{"by": "a", "weight": 1}, {"by": "b", "weight": 1}],
            [
                "x leads the runner-up, y, which has no value for b.",
                "y would replace x if the weight of b fell from 1 to 0.",
                "1 option with no value for b ranked last: y.",
            ],
        ),
        (
            [("x", 10, 0), ("y", 5, 10), ("z", 0, 5)],
            [{"by": "a", "weight": 3}, {"by": "b", "weight": 1}],
            [
                "x leads the runner-up, y, by 0.125 on weighted score (0.75 against 0.625).",
                "y would replace x if the weight of b rose from 1 to above 1.5.",
                "y would replace x if the weight of a fell from 3 to below 2.",
                "y would replace x if its a rose from 5 to above 6.667.",
            ],
        ),
        (
            [("x", 2, 2), ("y", 1, 1)],
            [{"by": "a", "weight": 1}, {"by": "b", "weight": 1}],
            [
                "x leads the runner-up, y, by 1 on weighted score (1 against 0).",
                "No change to any one weight would alter the choice.",
            ],
        ),
        ([("x", 1, 0)], [{"by": "a"}], []),
    ],
)
def test_the_answer_says_how_firm_the_choice_is(calculator, table, rank, lines):
    run = calculator.run(plan(options(table), decide(rank=rank, take=1)))
    assert (run.status, firmness(run)) == ("answered", [f"- {line}" for line in lines])


def test_every_step_records_what_it_needs(calculator):
    run = calculator.run(plan(compute("SELECT error('no') AS name", id="options"), decide()))
    assert [(each.status, each.needs) for each in run.steps] == [("failed", []), ("skipped", ["options"])]
