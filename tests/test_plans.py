import json
import re

import jsonschema
import pytest
from support import compute, plan, rows, sql

from groundplan import GroundplanError, Plan

DECIDE = {"id": "d", "kind": "decide", "from": "q", "option": "name"}
NAMES = sql("SELECT name, depot_id FROM depots")


@pytest.mark.parametrize(
    ("malformed", "message"),
    [
        ({}, "steps: this field is required"),
        (plan(), "at least one step"),
        (plan(NAMES, version=2), "version"),
        (plan(sql("SELECT 1", expects={})), "steps[q].expects: unknown field. Did you mean expect?"),
        (plan({"id": "a", "query": "SELECT 1"}), "a step needs a kind"),
        (plan({"id": "a", "kind": "shell"}), "the kind 'shell' is not one of"),
        (plan(NAMES, sql("SELECT 1", id="Q")), "two steps are called"),
        (plan(sql("SELECT 1", id="a b")), "letters, digits and underscores"),
        (plan(NAMES, answer="qq"), "unknown step qq. Did you mean q?"),
        (plan(NAMES, params={"as_of": 1}), "reserved"),
        (plan(NAMES, params={"since": "31/01/2024"}), "write the date 31/01/2024 as YYYY-MM-DD"),
        (plan(NAMES, params={"since": "31 Jan 2024"}), "as YYYY-MM-DD"),
        (plan(NAMES, params={"n": {"type": "integer", "default": "x"}}), "'x' is not a whole number"),
        (plan(NAMES, params={"n": {"type": "integer"}}), "--param n=VALUE"),
        (plan(sql("SELECT $limt"), params={"limit": 1}), "$limt is not a parameter. Did you mean $limit?"),
        (plan(sql("SELECT $user.region")), "there is no step user"),
        (plan(NAMES, sql("SELECT $q", id="r")), "Write a step's column as $q.column"),
        (plan(sql("SELECT 1", expect={"covers": {"a": "nope.a"}})), "there is no step nope"),
        (plan(compute("FROM b", id="a"), compute("SELECT $a.x", id="b")), "cycle"),
        (plan(compute("FROM c")), "cycle: c -> c"),
        (plan(NAMES, {**DECIDE, "from": "qq"}), "there is no step qq. Did you mean q?"),
        (plan(NAMES, {**DECIDE, "take": 0}), "at least 1"),
        (plan(NAMES, {**DECIDE, "rank": [{"by": "a", "weight": 1}, {"by": "b"}]}), "a weight to every criterion"),
    ],
)
def test_a_malformed_plan_raises_with_the_cause(depots, malformed, message):
    with pytest.raises(GroundplanError, match=re.escape(message)):
        depots.run(malformed)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (sql("SELECT * FROM depot", id="bad"), "There is no table depot. Did you mean depots?"),
        (sql("SELECT nmae FROM depots", id="bad"), "There is no column nmae. Did you mean name?"),
        (sql('SELECT "nmae" FROM depots', id="bad"), "There is no column nmae. Did you mean name?"),
        (sql("SELECT d.kg FROM depots d, shipments s", id="bad"), "There is no column d.kg"),
        (sql("SELECT $q.nmae", id="bad"), "The step q has no column nmae. Did you mean name?"),
        (sql("SELECT 1 AS a", id="bad", expect={"unique": ["b"]}), "The step bad has no column b"),
        (sql("SELECT 1", id="bad", source="opps"), "There is no source opps. Did you mean ops?"),
        (sql("SELECT name FROM depots WHERE", id="bad"), "Syntax error on line 1"),
        (sql("SELEC 1", id="bad"), "Syntax error"),
        (sql("SELECT " + "(" * 3000 + "1" + ")" * 3000, id="bad"), "nested too deeply"),
        (compute("SELECT * FROM qq", id="bad"), "There is no step qq. Did you mean q?"),
        (compute("SELECT region FROM q", id="bad"), "There is no column region"),
        ({**DECIDE, "id": "bad", "rank": [{"by": "depot"}]}, "no column depot. Did you mean depot_id?"),
        ({**DECIDE, "id": "bad", "exclude": [{"when": "nmae = 'x'"}]}, "There is no column nmae"),
    ],
)
def test_a_bad_query_fails_the_run_before_anything_runs(depots, step, message):
    run = depots.run(plan(NAMES, step))
    assert (run.status, run.evidence) == ("failed", [])
    assert message in run.reason
    assert {step.step: step.status for step in run.steps} == {"q": "skipped", "bad": "failed"}


def test_every_problem_is_reported_at_once(depots):
    run = depots.run(plan(sql("SELECT nmae, regoin FROM depots"), sql("SELECT 1 FROM nope", id="r")))
    assert all(word in run.reason for word in ("nmae", "regoin", "nope"))


@pytest.mark.parametrize(
    ("declared", "given", "expected"),
    [
        (3, "4", 4),
        (3, "2.5", 2.5),
        ("a", "007", "007"),
        (True, "no", False),
        ("2024-01-01", "2024-02-03", "2024-02-03"),
        ({"type": "int"}, "12345678901234567", 12345678901234567),
        ({"type": "string", "default": 5}, 7, "7"),
    ],
)
def test_a_parameter_takes_its_type(calculator, declared, given, expected):
    assert rows(calculator.run(plan(compute("SELECT $p"), params={"p": declared}), {"p": given})) == [[expected]]


@pytest.mark.parametrize("given", [{"n": "many"}, {"n": "nan"}, {"n": 1.5}, {"m": 1}])
def test_a_wrong_argument_raises(calculator, given):
    with pytest.raises(GroundplanError, match=r"[Pp]arameter"):
        calculator.run(plan(compute("SELECT $n"), params={"n": {"type": "integer", "default": 1}}), given)


def test_a_recorded_plan_meets_the_schema_and_runs_again(depots):
    written = plan(NAMES, {**DECIDE, "take": "$n", "expect": {"unique": "name"}}, params={"n": 1, "d": "2024-01-01"})
    run = depots.run(written, {"n": 3})
    recorded = run.model_dump(mode="json")["plans"][-1]
    for each in (written, recorded):
        jsonschema.validate(each, Plan.model_json_schema())
    assert rows(depots.run(recorded)) == rows(run) == [["Aston", 1], ["Brigg", 2], ["Corby", 3]]


YAML = "params: {code: NO, id: 010}\nsteps:\n  - id: c\n    kind: compute\n    query: SELECT $code, $id, 'café'\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_file_reads_the_same_however_it_was_saved(calculator, tmp_path, encoding):
    (tmp_path / "plan.yaml").write_text(YAML, encoding=encoding, newline="\r\n")
    assert rows(calculator.run(tmp_path / "plan.yaml")) == [["NO", "010", "café"]]


def test_a_json_plan_may_be_indented_with_tabs(calculator, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(plan(compute("SELECT 1")), indent="\t"))
    assert rows(calculator.run(str(tmp_path / "plan.json"))) == [[1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- a", "not a mapping"),
        ("steps: [", "line 1: not valid YAML"),
        (YAML + "    query: SELECT 2\n", "line 6: not valid YAML: query is given twice"),
        ("a: &a [*a]", "nested"),
        ("a: &k0 [x, x]\n" + "".join(f"k{n}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(12)), "expands past"),
        ("steps: !!python/object/apply:print []", "not valid YAML"),
        ("params: {d: 2024-13-45}", "month must be"),
        ("#" * 2**21, "too large"),
    ],
    ids=range(9),
)
def test_a_bad_plan_file_names_the_cause(calculator, tmp_path, text, message):
    (tmp_path / "plan.yaml").write_text(text)
    with pytest.raises(GroundplanError, match=message):
        calculator.run(tmp_path / "plan.yaml")
