"""Who a request is from."""

import asyncio
import json
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from groundplan.core.tokens import Token, tenant_of
from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.http.claims import Person
from groundplan.interfaces.http.credentials import Credential, credential_of
from groundplan.interfaces.http.errors import Refusal
from groundplan.interfaces.http.guards import VISIT
from groundplan.interfaces.http.issuer import invalid
from groundplan.interfaces.http.origins import address_of, is_local, is_scraper
from groundplan.interfaces.http.site import Site, Visit
from groundplan.workspace.tenancy import Tenancy

_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="Groundplan"'}
_bearer = HTTPBearer(
    scheme_name="bearer",
    description="A token from `groundplan token create`, or a JWT from the configured identity provider.",
    auto_error=False,
)


async def caller_of(request: Request) -> Caller:
    """Raises Refusal. It is worked out, and counted against the user's rate, once for each request."""
    site: Site = request.app.state.site
    visit: Visit = request.scope[VISIT]
    if visit.caller is None:
        who, most = await identify(request, credential_of(request, site.settings)), site.settings.requests_per_minute
        if who.user is not None and (seconds := site.requests.wait(who.key, most)):
            raise _too_many("rate_limited", f"You have made more than {most:,} requests in a minute.", seconds)
        _check_page(request, who)
        visit.caller = who
    return visit.caller


def _check_page(request: Request, who: Caller) -> None:
    """A page of the web app says whom it was made for."""
    with suppress(KeyError, ValueError, RecursionError):
        if json.loads(request.headers["Groundplan-Page-User"]) != list(who.key):
            raise Refusal(409, "stale_page", "Someone else has signed in since this page was opened. Reload it.")


async def _declared(request: Request, _: Annotated[object, Depends(_bearer)]) -> Caller:
    return await caller_of(request)


Who = Annotated[Caller, Depends(_declared)]


async def may_read_metrics(request: Request, _: Annotated[object, Depends(_bearer)]) -> None:
    """They count every user's work, and every tenant's, so no tenant's owner may read them."""
    site: Site = request.app.state.site
    if is_scraper(request, site.settings):
        return
    if (await caller_of(request)).user is not None or site.hosting.chooses_tenant:
        raise Refusal(403, "denied", "The metrics are for the server's owner, and the addresses in server.scrapers.")


async def identify(request: Request, credential: Credential | None) -> Caller:
    """A right credential is never refused for the wrong ones from its address, which a whole office may share."""
    site: Site = request.app.state.site
    check = _Check(site, request.scope[VISIT], is_local(request))
    try:
        if credential and credential.kind == "jwt" and (oidc := site.settings.oidc):
            person = Person(await site.issuer.claims(credential.secret, oidc), oidc)
            return await asyncio.to_thread(check.person, person)
        return await asyncio.to_thread(check.holder, credential)
    except Refusal as refusal:
        if refusal.status != 401:
            raise
        if credential and (seconds := site.failures.wait(address_of(request), site.settings.failures_per_minute)):
            message = f"{refusal} Too many wrong credentials have come from your address."
            raise _too_many("too_many_failures", message, seconds) from None
        raise Refusal(401, refusal.code, str(refusal), _CHALLENGE) from None


def token_behind(site: Site, credential: Credential) -> tuple[Tenancy, Token]:
    """Blocks. Until a secret is found to be right, nothing tells whether the tenant that it names exists."""
    if credential.kind in ("token", "session") and (
        tenancy := site.hosting.tenancies.get(tenant_of(credential.secret))
    ):
        tokens = tenancy.store.tokens
        token = (tokens.find if credential.kind == "token" else tokens.behind_session)(credential.secret)
        if token and token.state == "active":
            return tenancy, token
        if token:
            what = "was revoked" if token.revoked else "has expired"
            raise Refusal(401, "invalid_token", f"The token {what}. Ask the server's owner for another.")
    message = {
        "session": "The session has ended. Sign in again.",
        "jwt": "This server takes no JWT, since it has no server.oidc. Send one of its tokens.",
    }.get(credential.kind, "The token is not one of this server's. `groundplan token create` makes one.")
    raise Refusal(401, "invalid_token", message)


class _Check:
    """The part that reads the store."""

    def __init__(self, site: Site, visit: Visit, local: bool) -> None:
        self._site, self._visit, self._is_local = site, visit, local

    def holder(self, credential: Credential | None) -> Caller:
        tenancies = self._site.hosting.tenancies  # before the next line, in case tenants are being added
        if self._site.is_open() and (credential is None or credential.kind in ("junk", "session")):
            if not self._is_local:
                message = "This server has no authentication, so it answers only direct requests from its own machine."
                raise Refusal(403, "not_local", f"{message} To share it, see `groundplan token create`.")
            return self._enter(next(iter(tenancies.values())), None)[0]
        if credential is None:
            raise Refusal(401, "unauthenticated", "Sign in, or send a token as `Authorization: Bearer TOKEN`.")
        tenancy, token = token_behind(self._site, credential)
        if token.user is None and not self._is_local:
            raise Refusal(403, "not_local", "The owner's token works only for direct requests on the server's machine.")
        who, users, _ = self._enter(tenancy, token.user)
        if token.user is not None and token.user not in users:
            raise Refusal(403, "denied", f"The user {token.user} is no longer in the configuration.")
        return who

    def person(self, person: Person) -> Caller:
        if (tenancy := self._site.hosting.tenancies.get(person.tenant)) is None:
            raise Refusal(403, "denied", "Your tenant is not served here.")
        who, users, roles = self._enter(tenancy, name := person.name)
        if name in users:
            return who
        if not tenancy.store.people.note(name, stated := person.stated(roles), person.issued):
            raise invalid("a later one gave you other roles or attributes. Sign in again")
        if not stated["roles"]:
            raise Refusal(
                403, "denied", f"You are {name}, and your {person.oidc.roles_claim} claim gives no role here."
            )
        return who

    def _enter(self, tenancy: Tenancy, user: str | None) -> tuple[Caller, Collection[str], Collection[str]]:
        """With the configured users and roles."""
        with tenancy.lock:
            workspace, config, fault = tenancy.workspace, tenancy.config, tenancy.fault
            self._visit.workspace = workspace
        if workspace is None or config is None:
            cause = fault if user is None else "The server's log says why."  # it may quote the configuration
            raise Refusal(503, "misconfigured", f"Nothing is served until the configuration is mended. {cause}")
        return Caller(workspace, user, tenancy.name), config.users, config.roles


def _too_many(code: str, message: str, seconds: int) -> Refusal:
    return Refusal(429, code, f"{message} Try again in {seconds} s.", {"Retry-After": str(seconds)})
