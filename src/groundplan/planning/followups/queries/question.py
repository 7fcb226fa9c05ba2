"""A whole question as the rules read it, and the trial of other wordings of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from groundplan.core.errors import Unanswered
from groundplan.planning.followups.english import spliced
from groundplan.planning.followups.queries.facets import Facets
from groundplan.planning.followups.queries.marks import Phrase
from groundplan.planning.rules import MOST_WORDS, winner
from groundplan.planning.rules.reader import Candidate, Reader

_MOST_TRIED = 40


class Unclear(Unanswered):
    """A follow-up has two fair readings, and neither is that it stands alone."""

    def __init__(self, *readings: str) -> None:
        quoted = " or ".join(f'"{each}"' for each in readings)
        super().__init__(f"It could mean {quoted}. Ask the one that you mean.")


class Mistakable(Unclear):
    """Words that the data has were passed over as a courtesy or a frame."""

    def __init__(self, words: str) -> None:
        advice = "Put a value in quotes, or ask the whole question."
        Unanswered.__init__(self, f'"{words}" may be something in the data, or only a way of asking. {advice}')


@dataclass(frozen=True)
class Question:
    text: str
    candidate: Candidate
    facets: Facets
    said: Phrase
    reader: Callable[[str], Reader]

    @classmethod
    def read(cls, text: str, reader: Callable[[str], Reader]) -> "Question | None":
        """None unless the rules would answer it."""
        reading = reader(text)
        if len(reading.tokens) > MOST_WORDS or not (best := winner(reading.candidates())):
            return None
        return cls(text, best, Facets.of(best.intent), Phrase.of(text, reading.tokens, best.linking), reader)

    def reworded(self, texts: Iterable[str], fits: Callable[["Question"], object]) -> "Question | None":
        """The first wording that the rules read as intended. So a clumsy edit costs an answer, and cannot spoil one."""
        found = (Question.read(text, self.reader) for text in islice(dict.fromkeys(texts), _MOST_TRIED))
        return next((each for each in found if each and fits(each)), None)

    def changes(self, other: "Question") -> set[str]:
        return self.facets.changes(other.facets)

    def swapped(self, old: Phrase, words: str = "") -> str:
        return spliced(self.text, old.start, old.end, words)

    def renamed(self, old: Phrase, words: str) -> str:
        """As `swapped`, but any "the" stays."""
        return spliced(self.text, old.places[0][0], old.end, words)

    def names(self, noun: Phrase) -> bool:
        """Whether it already speaks of these tables or columns."""
        return all(
            any(each.value == item.value and each.tag == item.tag for each in self.said.items) for item in noun.items
        )

    @property
    def take(self) -> int | None:
        return self.facets.take[0]
