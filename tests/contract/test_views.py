"""A view is no way round the policy on the tables beneath it."""

import firm
import pytest
from servers import direct
from support import plan, rows, sql

opened = firm.opened
UNCHECKED = {"limits": {"check_seconds": 0}}
WITHHOLDING = {"tables": "*", "mask": ["staff.email"], "hide": ["staff.zzpay"]}
VIEWS = """
CREATE VIEW names AS SELECT id, name FROM staff;
CREATE VIEW short_names AS SELECT name FROM names;
CREATE VIEW everything AS SELECT * FROM staff;
CREATE VIEW renamed AS SELECT id, email AS address FROM staff;
CREATE VIEW second_hand AS SELECT address FROM renamed;
CREATE VIEW well_paid AS SELECT id FROM staff WHERE zzpay > 777725;
CREATE VIEW yearly AS SELECT email, 12 * zzpay AS pay FROM staff;
CREATE VIEW three AS SELECT s.email FROM staff s JOIN sales ON s.id = staff_id JOIN zzboard b ON b.id = s.id;
CREATE VIEW harmless AS SELECT s.name FROM staff s JOIN sales ON s.id = staff_id JOIN zzboard b ON b.id = s.id;
"""


def test_a_view_that_draws_on_a_withheld_column_needs_its_own_mask(opened, databases, any_engine):
    grants = {
        "plain": WITHHOLDING,
        "half": WITHHOLDING | {"mask": ["*.email", "renamed.address"]},
        "whole": {"tables": "*", "mask": ["*.email"], "hide": ["*.zzpay"]},
    }
    roles, users = {n: {"hr": grant} for n, grant in grants.items()}, {name: {"roles": name} for name in grants}
    workspace = opened(databases.new(any_engine, firm.script() + VIEWS), roles=roles, users=users, **UNCHECKED)

    def readable(user):
        views = [
            "names",
            "short_names",
            "everything",
            "renamed",
            "second_hand",
            "well_paid",
            "yearly",
            "three",
            "harmless",
        ]
        return [view for view in views if workspace.run(plan(sql(f"SELECT * FROM {view}")), user=user).answer]

    assert readable("plain") == ["names", "short_names", "harmless"]
    assert readable("half") == ["names", "short_names", "renamed", "three", "harmless"]
    assert readable("whole") == ["names", "short_names", "everything", "three", "harmless"]
    assert "zzpay" not in repr(workspace.sources("plain"))
    assert "The role plain cannot read yearly." in " ".join(workspace.sources()[0].warnings)


@pytest.mark.parametrize(
    ("engine", "view"),
    [
        ("duckdb", "SELECT email.upper() AS e FROM staff"),
        ("duckdb", "SELECT s.x.email FROM (SELECT staff AS x FROM staff) s"),
        ("duckdb", "SELECT * FROM query_table('staff')"),
        ("duckdb", "SELECT twice(zzpay) AS p FROM staff"),
        ("duckdb", "SELECT x.email AS e FROM (staff JOIN sales ON id = staff_id) x"),
        ("duckdb", "SELECT * ILIKE '%pay%' FROM staff"),
        ("duckdb", "SELECT name FROM (SELECT * RENAME (email AS name, name AS email) FROM staff)"),
        ("duckdb", "SELECT main.staff AS x FROM staff"),
        ("sqlite", "SELECT staff.'email' AS e FROM staff"),
        ("postgres", "SELECT query_to_xml('SELECT * FROM sta' || 'ff', true, true, '')::text AS x"),
        ("postgres", "SELECT g FROM staff, generate_series(zzpay, zzpay) AS g"),
        ("sqlite", "SELECT rowid AS k FROM staff"),
        ("postgres", "SELECT (s).email AS e FROM staff s"),
    ],
)
def test_a_view_that_cannot_be_followed_is_denied(opened, databases, engine, view):
    script = firm.script() + "CREATE MACRO twice(x) AS 2 * x;" * (engine == "duckdb") + f"CREATE VIEW v AS {view}"
    grant = WITHHOLDING | {"hide": ["staff.zzpay", "staff.id"][: 1 + (engine == "sqlite")]}
    workspace, read = opened(databases.new(engine, script), **firm.granting(grant)), plan(sql("SELECT * FROM v"))
    assert (bool(rows(workspace.run(read))), workspace.run(read, user="u").status) == (True, "denied")
    assert rows(workspace.run(plan(sql("SELECT COUNT(*) FROM sales")), user="u")) == [[6]]


@pytest.mark.parametrize("grant", [WITHHOLDING, {"tables": "*", "rows": {"staff": "id = 1"}}])
def test_a_view_through_a_database_that_is_not_listed_may_read_anything(opened, databases, grant):
    url, other = databases.new("mysql", firm.script()), databases.new("mysql", "SELECT 1").rpartition("/")[2]
    direct(url, f"CREATE VIEW {other}.copy AS SELECT * FROM staff; CREATE VIEW v AS SELECT * FROM {other}.copy")
    assert opened(url, **firm.granting(grant)).run(plan(sql("SELECT * FROM v")), user="u").status == "denied"


@pytest.mark.parametrize(
    ("engine", "view"),
    [
        ("postgres", "SELECT email FROM staff s, LATERAL (SELECT COUNT(*) AS n FROM sales WHERE staff_id = s.id) t"),
        ("duckdb", "SELECT email.upper() AS email FROM staff"),
        ("mysql", "SELECT email, CAST(id AS CHAR) AS n FROM staff"),
    ],
)
def test_a_view_with_a_mask_of_its_own_can_be_read(opened, databases, engine, view):
    url = databases.new(engine, f"{firm.script()} CREATE VIEW v AS {view}")
    workspace = opened(url, **firm.granting(WITHHOLDING | {"mask": ["staff.email", "v.email"]}))
    assert rows(workspace.run(plan(sql("SELECT email FROM v")), user="u")) == [["***"]] * 5


def test_a_child_table_is_held_to_its_parents_masks(opened, databases):
    url = databases.new("postgres", firm.script() + "CREATE TABLE temps () INHERITS (staff)")
    own, both = (opened(url, **firm.granting({"tables": "*", "mask": each})) for each in ("staff.email", "*.email"))
    assert own.run(plan(sql("SELECT * FROM temps")), user="u").status == "denied"
    assert rows(both.run(plan(sql("SELECT MAX(id) FROM staff")), user="u")) == [[5]]
    assert "ONLY is not available" in both.run(plan(sql("SELECT id FROM ONLY staff")), user="u").reason
