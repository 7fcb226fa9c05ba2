"""A quotation must be in the evidence, word for word."""

import re
from collections.abc import Collection, Iterator, Sequence

from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.language.words import Span, blanked
from groundplan.answering.claims.proof import Proof, span_of
from groundplan.core.run import Binding, Cite, PassageCite
from groundplan.core.words import clipped
from groundplan.text.sentences import find_quote

_QUOTE = re.compile(r'["“„«]([^"“”„«»]{2,}?)[.,;]?["”“»]|(?<![\w’\'])[‘\']([^‘’\']+ [^‘’\']+?)[.,;]?[’\'](?!\w)')
_ELLIPSIS = re.compile(r" ?(?:\[?…\]?|\[?\.\.\.\]?) ?")


def quoted_from_run(facts: Facts, text: str, proof: Proof, filled: Sequence[Binding]) -> str:
    """Binds them to passages or cells, and returns the rest. A name or a heading may stand in quotation marks."""
    quoted = []
    for span, words in _quotes(text):
        if _is_a_name(facts, words) or any(span_of(each).holds(span) for each in filled):
            continue
        if cites := _passage_with(facts, words, facts.passages) or [*facts.cells_quoting(words)]:
            proof.bind(span, cites)
        elif any(find_quote(words, each) for each in facts.given):
            proof.settled.append(span)
        else:
            proof.fault(span, _problem(words))
        quoted.append(span)
    return blanked(text, quoted)


def quoted_from_passages(facts: Facts, text: str, proof: Proof, among: Collection[PassageCite]) -> list[Span]:
    """Binds them, and returns where they stand."""
    quotes = list(_quotes(text))
    for span, words in quotes:
        if cites := _passage_with(facts, words, among):
            proof.bind(span, cites)
        else:
            proof.fault(span, _problem(words))
    return [span for span, _ in quotes]


def _quotes(text: str) -> Iterator[tuple[Span, str]]:
    for each in _QUOTE.finditer(text):
        yield Span(*each.span(1 if each[1] else 2)), each[1] or each[2]


def _passage_with(facts: Facts, words: str, among: Collection[PassageCite]) -> list[Cite | PassageCite]:
    """The first that has them, if any."""
    parts = [part for part in _ELLIPSIS.split(words) if part.strip()]
    for cite, passage in facts.passages.items():
        if cite in among and all(find_quote(part, f"{passage.document}\n{passage.text}") for part in parts):
            return [cite]
    return []


def _is_a_name(facts: Facts, words: str) -> bool:
    mentions = facts.names.find(words, facts.known)
    return any(each.is_whole and each.end - each.start >= len(words.strip()) - 1 for each in mentions)


def _problem(words: str) -> str:
    return f'no passage has the words "{clipped(words, 60)}"'
