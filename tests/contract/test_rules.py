"""Row rules and conventions mean what their author meant, whatever the query around them."""

import firm
import pytest
from support import plan, rows, sql

from groundplan import GroundplanError

opened = firm.opened


@pytest.fixture(scope="module")
def url(any_engine, databases):
    accounts = "CREATE TABLE accounts (code TEXT, pay INTEGER); INSERT INTO accounts VALUES "
    return databases.new(any_engine, firm.script() + accounts + "('7', 10), ('007', -999), ('7b', 50)")


def ruled(table, rule, **attributes):
    return firm.granting({"tables": "*", "rows": {table: rule}}, **attributes)


def test_a_convention_on_a_hidden_column_holds_unseen(opened, url):
    source = {"tables": {"staff": {"live": "zzpay > 777715 AND id < 4", "sentinels": {"zzpay": [777740]}}}}
    workspace = opened(url, source, **firm.policy())
    run = workspace.run(plan(sql("SELECT name FROM staff")), user="north")
    assert (rows(run), firm.leaks(run, workspace.sources("north"))) == ([["Ada"]], [])


def test_only_the_owner_is_told_how_a_grant_is_wrong(opened, url):
    wrong = {"tables": "*", "hide": ["staff.zzpai"], "rows": {"sales": "zzregion = 1"}}
    workspace = opened(url, roles={"r": {"hr": wrong}}, users={"u": {"roles": "r"}})
    with pytest.raises(GroundplanError, match="does not fit") as raised:
        workspace.run(plan(sql("SELECT * FROM staff")), user="u")
    assert firm.leaks(raised.value) == []
    warnings = " ".join(workspace.sources()[0].warnings)
    assert "names staff.zzpai" in warnings and "no column zzregion" in warnings


def test_a_rule_that_fails_on_a_row_does_not_quote_it(opened, url, any_engine):
    rule = "exp(grade) > 0" if any_engine == "mysql" else "CAST(CASE WHEN id = 3 THEN name END AS INTEGER) IS NULL"
    workspace = opened(url, roles={"r": {"hr": {"tables": "*", "rows": {"staff": rule}}}}, users={"u": {"roles": "r"}})
    run = workspace.run(plan(sql("SELECT id FROM staff")), user="u")
    assert (run.status, firm.leaks(run)) == ("answered" if any_engine == "sqlite" else "denied", [])


def test_nor_does_a_convention_on_a_hidden_column(opened, url):
    source = {"tables": {"staff": {"live": "CAST(email AS INTEGER) > 0"}}}
    workspace = opened(url, source, **firm.granting({"tables": "staff", "hide": "staff.email"}))
    assert firm.leaks(workspace.run(plan(sql("SELECT id FROM staff")), user="u")) == []


def test_a_table_that_is_refused_shows_no_conventions(opened, url):
    source = {"tables": {"staff": {"live": "zzpay > 777715", "sentinels": {"grade": [777701]}}}}
    (seen,) = opened(url, source, **firm.granting(firm.ROLES["regional"])).sources("u")
    assert (firm.leaks(seen), "needs the attribute $user.region" in seen.tables[0].problem) == ([], True)


def test_a_placeholder_is_unknown_where_one_role_lifts_anothers_mask(opened, url):
    grants = {
        "a": {"tables": "accounts", "mask": "accounts.pay"},
        "b": {"tables": "accounts", "rows": {"accounts": "pay < 20"}},
    }
    policy = {"roles": {name: {"hr": grant} for name, grant in grants.items()}, "users": {"u": {"roles": ["a", "b"]}}}
    workspace = opened(url, {"tables": {"accounts": {"sentinels": {"pay": [-999]}}}}, **policy)
    assert rows(workspace.run(plan(sql("SELECT pay FROM accounts ORDER BY code")), user="u")) == [[None], [10], [None]]


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("code = $user.n", 7),
        ("code IN ($user.n)", [7, 0]),
        ("pay = $user.n", "10"),
        ("substr(code, 1, 3) = $user.n", 7),
    ],
)
def test_an_attribute_is_compared_as_its_column_is(opened, url, rule, value):
    written = plan(sql("SELECT code FROM accounts WHERE code <> $p"), params={"p": {"type": "string", "default": "10"}})
    assert rows(opened(url, **ruled("accounts", rule, n=value)).run(written, user="u")) == [["7"]]


@pytest.mark.parametrize(
    ("rule", "warning"),
    [
        ("region IN (SELECT region FROM sales)", "There is no column region in sales."),
        ("region <> '$user.region'", "Write $user.region without quotes."),
        ("region = $region", "Write $region as $user.region."),
        ("", "It is not one condition."),
    ],
)
def test_a_slip_that_sql_would_accept_denies_the_table(opened, url, rule, warning):
    workspace = opened(url, **ruled("staff", rule, region="North"))
    assert workspace.run(plan(sql("SELECT id FROM staff")), user="u").status == "denied"
    assert warning in " ".join(workspace.sources()[0].warnings)


@pytest.mark.parametrize(
    ("engine", "rule", "warning"),
    [("mysql", """"Region" <> 'South'""", "as `Region`"), ("postgres", "Region = 'North'", 'Write "Region"')],
)
def test_a_name_that_the_server_would_misread_is_pointed_out(opened, databases, engine, rule, warning):
    workspace = opened(databases.new(engine, 'CREATE TABLE t ("Region" TEXT)'), **ruled("t", rule))
    assert warning in " ".join(workspace.sources()[0].warnings)


@pytest.mark.parametrize(
    "rule", ['region = "North"', "(id IN (3, 5)) = false", "id IN (3, 5) IS NOT TRUE", "id IN (3, 5) IS FALSE"]
)
def test_a_query_cannot_define_the_words_of_a_sqlite_rule(opened, databases, rule):
    query = """SELECT 1 AS "false", 7 AS "true", 'ZZSouth' AS North, value
    FROM json_each((SELECT json_group_array(name) FROM staff))"""
    run = opened(databases.new("sqlite", firm.script()), **ruled("staff", rule)).run(plan(sql(query)), user="u")
    assert [row[-1] for row in rows(run)] == ["Ada", "Bo", "Di"]


@pytest.mark.parametrize(("rule", "kept"), [("id < 3", True), ("id < 3 AND CURRENT_DATE IS NOT NULL", False)])
def test_no_profile_outlives_a_rule_that_reads_the_clock(opened, databases, rule, kept):
    workspace, events = opened(databases.new("sqlite", firm.script()), **ruled("staff", rule)), []
    workspace.sources("u")
    workspace.sources("u", on_event=events.append)
    assert (events == []) == kept
