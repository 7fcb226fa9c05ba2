"""What is refused before it reaches a route."""

import socket

import pytest
from offices import configure, me, refused
from serving import served

from groundplan.interfaces.http import bodies, rates

JSON = {"Content-Type": "application/json"}
LINK = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}
ROUTES = ["/v1/run", "/v1/session", "/mcp"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(configure(tmp_path_factory.mktemp("guards"), server={"hosts": "Plans.example", "upload_mb": 2})) as it:
        yield it


def raw(client, text):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(text.replace("\n", "\r\n").encode())
        return int(connection.recv(100).split()[1])


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost"])
def test_a_foreign_host_is_refused(client, host):
    for path in ("/", "/healthz", "/v1/me", "/mcp"):
        assert refused(client.get(path, headers={"Host": host})) == (403, "foreign_host")


@pytest.mark.parametrize("host", ["localhost:1", "[::1]:8765", "192.0.2.1", "PLANS.example:443", "plans.example."])
def test_its_own_names_and_bare_addresses_pass(client, host):
    assert client.get("/healthz", headers={"Host": host}).status_code == 200


def test_a_proxy_that_adds_no_header_is_told_by_its_protocol(client):
    assert [raw(client, f"GET /v1/me HTTP/{each}\nHost: localhost\n\n") for each in ("1.0", "1.1")] == [403, 200]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "https://plans.example:8443"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        LINK | {"Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_sites_page_is_refused(client, headers):
    for method, path in [("GET", "/v1/runs"), ("POST", "/v1/sync"), ("POST", "/mcp"), ("OPTIONS", "/v1/ask")]:
        response = client.request(method, path, headers=headers)
        assert refused(response) == (403, "cross_site")
        assert not any(name.startswith("access-control") for name in response.headers)


def test_a_link_and_the_servers_own_page_pass(client):
    own = {"Origin": client.url, "Sec-Fetch-Site": "same-origin"}
    assert [me(client, each) for each in (LINK, own)] == [None] * 2
    assert client.get("/healthz", headers={"Origin": "https://plans.example"}).status_code == 200
    assert refused(client.post("/v1/sync", headers=LINK)) == (403, "cross_site")


@pytest.mark.parametrize(
    "kind", ["text/plain", "application/x-www-form-urlencoded", "text/plain; application/json", ""]
)
def test_a_body_must_say_that_it_is_json(client, kind):
    for path in ROUTES:
        assert refused(client.post(path, content="{}", headers={"Content-Type": kind})) == (415, "not_json")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("[" * 41 + "]" * 41, "nested more than 40"),
        ('{"a":' * 100_000, "nested more than 40"),
        ('{"question": "\\ud800"}', "surrogate"),
        ('{"\\udc00": 1}', "surrogate"),
        (b'"\xed\xa0\x80"', "not UTF-8"),
        ("{}".encode("utf-16"), "not UTF-8"),
        ('{"k": NaN}', "NaN is not a finite"),
        ("[-Infinity]", "not a finite"),
        ("[1e999]", "not a finite"),
        ("1" * 5000, "digits"),
        ('{"plan": 1, "plan": 2}', "given twice"),
        ('{"question": ', "line 1 column 14"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_json_that_cannot_be_used_is_refused(client, body, reason):
    for path in ROUTES:
        response = client.post(path, content=body, headers=JSON)
        assert (refused(response), reason in response.text) == ((400, "invalid_json"), True)


def test_json_at_the_limits_passes():
    for body in ("[" * 40 + "]" * 40, '\ufeff"\\ud83d\\ude00 \\\\ud800 NaN"', '["' + "[" * 99 + '", 1e308]'):
        bodies.check_json(body.encode())


def test_a_body_is_limited_by_its_stated_length_and_as_it_comes(client):
    def chunks(megabytes):
        return iter([b" " * (1 << 16)] * 16 * megabytes + [b"{}"])

    for path in ROUTES:
        assert raw(client, f"POST {path} HTTP/1.1\nHost: localhost\nContent-Length: {(1 << 20) + 1}\n\n") == 413
        assert refused(client.post(path, content=chunks(1), headers=JSON)) == (413, "too_large")
    assert raw(client, f"PUT /v1/uploads/a.csv HTTP/1.1\nHost: localhost\nContent-Length: {(2 << 20) + 1}\n\n") == 413
    assert "server.upload_mb" in client.put("/v1/uploads/a.csv", content=chunks(2)).text
    assert client.put("/v1/uploads/.hidden", content=chunks(1)).status_code == 400  # all of it reached the route
    assert client.get("/v1/uploads").json() == []


def test_a_body_that_stops_coming_is_given_up(client, monkeypatch):
    monkeypatch.setattr(bodies, "SILENCE_SECONDS", 0.01)
    assert raw(client, "POST /v1/run HTTP/1.1\nHost: localhost\nContent-Length: 2\n\n{") == 408


def test_every_response_has_the_security_headers(client):
    for response in (client.get("/v1/runs"), client.get("/v1/absent"), client.get("/", headers={"Origin": "null"})):
        assert (response.headers["cache-control"], response.headers["x-content-type-options"]) == (
            "no-store",
            "nosniff",
        )
        assert "frame-ancestors 'none'" in response.headers["content-security-policy"]


def test_rates_refill_and_take_bounded_memory(monkeypatch):
    clock, counts = [0], rates.Rates()
    monkeypatch.setattr(rates, "monotonic", lambda: clock[0])
    assert [counts.wait("a", 3) for _ in range(5)] == [0, 0, 0, 20, 20]
    clock[0] = 20
    assert [counts.wait("a", 3) for _ in range(2)] == [0, 20]
    for key in range(rates.MAX_KEYS + 5):
        counts.wait(key, 3)
    assert len(counts) == rates.MAX_KEYS
