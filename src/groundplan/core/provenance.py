"""What a run rested on, so that a later one can be compared with it."""

from groundplan.core.model import Model


class PlaybookVersion(Model):
    name: str
    version: int
    digest: str


class Provenance(Model):
    release: str
    """Of Groundplan."""
    policy: str
    """A digest of the access policy."""
    playbook: PlaybookVersion | None = None
    sources: dict[str, str] = {}
    """The version of each source that was read."""


class Exchange(Model):
    """One request to a model, as it left: with tokens in place of personal data, where those are in use."""

    model: str
    purpose: str
    instructions: str
    turns: list[str]
    reply: str | None = None
