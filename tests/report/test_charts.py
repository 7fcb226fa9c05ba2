import re

import pytest
from reports import facts, parsed, target, texts
from support import compute, plan

from groundplan.report import html

OPTIONS = "FROM (VALUES ('a', 9, 1), ('b', 7, 5), ('c', -2, 3), ('d', 4, 4), ('e', NULL, 2)) t(name, gain, cost)"


@pytest.fixture
def page_of(calculator):
    def page(query, answer=None, **decide):
        choice = [{"id": "pick", "kind": "decide", "from": "c", "option": "name", **decide}] if decide else []
        run = calculator.run(plan(compute(query), *choice, answer=answer))
        assert run.answer, run.reason
        return parsed(html(run))

    return page


def bars(page):
    """Each label, with where its bar starts and its width."""
    marks = [bar.css_first("rect") for bar in page.css(".gp-bars li")]
    places = [mark and tuple(float(mark.attributes[name][:-1]) for name in ("x", "width")) for mark in marks]
    return list(zip(texts(page, ".gp-label"), places, strict=True))


def test_a_decision_tells_chosen_runner_up_and_excluded_apart(page_of):
    page = page_of(OPTIONS, rank=[{"by": "gain"}], exclude=[{"when": "cost = 5"}], take=2)
    assert texts(page, ".gp-label") == ["a", "b", "d", "c", "e"]
    assert texts(page, ".gp-standing") == ["chosen", "excluded", "chosen", "runner-up", "eligible, lacks a value"]
    assert facts(page)["Missing values"] == "Ranked last, for want of a value: e."


def test_a_weighted_decision_is_drawn_by_its_scores(page_of):
    rank = [{"by": "gain", "weight": 1}, {"by": "cost", "weight": 3}]
    page = page_of(OPTIONS, rank=rank, exclude=[{"when": "cost = 5"}], take=1)
    assert texts(page, ".gp-chart figcaption b") == ["Weighted score of gain and cost"]
    assert (texts(page, ".gp-label")[0], texts(page, ".gp-value")[0]) == ("d", "0.8864")
    assert (texts(page, ".gp-standing")[-1], texts(page, ".gp-value")[-1]) == ("excluded", "not scored")
    assert any(re.match("the weight of cost3below", row) for row in texts(page, ".gp-tipping tr"))
    assert texts(target(page, page.css_first(".gp-value a")), "a") == ["4", "4"]


def test_a_tie_a_date_and_a_decimal_that_no_float_holds_are_not_drawn(page_of):
    assert not page_of("FROM (VALUES ('a', 1), ('b', 1)) t(name, n)", rank=[{"by": "n"}], take=1).css(".gp-chart")
    dated = page_of("FROM (VALUES ('a', '2024-01-03'), ('b', '2024-01-01')) t(name, day)", rank=[{"by": "day"}])
    assert texts(dated, ".gp-tipping td")[:3] == ["day of b", "2024-01-01", "after 2024-01-03"]
    assert not dated.css(".gp-chart")
    long = "FROM (VALUES ('a', 12345678901234567890.123), ('b', 1.5), ('c', 2.5)) t(name, n)"
    assert not page_of(long, rank=[{"by": "n"}]).css(".gp-chart")


@pytest.mark.parametrize(
    ("first", "second", "weight", "margin"),
    [
        (1, 1, None, "ties with the runner-up, b: only the order of name separates them."),
        ("'2024-01-02'", "'2024-01-01'", None, "by 1 day on n: 2024-01-02 against 2024-01-01."),
        (78.9512, 78.9511, None, "by 0.0001 on n: 78.9512 against 78.9511."),
        (2, "NULL", None, "leads the runner-up, b, on n: 2 against none."),
        ("[2]", "[1]", None, "on n: [2] against [1]."),
        (2, 1, 1, "by 1 on weighted score: 1 against 0."),
    ],
)
def test_the_margin_of_a_decision_that_is_not_the_answer(page_of, first, second, weight, margin):
    options = f"FROM (VALUES ('a', {first}), ('b', {second})) t(name, n)"
    assert facts(page_of(options, answer="c", rank=[{"by": "n", "weight": weight}], take=1))["Margin"].endswith(margin)


def test_bars_start_at_zero_and_null_has_none(page_of):
    page = page_of("FROM (VALUES ('a', 30), ('b', -10), ('c', NULL), (NULL, 0)) t(name, profit)")
    assert bars(page) == [("a", (25, 75)), ("b", (0, 25)), ("c", None), ("NULL", (25, 0))]


def test_a_long_ranking_is_cut_and_says_so(page_of):
    page = page_of("SELECT 'x' || i AS name, i % 3 AS stars, 100 - i AS sales FROM range(90) t(i)")
    assert texts(page, ".gp-chart figcaption") == ["sales by name The first 24 of 90 rows are shown."]


def test_a_line_is_in_order_of_time_and_breaks_where_a_value_is_missing(page_of):
    months = "('2024-02', 10), ('2024-01', 0), ('2024-03', NULL), ('2024-04', 5), ('2024-06', 4), ('2024-05', 2)"
    page = page_of(f"FROM (VALUES {months}, ('2024-11', 10)) t(month, sales)")
    assert page.css_first(".gp-lines path").attributes["d"] == "M0,100 L10,0 M30,50 L40,80 L50,60"
    assert len(page.css(".gp-lines circle")) == 6
    assert "A line breaks" in page.css_first("figcaption").text()


def test_a_few_groups_each_have_a_line(page_of):
    page = page_of("SELECT 2020 + i // 2 AS year, 'r' || i % 2 AS region, 1000 + i AS sales FROM range(8) t(i)")
    assert texts(page, ".gp-legend li") == ["r0", "r1"]
    assert "does not start at zero" in page.css_first("figcaption").text()


def test_a_long_series_keeps_its_spike(page_of):
    page = page_of("SELECT DATE '2000-01-01' + i::INT AS day, IF(i = 4321, 100, i % 2) AS n FROM range(9000) t(i)")
    heights = re.findall(r",([\d.]+)", page.css_first(".gp-lines path").attributes["d"])
    assert len(heights) < 1100
    assert heights.count("0") == 1


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 'a' AS name, 5 AS n",
        "FROM (VALUES ('a', 1), ('b', 2)) t(name, customer_id)",
        "FROM (VALUES ('a', 1999), ('b', 2004)) t(name, founded_year)",
        "FROM (VALUES ('a', 3), ('b', 3)) t(name, n)",
        "FROM (VALUES ('a', 1), ('a', 2), ('b', 3)) t(name, n)",
        "FROM (VALUES ('EUR', 10), ('JPY', 2000)) t(currency, total)",
        "FROM (VALUES (1.5, 2), (2.5, 4), (3.5, 1)) t(x, y)",
        "SELECT i AS n, 'x' || i AS name FROM range(9) t(i)",
        "SELECT 'x' || i AS name, i % 7 AS n FROM range(90) t(i)",
    ],
)
def test_there_is_no_chart_where_one_would_mislead_or_add_nothing(page_of, query):
    assert not page_of(query).css(".gp-chart")
