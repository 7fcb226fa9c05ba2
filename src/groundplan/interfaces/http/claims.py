"""Turns a JWT's claims into a user, by the configuration. What that does not map gives nothing."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from groundplan.core.server import OIDC_PREFIX, Oidc
from groundplan.interfaces.http.errors import Refusal
from groundplan.interfaces.http.issuer import invalid

MAX_NAME = 190  # the audit log holds this much whole


@dataclass(frozen=True)
class Person:
    claims: Mapping[str, Any]
    oidc: Oidc

    @property
    def name(self) -> str:
        claim = self.oidc.user_claim
        if type(name := self._claim(claim)) not in (str, int) or not 0 < len(str(name)) <= MAX_NAME:
            raise invalid(f"its {claim} claim must be a name of 1 to {MAX_NAME} characters")
        if not str(name).isprintable():
            raise invalid(f"its {claim} claim holds characters that cannot be shown")
        if claim == "email" and self.claims.get("email_verified", True) not in (True, "true"):
            raise invalid("its email address is not verified")
        return f"{OIDC_PREFIX}{name}"

    @property
    def tenant(self) -> str | None:
        if self.oidc.tenant_claim is None:
            return None
        found = {self.oidc.tenants[each] for each in self._values(self.oidc.tenant_claim) if each in self.oidc.tenants}
        if len(found) != 1:
            count = "more than one" if found else "none"
            raise Refusal(403, "denied", f"Your {self.oidc.tenant_claim} claim names {count} of this server's tenants.")
        return found.pop()

    @property
    def issued(self) -> int:
        return max(0, int(self.claims["iat"]))

    def stated(self, roles: Collection[str]) -> dict[str, Any]:
        """In the configuration's order, so that a provider that shuffles its lists changes no one's access."""
        held = self._values(self.oidc.roles_claim)
        given = (role for value, mapped in self.oidc.roles.items() if value in held for role in mapped)
        attributes = {name: _attribute(self._claim(claim)) for name, claim in self.oidc.attributes.items()}
        return {
            "roles": [role for role in dict.fromkeys(given) if role in roles],
            "attributes": {name: value for name, value in attributes.items() if value is not None},
        }

    def _claim(self, name: str) -> Any:
        """A name may have dots of its own, as a URL does, or they may lead into an object."""
        if name in self.claims:
            return self.claims[name]
        found: Any = self.claims
        for part in name.split("."):
            found = found.get(part) if isinstance(found, Mapping) else None
        return found

    def _values(self, claim: str) -> set[str]:
        found = self._claim(claim)
        return {str(each) for each in (found if isinstance(found, list) else [found]) if type(each) in (str, int)}


def _attribute(value: Any) -> Any:
    """None for what a row rule cannot use, so that the rule denies."""
    if isinstance(value, list):
        return sorted(value, key=repr) if all(map(_is_plain, value)) else None
    return value if _is_plain(value) else None


def _is_plain(value: Any) -> bool:
    if isinstance(value, str):
        return "\0" not in value and value == value.encode(errors="replace").decode()
    return (isinstance(value, int) and abs(value) < 1 << 63) or (isinstance(value, float) and math.isfinite(value))
