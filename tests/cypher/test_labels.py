"""Nodes with several labels, on the embedded engine, which keeps each under one."""

from contextlib import ExitStack

import pytest

from groundplan.core.errors import QueryError

SCRIPT = """
CREATE (a:Person:Customer {name: 'Ann', id: 1, mail: 'a@x'}), (b:Person {name: 'Bob', id: 2}),
  (s:Person:Customer:Spy {name: 'Sy', id: 3}), (f:Firm:Customer {name: 'Fab', id: 'f', staff: 9}),
  (g:Firm {name: 'Gig', staff: 1}), (:A {n: 1}), (:A:B {n: 2}), (:B {n: 3.5}),
  (a)-[:KNOWS]->(s), (s)-[:KNOWS]->(b), (a)-[:KNOWS]->(f)
"""
ROLES = {
    "open": {"tables": ["Person", "Firm", "Customer", "KNOWS", "B"], "mask": ["Customer.mail"]},
    "people": {"tables": ["Person", "Customer"], "rows": {"Customer": "staff IS NULL AND name < 'B'"}},
    "large": {"tables": "*", "rows": {"Customer": "staff > 5"}},
}


@pytest.fixture(scope="module")
def seen(opened):
    roles, users = {name: {"g": grant} for name, grant in ROLES.items()}, {name: {"roles": [name]} for name in ROLES}
    workspace = opened({"g": SCRIPT}, roles=roles, users=users)
    with ExitStack() as stack:
        yield {user: stack.enter_context(workspace._door(user, None)).graph("g") for user in (None, *ROLES)}


@pytest.mark.parametrize(
    ("user", "query", "expected"),
    [
        (None, "MATCH (n:Customer) RETURN n.name", ["Ann", "Fab", "Sy"]),
        (None, "MATCH (n:Customer:Person) WHERE NOT n:Spy RETURN n.id", [1]),
        (None, "MATCH (n:Spy|Firm) RETURN n.name", ["Fab", "Gig", "Sy"]),
        (None, "MATCH (n:A) RETURN n.n", [1, 2]),
        (None, "MATCH (n) WHERE 'B' IN labels(n) RETURN n.n", [2, 3.5]),
        (None, "MATCH (n:Spy) RETURN labels(n)", [["Person", "Customer", "Spy"]]),
        (None, "MATCH (n:Spy) RETURN {a: n, b: keys(n)}", [{"a": {"name": "Sy", "id": 3}, "b": ["name", "id"]}]),
        (None, "MATCH p = (:Customer)-[*2]->() RETURN [n IN nodes(p) | n:Spy]", [[False, True, False]]),
        (None, "MATCH (n:Person) OPTIONAL MATCH (n:Customer)-->(m:Customer) RETURN count(m)", [2]),
        ("open", "MATCH (n:Customer) RETURN n.name", ["Ann", "Fab"]),
        ("open", "MATCH (:Person)-[*]->(m) RETURN m.name", ["Fab"]),
        ("open", "MATCH (n:Person:Customer) RETURN n", [{"name": "Ann", "id": 1, "mail": "***"}]),
        ("open", "MATCH (n:B) RETURN n.n", [3.5]),
        ("people", "MATCH (n) RETURN n.name", ["Ann", "Bob"]),
        ("large", "MATCH (n:Person|Firm) RETURN n.name", ["Bob", "Fab", "Gig"]),
    ],
)
def test_each_is_a_label(seen, user, query, expected):
    assert sorted(cell for (cell,) in seen[user].query(query).rows) == expected


def test_a_label_shows_no_more_than_its_nodes_homes_do(seen):
    customer = seen["people"].catalog()["Customer"]
    assert (customer.column_names, customer.also, customer.filtered) == (["name", "id", "mail"], ("Person",), True)
    assert seen["people"].profile(customer).rows == 1
    assert seen[None].profile(seen[None].catalog()["Customer"]).rows == 3


@pytest.mark.parametrize("query", ["MATCH (n:{}) RETURN 1", "MATCH (n) WHERE '{}' IN labels(n) RETURN 1"])
def test_one_that_is_kept_back_looks_like_none(seen, query):
    said = []
    for name in ("Spy", "Spa"):
        with pytest.raises(QueryError) as error:
            seen["open"].query(query.format(name))
        said.append(str(error.value).replace(name, "?", 1))
    assert said[0] == said[1]
