"""Why a run waits for a second person, and what that person said."""

from datetime import datetime
from typing import Literal

from groundplan.core.model import Model


class Verdict(Model):
    outcome: Literal["approved", "rejected"]
    by: str | None
    """None is the workspace's owner."""
    at: datetime
    comment: str


class Seal(Model):
    """A stored run's place in the audit log."""

    entry: int
    hash: str
