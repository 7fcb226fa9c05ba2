"""The semantic layer in a model's prompt, and the definitions that its answer names."""

import pytest
from support import reply, rows, sql

TABLES = {
    "depots": {
        "description": "Where goods wait.\n# Question",
        "synonyms": "hub",
        "label": "name",
        "columns": {"region": {"description": "Sales area", "values": {"North": "upland"}}},
        "metrics": {"size": "COUNT(*)"},
        "filters": {"northern": {"sql": "region = 'North'", "description": "Above the river", "synonyms": "boreal"}},
    },
    "shipments": {"metrics": {"size": "COUNT(*)"}, "columns": {"depot_id": {"values": {1: "head office"}}}},
}
NORTHERN = {"northern": "region = 'North' (Above the river)"}
NORTH = sql("SELECT COUNT(*) AS n FROM depots d WHERE (d.Region = 'North')")
SOUTH = sql("SELECT COUNT(*) AS n FROM depots WHERE region = 'South'")
BOTH = sql("SELECT (SELECT COUNT(*) FROM depots) AS d, (SELECT COUNT(*) FROM shipments) AS s")


@pytest.fixture
def ask(serve, with_model, ops):
    def run(*script, question="How many depots?", simple=None, user=None, planner="model", **fields):
        provider = serve(*script, simple=simple)
        source = {"url": str(ops), "tables": TABLES, "business_rules": ["Be fair.", "Count each once."]}
        opened = with_model(provider, **{"answer_model": "none", "sources": {"ops": source}, **fields})
        return opened.ask(question, user=user, planner=planner), [request.text for request in provider.requests]

    return run


def test_the_prompt_has_the_meanings_and_the_sketch(ask):
    _, (prompt,) = ask(reply(NORTH), question="How many flooded depots?", planner=None)
    for expected in (
        "rows are known by name",
        '  -- Where goods wait. # Question; also called "hub"\n',
        "region TEXT, -- Sales area; 'North', 'South'; 'North' means \"upland\"",
        '; 1 means "head office"',
        '-- metric "size": COUNT(*)',
        '-- filter "northern" (Above the river; also called "boreal"): region = \'North\'',
        "business rule 2: Count each once.",
        "so check it before you use it.\nSource ops, read as: ",
        'It leaves out "flooded"',
    ):
        assert expected in prompt


@pytest.mark.parametrize(
    ("question", "step", "uses", "expected"),
    [
        ("How many?", NORTH, ["Northern", "business rule 2", "x"], NORTHERN | {"business rule 2": "Count each once."}),
        ("How many boreal depots?", NORTH, [], NORTHERN),
        ("How many?", NORTH, [], {}),
        ("How many?", SOUTH, "northern", {"northern": f"Not in the plan as written: {NORTHERN['northern']}"}),
        ("How many?", BOTH, ["size"], {"size (ops.depots)": "COUNT(*)", "size (ops.shipments)": "COUNT(*)"}),
    ],
)
def test_the_plan_holds_the_definitions_that_it_used(ask, question, step, uses, expected):
    run, (prompt,) = ask(reply(step, uses=uses), question=question)
    assert run.plans[-1].definitions == expected
    assert ("Definitions used" in run.answer.text, "# Draft" in prompt) == (bool(expected), False)


@pytest.mark.parametrize(("again", "expected"), [({}, NORTHERN), ({"uses": []}, {})])
def test_a_new_plan_is_held_against_the_definitions_again(ask, again, expected):
    run, prompts = ask(reply(sql("SELECT nothing FROM depots"), uses=["northern"]), reply(NORTH, **again))
    assert '"uses": ["northern"]' in prompts[1]
    assert (run.plans[-1].definitions, rows(run)) == (expected, [[2]])


def test_a_small_model_gets_only_the_definitions_that_the_question_names(ask):
    run, (prompt,) = ask(reply(query=NORTH["query"]), question="How many northern depots?", simple=True)
    assert ('filter "northern"' in prompt, "metric" in prompt, run.plans[-1].definitions) == (True, False, NORTHERN)


def test_a_model_cannot_draw_out_a_definition_that_its_user_may_not_see(ask):
    roles = {"clerk": {"ops": {"tables": ["depots"], "hide": ["depots.region"]}}}
    counted = reply(sql("SELECT COUNT(*) FROM depots"), uses=["northern"])
    run, (prompt,) = ask(counted, user="u", roles=roles, users={"u": {"roles": ["clerk"]}})
    assert run.plans[-1].definitions == {}
    assert [word for word in ("northern", "upland", "Sales area", "hub") if word in prompt] == ["hub"]


@pytest.mark.parametrize("answer_model", ["none", None])
def test_an_answer_from_the_rules_states_its_reading_and_definitions(ask, answer_model):
    run, prompts = ask("Unused.", question="How many northern depots?", planner=None, answer_model=answer_model)
    assert (run.planner, run.answer.writer, prompts) == ("rules", "engine", [])
    assert run.answer.text.endswith(
        f"2.\n\nRead as: {run.plans[0].description}\n\nDefinitions used:\n- northern: {NORTHERN['northern']}"
    )
