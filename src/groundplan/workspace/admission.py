"""The part of a workspace with which its owner lets people into the server."""

from datetime import UTC, datetime

from groundplan.core.errors import GroundplanError
from groundplan.core.tokens import NewToken, Token, new_secret
from groundplan.core.words import did_you_mean, whole_characters
from groundplan.workspace.wiring import Parts

MAX_LABEL = 200


class Admission:
    _parts: Parts

    def create_token(self, user: str | None, label: str | None = None, expires: datetime | None = None) -> NewToken:
        """A token for a configured user or, with None, for the owner. Its `secret` cannot be had again."""
        users = self._parts.config.users
        if user is not None and user not in users:
            advice = did_you_mean(user, users) if users else " Add them under `users`, or make a token with --owner."
            raise GroundplanError(f"There is no user {user} in the configuration.{advice}")
        if len(label or "") > MAX_LABEL:
            raise GroundplanError(f"A label has at most {MAX_LABEL} characters.")
        if expires and (expires := expires.astimezone(UTC)) <= datetime.now(UTC):
            raise GroundplanError("A token must expire in the future.")
        secret = new_secret(self._parts.tenant)
        token = self._parts.store.tokens.add(secret, user, whole_characters(label) if label else None, expires)
        return NewToken(**dict(token), secret=secret)

    def tokens(self) -> list[Token]:
        """All that were ever made, oldest first."""
        return self._parts.store.tokens.listed()

    def revoke_token(self, token: str) -> Token:
        """By its id or its secret. A running server refuses it, and its browser sessions, from the next request."""
        return self._parts.store.tokens.revoke(whole_characters(token.strip()))
