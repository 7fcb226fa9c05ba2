"""What a role grants beside tables: documents by label, playbooks and retrieval defaults. And tenants."""

import json

import pytest
from support import DEPOTS, cli, database, plan, rows, search, sql, write

from groundplan import GroundplanError, Workspace

PAGES = {
    "plain.md": "Leave rules.",
    "open.md": "---\nlabels: Public\n---\nLeave rules.",
    "both.md": "---\nlabels:\n  - public\n  - HR\n---\nLeave rules.",
    "broken.md": '---\ntitle: a: b\nlabels: ["public", "board"]\n---\nLeave rules.',
    "page.html": '<meta name="Classification" content="public, hr"><p>Leave rules.</p>',
    "hr/filed.txt": "Leave rules.",
    "hr/claims.md": "---\nlabel: public\n---\nLeave rules.",
    "lines.jsonl": '{"id": "a", "text": "Leave rules.", "labels": ["hr"]}\n{"id": "b", "text": "Leave rules."}',
}


def as_user(*roles):
    return {
        "roles": {str(n): role for n, role in enumerate(roles)},
        "users": {"u": {"roles": [*map(str, range(len(roles)))]}},
    }


@pytest.mark.parametrize(
    ("grants", "expected"),
    [
        ([{"labels": "public"}], "open.md"),
        ([{"labels": "hr"}], "a hr/filed.txt"),
        ([{"labels": ["public", "hr"]}], "a both.md hr/claims.md hr/filed.txt open.md page.html"),
        ([{"labels": "public"}, {"labels": "hr"}], "a hr/filed.txt open.md"),
        ([{"labels": "hr", "documents": "hr/**"}], "hr/filed.txt"),
        ([{"labels": "hr", "documents": "*"}, {"documents": "plain.md"}], "a hr/filed.txt plain.md"),
    ],
)
def test_a_document_shows_if_one_role_has_all_its_labels(configured, tmp_path, grants, expected):
    source = {"url": str(write(tmp_path / "docs", PAGES)), "labels": {"HR": "hr"}}
    workspace = configured(sources={"docs": source}, **as_user(*({"docs": grant} for grant in grants)))
    assert sorted(each.document for each in workspace.search("leave", 20, "u")) == expected.split()
    assert workspace.sources("u")[0].documents.documents == len(expected.split())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "---\ntitle: Leave: rules\nLabels:\n  - hr\n  - public\n---\nLeave rules."),
        ("a.md", "---\nlabel: hr\nlabel: public\n---\nLeave rules."),
        ("a.md", '+++\ntitle = "Leave"\nlabels = [\n  "hr",\n  "public",\n]\n+++\nLeave rules.'),
        ("a.html", '<meta name="label" content="hr"><meta name="Label" content="public"><p>Leave rules.</p>'),
        ("a.jsonl", '{"id": 1, "text": "Leave rules.", "label": "public", "metadata": {"Labels": ["hr"]}}'),
    ],
)
def test_no_label_is_lost_however_it_is_written(library, name, content):
    roles = {"some": {"docs": {"labels": "public"}}, "all": {"docs": {"labels": ["public", "hr"]}}}
    workspace = library({name: content}, roles=roles, users={role: {"roles": role} for role in roles})
    assert [len(workspace.search("leave", user=user)) for user in roles] == [0, 1]


def test_a_label_that_cannot_be_read_keeps_its_document_from_grants_by_label(library):
    page = "---\nlabel: public\nclassification: {level: board}\n---\nLeave rules."
    assert library({"a.md": page}, **as_user({"docs": {"labels": "public"}})).search("leave", user="u") == []


def test_the_owner_is_told_of_paths_and_grants_that_match_nothing(configured, tmp_path):
    source = {"url": str(write(tmp_path / "docs", PAGES)), "labels": {"hr": ["hr", "rh/**"]}}
    workspace = configured(
        sources={"docs": source}, **as_user({"docs": {"labels": "hr"}}, {"docs": {"labels": "pubic"}})
    )
    (found,) = workspace.sources()
    assert found.warnings == ("The role 1 is granted paths or labels that no document has.",)
    assert ("rh/**" in found.documents.notices, "hr" in found.documents.notices) == (True, False)


def test_emptying_a_grants_documents_withdraws_its_runs(library):
    grant = {"labels": "public", "tables": "t"}
    before = library({"a.md": PAGES["open.md"]}, **as_user({"docs": grant}))
    before.run(plan(search("leave")), user="u")
    after = library({}, **as_user({"docs": grant | {"documents": []}}))
    assert (len(before.runs("u")), after.runs("u")) == (1, [])


def test_a_new_label_takes_effect_at_once_and_the_answer_says_what_was_searched(library, tmp_path):
    workspace = library({"a.md": PAGES["open.md"]}, **as_user({"docs": {"labels": "public"}}))
    run = workspace.run(plan(search("leave rules")), user="u")
    assert run.answer.text.endswith("This answer covers only the documents in docs that u may see.")
    write(tmp_path / "docs", {"a.md": PAGES["both.md"]})
    assert workspace.search("leave", user="u") == []


def test_retrieval_defaults_fill_in_what_a_search_does_not_say(configured, tmp_path):
    sources = {name: str(write(tmp_path / name, {f"{n}.md": f"Leave rule {n}." for n in range(9)})) for name in "ab"}
    grants = {name: {"documents": "*"} for name in sources}
    roles = grants | {"retrieval": {"k": 2, "sources": "b"}}, {"retrieval": {"k": 7, "depth": "keyword"}}
    workspace = configured(sources=sources, **as_user(*roles))
    assert [each.source for each in workspace.search("leave", user="u")] == ["b", "b"]
    assert (len(workspace.search("leave")), len(workspace.search("leave", 5, "u"))) == (5, 5)
    run = workspace.run(plan(search("leave"), search("leave", id="said", k=5, source="a")), user="u")
    assert [(step.k, step.depth) for step in run.plans[0].steps] == [(2, "keyword"), (5, "keyword")]
    assert {each.step: each.source for each in run.evidence} == {"found": "b", "said": "a"}
    assert workspace.plan("What is the leave rule?", "u").steps[0].k == 2


@pytest.mark.parametrize(
    ("roles", "usable"),
    [
        ([{}], "ab"),
        ([{"playbooks": ["a"]}], "a"),
        ([{"playbooks": None}], ""),
        ([{"playbooks": "*"}], "ab"),
        ([{}, {"playbooks": "b"}], "b"),
    ],
)
def test_a_role_that_lists_playbooks_gives_only_those(configured, tmp_path, roles, usable):
    asks = {"a": "How many depots are there?", "b": "What is the heaviest shipment?"}
    books = {name: {"name": name, "asks": [ask], **plan(sql("SELECT 1 FROM depots"))} for name, ask in asks.items()}
    write(tmp_path / "books", {f"{name}.json": json.dumps(book) for name, book in books.items()})
    sources = {"tools": str(database(tmp_path / "ops.sqlite", DEPOTS))}  # a source may have the name of a field
    policy = as_user(*({"tools": {"tables": "*"}, **role} for role in roles))
    workspace = configured(sources=sources, playbooks="books", **policy)
    assert "".join(name for name, ask in asks.items() if workspace.ask(ask, "u").planner == "playbook") == usable
    assert "".join(name for name, book in books.items() if workspace.run(book, user="u").status != "denied") == usable


def test_a_withheld_archive_is_not_named_but_the_answer_says_that_it_is_partial(configured, tmp_path):
    path = database(tmp_path / "ops.sqlite", DEPOTS + "CREATE TABLE SECRET_old AS SELECT * FROM shipments;")
    source = {"url": str(path), "tables": {"shipments": {"archive": "SECRET_old"}}}
    workspace = configured(sources={"ops": source}, **as_user({"ops": {"tables": "shipments"}}))
    run = workspace.run(plan(sql("SELECT COUNT(*) FROM shipments")), user="u")
    assert "only the rows of shipments that u may see" in run.answer.text and "SECRET" not in repr(run)


def test_rows_that_differ_only_in_a_hidden_column_are_not_repaired_away(configured, tmp_path):
    lines = ", ".join(f"('R{n // 2}', {n // 2}, {n % 2})" for n in range(40))
    script = f"CREATE TABLE pay (pay_ref TEXT, amount INTEGER, half INTEGER); INSERT INTO pay VALUES {lines};"
    sources = {"db": str(database(tmp_path / "db.sqlite", script))}
    workspace = configured(sources=sources, **as_user({"db": {"tables": "*", "hide": "pay.half"}}))
    run = workspace.run(plan(sql("SELECT SUM(amount) FROM pay")), user="u")
    assert (rows(run), run.status, run.replans) == ([[380]], "qualified", [])


def test_a_digest_of_access_stays_what_stored_runs_hold(configured, depots_file):
    grant = {"tables": "depots", "rows": {"depots": "true"}, "mask": "depots.name"}
    workspace = configured(sources={"ops": str(depots_file)}, **as_user({"ops": grant}))
    assert workspace._parts.estate.policy.rights("u").digests == {"": "e09a75fefe88cf9a", "ops": "c645e233faeb649c"}


@pytest.fixture
def tenants(tmp_path):
    def tenant(name):
        database(tmp_path / f"{name}.sqlite", f"CREATE TABLE t (owner TEXT); INSERT INTO t VALUES ('{name}-row');")
        write(tmp_path / name, {"page.md": f"Leave at {name}-page."})
        return {"sources": {"db": f"{name}.sqlite", "docs": name}, **as_user({"db": {"tables": "*"}})}

    unset = {"sources": {"db": "${NOT_SET_ANYWHERE}"}}
    entries = {"acme": tenant("acme") | {"limits": {"seconds": 5}}, "bolt": tenant("bolt"), "idle": unset}
    config = {"embedder": None, "reranker": None, "limits": {"rows": 1}, "tenants": entries}
    return write(tmp_path, {"groundplan.yaml": json.dumps(config)})


def test_tenants_share_nothing(tenants):
    with Workspace.load(tenants, tenant="acme") as acme, Workspace.load(tenants, tenant="bolt") as bolt:
        for name, workspace in (("acme", acme), ("bolt", bolt)):
            assert rows(workspace.run(plan(sql("SELECT * FROM t")), user="u")) == [[f"{name}-row"]]
            assert workspace.sources("u")[0].profiles["t"].columns["owner"].low == f"{name}-row"
            assert [each.text for each in workspace.search("leave")] == [f"page\n\nLeave at {name}-page."]
        (run,) = acme.runs()
        with pytest.raises(GroundplanError, match="There is no run"):
            bolt.get_run(run.id, "u")
        assert acme.run(plan(sql("SELECT 1 UNION SELECT 2"))).evidence[0].truncated  # the shared limit holds
    state = {path: path.read_bytes() for path in (tenants / ".groundplan").rglob("*") if path.is_file()}
    assert {path.relative_to(tenants).parts[1:3] for path, data in state.items() if b"acme-" in data} == {
        ("tenants", "acme")
    }


def test_the_command_line_takes_a_tenant(tenants):
    assert "acme-row" in cli("sources", "--tenant", "acme", "--as", "u", cwd=tenants).stdout
    assert "bolt-page" in cli("search", "leave", cwd=tenants, GROUNDPLAN_TENANT="bolt").stdout
    assert "Choose one with --tenant" in cli("runs", cwd=tenants).stderr
    assert "no SOURCE" in cli("sources", "acme.sqlite", "--tenant", "bolt", cwd=tenants).stderr


@pytest.mark.parametrize(
    ("config", "tenant", "reason"),
    [
        ({"tenants": {"a": {}}}, "../a", "has no tenant"),
        ({}, "a", "has no tenant"),
        ({"tenants": {"../a": {}}}, "../a", "lower-case letters"),
        ({"tenants": {"a": {}}, "sources": {}}, "a", "share no sources"),
        ({"tenants": {"a": {"tenants": {}}}}, "a", "tenants of its own"),
        ({"tenants": {"a": {"sourcse": {}}}}, "a", "(?s)The tenant a in.*Did you mean sources"),
    ],
)
def test_a_wrong_tenant_is_an_error(tmp_path, config, tenant, reason):
    with pytest.raises(GroundplanError, match=reason):
        Workspace.load(write(tmp_path, {"groundplan.yaml": json.dumps(config)}), tenant=tenant)
