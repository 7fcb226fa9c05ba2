"""A server on loopback that speaks Bolt 5.4, for Neo4j's own driver to talk to. It is not Neo4j.

ladybug answers its queries. The schema procedures are answered from ladybug's tables, in the shapes that Neo4j gives.
"""

import os
import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta

import ladybug
import neo4j
from sqlalchemy import make_url

_REQUESTS = {0x01: "HELLO", 0x02: "GOODBYE", 0x0F: "RESET", 0x10: "RUN", 0x11: "BEGIN", 0x12: "COMMIT"}
_REQUESTS |= {0x13: "ROLLBACK", 0x2F: "DISCARD", 0x3F: "PULL", 0x54: "TELEMETRY", 0x66: "ROUTE", 0x6A: "LOGON"}
_SUCCESS, _RECORD, _IGNORED, _FAILURE = 0x70, 0x71, 0x7E, 0x7F
_JAVA_NAMES = {"STRING": "String", "INT64": "Long", "DOUBLE": "Double", "BOOL": "Boolean", "DATE": "Date"}
_FOR_LADYBUG = {
    r"\btype\(": "label(",
    r"\blabels\((\w+)\)": r"[label(\1)]",
    r"NOT \((\w+):`(\w+)`\)": r"label(\1) <> '\2'",
    r"all\((\w+) IN \[(label\(\w+\))\] WHERE \1 IN ": r"(\2 IN ",
    r"\(null\)": "(cast(null AS INT64))",
}
_EPOCH = date(1970, 1, 1)
USER, PASSWORD, DATABASE = "reader", "s3cret/pa55", "fleet"
REAL = os.environ.get("GROUNDPLAN_TEST_NEO4J")
"""The URL of an empty database on a real server, for those who have one."""


@dataclass
class Structure:
    tag: int | str
    fields: list


class Failure(Exception):
    """With one of Neo4j's status codes, and a message."""


def pack(value):
    match value:
        case None:
            return b"\xc0"
        case bool():
            return b"\xc3" if value else b"\xc2"
        case int():
            return b"\xcb" + struct.pack(">q", value)
        case float():
            return b"\xc1" + struct.pack(">d", value)
        case str():
            return b"\xd2" + struct.pack(">I", len(value.encode())) + value.encode()
        case bytes():
            return b"\xce" + struct.pack(">I", len(value)) + value
        case list() | tuple():
            return b"\xd6" + struct.pack(">I", len(value)) + b"".join(map(pack, value))
        case dict():
            return b"\xda" + struct.pack(">I", len(value)) + b"".join(pack(k) + pack(v) for k, v in value.items())
        case date():
            return pack(Structure("D", [(value - _EPOCH).days]))
        case Structure(tag, fields):
            return bytes([0xB0 + len(fields), ord(tag) if isinstance(tag, str) else tag]) + b"".join(map(pack, fields))
    return pack(int(value))  # ladybug adds whole numbers up as a Decimal


def unpack(stream):
    def take(size):
        return bytes(next(stream) for _ in range(size))

    marker = next(stream)
    if marker < 0x80 or marker >= 0xF0:
        return marker - 256 * (marker >= 0xF0)
    if marker == 0xC1:
        return struct.unpack(">d", take(8))[0]
    if 0xC0 <= marker <= 0xC3:
        return {0xC0: None, 0xC2: False, 0xC3: True}[marker]
    if 0xC8 <= marker <= 0xCB:
        return int.from_bytes(take(1 << (marker & 3)), signed=True)
    if marker < 0xC0:
        kind, size = (marker >> 4) - 8, marker & 15
    else:
        kind, size = (marker - 0xD0) // 4, int.from_bytes(take(1 << (marker & 3)))
    if kind == 0:
        return take(size).decode()
    if kind == 1:
        return [unpack(stream) for _ in range(size)]
    if kind == 2:
        return {unpack(stream): unpack(stream) for _ in range(size)}
    tag, fields = next(stream), [unpack(stream) for _ in range(size)]
    return _EPOCH + timedelta(fields[0]) if tag == ord("D") else Structure(tag, fields)


class BoltServer:
    """`script` is in ladybug's Cypher, with a serial key `_key` that is kept from clients."""

    def __init__(self, script, tls=None):
        self._graph = ladybug.Connection(ladybug.Database(buffer_pool_size=64 << 20, max_db_size=1 << 30), 1)
        self._tls, self._lock, self._sockets, self.port = tls, threading.Lock(), [], 0
        self.requests, self.records_sent = [], 0
        self.on_query = lambda query: None
        """May raise a Failure, stop the server, or give the columns and rows to answer with."""
        self.is_silent = False
        self.execute(script)
        self.start()

    def url(self, scheme="bolt", password=PASSWORD, database=DATABASE):
        return f"{scheme}://{USER}:{password.replace('/', '%2F')}@127.0.0.1:{self.port}/{database}"

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._sockets.append(listener)
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def stop(self):
        sockets, self._sockets = self._sockets, []  # at once, since it may be started again before these are closed
        for each in sockets:
            with suppress(OSError), each:
                each.shutdown(socket.SHUT_RDWR)

    def sent(self, name):
        """The fields of each request of that kind."""
        return [fields for kind, fields in self.requests if kind == name]

    def execute(self, query, parameters=None):
        with self._lock:
            found = self._graph.execute(query, parameters or {})
            found = found[-1] if isinstance(found, list) else found
            return found.get_column_names(), found.get_all()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(listener.accept()[0],), daemon=True).start()

    def _serve(self, client):
        with suppress(OSError, EOFError):
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
            self._sockets.append(client)
            with client, client.makefile("rb") as reader:
                assert reader.read(20)[:4] in (b"\x60\x60\xb0\x17", b"")
                client.sendall(b"" if self.is_silent else b"\0\0\4\5")
                self._converse(client, reader)

    def _converse(self, client, reader):
        pending, has_failed = [], False
        while (name := _REQUESTS[(request := _message(reader)).tag]) != "GOODBYE":
            self.requests.append((name, request.fields))
            has_failed &= name != "RESET"
            try:
                replies = [(_IGNORED,)] if has_failed else self._replies(name, request.fields, pending)
            except Failure as failure:
                has_failed, replies = True, [(_FAILURE, dict(zip(("code", "message"), failure.args, strict=True)))]
            if not self.is_silent:
                client.sendall(b"".join(_chunked(pack(Structure(tag, fields))) for tag, *fields in replies))

    def _replies(self, name, fields, pending):
        records, summary = [], {}
        if name in ("BEGIN", "ROUTE") and fields[-1].get("db", DATABASE) != DATABASE:
            raise Failure("Neo.ClientError.Database.DatabaseNotFound", f"Graph not found: {fields[-1]['db']}")
        if name == "HELLO":
            summary = {"server": "Neo4j/5.26.0", "connection_id": "bolt-1", "hints": {"telemetry.enabled": True}}
        elif name == "LOGON" and (fields[0].get("principal"), fields[0].get("credentials")) != (USER, PASSWORD):
            raise Failure(
                "Neo.ClientError.Security.Unauthorized", "The client is unauthorized due to authentication failure."
            )
        elif name == "ROUTE":
            servers = [{"addresses": [f"127.0.0.1:{self.port}"], "role": role} for role in ("ROUTE", "READ", "WRITE")]
            summary = {"rt": {"ttl": 300, "db": DATABASE, "servers": servers}}
        elif name == "RUN":
            if fields[0].startswith("CREATE") and self.sent("BEGIN")[-1][0].get("mode") == "r":
                raise Failure("Neo.ClientError.Statement.AccessMode", "Writing in read access mode not allowed.")
            columns, pending[:] = self.on_query(fields[0]) or self._answer(fields[0], fields[1])
            summary = {"fields": columns, "qid": 0}
        elif name == "PULL":
            count = len(pending) if fields[0]["n"] < 0 else fields[0]["n"]
            records, pending[:] = pending[:count], pending[count:]
            self.records_sent += len(records)
            summary = {"has_more": True} if pending else {"type": "r", "db": DATABASE}
        return [*((_RECORD, record) for record in records), (_SUCCESS, summary)]

    def _answer(self, query, parameters):
        if query.startswith("CALL db."):
            return self._procedure(query.removeprefix("CALL db.").partition("(")[0])
        for theirs, ours in _FOR_LADYBUG.items():
            query = re.sub(theirs, ours, query)
        try:
            columns, found = self.execute(query, parameters)
        except RuntimeError as error:
            raise Failure("Neo.ClientError.Statement.SyntaxError", str(error)) from None
        return columns, [list(map(_as_neo4j, row)) for row in found]

    def _procedure(self, name):
        tables = {"NODE": {}, "REL": {}}
        for table, kind in self.execute("CALL show_tables() RETURN name, type")[1]:
            described = self.execute(f"CALL table_info('{table}') RETURN name, type")[1]
            tables[kind][table] = [(key, [_JAVA_NAMES[of]]) for key, of in described if key != "_key"] or [(None, None)]
        nodes = [[[label], *each] for label, own in tables["NODE"].items() for each in own]
        types = [[f":`{kind}`", *each] for kind, own in tables["REL"].items() for each in own]
        return {
            "labels": (["label"], [[label] for label in tables["NODE"]]),
            "relationshipTypes": (["relationshipType"], [[kind] for kind in tables["REL"]]),
            "propertyKeys": (["propertyKey"], [[key] for key in {row[1] for row in nodes + types} - {None}]),
            "schema.nodeTypeProperties": (["nodeLabels", "propertyName", "propertyTypes"], nodes),
            "schema.relTypeProperties": (["relType", "propertyName", "propertyTypes"], types),
        }[name]


@contextmanager
def on_real_server(script):
    """Its URL, while the database holds what the script creates."""
    url = make_url(REAL)
    address = f"{url.drivername}://{url.host}:{url.port or 7687}"
    with (
        neo4j.GraphDatabase.driver(address, auth=(url.username, url.password), telemetry_disabled=True) as driver,
        driver.session(database=url.database) as session,
    ):
        assert not session.run("MATCH (n) RETURN count(n)").single()[0], "The database must be empty."
        try:
            for statement in filter(str.strip, script.split(";")):
                session.run(statement).consume()
            yield REAL
        finally:
            session.run("MATCH (n) DETACH DELETE n").consume()


def node(number, labels, **properties):
    return Structure("N", [number, labels, properties, f"4:db:{number}"])


def _as_neo4j(value):
    if isinstance(value, list):
        return list(map(_as_neo4j, value))
    if not isinstance(value, dict) or "_LABEL" not in value:
        return value
    own = {key: item for key, item in value.items() if not key.startswith("_") and item is not None}
    number = value["_ID"]["table"] << 32 | value["_ID"]["offset"]
    if "_SRC" not in value:
        return node(number, [value["_LABEL"]], **own)
    ends = [value[end]["table"] << 32 | value[end]["offset"] for end in ("_SRC", "_DST")]
    return Structure("R", [number, *ends, value["_LABEL"], own, f"5:db:{number}", *(f"4:db:{end}" for end in ends)])


def _message(reader):
    data = b""
    while len(header := reader.read(2)) == 2:
        if size := int.from_bytes(header):
            data += reader.read(size)
        elif data:
            return unpack(iter(data))
    raise EOFError


def _chunked(data):
    parts = (data[at : at + 0xFFFF] for at in range(0, len(data), 0xFFFF))
    return b"".join(len(part).to_bytes(2) + part for part in parts) + b"\0\0"
