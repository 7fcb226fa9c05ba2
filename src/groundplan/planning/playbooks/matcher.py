"""Matches one playbook to a question, and takes its parameters from it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from groundplan.core.errors import QueryError, Unanswered
from groundplan.core.flow import Request
from groundplan.core.plan import CypherStep, Plan, QueryStep, ToolStep
from groundplan.core.words import name_parts
from groundplan.cypher.tokens import tokenize
from groundplan.planning.playbooks.english import NUMBERS, terms
from groundplan.planning.playbooks.meaning import Judge, Similarity
from groundplan.planning.playbooks.mentions import Choices, Mention, find_mentions
from groundplan.planning.playbooks.slots import Slot, arguments, check_comparisons, fill, learn, slots_of
from groundplan.planning.playbooks.wording import COUNT, Wording
from groundplan.sql.steps import step_query

_INTRODUCES = re.compile(
    r"\b(since|after|before|until|over|above|under|below|\w+ than|at \w+st|(over the )?(last|past|next))\W*$"
)
_TESTED = re.compile(r"(?:=|<>|like|\bin\s*\()\s*'([^']*)'", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    playbook: Plan
    score: float
    arguments: Mapping[str, Any]
    as_of: date
    read_as: Sequence[str]


def match(
    playbook: Plan, request: Request, choices: Choices, data_words: Sequence[set[str]], similarity: Similarity | None
) -> Match:
    """Raises Unanswered with the end of a sentence that says why the playbook does not fit."""
    slots = slots_of(playbook, choices)
    asks = [*playbook.asks, *([playbook.question] if playbook.question else [])]
    wording = {term.stem for ask in asks if "{" in ask for term in terms(re.sub(r"\{\w+\}", " ", ask))}
    dated = any(slot.param.kind == "date" for slot in slots)

    def mentions(text: str) -> list[Mention]:
        return find_mentions(text, choices, wording, request.as_of, dated)

    found = {ask: mentions(ask) for ask in asks}
    places = {ask: learn(slots, found[ask]) for ask in asks}
    fixed = [mention for ask in asks for mention in found[ask] if mention not in places[ask]]
    stated = mentions(request.question)
    as_of, dates_run = _as_of(request, stated, slots)
    filled = fill(slots, [mention for mention in stated if mention is not dates_run], fixed)

    said = set(filled.values())
    examples = [_wording(ask, found[ask], places[ask], fixed, said) for ask in asks]
    names = Wording.of(" ".join(name_parts(" ".join([playbook.name or "", *playbook.params]))))
    vocabulary = [term for each in (*examples, names) for term in each.content]
    optional = {stem for slot in slots if slot.name in choices for stem in slot.name_stems}
    # In a question of fact any word may be a filter, and "small" is near "large" by any embedder.
    may_guess = any(each.says_advice for each in examples) and not _has_unsaid_value(playbook)
    judge = Judge(examples, vocabulary, optional, data_words, _exact(playbook), may_guess, similarity)
    given, question = arguments(filled), _wording(request.question, stated, filled, fixed, said)
    score, read_as = judge.best(question)
    check_comparisons(stated, filled, fixed)
    counts = [slot for slot in slots if slot.counts_results]
    if not any(slot in said or slot.name in request.params for slot in counts):
        if any(slot.param.required for slot in counts):
            raise Unanswered("the question must say how many results it wants")
        if one := judge.one_of_several(question):
            if len(counts) != 1:
                raise Unanswered(f"it gives several, and the question asks for one {one}")
            given[counts[0].name] = 1
            read_as.append(f'"{one}" as "one {one}"')
    return Match(playbook, score, given, as_of, read_as)


def _exact(playbook: Plan) -> set[str]:
    """The stems of what its queries hold in quotes, of the proper names in its examples, and of the months."""
    names = re.findall(r"(?<=[\w,] )[A-Z][a-z]+", "\n".join(playbook.asks))
    return {
        term.stem
        for term in terms(" ".join([*re.findall(r"'([^']*)'", _queries(playbook)), *names, *NUMBERS["months"]]))
    }


def _has_unsaid_value(playbook: Plan) -> bool:
    """Whether it is fixed to a value that no example spells. Any word may stand for that, as "men" does for M."""
    said = {term.stem for ask in playbook.asks for term in terms(ask)}
    return any(term.stem not in said for value in _TESTED.findall(_queries(playbook)) for term in terms(value))


def _queries(playbook: Plan) -> str:
    """With each text of its Cypher and of its tools' arguments, as SQL would test for it."""
    texts = [text for step in playbook.steps if isinstance(step, ToolStep) for text in _fixed_arguments(step)]
    for step in (step for step in playbook.steps if isinstance(step, CypherStep)):
        with suppress(QueryError):
            texts += [token.text for token in tokenize(step.query) if token.kind == "string"]
    tests = (f"""= '{text.replace("'", " ")}'""" for text in texts)
    return " ".join([*(step_query(step) for step in playbook.steps if isinstance(step, QueryStep)), *tests])


def _fixed_arguments(step: ToolStep) -> list[str]:
    values = (each for value in step.args.values() for each in (value if isinstance(value, list) else [value]))
    return [each for each in values if isinstance(each, str) and not re.search(r"[$\n]", each)]


def _as_of(request: Request, stated: Sequence[Mention], slots: Sequence[Slot]) -> tuple[date, Mention | None]:
    """The run's date, and the mention that set it: "as of 1 May 2024" does, unless a parameter stands there."""
    for mention in stated:
        if mention.kind == "date" and mention.before[:2] == ("of", "as"):
            if any(slot.param.kind == "date" and slot.fit(mention) >= 4 for slot in slots):
                break
            if request.as_of_given and mention.value != request.as_of:
                raise Unanswered(f"the question is as of {mention.value}, but the run is as of {request.as_of}")
            return mention.value, mention
    return request.as_of, None


def _wording(
    text: str, mentions: Sequence[Mention], slots: Mapping[Mention, Slot], fixed: Sequence[Mention], said: set[Slot]
) -> Wording:
    """The text without parameters' values. One that keeps its default takes "since" or "the last ... days" along."""
    for mention in reversed(mentions):
        head, stands, tail = text[: mention.span[0]], "", text[mention.span[1] :]
        if (slot := slots.get(mention)) is None:
            stands = str(mention.value) if any(mention.value == other.value for other in fixed) else ""
        elif slot.counts_results:
            stands = COUNT
        elif slot in said and isinstance(slot.param.default, list):
            head = re.sub(r"\bor\W*$", "", head)  # which only joins its values
        elif slot not in said:
            head = _INTRODUCES.sub("", head)
            tail = re.sub(r"^\W*\w+", "", tail) if mention.unit and mention.unit != "percent" else tail
        text = f"{head} {stands} {tail}"
    return Wording.of(" ".join(text.split()))
