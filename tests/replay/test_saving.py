"""A saved playbook gives the right answer for other values, or none. Its versions are all kept."""

import json
from pathlib import Path

import pytest
import yaml
from shop import SHOP, TODAY
from support import database, plan, rows, same_rows, sql
from typer.testing import CliRunner

from groundplan import GroundplanError, Workspace
from groundplan.interfaces.cli import app

LATER = "2025-03-31"
FEES = "SELECT SUM(shipping_fee) AS fees FROM orders"
NORTH = "SELECT COUNT(*) AS stores FROM stores WHERE region = 'North'"
HELD = {
    "name": "pay",
    "asks": ["Which {n} staff have the highest salary?"],
    "params": {"n": 3},
    "review": "required",
    "steps": [sql("SELECT first_name FROM staff ORDER BY salary DESC LIMIT $n")],
}


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    home = tmp_path_factory.mktemp("shop")
    database(home / "shop.sqlite", SHOP)
    (home / "playbooks").mkdir()
    config = {
        "sources": {"shop": "shop.sqlite"},
        "playbooks": "playbooks",
        "embedder": None,
        "as_of": TODAY,
        "roles": {"all": {"shop": {"tables": "*"}}},
        "users": {"analyst": {"roles": "all"}},
    }
    (home / "groundplan.yaml").write_text(yaml.safe_dump(config))
    with Workspace.load(home) as workspace:
        yield workspace, home / "playbooks"


@pytest.fixture
def folder(opened):
    yield opened[1]
    for file in opened[1].iterdir():
        file.unlink()


@pytest.fixture
def shop(opened, folder):
    return opened[0]


def saved(shop, question, query, name=None, **options):
    return shop.save_playbook(shop.run(plan(sql(query), question=question)).id, name, force=True, **options)


@pytest.mark.parametrize(
    ("question", "other"),
    [
        ("Top 3 stores by number of orders in 2024", "Top 2 stores by number of orders in 2025"),
        ("How many web orders in February 2025?", "How many phone orders in February 2024?"),
        ("How many staff have a salary over 25000?", "How many staff have a salary over 28,500?"),
        ("How many orders between 2024-01-05 and 2024-02-10?", "How many orders between 2024-03-01 and 2024-09-30?"),
        ("How many orders in the last 3 months?", "How many orders in the last 7 months?"),
        ("How many orders last quarter?", "How many orders last quarter?"),
    ],
)
def test_other_values_on_another_day_give_what_the_rules_give(shop, question, other):
    run = shop.ask(question)
    shop.save_playbook(run.id, force=True)
    again, other_run = shop.ask(question), shop.ask(other, as_of=LATER)
    assert (run.planner, again.planner, other_run.planner) == ("rules", "playbook", "playbook")
    assert rows(again) == rows(run) != rows(other_run)
    assert same_rows(rows(other_run), rows(shop.ask(other, as_of=LATER, planner="rules")))


@pytest.mark.parametrize(
    ("question", "same", "others"),
    [
        ("orders after 2024-03-01", "orders later than 2024-05-05", ["orders on or after 2024-05-05"]),
        ("orders since 2024-03-01", "orders since 2024-05-05", ["orders later than 2024-05-05"]),
        (
            "orders on or before 2024-03-01",
            "orders on or before 2024-05-05",
            ["orders before 2024-05-05", "orders in or before 2024"],
        ),
        ("orders until 2024-03-01", "orders until 2024-05-05", ["orders prior to 2024-05-05"]),
        ("orders in 2024", "orders during 2025", ["orders in 2024 onwards", "orders at the start of 2024"]),
        ("orders in the last 30 days", "orders in the past 90 days", ["orders per day in the last 90 days"]),
        ("staff with a salary over 25000", "staff with a salary above 28041", ["staff with a salary of 28041 or over"]),
        (
            "customers with age 25",
            "customers with age 32",
            [f"customers with age {n}" for n in ("up to 32", "32+", "≥ 32")],
        ),
        ("web orders in 2024", "phone orders in 2025", ["web orders or in 2024", "web orders only in 2024"]),
        (
            "orders in 2024 but not in the North",
            "orders in 2025 but not in the West",
            ["orders in the North but not in 2024"],
        ),
        ("orders last month", "orders were there last month", ["orders in the past month", "orders by last month"]),
        ("stores have orders", "stores had orders", ["orders have stores", "stores by order"]),
    ],
)
def test_only_the_same_comparison_is_answered(shop, question, same, others):
    shop.save_playbook(shop.ask(f"How many {question}?").id, force=True)
    run = shop.ask(f"How many {same}?")
    assert (run.planner, rows(run)) == ("playbook", rows(shop.ask(run.question, planner="rules")))
    for other in others:
        assert shop.ask(f"How many {other}?", planner="playbook").status == "unanswered", other


@pytest.mark.parametrize(
    ("kept", "asked", "count"),
    [("Top 3 stores", "Top store", 1), ("Top store", "Top stores", 5), ("Top 3 stores", "Stores", 5)],
)
def test_another_count_is_left_to_the_rules(shop, kept, asked, count):
    shop.save_playbook(shop.ask(f"{kept} by number of orders").id, force=True)
    run = shop.ask(f"{asked} by number of orders")
    assert (run.planner, len(rows(run))) == ("rules", count)


def between(start, end, query=FEES):
    return f"{query} WHERE order_date BETWEEN '{start}' AND '{end}'"


DAILY = "SELECT SUM(shipping_fee) / {}.0 AS daily FROM orders"
YEAR, MONTH = ("2024-01-01", "2024-12-31"), ("2025-05-01", "2025-05-31")


@pytest.mark.parametrize(
    ("question", "query", "others"),
    [
        ("Fees in 2024", between(*YEAR), ["Fees", "Fees by 2024", "Fees in 24", "Fees in May 2024"]),
        ("Fees in May 2025", between(*MONTH), ["Fees in 2025", "Fees in June 2025"]),
        ("Fees from 2025-05-01 to 2025-05-31", between(*MONTH), ["Fees from 2025-05-01 to 2024-05-31"]),
        ("Fees per year", f"{FEES} GROUP BY substr(order_date, 1, 4)", ["Fees this year"]),
        ("Daily fees in 2024", between(*YEAR, DAILY.format(366)), ["Daily fees in 2025"]),
        (
            "Daily fees in the last 30 days",
            between("2025-05-20", TODAY, DAILY.format(30)),
            ["Daily fees in the last 9 days"],
        ),
        ("Stores in the North", NORTH, ["Stores", "Stores in the East", "Stores not in the North"]),
        ("Stores in the North", NORTH.replace("AS stores", "AS north_stores"), ["Stores in the South"]),
        ("Stores in the North and nearby", f"{NORTH} OR region = 'West'", ["Stores in the South and nearby"]),
        ("Large store fees paid", f"{FEES} WHERE store_id = 2", ["Store fees paid", "Small store fees paid"]),
        ("Orders with a fee over 3", f"{FEES} WHERE shipping_fee >= 4 AND store_id > 3", ["Orders with a fee over 5"]),
    ],
)
def test_a_question_that_it_cannot_follow_is_declined(shop, question, query, others):
    saved(shop, question, query)
    assert shop.ask(question).planner == "playbook"
    assert [each for each in others if shop.ask(each, planner="playbook").answer] == []


@pytest.mark.parametrize(
    ("question", "query", "why"),
    [
        ("Recent fees", between(*MONTH), "worked out from the run's date"),
        ("Daily fees last month", between(*MONTH, DAILY.format(31)), "holds 31"),
        ("A number", "SELECT random() AS x", "other rows"),
        ("Nothing", "SELECT * FROM nowhere", "has no answer"),
        (None, FEES, "--question"),
    ],
)
def test_a_run_that_would_not_hold_is_not_saved(shop, folder, question, query, why):
    with pytest.raises(GroundplanError, match=why):
        saved(shop, question, query)
    assert list(folder.iterdir()) == []


def test_a_doubtful_run_is_saved_only_by_force_and_a_pending_one_never(shop):
    doubtful = shop.run(plan(sql(FEES, expect={"min_rows": 2}), question="Fees"))
    with pytest.raises(GroundplanError, match="--force"):
        shop.save_playbook(doubtful.id)
    pending = shop.run(plan(sql(FEES), question="Fees", review="required"), user="analyst")
    with pytest.raises(GroundplanError, match="waiting for review"):
        shop.save_playbook(pending.id, force=True)
    shop.approve(pending.id, "Checked.")
    assert "review: required" in shop.save_playbook(pending.id).text


def test_saving_displaces_no_playbook_unasked_and_keeps_its_review(shop, folder):
    (folder / "pay.yaml").write_text(yaml.safe_dump(HELD))
    question, query = (
        "Which 2 staff have the highest salary?",
        "SELECT last_name FROM staff ORDER BY salary DESC LIMIT 2",
    )
    for name, why in (("pay", "already a playbook"), ("other", "already answers"), ("../pay", "no path")):
        with pytest.raises(GroundplanError, match=why):
            saved(shop, question, query, name)
    saved(shop, question, query, "pay", replace=True)
    run = shop.ask(question)
    assert (run.answer.columns, run.review) == (["last_name"], "pending")
    assert shop.playbook_history("pay")[-2].text == yaml.safe_dump(HELD)


def test_a_run_of_a_playbook_adds_its_wording_and_keeps_the_defaults(shop, folder):
    (file := folder / "own.yaml").write_text(yaml.safe_dump(HELD | {"name": "own", "review": None}))
    shop.save_playbook(shop.run(file, {"n": 5}).id, question="Who are the 5 big earners?")
    assert len(rows(shop.ask("Who are the 2 big earners?"))) == 2
    assert len(rows(shop.ask("Which staff have the highest salary?"))) == 3


def test_a_rollback_loses_no_text(shop, folder):
    first = saved(shop, "Stores in the North", NORTH, "stores")
    file, run = Path(first.path), shop.ask("Stores in the West")
    assert (run.provenance.playbook.version, run.provenance.playbook.digest) == (1, first.digest)
    with pytest.raises(GroundplanError, match="no earlier version"):
        shop.rollback_playbook("stores")

    file.write_text(edited := first.text.replace("COUNT(*)", "SUM(floor_sqm)") + "review: required\n")
    replay = shop.replay(run.id)
    assert (replay.changed, "Its version 1 was replayed" in replay.context[0]) == (False, True)
    restored = shop.rollback_playbook("stores")
    assert (restored.version, file.read_text(), "does not require review" in restored.notes[1]) == (3, first.text, True)

    file.write_text(broken := "name: stores\nsteps: [")
    assert "not valid YAML" in next(each.problem for each in shop.playbooks() if each.name == "stores")
    shop.rollback_playbook("stores", to=2)
    assert rows(shop.ask("Stores in the West")) == [[790]]
    for version, why in ((4, "not a valid playbook"), (9, "no version 9"), (2, "already has")):
        with pytest.raises(GroundplanError, match=why):
            shop.rollback_playbook("stores", to=version)

    file.unlink()
    shop.rollback_playbook("stores")
    texts = [each.text for each in shop.playbook_history("stores")]
    assert (texts, file.read_text()) == ([first.text, edited, first.text, broken, edited], edited)
    assert shop.verify_audit().valid


def test_the_commands(shop, folder):
    def playbook(*arguments):
        return CliRunner().invoke(app, ["playbook", *arguments, "--config", str(folder.parent)]).stdout

    run = shop.run(plan(sql(NORTH)))
    text = json.loads(playbook("save", run.id, "--question", "Shops in the North", "--json"))["text"]
    assert "Shops in the {region}" in text
    assert playbook("show", "shops-region") == text
    (folder / "shops-region.yaml").write_text(f"{text}# edited")
    assert "edited since 1" in playbook("list")
    assert "It is now version 3" in playbook("rollback", "shops-region")
    assert "version 1 restored" in playbook("history", "shops-region")


@pytest.mark.parametrize(
    ("question", "planner", "review"),
    [
        ("Which 2 staff have the highest salary?", "rules", "pending"),
        ("Which 2 staff have the lowest salary?", None, "pending"),
        ("Top 3 staff by salary in the North region", None, "pending"),
        ("How many staff are there?", None, None),
    ],
)
def test_other_words_are_no_way_round_review(shop, folder, question, planner, review):
    (folder / "pay.yaml").write_text(yaml.safe_dump(HELD))
    run = shop.ask(question, planner=planner)
    assert (run.planner, run.review) == ("rules", review)
    assert any("close to the playbook pay" in each for each in run.notices) == bool(review)
