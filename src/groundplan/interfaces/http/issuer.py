"""An identity provider's signing keys, and the check of a JWT against them."""

import asyncio
import json
import logging
from time import monotonic
from typing import Any

import jwt

from groundplan.core.server import Oidc, safe_url
from groundplan.interfaces.http.errors import Refusal

FRESH_SECONDS = 600
"""A key that the provider withdraws is trusted for this long."""
STALE_SECONDS = 3600
"""Or for this long, while the provider is down."""
PAUSE_SECONDS = 10
FETCH_SECONDS = 5
LEEWAY_SECONDS = 30
MAX_BYTES = 1 << 20
_KEY_TYPES = {
    **dict.fromkeys(("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"), "RSA"),
    **dict.fromkeys(("ES256", "ES384", "ES512"), "EC"),
    "EdDSA": "OKP",
}
_REASONS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "it has expired",
    jwt.ImmatureSignatureError: "it is not valid yet",
    jwt.InvalidAudienceError: "it is for another audience",
    jwt.InvalidIssuerError: "it is from another issuer",
}

Key = dict[str, Any]


def invalid(reason: str) -> Refusal:
    return Refusal(401, "invalid_token", f"The JWT was refused: {reason}.")


class Issuer:
    def __init__(self) -> None:
        self._keys = _Keys("", None)

    async def claims(self, token: str, oidc: Oidc) -> dict[str, Any]:
        try:
            header = jwt.get_unverified_header(token)
        except (jwt.PyJWTError, ValueError, RecursionError):
            raise invalid("it is malformed") from None
        if not isinstance(algorithm := header.get("alg"), str) or algorithm not in _KEY_TYPES:
            raise invalid(f"it must be signed with one of {', '.join(_KEY_TYPES)}")
        if self._keys.origin != (oidc.issuer, oidc.jwks_url):
            self._keys = _Keys(oidc.issuer, oidc.jwks_url)
        for key in await self._keys.matching(header.get("kid"), algorithm):
            if (claims := _verified(token, key, algorithm, oidc)) is not None:
                return claims
        raise invalid("none of the provider's keys signed it")


def _verified(token: str, key: Key, algorithm: str, oidc: Oidc) -> dict[str, Any] | None:
    """None if it is not this key's."""
    try:
        return jwt.decode(
            token,
            jwt.PyJWK(key, algorithm),
            [algorithm],
            {"require": ["exp", "iat"], "enforce_minimum_key_length": True},
            audience=oidc.audience,
            issuer=oidc.issuer,
            leeway=LEEWAY_SECONDS,
        )
    except (jwt.InvalidSignatureError, jwt.InvalidKeyError, jwt.PyJWKError):
        return None
    except jwt.MissingRequiredClaimError as error:
        raise invalid(f"it has no {error.claim} claim") from None
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise invalid(_REASONS.get(type(error), "it is malformed")) from None


class _Keys:
    """Fetched at most once in PAUSE_SECONDS, whatever callers send."""

    def __init__(self, issuer: str, url: str | None) -> None:
        self.origin = (issuer, url)
        self._keys: list[Key] = []
        self._fetched = self._tried = float("-inf")
        self._is_down = False
        self._fetching: asyncio.Task[None] | None = None

    async def matching(self, kid: str | None, algorithm: str) -> list[Key]:
        age, known = monotonic() - self._fetched, self._fitting(kid, algorithm)
        if known and age < FRESH_SECONDS:
            return known
        if monotonic() - self._tried >= PAUSE_SECONDS:
            self._tried, self._fetching = monotonic(), asyncio.create_task(self._fetch())
        if self._fetching and not (known and self._is_down):  # an outage holds up each caller once, and not each time
            await asyncio.shield(self._fetching)
        if not (known := self._fitting(kid, algorithm)) and self._is_down:
            message = "The identity provider's keys cannot be fetched, so the JWT cannot be checked. The log says why."
            raise Refusal(503, "provider_down", message, {"Retry-After": str(PAUSE_SECONDS)})
        return known

    def _fitting(self, kid: str | None, algorithm: str) -> list[Key]:
        usable = self._keys if monotonic() - self._fetched < STALE_SECONDS else []
        wanted = (_KEY_TYPES[algorithm], "sig", algorithm)
        fitting = (
            key for key in usable if (key.get("kty"), key.get("use", "sig"), key.get("alg", algorithm)) == wanted
        )
        return [key for key in fitting if kid in (None, key.get("kid"))]

    async def _fetch(self) -> None:
        issuer, url = self.origin
        try:
            async with asyncio.timeout(FETCH_SECONDS):
                keys = (await _document(url or await _discovered(issuer))).get("keys")
            if not isinstance(keys, list):
                raise ValueError("the reply is not a set of keys")
        except Exception as error:
            cause = str(error) or "it did not answer in time"
            logging.getLogger("groundplan").error("The keys of %s cannot be fetched: %s", url or issuer, cause)
            self._is_down = True
        else:
            self._keys = [key for key in keys if isinstance(key, dict) and "d" not in key]  # a private one is no secret
            self._fetched, self._is_down = monotonic(), False


async def _discovered(issuer: str) -> str:
    found = await _document(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if found.get("issuer") != issuer:
        raise ValueError(f"it calls itself {found.get('issuer')!r}, and server.oidc.issuer must be exactly that")
    try:
        return safe_url(str(found.get("jwks_uri")))
    except ValueError as error:
        raise ValueError(f"its jwks_uri {error}") from None


async def _document(url: str) -> dict[str, Any]:
    import httpx2

    client = await asyncio.to_thread(httpx2.AsyncClient, trust_env=url.startswith("https:"))  # it loads certificates
    async with client, client.stream("GET", url) as response:
        if response.status_code != 200:
            raise ValueError(f"{url} answered with the status {response.status_code}")
        body = b""
        async for chunk in response.aiter_bytes():
            if len(body := body + chunk) > MAX_BYTES:
                raise ValueError(f"{url} is larger than {MAX_BYTES >> 20} MB")
    try:
        return dict(json.loads(body))
    except (ValueError, TypeError):
        raise ValueError(f"{url} is not a JSON object") from None
