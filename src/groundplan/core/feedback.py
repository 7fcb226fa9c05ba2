"""What a reader thought of a run."""

from datetime import datetime
from typing import Literal

from groundplan.core.model import Model

Rating = Literal["good", "bad"]


class Feedback(Model):
    run: str
    rating: Rating
    comment: str | None = None
    by: str | None
    """None is the workspace's owner."""
    at: datetime
