"""Whether a sentence speaks of the things and the measure that a cell's table knows of."""

import re

from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.evidence.queries import names_a_thing
from groundplan.answering.claims.evidence.sheets import Cell
from groundplan.answering.claims.language.figures import Figure
from groundplan.answering.claims.language.mentions import HEADING
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import LISTS, Span, cue, listed, stems_of
from groundplan.answering.claims.reading.agreement import Said, agrees, names_in

_MEASURES = {
    re.compile(rf"(?i)\b(?:{'|'.join(line.split())})s?\b(?! for\b| #)"): stems_of(line) for line in LISTS["measures"]
}
_PARTICIPLE = re.compile(r" [a-z]+ed ")
_PLURAL_NOUN = re.compile(
    r"(?: (?!(?:in|on|at|for|of|and|or|to|from|by|per|an?|the|than|last|this|each)\b)[a-z]+)* [a-z]{3,}s\b"
)


def is_about(facts: Facts, sentence: Sentence, cell: Cell, span: Span, said: Said) -> bool:
    context = facts.context(cell.sheet)
    if not _is_its_measure(sentence, cell, span, said, context):
        return False
    names = [each for each in names_in(said) if each.is_whole]
    if any(agrees(cell, each) for each in names):
        return True
    if any(agrees(cell, each) is None and not each.stems <= context for each in names):
        return False
    # A word that only opens the sentence is taken for a name where the figure could be one thing's.
    is_of_one = bool(cell.sheet.names) or names_a_thing(cell.sheet.query)
    return not any(sentence.clause(span).holds(each) and (each.start or is_of_one) for each in sentence.strangers)


def _is_its_measure(sentence: Sentence, cell: Cell, span: Span, said: Said, context: frozenset[str]) -> bool:
    headings, is_budget = said.get(HEADING, ()), cue("planned").search(cell.heading.text)
    if is_budget and isinstance(span, Figure) and headings and not sentence.has(sentence.whole, "planned"):
        return False
    if named := next((each for each in headings if agrees(cell, each)), None):
        between = sentence.bare[span.end : named.start]  # "375 closed accounts" are not its active accounts
        return named.is_whole or not _PARTICIPLE.fullmatch(between) or stems_of(between) <= context
    clause = sentence.clause(span)
    about = context | stems_of(" ".join(map(str, cell.sheet.rows[cell.row])))
    if meant := [stems for words, stems in _MEASURES.items() if words.search(sentence.bare, clause.start, clause.end)]:
        return any(each & about for each in meant)
    if not cell.heading.topic or sentence.of_kind(HEADING):
        return True
    counted = _counted(sentence, span)
    return not counted or bool(counted & (about | listed("things")))


def _counted(sentence: Sentence, span: Span) -> frozenset[str]:
    """The "late orders" of "40 late orders"."""
    is_bare = isinstance(span, Figure) and not span.unit and not span.in_points
    noun = _PLURAL_NOUN.match(sentence.after(span))
    return stems_of(noun[0]) if is_bare and noun else frozenset()
