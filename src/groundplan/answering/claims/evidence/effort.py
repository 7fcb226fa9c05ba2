"""A bound on the work of checking, counted in cells read so that a verdict never depends on the machine."""

PER_SENTENCE, PER_TEXT = 2_000_000, 10_000_000


class Exhausted(Exception):
    pass


class Effort:
    def __init__(self) -> None:
        self._spent, self._until = 0, PER_SENTENCE

    def restart(self) -> None:
        self._spent = 0

    def begin_sentence(self) -> None:
        self._until = min(self._spent + PER_SENTENCE, PER_TEXT)

    def spend(self) -> None:
        self._spent += 1
        if self._spent > self._until:
            raise Exhausted
