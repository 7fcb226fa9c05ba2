"""Checks a text against a run's evidence, sentence by sentence."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from groundplan.answering.claims.evidence.effort import Exhausted
from groundplan.answering.claims.evidence.facts import Facts
from groundplan.answering.claims.judge import against_passages, against_tables
from groundplan.answering.claims.language.mentions import HEADING, Mention
from groundplan.answering.claims.language.sentence import Sentence
from groundplan.answering.claims.language.words import Span, blanked, listed, stems_of
from groundplan.answering.claims.passages.support import Statement, statements_of
from groundplan.answering.claims.proof import Proof
from groundplan.core.errors import GroundplanError
from groundplan.core.run import Binding, Cite, Claim, PassageCite, Run
from groundplan.core.words import clipped, whole_characters
from groundplan.text.sentences import find_quote, sentences
from groundplan.text.terms import language_of

LONGEST_TEXT, LONGEST_SENTENCE, MOST_FIGURES = 50_000, 1500, 40
_QUOTE = re.compile(r'["“„«]([^"“”„«»]{2,}?)[.,;]?["”“»]|(?<![\w’\'])[‘\']([^‘’\']+ [^‘’\']+?)[.,;]?[’\'](?!\w)')
_LEAD = re.compile(r"[ \t]*(?:(?:[-*•>]|#{1,6}|\d{1,2}[.)])[ \t]+)*")
_MARKUP = re.compile(r"\*\*|__|`|\[\d{1,3}(?:, ?\d{1,3})*\]")


@dataclass(frozen=True)
class Checked:
    claim: Claim
    is_empty: bool
    """It has nothing that evidence could bear out or contradict."""


def verify(run: Run, text: str) -> list[Claim]:
    """A claim for each sentence. A heading or a lead-in with nothing to check is passed over."""
    if not isinstance(text, str):
        raise GroundplanError(f"The text to verify must be a string, not {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise GroundplanError(f"The text has {len(text):,} characters. Verify at most {LONGEST_TEXT:,} at once.")
    verifier, claims, text = Verifier(run), [], whole_characters(text)
    for span, is_heading in _sentences(text):
        checked = verifier.check(text[span.start : span.end])
        if not (is_heading and checked.is_empty):
            claims.append(checked.claim.model_copy(update={"start": span.start}))
    return claims


class Verifier:
    """Takes a text's sentences in order, since one may go on about what an earlier one named."""

    def __init__(self, run: Run, rules: Sequence[str] = ()) -> None:
        self._run, self._facts = run, Facts(run, tuple(rules))
        self.carried: list[Mention] = []

    def restart(self) -> None:
        self.carried = []
        self._facts.effort.restart()

    def check(self, text: str, filled: Sequence[Binding] = (), cited: Collection[PassageCite] | None = None) -> Checked:
        """`filled` are the parts that were copied from cells. With `cited`, only those passages count."""
        self._facts.effort.begin_sentence()
        try:
            if len(text) > LONGEST_SENTENCE:
                return self._own(text) or _failed(text, f"it is longer than {LONGEST_SENTENCE:,} characters")
            return self._read(text, filled, cited)
        except Exhausted:
            return self._own(text) or _failed(text, "there is too much to check against so many rows")

    def _read(self, text: str, filled: Sequence[Binding], cited: Collection[PassageCite] | None) -> Checked:
        plain = blanked(text, tuple(Span(*each.span()) for each in _MARKUP.finditer(text)))
        statements = [each for each in self._statements if cited is None or each.cite in cited]
        carried, proofs = self.carried, [] if cited is not None else [self._by_tables(plain, statements, filled)]
        if proofs and not proofs[0].holds and re.search(r"\d[.,]\d", text) and language_of(text) != "english":
            self.carried = carried
            other = self._by_tables(plain, statements, filled, decimal_comma=True)
            proofs = [other] if other.holds else proofs
        if statements and not any(each.holds for each in proofs):
            proofs.append(self._by_passages(plain, statements, of_rows=cited is None))
        proof = next((each for each in proofs if each.holds), None)
        if proof is None and not filled and (written := self._own(text)):
            return written
        is_of_tables = proofs and (proofs[0].rests_on_cells or len(proofs) == 1 or not proofs[-1].supports)
        proof = proof or (proofs[0] if is_of_tables else proofs[-1] if proofs else Proof())
        own = (
            each
            for each in proof.bindings
            if not any(Span(e.start, e.end).overlaps(Span(each.start, each.end)) for e in filled)
        )
        bindings = sorted([*filled, *own], key=lambda each: each.start)
        cites = list(
            dict.fromkeys([*(cite for each in bindings for cite in each.cites), *proof.supports * proof.holds])
        )
        problem = (
            None
            if proof.holds
            else "; ".join(dict.fromkeys(proof.problems[:3])) or "nothing in the evidence bears it out"
        )
        claim = Claim(text=text, cites=cites, verified=proof.holds, problem=problem, bindings=bindings)
        return Checked(claim, not proof.holds and not (proofs and proofs[0].problems))

    def _by_tables(
        self, text: str, statements: Sequence[Statement], filled: Sequence[Binding], decimal_comma: bool = False
    ) -> Proof:
        facts, proof = self._facts, Proof()
        rest = self._quotes(text, proof, filled, names_count=True)
        sentence = Sentence(rest, facts.names.find(rest, facts.known), facts.known, decimal_comma)
        if len(sentence.figures) > MOST_FIGURES:
            return Proof(problems=[f"it has more than {MOST_FIGURES} figures"])
        kinds = {each.kind for each in sentence.mentions if each.is_whole}
        is_new = any(kind >= 0 for kind in kinds) and not re.search(r"(?i)\b(it|its|they|their|that|this)\b", text)
        sentence.carried = [
            e
            for e in self.carried
            if e.kind not in kinds and not (is_new and e.is_entity) or e.kind in kinds and e.is_entity and not is_new
        ]
        against_tables(facts, sentence, statements, proof, filled)
        goes_on = re.match(r"(?i)\W*(it|its|they|their|both)\b", text) or not (
            stems_of(sentence.bare) or HEADING in kinds
        )
        if not proof.holds and sentence.carried and not goes_on:
            sentence.carried, afresh = [], Proof()
            self._quotes(text, afresh, filled, names_count=True)
            against_tables(facts, sentence, statements, afresh, filled)
            proof = afresh if afresh.holds else proof
        self.carried = sentence.topics or self.carried
        return proof

    def _by_passages(self, text: str, statements: Sequence[Statement], of_rows: bool) -> Proof:
        """A passage bears out nothing about a row that it does not name."""
        proof = Proof()
        self._quotes(text, proof, (), among={each.cite for each in statements})
        against_passages(self._facts, text, statements, proof)
        there = frozenset().union(
            *(each.stems | stems_of(each.above) for each in statements if each.cite in proof.supports)
        )
        for each in self._facts.names.find(text, self._facts.known) if of_rows else ():
            if (
                each.is_entity
                and each.is_whole
                and not each.stems - listed("plain") <= there
                and text[each.start].isupper()
            ):
                proof.fault(each, f"its passage does not mention {text[each.start : each.end]}")
                proof.supports = []
        return proof

    def _quotes(
        self,
        text: str,
        proof: Proof,
        filled: Sequence[Binding],
        among: Collection[PassageCite] | None = None,
        names_count: bool = False,
    ) -> str:
        """Binds them, and returns the rest. A name or a heading may stand in quotation marks."""
        facts, quoted = self._facts, []
        for each in _QUOTE.finditer(text):
            span, words = Span(*each.span(1 if each[1] else 2)), each[1] or each[2]
            parts = [part for part in re.split(r" ?(?:\[?…\]?|\[?\.\.\.\]?) ?", words) if part.strip()]
            cites = [
                c
                for c, p in facts.passages.items()
                if (among is None or c in among) and all(find_quote(part, f"{p.document}\n{p.text}") for part in parts)
            ]
            is_name = names_count and any(
                m.is_whole and m.end - m.start >= len(words.strip()) - 1 for m in facts.names.find(words, facts.known)
            )
            if is_name or any(Span(b.start, b.end).holds(span) for b in filled):
                continue
            if found := cites[:1] or (list(facts.cells_quoting(words)) if names_count else []):
                proof.bind(span, found)
            elif names_count and any(find_quote(words, each) for each in facts.given):
                proof.settled.append(span)
            else:
                proof.fault(span, f'no passage has the words "{clipped(words, 60)}"')
            quoted.append(span)
        return blanked(text, tuple(quoted))

    def _own(self, text: str) -> Checked | None:
        """What the engine itself wrote of this run was filled in from the evidence, and needs no reading."""
        answer = self._run.answer
        if answer is None or answer.writer != "engine":
            return None
        for span, _ in self._own_sentences:
            if answer.text[span.start : span.end] == text:
                bindings = [
                    each.model_copy(
                        update={
                            "start": max(0, at + each.start - span.start),
                            "end": min(len(text), at + each.end - span.start),
                        }
                    )
                    for claim in answer.claims
                    for each in claim.bindings
                    if span.overlaps(Span((at := claim.start or 0) + each.start, at + each.end))
                ]
                cites: list[Cite | PassageCite] = list(dict.fromkeys(cite for each in bindings for cite in each.cites))
                return Checked(Claim(text=text, cites=cites, verified=True, bindings=bindings), not bindings)
        return None

    @cached_property
    def _own_sentences(self) -> list[tuple[Span, bool]]:
        return list(_sentences(self._run.answer.text if self._run.answer else ""))

    @cached_property
    def _statements(self) -> list[Statement]:
        return statements_of(self._facts.passages)


def _sentences(text: str) -> Iterator[tuple[Span, bool]]:
    """Each with whether it is a heading or a lead-in. A line that was only wrapped goes on."""
    for block in re.finditer(r"(?:[^\n]|(?<=[\w,])(?<![^\n]{0}#)\r?\n(?=[ \t]*(?:[a-z]|\d(?!\d?[.)] ))))+", text):
        lead = _LEAD.match(block[0])
        start = block.start() + (lead.end() if lead else 0)
        for first, last in sentences(text[start : block.end()].replace("\n", " ")):
            said = text[start + first : start + last]
            if re.search(r"\w", said):
                yield (
                    Span(start + first, start + last),
                    said.rstrip("*_").endswith(":") or block[0].lstrip().startswith("#"),
                )


def _failed(text: str, problem: str) -> Checked:
    return Checked(Claim(text=text, cites=[], verified=False, problem=problem), False)
