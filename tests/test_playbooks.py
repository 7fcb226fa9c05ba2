from datetime import date

import pytest
import yaml
from support import DEPOTS, database, rows, sql

from groundplan import GroundplanError, Workspace

PLAYBOOKS = [
    {
        "name": "inspect",
        "asks": ["Which three depots should we inspect next?"],
        "params": {"n": 3},
        "steps": [sql("SELECT name FROM depots ORDER BY name LIMIT $n")],
    },
    {
        "name": "weight",
        "asks": ["What is the total weight shipped from the North region since 2024-01-01?"],
        "params": {"region": {"values": "ops.depots.region"}, "since": {"type": "date", "default": "2024-01-01"}},
        "steps": [
            sql("SELECT SUM(kg) FROM shipments JOIN depots USING (depot_id) WHERE region = $region AND day >= $since")
        ],
    },
    {
        "name": "heavy",
        "asks": ["Which {n} shipments were over {kg} kg in the last {months} months?"],
        "params": {"n": 10, "kg": 1.5, "months": 6},
        "review": "required",
        "steps": [sql("SELECT shipment_id, $months FROM shipments WHERE kg > $kg LIMIT $n")],
    },
    {
        "name": "route",
        "asks": ["How many trucks go from {origin} to {destination}?"],
        "params": {"origin": {"values": "depots.name"}, "destination": {"values": "depots.name"}},
        "steps": [sql("SELECT $origin, $destination")],
    },
    {
        "name": "window",
        "asks": ["How many shipments left between 2024-01-01 and 2024-02-01?"],
        "params": {"first": {"type": "date"}, "last": {"type": "date"}},
        "steps": [sql("SELECT COUNT(*) FROM shipments WHERE day BETWEEN $first AND $last")],
    },
    {"name": "debts", "asks": ["Which managers owe drivers money for 2023?"], "steps": [sql("SELECT 1")]},
    {
        "name": "idle",
        "asks": ["Which forklifts are inactive?"],
        "steps": [sql("SELECT 1")],
    },
]


def write(folder, embedder, playbooks=PLAYBOOKS):
    database(folder / "ops.sqlite", DEPOTS + "INSERT INTO depots VALUES (5, 'Ely', 'north_west');")
    (folder / "playbooks").mkdir()
    for number, playbook in enumerate(playbooks):
        (folder / "playbooks" / f"{number}.yaml").write_text(yaml.safe_dump(playbook, sort_keys=False))
    grant = {"tables": "*", "rows": {"depots": "region = 'North'"}}
    config = {"sources": {"ops": "ops.sqlite"}, "roles": {"r": {"ops": grant}}, "users": {"u": {"roles": "r"}}}
    (folder / "groundplan.yaml").write_text(yaml.safe_dump({**config, "playbooks": "playbooks", "embedder": embedder}))
    return Workspace.load(folder)


@pytest.fixture(scope="module", params=["encoder", "words"])
def workspace(request, tmp_path_factory):
    embedder = request.getfixturevalue("encoder") if request.param == "encoder" else None
    with write(tmp_path_factory.mktemp("playbooks"), embedder) as opened:
        yield opened


@pytest.mark.parametrize(
    ("question", "name", "arguments"),
    [
        ("Which depots should we inspect next?", "inspect", {"n": 3}),
        ("Which depot should we inspect next?", "inspect", {"n": 1}),
        ("Pick the next warehouse to inspect", "inspect", {"n": 1}),
        ("Which depots need a depot inspection next?", "inspect", {"n": 3}),
        ("what 2 depots are most in need of an inspection", "inspect", {"n": 2}),
        ("Pick twenty-five warehouses for the upcoming audit.", "inspect", {"n": 25}),
        ("Give me the top one hundred and ten depots to inspect", "inspect", {"n": 110}),
        (
            "Total weight shipped from the south since 3 March 2024",
            "weight",
            {"region": "South", "since": date(2024, 3, 3)},
        ),
        (
            "What weight did North West ship since Feb 2024?",
            "weight",
            {"region": "north_west", "since": date(2024, 2, 1)},
        ),
        ("Total weight shipped from North since 25/03/2024", "weight", {"since": date(2024, 3, 25)}),
        ("What is the total weight shipped from the North?", "weight", {"since": date(2024, 1, 1)}),
        (
            "In the past two months, which 4 shipments were above 1,250.5 kg?",
            "heavy",
            {"n": 4, "kg": 1250.5, "months": 2},
        ),
        ("Which shipments were over 2000 kg in the last 3 months?", "heavy", {"n": 10, "kg": 2000, "months": 3}),
        ("How many trucks go to Aston from Deal?", "route", {"origin": "Deal", "destination": "Aston"}),
        ("How many shipments left between May 1, 2024 and 2024-06-01?", "window", {"last": date(2024, 6, 1)}),
    ],
)
def test_a_question_that_means_the_same_gives_its_parameters(workspace, question, name, arguments):
    plan = workspace.plan(question)
    assert plan.name == name
    assert plan.arguments.items() >= arguments.items()


@pytest.mark.parametrize(
    ("question", "why"),
    [
        ("Which three depots should we close next?", '"close"'),
        ("Which three drivers should we inspect next?", '"drivers"'),
        ("Which three depots should we not inspect next?", '"not"'),
        ("Which three depots did we inspect last?", "differ"),
        ("Which depots have been inspected?", "asks what is so"),
        ("Which three depots least need an inspection?", '"least"'),
        ("Which three refrigerated depots should we inspect next?", '"refrigerated"'),
        ("Which three depots in Wales should we inspect next?", '"wales"'),
        ("Which depots should we inspect in 2025?", "no parameter that takes 2025"),
        ("How many depots should we inspect next?", "another kind"),
        ("When should we inspect the depots next?", "another kind"),
        ("Which 2 or 3 depots should we inspect next?", "takes one value"),
        ("What is the average weight shipped from the North since 2024-01-01?", '"average"'),
        ("What is the total weight shipped from the North before 2024-01-01?", "no parameter that takes"),
        ("What is the total weight shipped to the North since 2024-01-01?", "no parameter that takes North"),
        ("What is the total weight shipped from the North by region?", '"by region"'),
        ("What is the total weight shipped from the North and the South?", "takes one value"),
        ("What is the total weight shipped from the North since 03/04/2024?", "could be two dates"),
        ("What is the total weight shipped since 2024-01-01?", "must give its region"),
        ("Which two inspectors should we send to the depots next?", '"inspectors"'),
        ("Who should inspect the depots next?", "asks who"),
        ("What is the total weight shipped from the North after 2024-01-01?", "no parameter that takes"),
        ("Which drivers owe managers money for 2023?", '"drivers"'),
        ("Which managers owe drivers money?", '"2023"'),
        ("Which forklifts are active?", '"active"'),
        ("What is the capital of France?", "No playbook is about"),
    ],
)
def test_a_question_that_only_shares_words_is_unanswered(workspace, question, why):
    run = workspace.ask(question)
    assert (run.status, run.planner, run.plans) == ("unanswered", None, [])
    assert why in run.reason


@pytest.mark.parametrize(
    ("question", "why"),
    [
        ("Which shipments were under 5 kg in the last 3 months?", '"under"'),
        ("Which shipments were over 5 kg in the last 3 weeks?", "no parameter that takes 3 weeks"),
        ("Which shipments were over 5 kg in the last month?", '"last"'),
    ],
)
def test_a_plain_question_that_only_shares_words_is_left_to_the_rules(workspace, question, why):
    run = workspace.ask(question, planner="playbook")
    assert (run.status, run.planner, run.plans) == ("unanswered", None, [])
    assert why in run.reason
    assert workspace.ask(question).planner == "rules"


def test_the_encoder_knows_words_that_the_vocabulary_does_not(tmp_path_factory, encoder):
    playbook = {"name": "bikes", "asks": "Which bicycles should we repair next?", "steps": [sql("SELECT 1")]}
    question = "Which bikes should we fix next?"
    with write(tmp_path_factory.mktemp("a"), encoder, [{**playbook, "name": "a"}]) as workspace:
        run = workspace.ask(question)
        assert run.status == "answered"
        assert '"bikes" as "bicycles"' in run.notices[0]
    with write(tmp_path_factory.mktemp("b"), None, [{**playbook, "name": "a"}]) as workspace:
        assert workspace.ask(question).status == "unanswered"


def test_a_value_that_the_user_may_not_see_is_as_unknown_as_any(workspace):
    hidden, unknown = (workspace.ask(f"Total weight shipped from the {x}?", "u").reason for x in ("South", "Xouth"))
    assert hidden == unknown.replace("xouth", "south").replace("Xouth", "South")
    assert rows(workspace.ask("Total weight shipped from the North?", "u")) == [[35.5]]


def test_the_question_may_set_the_date_but_not_contradict_it(workspace):
    question = "Which depots should we inspect next, as of 1 May 2024?"
    assert workspace.ask(question).as_of == date(2024, 5, 1)
    assert workspace.ask(question, as_of="2024-06-01").status == "unanswered"


def test_review_is_pending_only_where_the_playbook_requires_it(workspace):
    assert workspace.ask("Which shipments were over 5 kg in the last 3 months?").review == "pending"
    assert workspace.ask("Which depots should we inspect next?").review is None


def test_two_playbooks_that_fit_equally_run_neither(tmp_path):
    with write(tmp_path, None, [PLAYBOOKS[0], {**PLAYBOOKS[0], "name": "twin"}]) as workspace:
        assert "fit this question equally" in workspace.ask("Which three depots should we inspect next?").reason


@pytest.mark.parametrize(("fields", "message"), [({"asks": []}, "needs a `name`"), ({"asks": "Which {m}?"}, "{m}")])
def test_a_malformed_playbook_is_named(tmp_path, fields, message):
    with write(tmp_path, None, [{**PLAYBOOKS[0], **fields}]) as workspace, pytest.raises(GroundplanError) as raised:
        workspace.ask("Anything?")
    assert "0.yaml" in str(raised.value)
    assert message in str(raised.value)
