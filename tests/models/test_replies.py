"""Whatever a model writes is read rightly, or refused with a fault that it can correct."""

import json
from contextlib import suppress

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import reply, sql

from groundplan.core.digest import plan_text
from groundplan.core.errors import PlanError
from groundplan.demo import create
from groundplan.models.reasoning import without_reasoning
from groundplan.planning.model.prompts import _template
from groundplan.planning.model.reply import plan_schema, read_reply
from groundplan.yamlfile import read_plan

PLAN = reply(sql("SELECT 1"))
AWKWARD = st.lists(
    st.sampled_from(['"', "{", "}", ",", "]", "[", "\\", "\n", "```", "</think>", "<think>", " ", "é", '"steps"', ":"])
).map("".join)
PROSE = st.text("abc {}\n.,'`", max_size=30)


@given(query=AWKWARD, before=PROSE, after=PROSE)
def test_a_reply_is_read_whole_whatever_it_holds_and_whatever_surrounds_it(query, before, after):
    step = sql(query)
    assert read_reply(f"{before}{reply(step)}{after}", simple=False).steps == (step,)
    assert read_reply(without_reasoning(reply(step)), simple=False).steps == (step,)


@given(st.one_of(AWKWARD, st.text()), st.booleans())
def test_nothing_but_a_plan_error_is_raised(text, simple):
    with suppress(PlanError):
        assert read_reply(text, simple).model_fields_set


@pytest.mark.parametrize(
    "text",
    [
        PLAN.replace("}]}", "},],}"),
        json.dumps({"plan": json.loads(PLAN), "confidence": "high"}),
        reply(sql("SELECT 1", source=None), cannot=False, ask="", look=[], params=[]),
        reply({"id": "q", "kind": "sql", "sql": "SELECT 1"}),
        f"First try: {reply(sql('SELECT 2'))} No, rather: {PLAN}",
    ],
)
def test_harmless_slips_are_forgiven(text):
    assert read_reply(text, simple=False).steps == (sql("SELECT 1"),)


@pytest.mark.parametrize(
    "text",
    [f"{reply(sql('SELECT 2'))} No, rather: {PLAN[:-1]}", '{"steps": ' * 50_000, "{" * 100_000, r'{"ask": "\ud800"}'],
    ids=["a draft and a broken plan", "deep", "wide", "half a character"],
)
def test_what_cannot_be_read_is_refused(text):
    with pytest.raises(PlanError):
        read_reply(text, simple=False)


@pytest.mark.parametrize(
    "text",
    [
        "<THINKING>a</THINKING>b",
        "[THINK]a[/THINK] b",
        "<think>a</think><think>c</think>b",
        "<|channel|>analysis<|message|>a<|end|><|start|>assistant<|channel|>final<|message|>b",
    ],
)
def test_other_spellings_of_reasoning(text):
    assert without_reasoning(text) == "b"


def test_the_schema_admits_the_examples_that_a_model_is_shown(tmp_path):
    playbook = read_plan(create(tmp_path).parent / "playbooks" / "aml-audit.yaml")
    for example in (_template("plan").partition("Steps\n")[0], plan_text(playbook), reply("kept", why="x")):
        jsonschema.validate(json.loads(example[example.index("{") :]), plan_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"steps": [{"id": "a", "kind": "sql"}]}, plan_schema())
