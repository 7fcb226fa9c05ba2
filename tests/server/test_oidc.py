"""JWTs from a mock identity provider with real keys."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jwt
import pytest
import yaml
from offices import BARE, NAMES, OFFICE, Provider, bearer, configure, me, names, refused
from serving import served, until

from groundplan import GroundplanError, Workspace
from groundplan.config import Config
from groundplan.core.server import Oidc
from groundplan.interfaces.http import issuer
from groundplan.interfaces.http.claims import Person
from groundplan.interfaces.http.errors import Refusal

INVALID, DENIED, DOWN = (401, "invalid_token"), (403, "denied"), (503, "provider_down")
NOW = int(time.time())


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    users = OFFICE["users"] | {"oidc:listed": {"roles": "regional", "attributes": {"region": "South"}}}
    settings = {"oidc": provider.settings(header="X-Forwarded-Access-Token")}
    with served(configure(tmp_path_factory.mktemp("oidc"), users=users, server=settings)) as client:
        yield client


@pytest.fixture
def client(server, provider):
    provider.reset()
    server.site.issuer = issuer.Issuer()
    return server


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock by which keys age."""
    clock = [0]
    monkeypatch.setattr(issuer, "monotonic", lambda: clock[0])
    return lambda seconds: clock.__setitem__(0, clock[0] + seconds)


def test_claims_give_roles_and_attributes(client, provider):
    assert me(client) == (401, "unauthenticated")
    assert names(client, bearer(provider.sign(sub="a", area="North"))) == ["Aston", "Brigg"]
    assert names(client, bearer(provider.sign(sub="b", area="North' OR '1' = '1"))) == []
    assert names(client, bearer(provider.sign(sub="c", area={"name": "North"}))) == "denied"
    assert len(names(client, bearer(provider.sign(sub="d", groups="auditors")))) == 4
    proxied = {"X-Forwarded-Access-Token": provider.sign(sub="e"), "X-Forwarded-For": "192.0.2.1", **bearer("unused")}
    assert (me(client, proxied), client.get("/v1/session", headers=proxied).json()["signed_in"]) == ("oidc:e", True)
    assert provider.fetches == 1


def test_a_claim_gives_only_what_the_configuration_maps(client, provider):
    assert me(client, bearer(provider.sign(sub="officer"))) == "oidc:officer"
    assert me(client, bearer(provider.sign(sub="f", groups=["compliance", "owner", None, {}]))) == DENIED
    assert names(client, bearer(provider.sign(sub="listed", groups="auditors", area="North"))) == ["Corby", "Deal"]


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"exp": NOW - 100}, "expired"),
        ({"exp": None}, "no exp"),
        ({"exp": "soon"}, "malformed"),
        ({"iat": None}, "no iat"),
        ({"nbf": NOW + 9000}, "not valid yet"),
        ({"aud": "other"}, "another audience"),
        ({"aud": None}, "no aud"),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"sub": None}, "must be a name"),
        ({"sub": ""}, "must be a name"),
        ({"sub": "x" * 500}, "must be a name"),
        ({"sub": "a\ud800"}, "cannot be shown"),
        ({"key": "ec", "kid": "rsa"}, "none of the provider's keys"),
    ],
)
def test_a_jwt_is_refused_with_the_reason(client, provider, claims, reason):
    response = client.get("/v1/me", headers=bearer(provider.sign(**claims)))
    assert (refused(response), reason in response.json()["error"]["message"]) == (INVALID, True), response.text


def test_only_the_providers_signature_counts(client, provider):
    head, _, signature = provider.sign().split(".")
    claims = jwt.decode(wider := provider.sign(groups="auditors"), options={"verify_signature": False})
    for forged in (
        f"{head}.{wider.split('.')[1]}.{signature}",
        jwt.encode(claims, None, "none"),
        jwt.encode(claims, "s" * 32, "HS256", {"kid": "rsa"}),
        "eyJ.a.b",
    ):
        assert me(client, bearer(forged)) == INVALID


def test_keys_rotate_and_are_fetched_seldom(client, provider, wait):
    old, new = bearer(provider.sign()), bearer(provider.sign("ec"))
    assert me(client, old) == "oidc:17"
    provider.published = ["rsa", "ec"]
    assert ([me(client, new) for _ in range(3)], provider.fetches) == ([INVALID] * 3, 1)
    wait(issuer.PAUSE_SECONDS)
    assert (me(client, new), provider.fetches) == ("oidc:17", 2)
    provider.published = ["ec"]
    wait(issuer.FRESH_SECONDS)
    assert (me(client, old), me(client, new), provider.fetches) == (INVALID, "oidc:17", 3)


def test_a_provider_that_is_down_is_named_as_the_cause(client, provider, wait, caplog):
    token, provider.calls_itself = bearer(provider.sign()), "https://other.example"
    assert (me(client, token), "calls itself 'https://other.example'" in caplog.text) == (DOWN, True)
    provider.reset()
    wait(issuer.PAUSE_SECONDS)
    assert me(client, token) == "oidc:17"
    provider.is_down = True
    wait(issuer.FRESH_SECONDS)
    assert (me(client, token), "status 502" in caplog.text) == ("oidc:17", True)
    wait(issuer.STALE_SECONDS)
    assert me(client, token) == DOWN


def test_a_slow_provider_holds_up_only_those_who_need_it(client, provider):
    provider.answering.clear()
    with ThreadPoolExecutor() as threads:
        waiting = [threads.submit(me, client, bearer(provider.sign())) for _ in range(3)]
        until(lambda: provider.fetches)
        assert me(client, bearer(client.site.workspace.create_token("north"))) == "north"
        provider.answering.set()
    assert ([each.result() for each in waiting], provider.fetches) == (["oidc:17"] * 3, 1)


def test_runs_are_read_reviewed_and_replayed_after_a_restart(provider, tmp_path):
    provider.reset()
    roles = OFFICE["roles"] | {"compliance": OFFICE["roles"]["regional"] | {"may_review": True}}
    settings = {"oidc": provider.settings(jwks_url=f"{provider.url}/keys")}
    path = configure(tmp_path, roles=roles, review={"role": "regional"}, server=settings)
    asker = bearer(provider.sign(area="North", iat=NOW - 60))
    near, far = (bearer(provider.sign(sub=area, groups="auditors", area=area)) for area in ("North", "South"))
    with served(path) as client:
        run = client.post("/v1/run", json=NAMES, headers=asker).json()
    with served(path) as client:
        at = f"/v1/runs/{run['id']}"
        assert [len(client.get("/v1/reviews", headers=each).json()) for each in (near, far)] == [1, 0]
        replay = client.post(f"{at}/replay", headers=near).json()
        assert (replay["changed"], replay["context"]) == (False, [])
        verdict = client.post(f"{at}/review", json={"outcome": "approved", "comment": "Right."}, headers=near).json()
        assert (verdict["verdict"]["by"], client.get(at, headers=asker).status_code) == ("oidc:North", 200)
        assert client.get(at, headers=bearer(provider.sign(area="South", iat=NOW - 30))).status_code == 404
        assert me(client, asker) == INVALID
        assert me(client, bearer(provider.sign(groups=[]))) == DENIED
    with Workspace.load(path) as workspace:
        assert workspace.replay(run["id"]).differences[0].what == "the run is now denied"
        assert (workspace.verify_audit().valid, "North" in next(workspace.export_audit())) == (True, False)


def test_the_manuals_examples_are_valid():
    hosts, oidc = re.findall(
        r"```yaml\n(.*?)```", (Path(__file__).parents[2] / "docs/server.md").read_text(), re.DOTALL
    )
    assert Config.model_validate(yaml.safe_load(hosts)).server.hosts
    assert Config.model_validate(yaml.safe_load(oidc)).server.oidc


def test_claims_may_be_nested_and_an_email_must_not_be_unverified(provider):
    oidc = Oidc(**provider.settings(user_claim="email", roles_claim="realm.roles", attributes={"a": "x.example/a"}))
    claims = {"email": "a@example.com", "realm": {"roles": ["auditors", "analysts"]}, "x.example/a": ["b", "a"]}
    assert Person(claims, oidc).name == "oidc:a@example.com"
    assert Person(claims, oidc).stated(OFFICE["roles"]) == {
        "roles": ["regional", "compliance"],
        "attributes": {"a": ["a", "b"]},
    }
    with pytest.raises(Refusal, match="not verified"):
        _ = Person(claims | {"email_verified": False}, oidc).name


@pytest.mark.parametrize(
    ("base", "fields", "message"),
    [
        (OFFICE, {"issuer": "http://login.example"}, "must be an https URL"),
        (OFFICE, {"audience": []}, "audience"),
        (OFFICE, {"roles": {"analysts": "regionl"}}, "unknown role regionl. Did you mean regional"),
        (OFFICE, {"tenant_claim": "org"}, "go together"),
        (OFFICE, {"tenant_claim": "org", "tenants": {"1": "east"}}, "unknown tenant east"),
        (BARE | {"tenants": {"east": {}}}, {}, "needs tenant_claim"),
    ],
)
def test_mistakes_in_the_settings_are_named(provider, tmp_path, base, fields, message):
    with pytest.raises(GroundplanError, match=message):
        Workspace.load(configure(tmp_path, base, server={"oidc": provider.settings(**fields)}))
