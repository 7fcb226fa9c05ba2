"""Several tenants on one server, and a configuration that changes under it."""

import pytest
from offices import NAMES, OFFICE, Provider, bearer, configure, me, names, refused
from serving import events, served, until
from support import FOREVER, database, plan, sql

from groundplan import GroundplanError, Workspace
from groundplan.interfaces.http.site import Site
from groundplan.workspace import hosting
from groundplan.workspace.hosting import FileHosting

INVALID, DENIED, BROKEN = (401, "invalid_token"), (403, "denied"), (503, "misconfigured")
WEST = OFFICE | {"sources": {"ops": "west.sqlite"}}


def token(path, user, tenant=None):
    with Workspace.load(path, tenant=tenant) as workspace:
        return workspace.create_token(user).secret


@pytest.fixture
def two(tmp_path):
    """Writes the configuration of two tenants whose users have the same names."""
    database(tmp_path / "west.sqlite", "CREATE TABLE depots AS SELECT 'Wells' AS name, 'North' AS region")
    return lambda west=WEST, **fields: configure(tmp_path, {"tenants": {"east": OFFICE, "far_west": west}}, **fields)


def test_the_credential_alone_chooses_the_tenant(two):
    with served(path := two()) as client:
        assert me(client) == (401, "unauthenticated")
        east, west, owner = (
            token(path, "north", "east"),
            token(path, "north", "far_west"),
            token(path, None, "far_west"),
        )
        run = client.post("/v1/run", json=NAMES, headers=bearer(east)).json()
        assert (run["answer"]["rows"], names(client, bearer(west))) == ([["Aston"], ["Brigg"]], ["Wells"])
        seen = [client.get(f"/v1/runs/{run['id']}", headers=bearer(each)).status_code for each in (east, west, owner)]
        assert seen == [200, 404, 404]
        assert {me(client, bearer(east.replace("east_", other))) for other in ("far_west_", "none_", "")} == {INVALID}
        assert refused(client.get("/metrics", headers=bearer(owner))) == DENIED
        client.post("/v1/session", json={"token": west})
        assert client.get("/v1/me").json()["tenant"] == "far_west"


def test_a_claim_chooses_the_tenant(two):
    with Provider() as provider:
        oidc = provider.settings(tenant_claim="org", tenants={"1": "east", "2": "far_west"})
        first, second = (bearer(provider.sign(org=org, area="North")) for org in (1, ["2", "9"]))
        with served(path := two(server={"oidc": oidc})) as client:
            assert [client.get("/v1/me", headers=each).json()["tenant"] for each in (first, second)] == [
                "east",
                "far_west",
            ]
            assert {me(client, bearer(provider.sign(org=org))) for org in (None, "east", ["1", "2"])} == {DENIED}
        with served(Workspace.load(path, tenant="east")) as client:
            assert (me(client, first), me(client, second)) == ("oidc:17", DENIED)


def test_a_broken_tenant_leaves_the_others_served(two, tmp_path, caplog, monkeypatch):
    east, west = (bearer(token(two(), "north", tenant)) for tenant in ("east", "far_west"))
    with served(two(WEST | {"sources": {"ops": "later.sqlite"}})) as client:
        assert "The tenant far_west is not served" in caplog.text and "later.sqlite" in caplog.text
        assert (me(client, east), me(client, west), client.get("/readyz").status_code) == ("north", BROKEN, 200)
        assert "later.sqlite" not in client.get("/v1/me", headers=west).text
        assert me(client, bearer("gp_far_west_" + "0" * 64)) == INVALID
        (kept,) = client.site.workspaces
        (tmp_path / "west.sqlite").rename(tmp_path / "later.sqlite")
        monkeypatch.setattr(hosting, "RETRY_SECONDS", 0)
        assert (me(client, west), kept in client.site.workspaces) == ("north", True)
        two(None)
        assert (me(client, east), me(client, west)) == ("north", BROKEN)
        configure(tmp_path, {"tenants": {"east": OFFICE}})
        assert (me(client, east), me(client, west)) == ("north", INVALID)
    with pytest.raises(GroundplanError, match="cannot have a server of its own"):
        Site(FileHosting(configure(tmp_path, {"tenants": {"east": {"server": {}}}})))


def test_a_changed_configuration_holds_from_the_next_request(tmp_path, caplog):
    path = configure(tmp_path)
    north, owner = bearer(token(path, "north")), bearer(token(path, None))
    with served(path) as client:
        old, closed = client.site.workspace, []
        close, old.close = old.close, lambda: (close(), closed.append(client.site.work.running))
        with client.stream("POST", "/v1/run", json={"plan": plan(sql(FOREVER)), "stream": True}, headers=owner) as slow:
            run_id = next(stream := events(slow))["id"]
            moved = {"north": {"roles": "regional", "attributes": {"region": "South"}}}
            configure(tmp_path, users=moved, server={"running": 3, "hosts": "plans.example"})
            assert names(client, north | {"Host": "plans.example"}) == ["Corby", "Deal"]
            client.site.hosting.tidy(client.site._is_used)
            assert (closed, "server.running takes effect only after a restart" in caplog.text) == ([], True)
            client.post(f"/v1/runs/{run_id}/cancel", headers=owner)
            assert "cancelled" in list(stream)[-1]["run"]["reason"]
        assert until(lambda: closed) == [0]
        configure(tmp_path, users={})
        assert me(client, north) == DENIED
        path.write_text("users: [")
        assert (me(client, north), client.get("/readyz").status_code) == (BROKEN, 503)
        assert "not valid YAML" in client.get("/v1/me", headers=owner).text
        configure(tmp_path)
        assert me(client, north) == "north"


def test_the_servers_settings_are_no_part_of_a_runs_provenance(tmp_path):
    with Workspace.load(configure(tmp_path)) as workspace:
        run = workspace.run(NAMES["plan"], user="north")
    oidc = {"issuer": "https://login.example", "audience": "groundplan"}
    with Workspace.load(configure(tmp_path, server={"upload_mb": 5, "oidc": oidc})) as workspace:
        replay = workspace.replay(run.id, "north")
    assert (replay.changed, replay.context, replay.provenance.policy) == (False, [], run.provenance.policy)
