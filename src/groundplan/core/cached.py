"""What a run says of a plan or of rows that came from a cache."""

from datetime import datetime

from groundplan.core.model import Model


class Cached(Model):
    at: datetime
    """When they were first made."""
    unchanged: bool = True
    """Whether the source's version shows that nothing has changed since. If not, only a time limit holds them."""
