"""Counts how often each of many callers does something, in bounded memory."""

import math
from collections import OrderedDict
from collections.abc import Hashable
from time import monotonic

MAX_KEYS = 20_000


class Rates:
    """A bucket for each key, which holds a minute's worth and refills evenly. Use it on the event loop."""

    def __init__(self) -> None:
        self._spent: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def __len__(self) -> int:
        return len(self._spent)

    def wait(self, key: Hashable, per_minute: int) -> int:
        """0 if there is room for one more, which is then counted. Otherwise the seconds until there is."""
        now, per_second = monotonic(), per_minute / 60
        spent, then = self._spent.pop(key, (0.0, now))
        spent = min(max(0.0, spent - (now - then) * per_second), per_minute)
        excess = spent + 1 - per_minute
        self._spent[key] = (spent if excess > 0 else spent + 1, now)
        if len(self._spent) > MAX_KEYS:
            self._spent.popitem(last=False)
        return math.ceil(excess / per_second) if excess > 0 else 0
