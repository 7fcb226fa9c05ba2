"""What a run rested on, so that a later one can be compared with it."""

import hashlib
from typing import Any

from groundplan.core.model import Model

UNKNOWN = "unknown"
"""The version of a server that does not tell when it has changed."""


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


class PlaybookVersion(Model):
    name: str
    version: int
    digest: str
    """Of its file's text."""


class Provenance(Model):
    release: str
    """Of Groundplan."""
    policy: str
    """A digest of the access policy."""
    playbook: PlaybookVersion | None = None
    sources: dict[str, str] = {}
    """The version of each source that was read: a digest that changes whenever its data may have."""


class Exchange(Model):
    """One request to a model, as it left: with tokens in place of personal data, where those are in use."""

    model: str
    purpose: str
    instructions: str
    turns: list[str]
    reply_schema: dict[str, Any] | None = None
    reply: str | None = None
    """As it came, or as much of it as did."""
    failure: str | None = None
