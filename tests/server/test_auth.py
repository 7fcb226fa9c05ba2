"""Tokens, sessions, and the change from an open server to a closed one."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from offices import OFFICE, bearer, configure, me, names, refused
from serving import served
from support import database

from groundplan import Workspace
from groundplan.store import tokens

UNKNOWN = "gp_" + "0" * 64
INVALID, NOT_LOCAL = (401, "invalid_token"), (403, "not_local")
PROXIED = [
    {"X-Forwarded-For": "127.0.0.1"},
    {"X-Forwarded-Proto": "https"},
    {"Forwarded": "for=192.0.2.1"},
    {"X-Real-IP": "192.0.2.1"},
    {"Via": "1.1 proxy"},
    {"Host": "plans.example"},
    {"Host": "192.0.2.1"},
    {"Origin": "https://plans.example"},
]


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    path = configure(tmp_path_factory.mktemp("closed"), server={"hosts": "plans.example"})
    with served(path) as client, Workspace.load(path) as workspace:
        client.issue, client.revoke = workspace.create_token, workspace.revoke_token
        client.issue("north")
        yield client


@pytest.fixture
def client(closed):
    closed.cookies.clear()
    return closed


def test_an_open_server_is_the_local_owners_until_the_first_token(tmp_path):
    with served(path := configure(tmp_path, server={"hosts": "plans.example"})) as client:
        assert client.get("/v1/session").json() == {"open": True, "signed_in": True}
        assert [me(client), me(client, bearer("sk-unused"))] == [None, None]
        assert client.get("/metrics").status_code == 200
        for meant in (bearer(UNKNOWN), bearer("gp_cut"), bearer(f'"{UNKNOWN}"'), bearer("eyJhbGciOiJub25lIn0.e30.")):
            assert me(client, meant) == INVALID
        assert [me(client, {name: UNKNOWN}) for name in ("Authorization", "X-Api-Key")] == [INVALID] * 2
        assert refused(client.post("/v1/session", json={"token": "anything"})) == INVALID
        assert [me(client, headers) for headers in PROXIED] == [NOT_LOCAL] * len(PROXIED)
        with Workspace.load(path) as workspace:
            token = workspace.create_token("north")
            assert [me(client), me(client, bearer("sk-unused"))] == [(401, "unauthenticated"), INVALID]
            assert me(client, bearer(token)) == "north"
            workspace.revoke_token(token.id)
        assert me(client, bearer(token)) == INVALID
    with served(path) as client:
        assert client.get("/v1/session").json() == {"open": False, "signed_in": False}


def test_every_route_but_a_few_asks_for_a_credential(client):
    described = client.get("/openapi.json").json()
    assert described["components"]["securitySchemes"]["bearer"]["scheme"] == "bearer"
    unguarded = set()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            response = client.request(method, re.sub(r"\{.*?\}", "x", path), json={})
            assert (response.status_code == 401) == ("security" in operation), (method, path)
            unguarded |= set() if "security" in operation else {path}
    assert unguarded == {"/v1/session", "/healthz", "/readyz"}
    response = client.post("/mcp", json={})
    assert (response.status_code, response.headers["www-authenticate"].split()[0]) == (401, "Bearer")


def test_a_token_sees_what_its_user_sees(client):
    assert names(client, bearer(client.issue("north"))) == ["Aston", "Brigg"]
    assert refused(client.get("/metrics", headers=bearer(client.issue("officer")))) == (403, "denied")


def test_the_owners_token_works_only_for_direct_local_requests(client):
    token = client.issue(None)
    assert (me(client, bearer(token)), client.get("/metrics", headers=bearer(token)).status_code) == (None, 200)
    assert [me(client, bearer(token) | headers) for headers in PROXIED] == [NOT_LOCAL] * len(PROXIED)
    assert refused(client.post("/v1/session", json={"token": token.secret}, headers=PROXIED[0])) == NOT_LOCAL
    client.post("/v1/session", json={"token": token.secret})
    assert (me(client), me(client, PROXIED[0])) == (None, NOT_LOCAL)
    assert {me(client, bearer(client.issue("north")) | headers) for headers in PROXIED} == {"north"}


def test_a_browser_signs_in_and_out(client):
    token = client.issue("north")
    response = client.post("/v1/session", json={"token": f" {token.secret}\n"})
    cookie, *flags = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax"} <= set(flags) and "Secure" not in flags and token.secret not in cookie
    assert (me(client), client.get("/v1/session").json()) == ("north", {"open": False, "signed_in": True})
    assert me(client, bearer(UNKNOWN)) == me(client, bearer(cookie.partition("=")[2])) == INVALID
    assert client.delete("/v1/session").json() == {"open": False, "signed_in": False}
    assert (me(client), me(client, {"Cookie": cookie})) == ((401, "unauthenticated"), INVALID)
    assert me(client, bearer(token)) == "north"
    for https in ({"X-Forwarded-Proto": "https"}, {"Origin": "https://plans.example"}):
        assert "Secure" in client.post("/v1/session", json={"token": token.secret}, headers=https).headers["set-cookie"]


def test_revoking_or_outliving_a_token_ends_its_sessions(client):
    client.post("/v1/session", json={"token": (token := client.issue("north")).secret})
    client.revoke(token.secret)
    assert "revoked" in client.get("/v1/me").json()["error"]["message"]
    token = client.issue("north", expires=datetime.now(UTC) + timedelta(days=1))
    client.post("/v1/session", json={"token": token.secret})
    assert me(client) == "north"
    store = client.site.workspace._parts.home / "store.sqlite"
    database(store, f"UPDATE tokens SET expires = '2020-01-01T00:00:00Z' WHERE id = '{token.id}'")
    assert me(client) == me(client, bearer(token)) == INVALID
    client.post("/v1/session", json={"token": client.issue("north").secret})
    database(store, "UPDATE sessions SET expires = 1")
    assert me(client) == INVALID


def test_a_token_keeps_only_its_latest_sessions(client, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_SESSIONS", 2)
    token, cookies = client.issue("north"), []
    for _ in range(3):
        cookies.append(client.post("/v1/session", json={"token": token.secret}).headers["set-cookie"].split(";")[0])
        client.cookies.clear()
    assert [me(client, {"Cookie": cookie}) for cookie in cookies] == [INVALID, "north", "north"]


def test_rates_are_kept_for_each_user_and_for_failures_from_each_address(tmp_path):
    limits = {"requests_per_minute": 2, "failures_per_minute": 2, "scrapers": "127.0.0.0/8"}
    with served(path := configure(tmp_path, OFFICE, server=limits)) as client, Workspace.load(path) as workspace:
        north, again, officer, owner = (bearer(workspace.create_token(u)) for u in ("north", "north", "officer", None))
        assert [me(client, each) for each in (north, north, again)] == ["north", "north", (429, "rate_limited")]
        assert 1 <= int(client.post("/mcp", json={}, headers=north).headers["retry-after"]) <= 30
        assert [me(client) for _ in range(3)] == [(401, "unauthenticated")] * 3
        assert [me(client, bearer(UNKNOWN)) for _ in range(2)] == [INVALID] * 2
        response = client.post("/v1/session", json={"token": UNKNOWN})
        assert (refused(response), "retry-after" in response.headers) == ((429, "too_many_failures"), True)
        assert me(client, bearer(UNKNOWN) | {"X-Forwarded-For": "192.0.2.1"}) == INVALID
        assert [me(client, each) for each in (officer, owner, owner, owner)] == ["officer", None, None, None]
        assert [client.get("/metrics", headers=each).status_code for each in ({}, PROXIED[0])] == [200, 401]
