"""Who may call a tool, and what it may be given."""

import pytest
from support import compute, open_findings, plan, rows, sql, write
from toolkit import opened, tool, tools_of

from groundplan.core.errors import NotFound
from groundplan.policy.access import Policy
from groundplan.policy.roles import Role, User

ECHO = {"function": "echo.py:echo"}
TOOLS = {"inside": ECHO, "outside": ECHO | {"remote": True}, "private": ECHO | {"remote_models": False}}
SOURCES = {
    "ops": {"url": "ops.sqlite", "personal": ["payroll.person"]},
    "vault": {"url": "ops.sqlite", "remote_models": False},
}
ROLES = {
    "reader": {"ops": {"tables": ["depots"]}},
    "caller": {"tools": ["inside"]},
    "clerk": {"ops": {"tables": ["payroll"], "mask": ["payroll.salary"]}, "tools": "*"},
}


def workspace_in(folder, **roles):
    write(folder, {"echo.py": "def echo(it):\n    return it\n"})
    users = {name: {"roles": [name]} for name in ROLES}
    return opened(folder, TOOLS, sources=SOURCES, roles=ROLES | roles, users=users, redact=True)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("policy")) as workspace:
        yield workspace


def test_a_tool_that_is_not_granted_looks_like_none(workspace):
    for user, name in (("reader", "inside"), ("reader", "python"), ("caller", "outside"), ("clerk", "unknown")):
        run = workspace.run(plan(tool(name, wrong=1)), user=user)
        assert (run.status, run.reason) == ("denied", f"Step t: The user {user} has no grant on a tool called {name}.")


def test_a_user_may_have_only_tools(workspace):
    assert rows(workspace.run(plan(tool("inside", it=1)), user="caller")) == [[1]]
    assert workspace.run(plan(sql("SELECT 1")), user="caller").status == "denied"


def test_python_is_there_unlisted_for_the_owner_and_a_star(workspace):
    for user in (None, "clerk"):
        assert rows(workspace.run(plan(tool("python", code="1 + 1")), user=user)) == [[2]]
        assert sorted(tools_of(workspace, user).listed) == sorted(TOOLS)


def test_losing_a_grant_loses_the_runs(tmp_path):
    with workspace_in(tmp_path) as before:
        run = before.run(plan(tool("inside", it=1)), user="caller")
        assert before.get_run(run.id, "caller")
    with workspace_in(tmp_path, caller={"tools": ["outside"]}) as after, pytest.raises(NotFound):
        after.get_run(run.id, "caller")


def test_a_configuration_without_tools_keeps_its_digest():
    policy = Policy({}, {"all": Role(tools=("*",))}, {"ann": User(roles=("all",))})
    assert policy.rights("ann").digests == policy.rights(None).digests == {"": "7eee30e880a23488"}


PAY = sql("SELECT person, salary, 1 AS one FROM payroll", "pay", source="ops")


@pytest.mark.parametrize(
    ("given", "personal", "masked", "findings"),
    [
        ("$pay", ["person", "salary", "one"], ["salary"], ["masked_column"]),
        ("Dear $pay.person", ["value"], [], []),
        ("$pay.salary", [], [], ["masked_column"]),
        ("$pay.one", [], [], []),
    ],
)
def test_marks_pass_through_a_tool(workspace, given, personal, masked, findings):
    run = workspace.run(plan(PAY, tool("inside", it=given)), user="clerk")
    assert (run.evidence[1].personal, run.evidence[1].masked, open_findings(run)) == (personal, masked, findings)


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([sql("SELECT 1 AS n", source="vault"), compute("SELECT n FROM q", "x")], "from vault, which may not go"),
        ([tool("private", "q", it=1), tool("python", "x", code="n", n="$q.value")], "from tool:private, which"),
        ([PAY | {"id": "x"}], "from x.person, which holds personal data"),
        ([PAY, tool("python", "x", code="len(n)", n="$pay.person")], "from x.value, which holds personal data"),
    ],
)
def test_what_a_remote_model_may_not_see_a_remote_tool_is_not_given(workspace, steps, why):
    refused = workspace.run(plan(*steps, tool("outside", it="$x")))
    assert refused.status == "denied" and why in refused.reason
    assert workspace.run(plan(*steps, tool("inside", it="$x"))).status == "answered"


def test_a_remote_tool_may_stand_beside_such_data(workspace):
    steps = sql("SELECT 1 AS n", source="vault"), PAY, tool("outside", it="$pay.one")
    assert rows(workspace.run(plan(*steps, compute("SELECT n + value AS total FROM q, t")))) == [[2]]
