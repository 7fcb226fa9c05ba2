"""A workspace with roles, and an identity provider, for the tests of who is let into a server."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import yaml
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from support import DEPOTS, database, plan, sql

NAMES = {"plan": plan(sql("SELECT name FROM depots ORDER BY name"))}
BARE = dict.fromkeys(("embedder", "reranker", "reader"))
OFFICE = {
    "sources": {"ops": "ops.sqlite"},
    "roles": {
        "regional": {"ops": {"tables": "depots", "rows": {"depots": "region = $user.region"}}},
        "compliance": {"ops": {"tables": "*"}, "may_review": True},
    },
    "users": {"north": {"roles": "regional", "attributes": {"region": "North"}}, "officer": {"roles": "compliance"}},
}


def configure(folder, base=OFFICE, **fields):
    """Writes the configuration, or writes it again."""
    if not (folder / "ops.sqlite").exists():
        database(folder / "ops.sqlite", DEPOTS)
    (draft := folder / "draft").write_text(yaml.safe_dump(BARE | base | fields))
    return draft.replace(folder / "groundplan.yaml")


def bearer(secret):
    return {"Authorization": f"Bearer {getattr(secret, 'secret', secret)}"}


def me(client, headers=None):
    """The user that a request is taken for, or how it is refused."""
    response = client.get("/v1/me", headers=headers)
    return response.json()["user"] if response.status_code == 200 else refused(response)


def refused(response):
    return response.status_code, response.json()["error"]["code"]


def names(client, headers):
    run = client.post("/v1/run", json=NAMES, headers=headers).json()
    return [name for (name,) in run["answer"]["rows"]] if run.get("answer") else run.get("status", run)


class Provider(ThreadingHTTPServer):
    """An OpenID provider on loopback, with real keys. It publishes those that `published` names."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.keys = {"rsa": rsa.generate_private_key(65537, 2048), "ec": ec.generate_private_key(ec.SECP256R1())}
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.published, self.fetches, self.is_down, self.calls_itself = ["rsa"], 0, False, self.url
        self.answering = threading.Event()
        self.answering.set()

    def settings(self, **fields):
        roles = {"analysts": "regional", "auditors": "compliance"}
        return {"issuer": self.url, "audience": "groundplan", "roles": roles, "attributes": {"region": "area"}} | fields

    def sign(self, key="rsa", kid=None, **claims):
        """A claim that is None is left out."""
        now = int(time.time())
        usual = {
            "iss": self.url,
            "aud": "groundplan",
            "iat": now,
            "exp": now + 600,
            "sub": "17",
            "groups": ["analysts"],
        }
        stated = {name: value for name, value in (usual | claims).items() if value is not None}
        return jwt.encode(stated, self.keys[key], _ALGORITHMS[key], {"kid": kid or key})

    def document(self, path):
        if path == "/.well-known/openid-configuration":
            return {"issuer": self.calls_itself, "jwks_uri": f"{self.url}/keys"}
        self.fetches += 1
        self.answering.wait()
        public = ((name, jwt.get_algorithm_by_name(_ALGORITHMS[name])) for name in self.published)
        return {"keys": [kind.to_jwk(self.keys[name].public_key(), True) | {"kid": name} for name, kind in public]}


_ALGORITHMS = {"rsa": "RS256", "ec": "ES256"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps(self.server.document(self.path)).encode()
        self.send_response(502 if self.server.is_down else 200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
