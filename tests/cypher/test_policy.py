"""What a restricted user gets from a graph, on the real embedded engine and on a model of Neo4j."""

import json
import re
from collections import Counter
from contextlib import ExitStack

import pytest
from cypher_cases import GRANTS, USERS, Queries, canonical, part_for, script, settings, whole_graph
from support import plan

from groundplan.core.errors import ConfigError, Denied, QueryError
from groundplan.core.flow import Marks
from groundplan.core.result import Result
from groundplan.cypher.parse import parse
from groundplan.cypher.results import result_of
from groundplan.cypher.translation import translate
from groundplan.policy.access import Access, Terms
from groundplan.policy.graph.scope import GraphScope
from groundplan.policy.redaction import vault_for
from groundplan.policy.roles import Grant

WHOLE = whole_graph(1)


@pytest.fixture(scope="module")
def workspace(opened):
    """The whole graph, and for its owner a copy of the part that each user may see."""
    stated = settings()
    stated["users"]["lost"] = {"roles": ["north"]}
    copies = {f"of_{user}": script(part_for(user, WHOLE)) for user in "bd"}
    return opened({"g": script(WHOLE), **copies}, g={"personal": ["Person.name"]}, redact=True, **stated)


@pytest.fixture(scope="module")
def door(workspace):
    with ExitStack() as stack:
        yield {user: stack.enter_context(workspace._door(user, None)) for user in (None, "lost", *USERS)}


@pytest.fixture(scope="module")
def seen(door):
    return {user: each.graph("g") for user, each in door.items()}


def short(queries, count):
    return [query for query in (queries() for _ in range(5 * count)) if len(query) < 170][:count]


@pytest.mark.parametrize("user", [None, *USERS])
def test_a_user_gets_what_the_permitted_part_alone_would_give(door, seen, user):
    part, outcomes = part_for(user, WHOLE) if user else WHOLE, Counter()
    for query in short(Queries(f"on ladybug {user}"), 18):
        try:
            found = canonical(seen[user].query(query).rows)
        except (Denied, QueryError):
            outcomes["refused"] += 1
            continue
        outcomes["rows" if found else "none"] += 1
        assert found == canonical(part.run(query)), query
        if user in ("b", "d") and found:
            assert found == canonical(door[None].graph(f"of_{user}").query(query).rows), query
    assert outcomes["rows"] >= 4


@pytest.mark.parametrize("user", USERS)
def test_the_same_holds_of_what_is_written_for_neo4j_where_nodes_have_two_labels(seen, user):
    whole, also = whole_graph(1, doubled=True), {"Person": ("Spy",), "Spy": ("Person",)}
    tables = []
    for table in seen[None].catalog().tables:
        own = (each for each in whole.relationships if each.labels == [table.name])
        ends = sorted({(a, b) for each in own for a in each.start.labels for b in each.end.labels})
        tables.append(
            table.model_copy(update={"dialect": "neo4j", "ends": tuple(ends), "also": also.get(table.name, ())})
        )
    attributes = {"user.region": "north", "user.regions": ["north", "east"]}
    access = Access(tuple(Grant(**GRANTS[role]) for role in USERS[user]), Terms(), attributes)
    outlook = GraphScope("g", seen[None].catalog().holding(tables), access).outlook("neo4j")
    part, answered = part_for(user, whole), 0
    for query in short(Queries(f"on Neo4j {user}"), 40):
        try:
            (statement,) = (found := translate(parse(query), outlook, {})).statements
        except (Denied, QueryError):
            continue
        rows = whole.run(re.sub("\0(.*?)\0", r"$\1", statement.sql), statement.parameters)
        assert canonical(result_of(found, [Result((), rows)], 10**6).rows) == canonical(part.run(query)), query
        answered += bool(rows)
    assert answered >= 8


@pytest.mark.parametrize(
    ("forbidden", "absent", "query"),
    [
        ("Spy", "Spa", "MATCH (n:{}) RETURN n"),
        ("Spy", "Spa", "MATCH (n) WHERE n:{} RETURN n"),
        ("BRIBES", "BRIDES", "MATCH ()-[:{}*]->() RETURN 1"),
        ("pay", "paz", "MATCH (n:Person) RETURN n ORDER BY n.{}"),
        ("pay", "paz", "MATCH (n:Person {{{}: 1}}) RETURN 1"),
        ("pay", "paz", "MATCH (n:Person) RETURN properties(n)['{}']"),
        ("pay", "paz", "MATCH p = (:Person)-[:KNOWS*]->() RETURN [n IN nodes(p) | n {{.{}}}]"),
    ],
)
def test_what_is_kept_back_looks_like_what_is_not_there(seen, forbidden, absent, query):
    said = []
    for name in (forbidden, absent):
        with pytest.raises(QueryError) as error:
            seen["a"].approve(query.format(name))
        said.append(str(error.value).replace(name, "?", 1))
    assert said[0] == said[1]
    assert forbidden not in said[1]


def test_the_catalog_and_profiles_show_only_the_users_part(seen):
    catalog = seen["a"].catalog()
    assert not re.search("Spy|BRIBES", catalog.model_dump_json())
    assert "pay" not in catalog["Person"].column_names
    assert seen["a"].common_values(catalog["Person"], "mail") == ["***"]
    assert not seen["a"].is_discreet("Ask a spy.")
    north = sum(node.labels == ["Person"] for node in part_for("b", WHOLE).nodes)
    assert seen["b"].profile(seen["b"].catalog()["Person"]).rows == north < seen["a"].profile(catalog["Person"]).rows


def test_no_condition_fails_on_what_is_kept_back(seen):
    shown = [each.properties["id"] for each in part_for("b", WHOLE).nodes]
    node = next(at for at in range(7) if at not in shown)
    arrow = next(
        each.properties["id"]
        for each in WHOLE.relationships
        if each.labels == ["WORKS"] and each.start.labels == ["Person"] and each.start.properties["id"] not in shown
    )
    for query in (
        f"MATCH (n:Person) WHERE 1 / (n.id - {node}) = 0 RETURN count(*)",
        f"MATCH (n:Person) MATCH (f:Firm) WHERE 1 / (n.id - {node}) = 0 RETURN count(*)",
        f"MATCH (:Person)-[r:WORKS]->() WITH r WHERE 1 / (r.id - {arrow}) = 0 RETURN count(*)",
        f"MATCH (f:Firm) OPTIONAL MATCH (f)<-[r:WORKS]-(:Person) WHERE 1 / (r.id - {arrow}) = 0 RETURN count(*)",
    ):
        assert seen["b"].query(query).rows
        with pytest.raises(QueryError, match="by zero"):
            seen[None].query(query)
    with pytest.raises(QueryError, match=r"^The query failed\. The workspace's owner can run it to see why\.$"):
        seen["b"].query("MATCH (n:Person) RETURN date(n.name)")


def test_a_missing_attribute_denies_and_no_plan_can_give_one(seen):
    for query in ("MATCH (n:Person) RETURN n", "MATCH (n) RETURN n", "MATCH (:Firm)<-[*]-(:Firm) RETURN 1"):
        with pytest.raises(Denied, match=r"needs the attribute \$user\.region"):
            seen["lost"].query(query, {"user.region": "south"})
    assert seen["lost"].query("MATCH (:Firm)-[:OWNS]->() RETURN count(*)").rows == [(4,)]
    query = "MATCH (n:Person) RETURN DISTINCT n.region"
    assert seen["b"].query(query, {"user.region": "south"}).rows == [("north",)]


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("MATCH (f:Firm) RETURN f.name AS a, f.id AS b", Marks()),
        ("MATCH (f:Firm) WITH f.mail AS m, f RETURN m AS a, [f] AS b", Marks(masked=("a", "b"))),
        ("MATCH (f:Firm) RETURN f.id AS a, count(f.mail) AS b", Marks(misused=("Firm.mail",))),
        ("MATCH (f:Firm {mail: 'x'}) RETURN 1 AS a, $s.c + '!' AS b", Marks(personal=("b",), misused=("Firm.mail",))),
        ("MATCH (f:Firm) RETURN f.mail AS a, count(*) AS b", Marks(masked=("a",), misused=("Firm.mail",))),
        ("MATCH (n:Person) RETURN collect(toUpper(n.name)) AS a, count(n.name) AS b", Marks(personal=("a",))),
        ("MATCH (n:Person)-[:KNOWS]->() RETURN n[$key] AS a, 1 AS b", Marks(("KNOWS",), ("a",), ("a",))),
    ],
)
def test_marks(seen, query, marks):
    assert seen["a"].marks(query, ("a", "b"), {"s.c"}) == marks


def test_an_answer_says_that_it_is_partial(workspace):
    run = workspace.run(plan({"id": "g", "kind": "cypher", "query": "MATCH (n:Person) RETURN count(*) AS n"}), user="b")
    assert run.evidence[0].partial == ["Person"]


def test_personal_properties_reach_a_model_as_tokens(door, workspace):
    vault = vault_for(door["a"], workspace._parts.estate.cache)
    assert re.fullmatch(r"Ask \[PERSONAL_\w+\] at F1", vault.hide("Ask P1 at F1"))
    token = vault.token_for(value := 'O\'Neil "$5" \\')
    steps = [
        {"query": f"MATCH (n {{a: '{token}', b: \"{token}\"}})\nRETURN n"},
        {"args": {"text": [f"Tell 'x' that {token} isn't in"], "code": f"name = '{token}'"}},
        {"query": f"SELECT 'return', '{token}'"},
    ]
    graph, tool, table = json.loads(vault.restore_in_json(json.dumps(steps), has_sql=True))
    assert [
        each.value.value for each in parse(graph["query"]).tree.parts[0].clauses[0].paths[0].nodes[0].properties.entries
    ] == [value] * 2
    assert tool["args"]["text"] == [f"Tell 'x' that {value.replace('$', '$$')} isn't in"]
    assert tool["args"]["code"] == r"""name = 'O\'Neil \"$5\" \\'"""
    assert table["query"] == "SELECT 'return', '{}'".format(value.replace("'", "''"))


def test_the_owner_is_told_of_grants_that_do_not_fit(opened):
    roles = {
        "labelled": {"tables": "*", "labels": ["A"]},
        "endless": {"tables": ["A", "R"]},
        "dotted": {"tables": ["A"], "rows": {"A": "n.x = 1"}},
        "joined": {"tables": "*", "rows": {"A": "EXISTS { (a)-->() }"}},
        "narrow": {"tables": "*"},
    }
    users = {name: {"roles": [name]} for name in roles}
    workspace = opened(
        {"g": "CREATE (a:A {x: 1})-[:R]->(:B {y: 2}), (a)-[:S]->(:C {z: 3})"},
        g={"expose": ["A", "B", "R", "S"]},
        roles={name: {"g": grant} for name, grant in roles.items()},
        users=users,
    )
    said = " ".join(workspace.sources()[0].warnings)
    for words in ("under `tables`", "both of its ends", "Write n.x as x", "cannot follow a relationship"):
        assert words in said
    with workspace._door("labelled", None) as door, pytest.raises(ConfigError, match="under `tables`"):
        door.graph("g").catalog()
    with workspace._door("dotted", None) as door, pytest.raises(Denied, match="not a valid condition"):
        door.graph("g").query("MATCH (a:A) RETURN a")
    for user in (None, "narrow"):
        with workspace._door(user, None) as door:
            assert door.graph("g").query("MATCH ()-[*0..2]-(n) RETURN DISTINCT n ORDER BY n.x").rows == [
                ({"x": 1},),
                ({"y": 2},),
            ]
