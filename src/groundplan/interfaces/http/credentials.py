"""Finds the credential in a request."""

import re
from dataclasses import dataclass
from typing import Literal

from starlette.requests import Request

from groundplan.core.server import ServerSettings
from groundplan.core.tokens import PREFIX
from groundplan.interfaces.http.origins import authority

_TOKEN = re.compile(rf"(?<![\w-]){PREFIX}[\w-]*")
_JWT = re.compile(r"eyJ[\w-]*\.[\w-]*\.[\w-]*")


@dataclass(frozen=True)
class Credential:
    kind: Literal["token", "jwt", "session", "junk"]
    secret: str

    @classmethod
    def of(cls, text: str) -> "Credential":
        """Generously: a token that was pasted badly is still not junk, which an open server would take for no token."""
        if found := _JWT.search(text):
            return cls("jwt", found[0])
        return cls("token", found[0]) if (found := _TOKEN.search(text)) else cls("junk", "")


def cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and two servers must not sign each other's users out."""
    _, port = authority(request.headers.get("host", ""))
    return f"groundplan_{port}" if port else "groundplan"


def credential_of(request: Request, settings: ServerSettings) -> Credential | None:
    """What the caller sends comes before what a proxy adds, and both before a cookie."""
    names = ["authorization", "x-api-key", "api-key"]
    sent = [Credential.of(value) for name in names for value in request.headers.getlist(name)]
    if settings.oidc and settings.oidc.header:
        sent += map(Credential.of, request.headers.getlist(settings.oidc.header))
    if cookie := request.cookies.get(cookie_name(request)):
        sent.append(Credential("session", cookie))
    return next((each for each in sent if each.kind != "junk"), next(iter(sent), None))
