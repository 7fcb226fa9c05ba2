"""Whether a passage gives a figure for the same thing as the sentence does."""

import re
from collections.abc import Iterator

from groundplan.answering.claims.evidence.amounts import Amount
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import PERIOD
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import listed, stems_of
from groundplan.answering.claims.passages.statements import Statement, clause_of, content, has_kin
from groundplan.answering.claims.passages.support import Support
from groundplan.text.quantities import SPANS

_ANCHOR = re.compile(r" ?(?:[a-z]+ ){0,2}?(?:of|after|from|before) ((?:[a-z]+ ?){1,4})")


def amount_for(support: Support, figure: Figure, is_a_rule: bool = False) -> Amount | None:
    """Beside rows, a rule is cited in few words, so it need not fit well."""
    held = [(statement, other) for statement in support.statements for other in support.repeated(figure, statement)]
    held = [each for each in held if _is_of_same_time(support.sentence, figure, *each)]
    if not held:
        return None
    statement, other = max(held, key=lambda each: _fit(support, figure, *each))
    if _has_another_anchor(support, figure, statement, other):
        return None
    if is_a_rule or _is_first_under_heading(support, statement, other) or _fits_best(support, figure, statement, other):
        return _amount(statement, other)
    return None


def operands(support: Support) -> Iterator[list[Amount]]:
    """The figures of each statement that is about the same thing."""
    for statement in support.nearest:
        if 2 * len(support.stems & statement.context) >= len(support.stems - listed("computing")):
            yield [_amount(statement, each) for each in statement.sentence.figures]


def _amount(statement: Statement, figure: Figure) -> Amount:
    dates = statement.sentence.attached(figure, PERIOD)
    when = dates[0].periods[0] if len(dates) == 1 and dates[0].periods else None
    return Amount(figure.value, figure.measure, statement.sentence.said(figure), passages=(statement.cite,), when=when)


def _fit(support: Support, figure: Figure, statement: Statement, other: Figure) -> float:
    """How many words the two figures share: those of their own clauses count most."""
    sentence = support.sentence
    topic = support.stems or support.asked  # "It is 30 days" is about what was asked
    ours = content(sentence, clause_of(sentence, figure)) if len(sentence.figures) > 1 else topic
    theirs = content(statement.sentence, clause_of(statement.sentence, other))
    return len(ours & theirs) + 0.5 * len(support.stems & statement.context)


def _fits_best(support: Support, figure: Figure, statement: Statement, other: Figure) -> bool:
    """It shares a word, and no different figure of its kind shares clearly more."""
    fit = _fit(support, figure, statement, other)
    alike = ((each, rival) for each in support.statements for rival in _of_kind(each, figure))
    rivals = ((each, rival) for each, rival in alike if not figure.states(rival.value, rival.measure))
    return fit >= min(1, len(support.stems)) and all(_fit(support, figure, *each) <= fit + 0.5 for each in rivals)


def _is_first_under_heading(support: Support, statement: Statement, other: Figure) -> bool:
    """Under the heading "Notice period", the first span of time is the notice period."""
    if not support.stems or not support.stems <= stems_of(statement.above):
        return False
    passage = (each for each in support.statements if each.cite == statement.cite)
    return other == next(figure for each in passage for figure in _of_kind(each, other))


def _of_kind(statement: Statement, figure: Figure) -> list[Figure]:
    kind = figure.unit and figure.unit.kind
    return [each for each in statement.sentence.figures if (each.unit and each.unit.kind) == kind]


def _is_of_same_time(sentence: Sentence, figure: Figure, statement: Statement, other: Figure) -> bool:
    """Of "40 in 2023 and 50 in 2024", each figure has its own year."""
    ours, theirs = sentence.attached(figure, PERIOD), statement.sentence.attached(other, PERIOD)
    is_one_of_many = len(statement.sentence.figures) > 1 and len(statement.sentence.of_kind(PERIOD)) > 1
    if not (ours and theirs and is_one_of_many):
        return True
    periods = [period for each in theirs for period in each.periods]
    return any(own.meets(period) for each in ours for own in each.periods for period in periods)


def _has_another_anchor(support: Support, figure: Figure, statement: Statement, other: Figure) -> bool:
    """As "30 days of purchase" has, for "30 days of delivery"."""
    ours, theirs = _anchor(support.sentence, figure), _anchor(statement.sentence, other)
    return bool(ours and theirs) and theirs.isdisjoint(support.stems) and not any(has_kin(own, theirs) for own in ours)


def _anchor(sentence: Sentence, figure: Figure) -> frozenset[str]:
    """What a span of time is counted from."""
    said = _ANCHOR.match(sentence.text, figure.end) if figure.unit and figure.unit.kind in SPANS else None
    return stems_of(said[1]) - stems_of("date day") if said else frozenset()
