"""Follow-ups to what the rules compiled."""

from datetime import date
from pathlib import Path

import pytest
import yaml
from support import database, rows

from groundplan import GroundplanError
from groundplan.planning.followups.fragment import Fragment

CASES = yaml.safe_load(Path(__file__).with_name("queries.yaml").read_text())


@pytest.mark.parametrize("first", CASES)
def test_a_follow_up_is_made_whole_or_stands_alone_or_is_refused(shop, first):
    earlier, found = shop.ask(first), {}
    for question in CASES[first]:
        try:
            whole = shop.plan(question, follows=earlier.id).question
            found[question] = "alone" if question.endswith(whole) and len(whole.split()) > 1 else whole
        except GroundplanError as error:
            found[question] = None if "not understood as a follow-up" in str(error) else str(error)
    assert found == CASES[first]


def test_a_chain_gives_what_its_whole_question_gives_and_a_new_question_ends_it(shop, talk):
    first = talk("How many orders were there in 2024?")
    last = talk("by channel", "only the North", "and the South?", "what about 2025?", after=first)
    assert (last.question, first.read_as) == ("what about 2025?", None)
    assert last.read_as == "How many orders were there in 2025 by channel in the South?"
    query = """SELECT channel, COUNT(*) FROM orders JOIN stores USING (store_id)
        WHERE region = 'South' AND order_date LIKE '2025%' GROUP BY 1 ORDER BY 1"""
    assert rows(last) == rows(shop.run({"steps": [{"id": "q", "kind": "sql", "query": query}]}))
    new = talk("How many orders are there?", after=last)
    assert (rows(new), new.read_as, new.follows) == ([[150]], None, last.id)


def test_its_evidence_is_fresh(configured, tmp_path):
    script = "CREATE TABLE pets (name TEXT, kind TEXT); INSERT INTO pets VALUES ('Rex', 'dog'), ('Tom', 'cat');"
    workspace = configured(sources={"pets": str(path := database(tmp_path / "pets.sqlite", script))})
    first = workspace.ask("List the pets")
    database(path, "INSERT INTO pets VALUES ('Max', 'dog');")
    assert rows(workspace.ask("how many of them?", follows=first.id)) == [[3]]


def test_the_date_and_the_meanings_carry_over(talk):
    first = talk("total wonga by channel last year", as_of="2026-02-01", meanings={"wonga": "orders.shipping_fee"})
    later = talk("only the North", "by region", after=first)
    assert later.as_of == date(2026, 2, 1)
    assert "sum of orders.shipping_fee" in later.plans[0].description
    assert "in 2025" in later.plans[0].description
    assert "as of 2026-02-01" in later.notices[0]
    assert talk("only web", after=first, as_of="2025-01-01").as_of == date(2025, 1, 1)
    assert talk("How many orders were there last year?", after=later).as_of == date(2025, 6, 18)


def test_a_refused_follow_up_is_passed_over_but_a_refused_question_is_not(talk):
    first = talk("How many orders were there in 2024?")
    refused = talk("and for unicorns?", after=first)
    assert (refused.status, refused.read_as) == ("unanswered", None)
    assert '"unicorns"' in refused.reason
    later = talk("by channel", after=refused)
    assert later.read_as == "How many orders were there in 2024 by channel?"
    assert later.status == "qualified"
    assert 'It leaves out "and for unicorns?", which had no answer.' in later.report("markdown").replace("\\", "")
    same = talk("same thing by channel", after=refused)
    assert 'It may build on "and for unicorns?"' in same.reason
    insisted = talk("same thing by channel", after=same)
    assert (insisted.status, insisted.read_as) == ("qualified", later.read_as)
    assert "nothing to build on" in talk("What is the total of unicorn orders?", "by channel", after=first).reason


def test_a_stored_value_or_a_column_is_not_taken_for_a_way_of_asking(configured, tmp_path):
    script = """CREATE TABLE posts (state TEXT, title TEXT, views INTEGER, cheers INTEGER); INSERT INTO posts VALUES
        ('OK', 'North', 1, 5), ('TX', 'The North Side', 2, 6), ('CA', 'Thank You', 3, 7), ('TX', 'Try Harder', 4, 8),
        ('CA', 'Harder', 5, 9);"""
    workspace = configured(sources={"posts": str(database(tmp_path / "posts.sqlite", script))})
    first = workspace.ask("What is the total views of posts?")
    for question in ("OK and TX", "OK, TX", "Harder or Thank You", "the North side", "Try Harder", "average cheers"):
        assert "may be" in (workspace.ask(question, follows=first.id).reason or ""), question
    for question, views in {'"OK" and TX': 7, '"Try Harder"': 4, "OK, only Harder": 5, "try TX": 6}.items():
        assert rows(workspace.ask(question, follows=first.id)) == [[views]], question


def test_nobody_follows_a_run_that_they_may_not_read(shop, talk):
    owners, anns = talk("How many stores are there?"), talk("How many stores are there?", user="ann")
    for run in (owners, anns):
        with pytest.raises(GroundplanError, match="There is no run"):
            shop.ask("by region", "bob", follows=run.id)
    assert rows(talk("by region", after=anns, user="ann")) == [["North", 2]]
    assert talk("and the South?", after=anns, user="ann").status == "unanswered"


def test_what_reads_a_run_later_uses_the_whole_question(shop, talk):
    run = talk("How many customers are older than 40?", "in France")
    ((count,),) = rows(run)
    assert shop.verify(run.id, f"There are {count} customers older than 40 in France.")[0].verified
    assert not shop.replay(run.id).changed
    assert run.plans[0].question == run.read_as
    assert run.read_as in run.report("markdown")


@pytest.mark.parametrize(
    "question",
    [
        "Which customers have no orders, and what are their names?",
        "How many staff earn more than their manager?",
        "Is it allowed to work from home?",
        "Can employees take their laptop home?",
        "How many people work in IT?",
        "Who is in Sales?",
        "How many orders were placed this year?",
        "List the products that cost over 20",
        "In 2024, how many orders were there?",
        "How many different countries are there?",
        "How many days of leave do I get?",
        "How much is the meal allowance?",
        "When I travel can I fly business class?",
        "Where is the head office?",
        "What happens if we miss a deadline?",
        "Can we carry leave over to next year?",
        "Do contractors qualify?",
        "Can I take cash instead of leave?",
        "Which customers are not in France?",
    ],
)
def test_a_whole_question_is_not_taken_for_a_fragment(question):
    assert Fragment.of(question).is_whole
