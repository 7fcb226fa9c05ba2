"""Neo4j's own driver, in a worker, against tests/bolt.py."""

import re
import ssl
import subprocess
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from bolt import PASSWORD, BoltServer, Failure, Structure, node

from groundplan.core.errors import ConfigError, Denied, LimitError, QueryError, SourceError, Unavailable
from groundplan.sources.address import Address
from groundplan.sources.graph.neo4j import engine, schema


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_query_only_reads_has_a_deadline_and_is_rolled_back(server, opened, scheme):
    query = "MATCH (d:Depot) WHERE d.opened > \0as_of\0 AND d.bays IN \0a step.b`c\0 RETURN d.name AS name, d.opened"
    values = {"as_of": date(2021, 1, 1), "a step.b`c": [Decimal(2), Decimal(4)]}
    result = opened(server.url(scheme)).ask(query, seconds=7, **values)
    assert (result.rows, result.types) == ([("Brigg", date(2023, 6, 1))], ("VARCHAR", "DATE"))
    ((begin,),) = server.sent("BEGIN")
    assert (begin["mode"], begin["db"], begin["tx_timeout"]) == ("r", "fleet", 7000)
    assert server.sent("ROLLBACK") and not server.sent("COMMIT") and not server.sent("TELEMETRY")
    assert bool(server.sent("ROUTE")) == (scheme == "neo4j")


@pytest.mark.parametrize(("limit", "sent", "truncated"), [(5, 6, True), (2999, 3000, True), (3000, 3000, False)])
def test_only_one_row_past_the_limit_is_fetched(server, opened, limit, sent, truncated):
    result = opened(server.url()).ask("UNWIND range(1, 3000) AS n RETURN n", rows=limit)
    assert (len(result.rows), result.truncated, server.records_sent) == (limit, truncated, sent)


ASTON, BRIGG = node(1, ["Depot"], name="Aston", since=date(2020, 3, 1)), node(2, ["Depot"], name="Brigg")
PLAIN_ASTON = {"name": "Aston", "since": date(2020, 3, 1)}
VALUES = [
    (ASTON, PLAIN_ASTON, "STRUCT("),
    ([ASTON], [PLAIN_ASTON], "STRUCT("),
    (Structure("R", [9, 1, 2, "ROAD", {"km": 3}, "r9", "n1", "n2"]), {"km": 3}, "STRUCT("),
    (
        Structure("P", [[ASTON, BRIGG], [Structure("r", [9, "ROAD", {"km": 3}, "r9"])], [1, 1]]),
        {"nodes": [PLAIN_ASTON, {"name": "Brigg", "since": None}], "relationships": [{"km": 3}]},
        "STRUCT(",
    ),
    (Structure("d", [86_400, 123_456_000]), datetime(1970, 1, 2, 0, 0, 0, 123_456), "TIMESTAMP"),
    (Structure("I", [3600, 0, 7200]), datetime(1970, 1, 1, 1, tzinfo=UTC), "TIMESTAMP WITH TIME ZONE"),
    (Structure("i", [3600, 0, "Asia/Tokyo"]), datetime(1970, 1, 1, 1, tzinfo=UTC), "TIMESTAMP WITH TIME ZONE"),
    (Structure("t", [3600 * 10**9]), time(1), "TIME"),
    (Structure("T", [3600 * 10**9, 7200]), "01:00:00+02:00", "VARCHAR"),
    (Structure("E", [14, 2, 30, 500_000_000]), "14 months 2 days 30.5 seconds", "INTERVAL"),
    (Structure("E", [0, 0, -2, 500_000_000]), "-1.5 seconds", "INTERVAL"),
    (Structure("X", [4326, -1.5, 52.0]), {"longitude": -1.5, "latitude": 52.0}, "STRUCT("),
    (Structure("Y", [9157, 1.0, 2.0, 3.0]), {"x": 1.0, "y": 2.0, "z": 3.0}, "STRUCT("),
    (["a", None], ["a", None], "VARCHAR[]"),
    ([1, 2.5], [1, 2.5], "DOUBLE[]"),
    ([1, "a"], ["1", "a"], "VARCHAR[]"),
    (float("nan"), None, '"NULL"'),
    (b"\1", b"\1", "BLOB"),
]


def test_values_are_made_plain(server, opened):
    sent, plain, types = zip(*VALUES, strict=True)
    server.on_query = lambda query: ([f"c{at}" for at in range(len(sent))], [sent])
    result = opened(server.url()).ask()
    assert (result.rows, tuple(re.sub(r"(?<=\().*", "", kind) for kind in result.types)) == ([plain], types)


def test_a_date_that_python_cannot_hold_is_an_error_with_a_way_out(server, opened):
    server.on_query = lambda query: (["day"], [[Structure("D", [10**8])]])
    with pytest.raises(QueryError, match="toString"):
        opened(server.url()).ask()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("ClientError.Statement.SyntaxError", QueryError),
        ("ClientError.Statement.ArithmeticError", QueryError),
        ("DatabaseError.Statement.ExecutionFailed", QueryError),
        ("ClientError.Statement.AccessMode", Denied),
        ("ClientError.Security.Forbidden", Denied),
        ("ClientError.Transaction.TransactionTimedOutClientConfiguration", LimitError),
        ("ClientError.Transaction.TransactionTimedOut", LimitError),
        ("TransientError.General.MemoryPoolOutOfMemoryError", LimitError),
        ("TransientError.General.DatabaseUnavailable", Unavailable),
        ("ClientError.Transaction.Terminated", SourceError),
        ("ClientError.Security.CredentialsExpired", SourceError),
        ("DatabaseError.General.UnknownError", SourceError),
    ],
)
def test_a_failure_is_classed_by_who_acts_and_the_driver_does_not_try_again(server, opened, code, kind):
    def fail(query):
        if query == "RETURN 1":
            raise Failure(f"Neo.{code}", f"Not with {PASSWORD} for 'reader'")

    server.on_query = fail
    with pytest.raises(kind) as caught:
        opened(server.url()).ask()
    assert type(caught.value) is kind and [query for query, *_ in server.sent("RUN")].count("RETURN 1") == 1
    assert PASSWORD not in str(caught.value) and "reader" not in str(caught.value)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
@pytest.mark.parametrize(("wrong", "said"), [({"password": "guess"}, "unauthorized"), ({"database": "x"}, "not found")])
def test_a_wrong_password_or_database_will_not_pass(server, opened, scheme, wrong, said):
    with pytest.raises(SourceError, match=said) as caught:
        opened(server.url(scheme, **wrong)).look()
    assert not isinstance(caught.value, Unavailable)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_dies_and_comes_back(server, opened, scheme):
    graph = opened(server.url(scheme))
    server.on_query = lambda query: server.stop()
    for _ in ("during the query", "before it"):
        with pytest.raises(Unavailable, match="The source fleet cannot be reached"):
            graph.ask()
    server.on_query = lambda query: None
    for _ in ("after an error", "unnoticed"):
        server.start()
        assert graph.ask().rows == [(1,)]
        server.stop()


@pytest.mark.parametrize("was_connected", [False, True])
def test_a_silent_server_is_unavailable_and_not_slow(server, opened, was_connected):
    graph = opened(server.url())
    if was_connected:
        graph.ask()
    server.is_silent = True
    with pytest.raises(Unavailable):
        graph.ask(seconds=0.01)


def test_a_server_that_hangs_during_a_query_is_unavailable_too(server, opened, monkeypatch):
    (graph := opened(server.url())).ask()
    monkeypatch.setattr("groundplan.sources.graph.neo4j._PATIENCE", 0.01)
    monkeypatch.setattr("groundplan.sources.pool._GRACE_SECONDS", 0.5)
    server.on_query = lambda query: setattr(server, "is_silent", True)
    with pytest.raises(Unavailable):
        graph.ask(seconds=0.01)


def test_tls_needs_a_trusted_certificate_unless_the_scheme_says_otherwise(opened, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = BoltServer("RETURN 1", tls)
    try:
        for routing in ("bolt", "neo4j"):
            with pytest.raises(SourceError, match=r"not trusted.*\+ssc") as caught:
                opened(server.url(f"{routing}+s")).ask()
            assert not isinstance(caught.value, Unavailable) and not server.sent("LOGON")
        for routing in ("bolt", "neo4j"):
            assert opened(server.url(f"{routing}+ssc")).ask().rows == [(1,)]
    finally:
        server.stop()


def test_the_schema_is_read_for_each_run_unless_it_has_an_age(server, opened):
    def passes():
        return sum(query == schema.NODES for query, *_ in server.sent("RUN"))

    fresh, aged = opened(server.url()), opened(server.url(), profile_age="9999 weeks")
    assert fresh.look()[0] != fresh.look()[0] and passes() == 2
    assert aged.look() == aged.look() and passes() == 3
    assert aged.database.data_version() is None
    server.execute("ALTER TABLE Van ADD seats INT64")
    assert aged.look()[1]["Van"].column_names == ["plate", "seats"]
    assert aged.look()[1]["BASED_AT"].ends == (("Van", "Depot"),)


@pytest.mark.parametrize(
    ("text", "whole", "real", "texts", "moment"),
    [
        ("String", "Long", "Double", "StringArray", "DateTime"),
        ("STRING NOT NULL", "INTEGER NOT NULL", "FLOAT", "LIST<STRING NOT NULL> NOT NULL", "ZONED DATETIME NOT NULL"),
    ],
)
def test_the_catalog_in_the_type_names_of_cypher_5_and_25(text, whole, real, texts, moment):
    nodes = [
        (["Person"], "age", [whole]),
        (["Person"], "zip", [text, whole]),
        (["Driver", "Person"], "age", [real]),
        (["Driver", "Person"], "tags", [texts]),
        (["Firm"], None, None),
        ([], "stray", [text]),
    ]
    types = [(":`KNOWS`", "since", [moment]), (":`a `b`", None, None), (":`LOOSE`", None, None)]
    ends = [("KNOWS", ["Person"], ["Person"]), ("KNOWS", ["Firm"], ["Firm"]), ("a `b", ["Driver", "Person"], ["Firm"])]
    catalog = schema.catalog_of(nodes, types, [*ends, ("LOOSE", [], [])])
    assert {t.name: ({c.name: c.type for c in t.columns}, t.also, t.ends) for t in catalog.tables} == {
        "Driver": ({"age": "DOUBLE", "tags": "VARCHAR[]"}, ("Person",), ()),
        "Firm": ({}, (), ()),
        "Person": ({"age": "DOUBLE", "tags": "VARCHAR[]", "zip": "VARIANT"}, ("Driver",), ()),
        "KNOWS": ({"since": "TIMESTAMP WITH TIME ZONE"}, (), (("Firm", "Firm"), ("Person", "Person"))),
        "a `b": ({}, (), (("Driver", "Firm"), ("Person", "Firm"))),
    }
    assert "zip holds values of several types (BIGINT and VARCHAR)" in catalog["Person"].notices[0]


def test_names_that_a_grant_could_not_tell_apart_cannot_be_read():
    nodes = [(["Owner"], None, None), (["Van"], None, None)]
    catalog = schema.catalog_of(nodes, [(":`OWNER`", None, None)], [("OWNER", ["Van"], ["Owner"])])
    assert [table.name for table in catalog.tables if table.problem] == ["Owner", "OWNER"]


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("bolt+routing://u:hush@127.0.0.1:1", "must begin with one of"),
        ("neo4j://u:hush@/fleet", "names no host"),
        ("bolt://127.0.0.1:1?policy=eu", "cannot have the parameter policy"),
        ("neo4j://127.0.0.1:1?password=hush", "cannot have the parameter password"),
    ],
)
def test_a_url_that_the_driver_would_misread_is_refused(opened, url, said):
    with pytest.raises(ConfigError, match=said) as caught:
        opened(url)
    assert "hush" not in str(caught.value)


def test_a_source_is_named_after_its_database():
    assert [Address(url).name for url in ("neo4j+s://host/fleet", "bolt://host:7687")] == ["fleet", "neo4j"]


def test_a_url_is_written_to_a_configuration_without_its_password():
    assert Address("neo4j+s://me:hush@host/fleet").with_secrets_as("KEY") == "neo4j+s://me:${KEY}@host/fleet"


def test_without_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "neo4j", None)
    with pytest.raises(SourceError, match=r"needs the extra `neo4j`: pip install"):
        engine.names({"name": "fleet", "url": Address(server.url()).url, "secrets": [], "home": ""}, 1)
