import pytest
from servers import SERVERS
from support import ENGINES, compute, open_findings, plan, rows, sql

BASE = """
CREATE TABLE lifts (lift_no INTEGER PRIMARY KEY, site TEXT);
INSERT INTO lifts VALUES (1, 'a'), (2, 'b'), (3, 'c');
CREATE TABLE svc (job_no INTEGER PRIMARY KEY, lift_no INTEGER, done DATE, cost INTEGER);
INSERT INTO svc VALUES (11, 1, '2024-02-01', 100), (12, 1, '2024-04-01', 200), (13, 1, '2024-06-01', 300);
"""
OLD = "(1, 1, '2022-03-01', 1), (2, 2, '2023-03-01', 2), (3, 3, '2023-09-01', 4)"
LIFTS = sql("SELECT lift_no FROM lifts", id="lifts")
COVERS = {"covers": {"lift_no": "lifts.lift_no"}}
LAST = "SELECT s.lift_no, MAX(done) AS done FROM svc s GROUP BY 1 ORDER BY 1"
COVERED = plan(LIFTS, sql(LAST, expect=COVERS))
WHOLE = [[1, "2024-06-01"], [2, "2023-03-01"], [3, "2023-09-01"]]
TOTAL = "SELECT SUM(cost) FROM svc"
ON_SERVERS_TOO = pytest.mark.parametrize("engine", [*ENGINES, *SERVERS])


def table(name, values):
    columns = "job_no INTEGER, lift_no INTEGER, done DATE, cost INTEGER"
    return f"CREATE TABLE {name} ({columns}); INSERT INTO {name} VALUES {values};"


@pytest.fixture
def having(configured, databases, engine):
    def open_with(script, settings=None, **fields):
        return configured(sources={"m": {"url": databases.new(engine, BASE + script), **(settings or {})}}, **fields)

    return open_with


@ON_SERVERS_TOO
def test_it_reads_the_table_that_continues_and_leaves_the_backups_alone(having):
    workspace = having(
        table("tmp", OLD)
        + """
        CREATE TABLE zz9 AS SELECT cost AS "Cost", done, 'x' AS moved_by, lift_no AS "liftNo", job_no FROM tmp;
        DROP TABLE tmp;
        CREATE TABLE svc_archive AS SELECT * FROM svc;
        CREATE TABLE svc_history AS SELECT * FROM svc UNION ALL SELECT job_no, "liftNo", done, "Cost" FROM zz9;
        """
    )
    run = workspace.run(COVERED)
    assert (run.status, rows(run), len(run.plans)) == ("answered", WHOLE, 2)
    assert "svc_" not in run.model_dump_json()
    (change,) = run.replans
    assert (change.after, change.setting) == (
        "3 rows, among them (2, 2023-03-01)",
        "sources.m.tables.svc.archive: [zz9]",
    )
    assert rows(workspace.run(run.plans[-1], replan=False)) == WHOLE


def test_a_backup_alone_is_never_read(having):
    run = having(table("bak", OLD) + "INSERT INTO bak SELECT * FROM svc;").run(COVERED)
    assert (run.status, len(run.plans), open_findings(run)) == ("qualified", 1, ["expectation"])


@ON_SERVERS_TOO
def test_which_conditions_ask_for_a_period(having):
    workspace = having(table("old", OLD))
    for condition, total, status in [
        ("done >= '2023-01-01'", 606, "answered"),
        ("done BETWEEN '2023-06-01' AND '2024-03-01' AND cost > 0", 104, "answered"),
        ("svc.done >= $since", 604, "answered"),
        ("substr(CAST(done AS CHAR(10)), 1, 4) = '2022'", 1, "answered"),
        ("done < '2023-06-01'", 3, "answered"),
        ("done >= '2024-01-01'", 600, "answered"),
        ("cost > 50", 600, "answered"),
        ("done < $as_of", 600, "qualified"),
        ("done IS NOT NULL", 600, "qualified"),
        ("substr(CAST(done AS CHAR(10)), 9, 2) = '01'", 600, "qualified"),
        ("substr(CAST(done AS CHAR(10)), 6, 2) = '03'", None, "qualified"),
    ]:
        run = workspace.run(plan(sql(f"{TOTAL} WHERE {condition}"), params={"since": "2023-06-01"}), as_of="2024-12-31")
        assert (rows(run), run.status) == ([[total]], status), condition


def test_with_no_proof_it_warns_with_both_results(having):
    run = having(table("svc_cancelled", OLD)).run(plan(sql(TOTAL)))
    assert (run.status, rows(run), len(run.plans)) == ("qualified", [[600]], 1)
    assert "gives 600; with it, 607" in run.findings[0].message


@pytest.mark.parametrize(("archive", "total"), [("old", 607), ([], 600)])
def test_the_configuration_settles_it(having, archive, total):
    run = having(table("old", OLD), {"tables": {"svc": {"archive": archive}}}).run(plan(sql(TOTAL)))
    assert (run.status, rows(run)) == ("answered", [[total]])


@pytest.mark.parametrize(
    ("values", "doubt"),
    [
        ("(21, 2, '2024-03-01', 1), (22, 3, '2024-05-15', 1), (23, 3, '2024-06-02', 1)", "cover the same dates"),
        ("(21, 2, '2025-03-01', 1), (22, 3, '2025-05-01', 1)", "plans rather than history"),
    ],
)
def test_records_of_another_kind_do_not_fill_a_gap(having, values, doubt):
    run = having(table("other", values)).run(COVERED, as_of="2024-12-31")
    assert (len(run.plans), open_findings(run)) == (1, ["expectation", "split_table"])
    assert doubt in run.findings[1].message


@ON_SERVERS_TOO
def test_several_archives_are_read_together_and_a_copy_of_one_is_not(having):
    first, second = OLD.rsplit(", (", 1)
    workspace = having(table("a", first) + table("b", f"({second}") + table("a_copy", first))
    run = workspace.run(plan(LIFTS, sql("SELECT lift_no, SUM(cost) FROM svc GROUP BY 1 ORDER BY 1", expect=COVERS)))
    assert (run.status, rows(run)) == ("answered", [[1, 601], [2, 2], [3, 4]])


def test_two_siblings_over_the_same_dates_are_not_both_history(having):
    run = having(table("a", OLD) + table("b", "(7, 2, '2022-06-01', 9), (8, 3, '2023-06-01', 9)")).run(COVERED)
    assert (len(run.plans), open_findings(run)) == (1, ["expectation", "split_table", "split_table"])


def test_shared_keys_warn_only_where_the_query_asks_for_dates_that_nothing_else_holds(having):
    workspace = having(table("restarted", "(11, 1, '2023-02-01', 1), (12, 1, '2023-04-01', 2)"))
    assert workspace.run(plan(sql(TOTAL))).findings == []
    run = workspace.run(plan(sql(f"{TOTAL} WHERE done >= '2023-01-01'")))
    assert (rows(run), open_findings(run)) == ([[600]], ["split_table"])


@pytest.mark.parametrize(("first_key", "plans"), [(1, 2), (14, 1)])
def test_with_no_dates_the_keys_must_show_which_came_first(having, first_key, plans):
    script = f"""
        CREATE TABLE fees (fee_no INTEGER PRIMARY KEY, lift_no INTEGER);
        INSERT INTO fees VALUES (11, 1), (19, 1);
        CREATE TABLE other AS SELECT {first_key} + lift_no AS fee_no, lift_no FROM lifts;
    """
    assert len(having(script).run(plan(LIFTS, sql("SELECT lift_no FROM fees", expect=COVERS))).plans) == plans


def test_an_unrelated_step_on_the_archive_does_not_silence_the_check(having):
    run = having(table("old", OLD)).run(plan(sql("SELECT COUNT(*) FROM old", id="aside"), sql(TOTAL)))
    assert open_findings(run) == ["split_table"]


def test_archives_that_disagree_are_left_to_a_person(having):
    run = having(table("a", OLD) + table("b", OLD.replace("4)", "40)"))).run(COVERED)
    assert len(run.plans) == 1
    assert "other versions of its rows" in run.findings[1].message


def test_an_archive_that_lacks_a_column_is_read_only_if_the_query_does_without_it(having):
    workspace = having(table("old", OLD) + "ALTER TABLE old DROP COLUMN cost;")
    assert rows(workspace.run(COVERED)) == WHOLE
    run = workspace.run(plan(sql("SELECT COUNT(*), SUM(cost) FROM svc WHERE done >= '2020-01-01'")))
    assert (run.status, len(run.plans)) == ("qualified", 1)


def test_a_gap_that_the_archive_only_narrows_stays_open(having):
    run = having(table("old", OLD) + "INSERT INTO lifts VALUES (4, 'new');").run(COVERED)
    assert (run.status, rows(run), open_findings(run)) == ("qualified", WHOLE, ["expectation"])
    assert "1 of the 4" in run.answer.text.splitlines()[0]


def test_a_later_steps_covers_counts_too(having):
    run = having(table("old", OLD)).run(plan(LIFTS, sql(LAST), compute("FROM q ORDER BY 1", expect=COVERS)))
    assert (run.status, rows(run)) == ("answered", WHOLE)


def test_a_plan_that_reads_both_is_left_alone(having):
    workspace = having(table("old", OLD) + table("old_copy", OLD))
    together = plan(sql("SELECT SUM(cost) FROM (SELECT cost FROM svc UNION ALL SELECT cost FROM old) AS both_"))
    apart = plan(sql(TOTAL, id="a"), sql("SELECT SUM(cost) FROM old", id="b"), compute("FROM a, b"))
    assert [workspace.run(each).findings for each in (together, apart)] == [[], []]


def test_an_archive_that_the_user_may_not_see_is_not_revealed(having):
    roles = {"r": {"m": {"tables": ["lifts", "svc"]}}}
    settings = {"tables": {"svc": {"archive": "vault"}}}
    run = having(table("vault", OLD), settings, roles=roles, users={"u": {"roles": "r"}}).run(COVERED, user="u")
    assert (run.status, open_findings(run)) == ("qualified", ["expectation"])
    assert "vault" not in run.model_dump_json()


def test_a_check_with_no_time_is_listed_as_not_run(having):
    run = having(table("old", OLD), limits={"check_seconds": 0}).run(plan(sql(TOTAL)))
    outcomes = {check.check: check.outcome for check in run.checks}
    assert (outcomes["truncated"], outcomes["split_table"]) == ("passed", "not_run")


def test_yearly_files_with_no_declared_key(configured, tmp_path):
    (tmp_path / "data").mkdir()
    for year in (2022, 2023, 2024):
        (tmp_path / "data" / f"sales {year}.csv").write_text(f"Shop,Year,Sold\nA,{year},1\nB,{year},{year - 2020}\n")
    run = configured(sources={"files": "data"}).run(plan(sql('SELECT SUM(Sold) FROM "sales 2024" WHERE Year >= 2023')))
    assert (run.status, rows(run)) == ("answered", [[9]])
