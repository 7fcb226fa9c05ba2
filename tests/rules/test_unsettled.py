"""What the rules offer when they cannot answer, and the meanings that people give them."""

import os
import pty
import subprocess

import pytest
import yaml
from support import cli, command, database, rows, write

from groundplan import GroundplanError

LEDGER = "Team,Outlay,Headroom\nRed,5,1\nRed,7,2\nBlue,1,30\n"
BURN = "total burn by team"


@pytest.fixture
def ledger(configured, tmp_path):
    write(tmp_path, {"ledger.csv": LEDGER})
    return configured(sources={"files": "ledger.csv"})


def test_an_unknown_word_comes_with_choices_a_draft_and_questions_that_work(ledger):
    run = ledger.ask(BURN)
    unsettled = ledger.get_run(run.id).unsettled
    assert (run.status, unsettled.words) == ("unanswered", ["burn"])
    assert unsettled.choices == {"burn": ["ledger.Outlay", "ledger.Headroom"]}
    assert rows(ledger.run(unsettled.draft)) == [["Blue", 1], ["Red", 12]]
    assert len(unsettled.suggestions) >= 2
    assert all(ledger.ask(question).status == "answered" for question in unsettled.suggestions)


def test_the_embedder_puts_the_likeliest_choice_first(configured, tmp_path, encoder):
    write(tmp_path, {"trips.csv": "Driver,Tolls,Petrol\nA,1,2\nA,3,4\nB,5,6\n"})
    workspace = configured(sources={"files": "trips.csv"}, embedder=encoder)
    assert workspace.ask("total diesel by driver").unsettled.choices == {"diesel": ["trips.Petrol", "trips.Tolls"]}


def test_two_readings_are_both_stated(shop):
    unsettled = shop.ask("What is the average price?").unsettled
    assert sorted(unsettled.readings) == ["average order_items.unit_price.", "average products.list_price."]
    assert sorted(unsettled.choices["price"]) == ["order_items.unit_price", "products.list_price"]
    assert rows(shop.ask("What is the average price?", meanings={"price": "list_price"})) == [[302 / 7]]


def test_a_draft_says_what_it_leaves_out(shop):
    draft = shop.ask("How many fraudulent orders were there in 2024?").unsettled.draft
    assert draft.description == 'number of orders, where orders.order_date is in 2024. It leaves out "fraudulent".'


def test_a_meaning_holds_for_one_question_unless_it_is_saved(ledger, configured):
    assert rows(ledger.ask(BURN, meanings={"Burn": "ledger.headroom"})) == [["Blue", 30], ["Red", 3]]
    assert ledger.ask(BURN).status == "unanswered"
    path = ledger.save_synonyms({"burn": "Outlay"})
    assert yaml.safe_load(path.read_text()) == {"version": 1, "synonyms": {"burn": "ledger.Outlay"}}
    run = configured(sources={"files": "ledger.csv"}).ask(BURN)
    assert rows(run) == [["Blue", 1], ["Red", 12]]
    assert run.plans[0].definitions == {"burn": "ledger.Outlay"}


def test_a_saved_word_gives_way_to_a_column_of_that_name(ledger, configured, tmp_path):
    ledger.save_synonyms({"burn": "Outlay"})
    write(tmp_path, {"ledger.csv": "Team,Outlay,Burn\nRed,5,1\nRed,7,2\n"})
    assert rows(configured(sources={"files": "ledger.csv"}).ask(BURN)) == [["Red", 3]]


def test_files_with_the_same_columns_are_one_table_only_if_that_is_stated(configured, tmp_path):
    write(tmp_path, {"data/east.csv": "Town,Amount\nAsh,1\nElm,2\n", "data/west.csv": "Town,Amount\nAsh,10\nElm,20\n"})
    reason = configured(sources={"files": {"url": "data", "kind": "files"}}).ask("total amount by town").reason
    setting = yaml.safe_load(reason.split("`")[1])
    united = configured(sources={"files": {"url": "data", "kind": "files", **setting}})
    assert rows(united.ask("total amount by town")) == [["Ash", 11], ["Elm", 22]]


@pytest.mark.parametrize(
    ("text", "question", "why"),
    [
        ("Town,Amount\n", "total amount by town", "sales has no rows"),
        ("Date,Amount\n2024-03-06,1\n", "total amount on 06/03/2024", "could be either of two dates"),
    ],
)
def test_the_reason_names_the_cause(configured, tmp_path, text, question, why):
    write(tmp_path, {"sales.csv": text})
    assert why in configured(sources={"files": "sales.csv"}).ask(question).reason


@pytest.mark.parametrize(("stray", "answer"), [("n/a", [[55]]), ("12,500", None), ("TBD", None)])
def test_text_is_summed_only_if_no_figure_would_be_lost(configured, tmp_path, stray, answer):
    values = ", ".join(f"('{each}')" for each in (*range(1, 11), stray))
    database(tmp_path / "db.sqlite", f"CREATE TABLE bills (amount TEXT); INSERT INTO bills VALUES {values};")
    run = configured(sources={"db": "db.sqlite"}).ask("total amount")
    assert rows(run) == answer if answer else f"holds text, such as '{stray}'" in run.reason


def test_a_meaning_must_name_a_column(ledger):
    with pytest.raises(GroundplanError, match=r"Did you mean ledger\.Outlay"):
        ledger.ask(BURN, meanings={"burn": "ledger.Outly"})


def test_a_terminal_offers_the_choice_and_saves_it(tmp_path):
    write(tmp_path, {"ledger.csv": LEDGER, "groundplan.yaml": "{sources: {files: ledger.csv}, embedder: null}"})
    person, terminal = pty.openpty()
    os.write(person, b"2\ny\n")
    done = subprocess.run(
        command("ask", BURN), cwd=tmp_path, stdin=terminal, stderr=terminal, stdout=subprocess.PIPE, timeout=120
    )
    os.close(terminal)
    assert 'What does "burn" mean?' in os.read(person, 1 << 16).decode()
    os.close(person)
    assert (done.returncode, b"Blue: total Headroom 30" in done.stdout) == (0, True)
    assert "burn: ledger.Headroom" in (tmp_path / ".groundplan" / "synonyms.yaml").read_text()


def test_elsewhere_it_prints_the_way_on(tmp_path):
    write(tmp_path, {"ledger.csv": LEDGER, "groundplan.yaml": "{sources: {files: ledger.csv}, embedder: null}"})
    declined = cli("ask", BURN, cwd=tmp_path)
    assert (declined.returncode, "--mean burn=ledger.Outlay" in declined.stderr) == (3, True)
    assert 'SUM("Outlay")' in yaml.safe_load(cli("show", "--draft", cwd=tmp_path).stdout)["steps"][0]["query"]
    assert "Red: total Outlay 12" in cli("ask", BURN, "--mean", "burn=Outlay", cwd=tmp_path).stdout


def test_a_file_that_cannot_be_read_gives_its_own_reason(configured, tmp_path):
    write(tmp_path, {"sales.csv": "Date,Amount\n03/04/2024,1\n05/06/2024,2\n"})
    run = configured(sources={"files": "sales.csv"}).ask("total amount in 2024")
    assert (run.status, "03/04/2024" in run.reason) == ("failed", True)
