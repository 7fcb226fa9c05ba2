"""What becomes of a finding: conventions, acceptance, repairs together, the budget, the policy, and a source's age."""

import os
import time
from datetime import date, timedelta

import pytest
from support import cli, compute, open_findings, plan, rows, sql, warned

from groundplan import GroundplanError

VISITS = """
CREATE TABLE visits (id INTEGER PRIMARY KEY, day DATE, site TEXT, wait INTEGER, state TEXT);
INSERT INTO visits VALUES
  (11, '2024-03-01', 'North', 10, 'seen'), (12, '2024-03-02', 'north', 20, 'seen'),
  (13, '2024-03-03', 'South', 9999, 'seen'), (14, '2024-03-04', 'South', 9999, 'left'),
  (15, '2024-03-05', 'North', 60, 'void'), (16, '2024-03-06', 'North', 30, 'left');
"""
OLD = """
CREATE TABLE old (id INTEGER PRIMARY KEY, day DATE, site TEXT, wait INTEGER, state TEXT);
INSERT INTO old VALUES (1, '2023-03-01', 'North', 40, 'seen'), (2, '2023-04-01', 'North', 9999, 'seen'),
  (3, '2023-05-01', 'North', 50, 'void');
"""
STATED = {"tables": {"Visits": {"archive": "old", "sentinels": {"WAIT": 9999}, "live": "state <> 'void' -- not seen"}}}
MEAN = "SELECT COUNT(*), AVG(wait) FROM visits"


def test_stated_conventions_are_followed_from_the_start(holding, any_engine):
    run = holding(VISITS + OLD, any_engine, STATED).run(plan(sql(MEAN)), replan=False)
    assert (run.status, rows(run), run.plans[0].steps[0].query) == ("answered", [[7, 25]], MEAN)
    assert {finding.check for finding in run.findings} == {"split_table", "sentinel", "soft_delete"}
    assert all(part in run.evidence[0].query for part in ("UNION ALL", "9999", "state <> 'void'"))


def test_a_query_that_deals_with_a_convention_is_left_to_it(holding):
    workspace = holding(VISITS + OLD, source=STATED)
    for query, expected, found in [
        ("SELECT COUNT(*) FROM visits WHERE state = 'void'", 2, []),
        ("SELECT COUNT(*) FROM visits WHERE wait = 9999", 3, []),
        ("SELECT COUNT(*) FROM visits WHERE wait >= 9000", 3, []),
        ("SELECT COUNT(*) FROM visits WHERE wait = '20'", 1, []),
        ("SELECT COUNT(*) FROM visits WHERE state <> 'left'", 7, ["soft_delete"]),
    ]:
        run = workspace.run(plan(sql(query)))
        assert (rows(run), open_findings(run)) == ([[expected]], found), query


def test_each_part_of_live_is_followed_unless_the_query_uses_its_column(holding):
    workspace = holding(
        VISITS, source={"tables": {"visits": {"live": "(state = 'seen' OR state = 'left') AND id > 11"}}}
    )
    handed_on = "SELECT COUNT(*) FROM (SELECT state, id FROM visits)"
    queries = [handed_on, f"{handed_on} WHERE id < 13", f"{handed_on} WHERE state = 'void'"]
    assert [rows(workspace.run(plan(sql(query)))) for query in queries] == [[[4]], [[2]], [[1]]]


@pytest.mark.parametrize(("test", "count"), [(">", 5), ("<", 0)])
def test_a_part_of_live_that_names_no_column_is_followed(holding, test, count):
    live = f"id > 11 AND CURRENT_DATE {test} '2000-01-01'"
    run = holding(VISITS, source={"tables": {"visits": {"live": live}}}).run(plan(sql("SELECT COUNT(*) FROM visits")))
    assert rows(run) == [[count]]


def test_sentinels_match_however_the_column_is_stored(holding, any_engine):
    script = """
        CREATE TABLE t (n INTEGER, word TEXT, born TEXT);
        INSERT INTO t VALUES (-1, '9999', '1900-01-01 00:00:00'), (9999, '4', '1980-05-01 00:00:00'), (6, '6', NULL);
    """
    stated = {"tables": {"t": {"sentinels": {"n": [9999, -1], "word": 9999, "born": date(1900, 1, 1)}}}}
    workspace = holding(script, any_engine, stated)
    queries = ["SELECT AVG(CAST(word AS DECIMAL)), MIN(born) FROM t", "SELECT AVG(n) FROM t WHERE n <> -1"]
    assert [rows(workspace.run(plan(sql(query)))) for query in queries] == [[[5, "1980-05-01 00:00:00"]], [[6]]]


def test_an_archive_is_read_whole_if_it_lacks_the_live_column_and_not_at_all_if_it_lacks_a_needed_one(holding):
    workspace = holding(VISITS + OLD + "ALTER TABLE old DROP COLUMN state;", source=STATED)
    assert rows(workspace.run(plan(sql("SELECT COUNT(*) FROM visits")))) == [[8]]
    run = workspace.run(plan(sql("SELECT COUNT(*) FROM visits WHERE state = 'seen'")))
    assert (rows(run), open_findings(run)) == ([[3]], ["split_table"])


def test_an_archive_with_no_row_rule_is_not_added_to_a_table_that_has_one(holding):
    roles = {"r": {"db": {"tables": ["visits", "old"], "rows": {"visits": "site = 'South'"}}}}
    workspace = holding(VISITS + OLD, source=STATED, roles=roles, users={"u": {"roles": "r"}})
    run = workspace.run(plan(sql("SELECT COUNT(*) FROM visits")), user="u")
    assert (rows(run), open_findings(run)) == ([[2]], ["split_table"])


def test_a_live_condition_may_name_a_state_that_no_row_has_yet(holding):
    many = "CREATE TABLE t AS SELECT a.id, b.state FROM visits a, visits b WHERE b.state <> 'void';"
    run = holding(VISITS + many, source={"tables": {"t": {"live": "state <> 'void'"}}}).run(
        plan(sql("SELECT MAX(id), COUNT(*) > 9 FROM t"))
    )
    assert [finding.check for finding in run.findings] == ["soft_delete"]


def test_an_archive_may_type_and_spell_its_columns_in_its_own_way(holding, any_engine):
    script = """
        CREATE TABLE t (id INTEGER PRIMARY KEY, amt INTEGER, zip TEXT, gone_at DATE);
        INSERT INTO t VALUES (4, 100, '10', NULL), (5, 40, '20', NULL);
        CREATE TABLE was (id INTEGER PRIMARY KEY, amt TEXT, zip INTEGER, GoneAt TEXT);
        INSERT INTO was VALUES (1, '9', 10, NULL), (2, '20', 20, NULL), (3, '500', 20, '2023-01-01');
    """
    workspace = holding(script, any_engine, {"tables": {"t": {"archive": "was", "live": "t.gone_at IS NULL"}}})
    run = workspace.run(plan(sql("SELECT zip, MAX(amt), SUM(amt) FROM t GROUP BY 1 ORDER BY 1")))
    assert (run.status, rows(run)) == ("answered", [["10", 100, 109], ["20", 40, 60]])


def test_zero_is_no_line_next_to_a_distant_sentinel(holding):
    stated = {"tables": {"t": {"sentinels": {"heat": -999}}}}
    workspace = holding("CREATE TABLE t (heat REAL); INSERT INTO t VALUES (-999), (20), (10), (-3)", source=stated)
    assert rows(workspace.run(plan(sql("SELECT AVG(heat), SUM(heat < 0) FROM t")))) == [[9, 1]]


def test_a_view_says_that_conventions_do_not_reach_it(holding):
    run = holding(VISITS + OLD + "CREATE VIEW v AS SELECT id FROM visits;", source=STATED).run(
        plan(sql("SELECT id FROM v"))
    )
    assert [finding.message for finding in run.findings] == ["The conventions of visits do not reach the view v."]


def test_a_repair_does_not_apply_a_convention_twice(holding):
    run = holding(VISITS + OLD, source=STATED).run(
        plan(sql("SELECT COUNT(*), SUM(wait) FROM visits WHERE site = 'North'"))
    )
    assert (run.status, rows(run), warned(run)) == ("answered", [[5, 100]], {"mixed_spelling"})


def test_saying_that_there_is_no_convention_ends_the_findings(holding):
    none = {"tables": {"visits": {"archive": [], "sentinels": {"wait": []}, "live": True}}}
    assert holding(VISITS + OLD, source=none).run(plan(sql(MEAN))).findings == []


def test_an_archive_that_overlaps_is_not_counted_twice(holding, any_engine):
    workspace = holding(VISITS + OLD + "INSERT INTO old SELECT * FROM visits WHERE id = 11;", any_engine, STATED)
    run = workspace.run(plan(sql(MEAN)))
    assert (rows(run), warned(run)) == ([[7, 25]], {"duplicate_rows"})


@pytest.mark.parametrize(
    ("stated", "problem"),
    [
        ({"sentinels": {"wiat": 1}}, "Did you mean wait"),
        ({"live": "gone = 0"}, "no column gone"),
        ({"live": "id IN (SELECT id FROM old)"}, "no table old"),
        ({"live": "day < $as_of"}, "cannot use"),
        ({"live": "1) UNION SELECT (2"}, "not a condition"),
    ],
)
def test_a_convention_that_does_not_fit_is_refused(holding, stated, problem):
    with pytest.raises(GroundplanError, match=problem):
        holding(VISITS + OLD, source={"tables": {"visits": stated}}).run(plan(sql(MEAN)))


def test_an_accepted_finding_is_a_note_and_is_not_repaired(holding):
    step = sql("SELECT site, COUNT(*) FROM visits GROUP BY 1", accept={"mixed_spelling": "It lists the spellings."})
    run = holding(VISITS).run(plan(step))
    assert (len(rows(run)), open_findings(run)) == (3, ["soft_delete"])
    assert (run.findings[0].severity, run.findings[0].accepted) == ("note", "It lists the spellings.")


def test_accepting_also_sets_a_convention_aside(holding):
    run = holding(VISITS + OLD, source=STATED).run(plan(sql(MEAN, accept={"soft_delete": "Workload."})))
    assert (run.status, rows(run)) == ("answered", [[9, 35]])


@pytest.mark.parametrize(
    ("accept", "problem"),
    [
        ({"fanout": "x"}, "Did you mean fan_out"),
        ({"expectation": "x"}, "can be accepted"),
        ({"fan_out": " "}, "reason"),
    ],
)
def test_accepting_needs_a_check_and_a_reason(calculator, accept, problem):
    with pytest.raises(GroundplanError, match=problem):
        calculator.run(plan(compute("SELECT 1", accept=accept)))


def test_repairs_to_different_parts_share_a_plan_and_leave_other_steps_alone(holding):
    rate = sql("SELECT 7 * SUM(wait < 25) / COUNT(*) FROM visits WHERE site = 'North' AND state IN ('seen', 'left')")
    run = holding(VISITS).run(plan(sql("SELECT 1", id="other"), rate))
    assert (run.status, len(run.plans), len(run.replans)) == ("answered", 2, 2)
    assert rows(run) == [[pytest.approx(14 / 3)]]
    assert [step.step for step in run.steps if step.reused] == ["other"]


def test_repairs_stop_at_the_limit(holding):
    query = "SELECT COUNT(*) FROM visits WHERE site = 'NORTH' AND state = 'seen'"
    assert rows(holding(VISITS).run(plan(sql(query)))) == [[2]]
    run = holding("", limits={"replans": 1}).run(plan(sql(query)))
    assert (rows(run), open_findings(run)) == ([[1]], ["mixed_spelling"])


def test_past_the_budget_checks_are_listed_as_not_run(holding, tmp_path):
    run = holding(VISITS, limits={"check_seconds": 0}).run(plan(sql(MEAN)))
    assert {"sentinel", "soft_delete"} <= {check.check for check in run.checks if check.outcome == "not_run"}
    assert "not run  " in cli("show", cwd=tmp_path).stdout


def test_findings_come_only_from_rows_that_the_user_may_see(holding, any_engine):
    roles = {"r": {"db": {"tables": ["visits"], "rows": {"visits": "site = 'North' AND state <> 'void'"}}}}
    workspace = holding(VISITS, any_engine, roles=roles, users={"u": {"roles": "r"}})
    query = plan(sql("SELECT AVG(wait) FROM visits WHERE site IN ('North', 'SOUTH')"))
    assert "South" in workspace.run(query).model_dump_json()
    run = workspace.run(query, user="u")
    assert (run.status, rows(run)) == ("answered", [[20]])
    assert not any(word in str(run.findings) for word in ("South", "north", "9999", "void"))


def test_a_query_that_doubles_at_each_step_uses_up_the_budget_and_no_more(holding):
    doubling = "".join(f", c{n + 1} AS MATERIALIZED (SELECT max(day, day) AS day FROM c{n})" for n in range(28))
    query = f"WITH c0 AS (SELECT day FROM visits){doubling} SELECT day, COUNT(*) FROM c28 GROUP BY 1"
    run = holding(VISITS, limits={"check_seconds": 1}).run(plan(sql(query)))
    assert len(rows(run)) == 6
    assert "partial_period" in [check.check for check in run.checks if check.outcome == "not_run"]


def test_facts_are_gathered_again_when_the_data_changes(holding):
    workspace, query = holding(VISITS), plan(sql("SELECT MAX(wait) FROM visits WHERE state = 'seen'"))
    assert open_findings(workspace.run(query)) == ["sentinel"]
    holding("UPDATE visits SET wait = 45 WHERE wait = 9999")
    assert open_findings(workspace.run(query)) == []


def test_a_source_is_stale_by_its_dates_or_by_its_file(holding, tmp_path):
    script = (
        "CREATE TABLE t (day TEXT, due TEXT); INSERT INTO t VALUES ('2024-03-01', '2999-01-01'), ('2024-03-06', '{}');"
    )
    workspace = holding(script.format(date.today() + timedelta(90)), source={"max_age": "36h"})
    query = plan(sql("SELECT COUNT(*) FROM t"))
    found = [open_findings(workspace.run(query, as_of=day)) for day in ("2024-02-01", "2024-03-07", "2024-03-09", None)]
    assert found == [[], [], ["stale_source"], ["stale_source"]]
    holding(f"UPDATE t SET day = '{date.today()}'")
    assert open_findings(workspace.run(query)) == []
    os.utime(tmp_path / "db.sqlite", (time.time() - 40 * 3600,) * 2)
    assert "last changed" in workspace.run(query).answer.text


def test_an_age_needs_a_unit(holding):
    with pytest.raises(GroundplanError, match="such as 36h"):
        holding(VISITS, source={"max_age": 7})
