"""Whether a question that a playbook does not answer is still about what the playbook is about.

The matcher must never say yes wrongly, and so declines most paraphrases. This must seldom say no wrongly: it decides
whether an answer escapes the playbook's review.
"""

import re

from groundplan.core.plan import Plan
from groundplan.planning.playbooks.english import NUMBERS, UNITS, synonymous
from groundplan.planning.playbooks.meaning import Similarity
from groundplan.planning.playbooks.wording import Wording

_MOSTLY = 0.6  # of the words and marks of both
_PARAPHRASE = 0.75  # a cosine
_NUMBER_WORDS = {*NUMBERS["small"], *NUMBERS["tens"]}
# To ask for the least is no way round the review of the most.
_AXES = {"low": "high", "under": "over", "at_least": "over", "at_most": "over", "before": "after", "down": "up"}


def is_near(question: str, playbook: Plan, similarity: Similarity | None) -> bool:
    asked = Wording.of(question)
    examples = (Wording.of(" ".join(re.sub(r"\{\w+\}", " ", ask).split())) for ask in playbook.asks)
    return any(_is_near(asked, example, similarity) for example in examples)


def _is_near(question: Wording, example: Wording, similarity: Similarity | None) -> bool:
    ours, theirs = _topics(question), _topics(example)
    shared = {stem for stem in theirs if any(synonymous(stem, own) for own in ours)}
    if not shared:
        return ours == theirs and question.text.lower() == example.text.lower()
    if len(shared) >= 2 and shared == theirs:
        return True
    marks = _marks(question), _marks(example)
    overlap = 2 * (len(shared) + len(marks[0] & marks[1])) / sum(map(len, (ours, theirs, *marks)))
    if overlap >= _MOSTLY and (len(shared) >= 2 or (shared == theirs and marks[0] >= marks[1])):
        return True
    return similarity is not None and similarity(question.text, example.text) >= _PARAPHRASE


def _topics(wording: Wording) -> set[str]:
    named = (term for term in wording.content if not term.text.isdecimal() and term.text not in _NUMBER_WORDS)
    return {term.stem for term in named} - UNITS


def _marks(wording: Wording) -> set[str]:
    poles = {_AXES.get(pole, pole) for pole in wording.poles} - {"future", "past", "total"}
    return poles | wording.kinds | ({"advice"} if wording.says_advice else set())
