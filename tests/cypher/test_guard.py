"""What may run at all."""

import random

import pytest
from cypher_cases import Queries

from groundplan.core.errors import Denied, QueryError, RunError
from groundplan.cypher.parse import parse, references
from groundplan.cypher.parser import parse_statement
from groundplan.cypher.tokens import split, tokenize


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Town {name: 'x'})",
        "MATCH (n) DETACH DELETE n",
        "MATCH (n:Town) SET n.name = 'x' RETURN n",
        "MATCH (n:Town) RETURN n UNION MERGE (m:Town) RETURN m",
        "MATCH (n:Town) WHERE EXISTS { MATCH (n) REMOVE n.name } RETURN n",
        "MATCH (n:Town) FOREACH (x IN [1] | CREATE ())",
        "MATCH (n:!Town) DELETE n",
        "LOAD FROM 'people.csv' RETURN *",
        "WITH 1 AS x LOAD CSV FROM 'people.csv' AS row RETURN row",
        "/* a note */ copy (MATCH (n) RETURN n) TO 'out.csv'",
        "EXPORT DATABASE 'out",
        "ATTACH 'other' AS o (dbtype lbug)",
        "INSTALL json",
        "CALL timeout=0",
        "MATCH (n) CALL { RETURN 1 AS x } RETURN x",
        "MATCH (n) OPTIONAL CALL db.labels() YIELD label RETURN label",
        "USE system MATCH (n) RETURN n",
        "PROFILE MATCH (n) RETURN n",
        "SHOW USERS",
        "RETURN 1; RETURN 2",
        "RETURN apoc.text.join([], '')",
        "RETURN `apoc`.`version`()",
        "RETURN nextval('s')",
        "MATCH (n:Town) RETURN struct_extract(n, 'name')",
    ],
)
def test_refused(graph, query):
    with pytest.raises(Denied):
        graph.approve(query)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (" // nothing\n;", "empty"),
        ("SELECT * FROM people", "This is SQL"),
        ("MATCH (n:Town)\nRETURN n.name,", "line 2, near `MATCH (n:Town) RETURN n.name,`: expected a value"),
        ("MATCH (n:Town {set: 1) RETURN n.create", "expected `}`"),
        ("MATCH (n) WHERE n.name NOT IN ['a'] RETURN n", "NOT goes before"),
        ("MATCH (n:Town) RETURN n.*", "name the properties"),
        ("RETURN 'open", "not closed"),
        ("RETURN 1e0RETURN", "put a space"),
        ("RETURN 1\u200b", "no meaning"),
        ("RETURN '\\ud800'", "no character"),
        ("RETURN '\0'", "not text"),
        ("RETURN {`a\\u0060: 1, b`: 2}", "backslash"),
        ("RETURN " + "9" * 5000, "too large"),
        ("RETURN " + "(" * 5000, "nested too deeply"),
        ("RETURN " + "NOT " * 5000 + "true", "nested too deeply"),
        ("RETURN " + "1 + " * 5000 + "1", "nested too deeply"),
        ("RETURN " + "toInteger(toString(" * 12 + "1" + "))" * 12, "too large once it is written out"),
        ("MATCH (n:Town) RETURN date(n)", "not a node"),
        ("RETURN '" + "x" * 200_000 + "'", "the limit is 200,000"),
    ],
    ids=lambda given: ascii(given[:30]),
)
def test_mistakes_are_named(graph, query, words):
    with pytest.raises(QueryError) as error:
        graph.approve(query)
    assert words in str(error.value)


def test_words_in_strings_comments_and_names_are_not_clauses(graph):
    query = "\ufeffMATCH (load:Town) // DELETE $a\r\nRETURN 'CREATE $b; SET' AS `call`, load.name /* ; */ AS set;"
    assert references(query) == []
    assert graph.query(query).rows == [("CREATE $b; SET", "Tring")]


def test_a_script_is_split_and_its_writes_are_read():
    text = "MERGE (a:A {x: ';'}) ON CREATE SET a.y = 1, a:B ON MATCH SET a += {z: 2};;\n"
    text += "MATCH (a) REMOVE a.y DETACH DELETE a"
    first, second = (parse_statement(text, tokens).parts[0].clauses for tokens in split(text))
    assert (len(first[0].on_create), first[0].on_match[0].adds) == (2, True)
    assert [text[each.start : each.end] for each in second] == ["MATCH (a)", "REMOVE a.y", "DETACH DELETE a"]


def test_a_mangled_query_gets_an_error_of_ours(graph):
    rng, queries, read = random.Random(1), Queries(1), 0
    for _ in range(600):
        query = queries().replace("KNOWS", "KNOWS|OWNS").replace("WORKS", "WORKS_AT").replace("|Spy", "")
        query = query.replace("pay", "age").replace("mail", "name").replace("region", "name").replace(".w", ".years")
        query = query.replace(".id", ".score")
        words = [query[token.start : token.end] for token in tokenize(query)]
        words[rng.randrange(len(words))] = rng.choice([*words, "", "null", "$x", "[]", "{}"])
        try:
            parse(query := " ".join(words))
            read += 1
            graph.columns(query)
        except RunError:
            pass
    assert read > 30
