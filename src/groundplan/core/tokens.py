"""The tokens that let someone into the server."""

import re
import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from groundplan.core.model import Model

PREFIX = "gp_"
_SHAPE = re.compile(rf"{PREFIX}(?:([a-z0-9][a-z0-9_-]{{0,62}})_)?[0-9a-f]{{64}}")


class Token(Model):
    id: str
    user: str | None
    """None is the workspace's owner."""
    label: str | None = None
    created: datetime
    expires: datetime | None = None
    revoked: datetime | None = None

    @property
    def state(self) -> Literal["active", "expired", "revoked"]:
        return (
            "revoked" if self.revoked else "expired" if self.expires and self.expires <= datetime.now(UTC) else "active"
        )


class NewToken(Token):
    secret: str = Field(repr=False)
    """What its holder sends. Only its hash is stored."""


def new_secret(tenant: str | None) -> str:
    """It names its tenant, so that only that tenant's store is asked about it."""
    return f"{PREFIX}{f'{tenant}_' if tenant else ''}{secrets.token_hex(32)}"


def tenant_of(secret: str) -> str | None:
    return found[1] if (found := _SHAPE.fullmatch(secret)) else None
