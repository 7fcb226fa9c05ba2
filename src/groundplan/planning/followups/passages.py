"""Follows up a look-up in the documents: "and for contractors?", "what about sick leave?"."""

from collections.abc import Sequence

from groundplan.core.errors import Unanswered
from groundplan.planning.followups.english import appended, listed, spliced
from groundplan.planning.followups.fragment import Fragment
from groundplan.planning.playbooks.english import UNITS, Term, is_person, stem
from groundplan.planning.rules.english import is_verb
from groundplan.planning.rules.english.tokens import Token, tokenise
from groundplan.text.terms import STOP_WORDS

_Run = Sequence[Token]


def reworded(earlier: str, fragment: Fragment) -> str:
    """The earlier question about something else, or with a further condition. Raises Unanswered."""
    if not fragment.cues.isdisjoint({"them", "points"}):
        raise Unanswered('Without a language model, a word such as "it" or "that" cannot be looked up.')
    if not fragment.cues.isdisjoint({"drop", "forget", "restore"}):
        raise Unanswered("A look-up has no filter to take away.")
    tokens = tokenise(fragment.text)
    new = _nouns(tokens)
    if not new or fragment.form in ("question", "command") or tokens[0].word in listed("questions")[:4]:
        raise Unanswered("It does not say what to look up instead.")
    own, joint = tokenise(earlier), tokens[0].word if tokens[0].word in listed("prepositions") else None
    leading = [each.word for each in tokens[: tokens.index(new[0][0])]]
    if not joint and not {*leading} <= {"the", "a", "an", "our", "my"}:
        raise Unanswered(f'It is not clear what "{" ".join(leading)}" would change.')
    runs, words = _nouns(own), fragment.text[new[0][0].start :]
    for run in runs if len(new) == 1 else ():
        heads = [at for at, each in enumerate(run) if _is_alike(each, new[0][-1])]
        if heads and "also" not in fragment.cues:
            return spliced(earlier, run[0].start, run[heads[-1]].end, words)
    for run in reversed(runs) if joint and fragment.cues.isdisjoint({"also", "only"}) else ():
        before = [each for each in own[: own.index(run[0])] if each.word not in ("the", "a", "an")][-1:]
        if before and before[0].word == joint and _is_of_people(run) == _is_of_people(new[0]):
            return spliced(earlier, before[0].start, run[-1].end, fragment.text)
    if joint:
        return appended(earlier, fragment.text)
    if _is_of_people(new[0]):
        return appended(earlier, f"for {fragment.text}")
    things = [run for run in runs if not _is_of_people(run)]
    if len(things) != 1:
        raise Unanswered("It is not clear which words of that question it replaces.")
    return spliced(earlier, things[0][0].start, things[0][-1].end, words)


def stressed(fragment: Fragment) -> tuple[str, ...]:
    """The words that an answer must bear on."""
    return tuple(token.text for run in _nouns(tokenise(fragment.text)) for token in run)


def _nouns(tokens: Sequence[Token]) -> list[_Run]:
    """Each run of words that name something."""
    runs: list[list[Token]] = [[]]
    small = {
        *STOP_WORDS,
        *(word for name in ("light", "prepositions", "auxiliaries", "questions") for word in listed(name)),
    }
    for token in tokens:
        is_small = token.word in small or stem(token.word) in UNITS or not token.word[:1].isalnum()
        if not is_small and not (is_verb(token.word) and runs[-1]):
            runs[-1].append(token)
        elif runs[-1]:
            runs.append([])
    return [run for run in runs if run and not (len(run) == 1 and is_verb(run[0].word))]


def _is_alike(one: Token, other: Token) -> bool:
    return stem(one.word) == stem(other.word) or (_is_of_people([one]) and _is_of_people([other]))


def _is_of_people(run: _Run) -> bool:
    word = run[-1].word
    return is_person(Term(word, stem(word), "content")) and not word.removesuffix("s").endswith(("ment", "der", "ber"))
