"""The `server` part of the configuration."""

from pydantic import Field

from groundplan.core.model import Model


class ServerSettings(Model):
    running: int = Field(16, ge=1, le=256)
    """How many runs, searches and replays are worked on at once. The rest wait, in order."""
    waiting: int = Field(200, ge=0)
    per_user: int = Field(8, ge=1)
    """How many of them one named user may have, running or waiting."""
