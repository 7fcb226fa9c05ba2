"""Signing a browser in and out. Its cookie holds a secret of its own, and never the token."""

import asyncio
from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Request, Response
from pydantic import Field

from groundplan.core.tokens import new_secret, tenant_of
from groundplan.interfaces.http.credentials import Credential, cookie_name, credential_of
from groundplan.interfaces.http.errors import Refusal
from groundplan.interfaces.http.identity import caller_of, identify, token_behind
from groundplan.interfaces.http.origins import is_https
from groundplan.interfaces.http.payload import Payload
from groundplan.interfaces.http.site import Site

LIFETIME = timedelta(days=30)
router = APIRouter(prefix="/v1/session", tags=["session"])


class Session(Payload):
    open: bool
    """Whether the server needs no authentication."""
    signed_in: bool


class SignIn(Payload):
    token: str = Field(max_length=1000)


@router.get("")
async def session(request: Request) -> Session:
    """Whether this request would be let in. Where signing in with a token would not help, it gives the error."""
    site: Site = request.app.state.site
    is_open = await asyncio.to_thread(site.is_open)
    try:
        await caller_of(request)
    except Refusal as refusal:
        credential = credential_of(request, site.settings)
        is_by_proxy = credential is not None and credential.kind == "jwt"
        if is_open or is_by_proxy or not (refusal.status in (401, 403) or refusal.code == "too_many_failures"):
            raise
        return Session(open=False, signed_in=False)
    return Session(open=is_open, signed_in=True)


@router.post("")
async def sign_in(given: SignIn, request: Request, response: Response) -> Session:
    """Exchange a token for a cookie. It lasts 30 days, or until the token is revoked or expires."""
    site: Site = request.app.state.site
    await identify(request, credential := Credential("token", given.token.strip()))

    def begin() -> str:
        tenancy, token = token_behind(site, credential)
        _end(request)
        tenancy.store.tokens.begin_session(secret := new_secret(tenancy.name), token, datetime.now(UTC) + LIFETIME)
        return secret

    _set_cookie(request, response, await asyncio.to_thread(begin), LIFETIME)
    return Session(open=False, signed_in=True)


@router.delete("")
def sign_out(request: Request, response: Response) -> Session:
    """End the cookie's session. The token stays good."""
    _end(request)
    _set_cookie(request, response, "", timedelta(0))
    return Session(open=(is_open := request.app.state.site.is_open()), signed_in=is_open)


def _end(request: Request) -> None:
    site: Site = request.app.state.site
    secret = request.cookies.get(cookie_name(request))
    if secret and (tenancy := site.hosting.tenancies.get(tenant_of(secret))):
        tenancy.store.tokens.end_session(secret)


def _set_cookie(request: Request, response: Response, secret: str, lifetime: timedelta) -> None:
    """Lax, so that a link to a run works from a mail. The guards refuse all else that comes from another site."""
    seconds = int(lifetime.total_seconds())
    response.set_cookie(cookie_name(request), secret, seconds, secure=is_https(request), httponly=True, samesite="lax")
