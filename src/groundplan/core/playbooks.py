"""Playbooks as their keeper sees them."""

from datetime import datetime

from groundplan.core.model import Model
from groundplan.core.provenance import PlaybookVersion


class PlaybookRevision(PlaybookVersion):
    """One version in a playbook's history."""

    at: datetime
    user: str | None
    file: str | None
    """Within the playbook folder. None for a file that was run from elsewhere."""
    origin: str
    """How it came to be recorded."""
    text: str


class ListedPlaybook(Model):
    name: str
    file: str | None
    """Within the playbook folder. None if it is not there."""
    version: int | None
    """Of the file's text, which has none until it is run or saved."""
    versions: int
    asks: list[str] = []
    review: bool = False
    problem: str | None = None
    """Why the file cannot be used."""


class SavedPlaybook(PlaybookVersion):
    path: str
    text: str
    notes: list[str] = []
    """What was left fixed or dropped, and why."""
