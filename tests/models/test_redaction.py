"""With `redact`, a model gets tokens for personal data, and the user gets the data."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import compute, database, extract, plan, reply, rows, search, sql, write

from groundplan.core.digest import as_data
from groundplan.policy import view
from groundplan.policy.redaction.declared import Declared
from groundplan.policy.redaction.tokens import Vault

PEOPLE = """
CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, born DATE, age INTEGER, note TEXT, spent INTEGER);
INSERT INTO people VALUES
  (1, 'Maeve O''Quill', '1981-03-07', 43, 'Write to m.quill@example.org
or ring +44 20 7946 0958', 120),
  (2, 'Tobias Wren', '1975-11-23', 49, 'Card 4111 1111 1111 1111, account GB82 WEST 1234 5698 7654 32', 80),
  (3, 'Long', '1990-06-02', 34, '{filler} SSN 536-90-4399 and then tw@example.org', 15);
CREATE VIEW roster AS SELECT id, name FROM people;
CREATE VIEW initials AS SELECT substr(name, 1, 5) AS start FROM roster;
""".replace("{filler}", "word " * 17)
PRIVATE = "maeve|quill|tobias|wren|1981|1975|1990|7946|4111|gb82|5698|536-90|4399|tw@|example\\.org|\\b(43|49|34)\\b"
TOKEN = r"\[[A-Z]+_[0-9a-f]{12}\]"
DECLARED = ["people.name", "people.born", "*.age"]


@pytest.fixture
def shop(configured, tmp_path):
    database(tmp_path / "shop.sqlite", PEOPLE)
    write(
        tmp_path / "docs",
        {"desk.md": "# Help desk\n\nThe help desk's address is m.quill@example.org, for Tobias Wren."},
    )
    sources = {"shop": {"url": "shop.sqlite", "personal": DECLARED}, "docs": "docs"}
    return lambda provider, **fields: configured(sources=sources, model=provider.entry, **{"redact": True, **fields})


def private_in(provider):
    sent = re.sub(TOKEN, "", "\n".join(request.text.partition("# ")[2] for request in provider.requests))
    return re.findall(f".{{0,40}}(?:{PRIVATE})", sent, re.IGNORECASE)


def asked_token(request):
    return re.findall(TOKEN, request.text.rpartition("# Question")[2])[0]


def test_it_is_off_until_switched_on(shop, serve):
    provider = serve(reply(cannot="No."))
    shop(provider, redact=False).ask("How much did they spend?", planner="model")
    assert "Maeve" in provider.requests[0].text and private_in(provider)


@pytest.mark.parametrize(
    "steps",
    [
        [sql("SELECT * FROM people")],
        [sql("SELECT * FROM roster")],
        [sql("SELECT lower(substr(name, 1, 5)) AS who, age + 0 AS years FROM people"), compute("SELECT * FROM q")],
        [sql("SELECT MAX(born) AS last, group_concat(name, '') AS everyone FROM people")],
        [sql("SELECT name FROM people WHERE name = 'x' || 'y' OR id > 0", expect={"between": {"name": ["X", "Y"]}})],
        [sql("SELECT name FROM people"), compute("SELECT CAST(name AS INTEGER) FROM q")],
        [sql("SELECT * FROM people"), {"id": "d", "kind": "decide", "from": "q", "option": "name", "take": 1}],
        [sql("SELECT * FROM initials")],
        [sql("SELECT name, age FROM people WHERE id = 2"), sql("SELECT $q.age, substr($q.name, 8)", id="r")],
        [sql("SELECT json_object('note', 'Hi' || char(10) || 'Tob' || 'ias W' || 'ren') AS j")],
        [search("help desk address")],
    ],
)
def test_no_request_holds_personal_data(shop, serve, steps):
    provider = serve(reply(look=["people.name", "people.note", "people.born"]), reply(*steps), reply(keep="Fine."))
    shop(provider).ask("Is TOBIAS WREN, born 1975-11-23, at tw@example.org?", planner="model")
    assert len(provider.requests) > 2 and private_in(provider) == []


@pytest.mark.parametrize("name", ["Maeve O'Quill", "maeve o'quill"])
def test_a_model_filters_and_writes_with_a_token(shop, serve, name):
    def planning(request):
        return reply(sql(f"SELECT SUM(spent) AS total FROM people WHERE name = '{asked_token(request)}'"))

    provider = serve(planning, lambda request: f"{asked_token(request)} spent {{{{q.0.total}}}}.")
    run = shop(provider).ask(f"How long ago, and how much, did {name} spend?", planner="model")
    assert (run.status, run.answer.text, private_in(provider)) == ("answered", "Maeve O'Quill spent 120.", [])
    assert "How long ago" in provider.requests[0].text
    assert len(set(re.findall(TOKEN, provider.requests[1].text))) == 1
    assert '"total"\n0: 120' in provider.requests[1].text


def test_asking_for_a_rewrite_gives_no_value_away(shop, serve):
    provider = serve(reply(sql("SELECT name, age FROM people")), "{{q.0.name}} is {{q.1.age}}.")
    run = shop(provider).ask("How old are they?", planner="model")
    assert (run.status, len(provider.requests), private_in(provider)) == ("qualified", 3, [])
    assert "49 is the age of Tobias Wren" in run.answer.text


def test_no_draft_gives_a_value_away(shop, serve):
    provider = serve(reply(cannot="No."))
    for redact in (True, False):
        shop(provider, redact=redact).ask("What is the total spent on gifts by people born 1981-03-07?")
    assert ["1981-03-08" in request.text for request in provider.requests] == [False, True]


def test_a_value_is_extracted_through_its_token(shop, serve):
    def reading(request):
        quote = re.search(r"The help desk's address is [^\"]*", request.text)[0]
        return json.dumps({"found": [{"passage": 1, "quote": quote, "value": re.search(TOKEN, quote)[0]}]})

    provider = serve(reading)
    run = shop(provider).run(plan(search("help desk"), extract("What is the help desk's address?", "string")))
    assert (rows(run)[0][0], len(run.calls), private_in(provider)) == ("m.quill@example.org", 1, [])


def test_tokens_are_stable_and_restored_only_for_who_may_see_the_value(shop, serve):
    provider = serve(reply(cannot="No."))
    for _ in range(2):
        shop(provider).ask("What did Tobias Wren spend?", planner="model")
    token, again = map(asked_token, provider.requests)
    assert token == again

    provider = serve(reply(cannot=f"Ask {token}."))
    policy = {"roles": {"r": {"shop": {"tables": "people", "mask": "people.name"}}}, "users": {"u": {"roles": "r"}}}
    run = shop(provider, **policy).ask(f"Who is {token}?", "u", planner="model")
    assert token in run.reason and "Wren" not in run.model_dump_json()


def test_no_model_is_asked_if_the_values_cannot_all_be_known(shop, serve, monkeypatch):
    monkeypatch.setattr(view, "MAX_PERSONAL_VALUES", 2)
    provider = serve("Anything.")
    run = shop(provider).ask("How many people are there?", planner="model")
    assert (run.status, provider.requests) == ("failed", [])
    assert "has more than 2 values" in run.reason


@pytest.mark.parametrize("text", ["_José Díaz_", "Jose_Diaz_review.md", "Jose\u0301 Di\u0301az", r"C:\\José Díaz"])
def test_a_value_is_found_however_it_is_spelt(text):
    vault = Vault(b"key", Declared(["José Díaz", "admin"], ["is_admin"]))
    hidden = vault.hide(f"is_admin, {text}")
    assert hidden.startswith("is_admin, ") and "Jos" not in hidden and "az" not in hidden


def test_a_parameter_is_hidden_too(shop, serve):
    provider = serve(reply(cannot="No."))
    shop(provider).ask("How much?", planner="model", params={"who": "Tobías Wren"})
    assert '$who = "[PERSONAL_' in provider.requests[0].text


def test_the_owner_is_told_when_personal_columns_are_not_redacted(shop, serve):
    told = [shop(serve("No."), redact=redact).sources()[1].warnings for redact in (True, False)]
    assert ["redact: true" in " ".join(each) for each in told] == [False, True]


words = st.text("abcdeéßÖ", min_size=3, max_size=8).map(str.title)
names = st.builds(
    str.join, st.sampled_from([" ", "-", " O'", ', "', " \\", "\n"]), st.lists(words, min_size=2, max_size=40)
)


@given(names)
def test_any_value_is_hidden_in_a_prompt_and_comes_back_whole_in_a_query(name):
    vault = Vault(b"key", Declared([name], []))
    (token,) = re.findall(TOKEN, hidden := vault.hide(f"0: {as_data(name)}, 12"))
    assert hidden.replace("...", "") == f'0: "{token}", 12'
    query = json.loads(vault.restore_in_json(json.dumps({"query": f"SELECT '{token}'"}), has_sql=True))["query"]
    assert query == "SELECT '" + name.replace("'", "''") + "'"
