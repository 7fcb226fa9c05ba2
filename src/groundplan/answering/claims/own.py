"""What the engine itself wrote of a run was filled in from the evidence, and needs no reading."""

from collections.abc import Iterator
from functools import cached_property

from groundplan.answering.cached import cache_sentences
from groundplan.answering.claims.language.prose import sentences_in
from groundplan.answering.claims.language.words import Span
from groundplan.core.run import Binding, Claim, Run


class OwnAnswer:
    def __init__(self, run: Run) -> None:
        answer = run.answer if run.answer and run.answer.writer == "engine" else None
        self._text, self._claims = (answer.text, answer.claims) if answer else ("", [])
        self._of_caches = set(cache_sentences(run))  # which the engine adds to a model's text too

    def claim(self, text: str) -> Claim | None:
        """Of a sentence that the answer has, word for word."""
        if text in self._of_caches:
            return Claim(text=text, cites=[], verified=True)
        span = next((each for each in self._sentences if self._text[each.start : each.end] == text), None)
        if span is None:
            return None
        bindings = list(self._bindings(span))
        cites = dict.fromkeys(cite for each in bindings for cite in each.cites)
        return Claim(text=text, cites=list(cites), verified=True, bindings=bindings)

    def _bindings(self, sentence: Span) -> Iterator[Binding]:
        """Counted from the sentence's start, and cut to its length."""
        length = sentence.end - sentence.start
        for claim in self._claims:
            shift = (claim.start or 0) - sentence.start
            for each in claim.bindings:
                start, end = each.start + shift, each.end + shift
                if start < length and end > 0:
                    yield each.model_copy(update={"start": max(0, start), "end": min(length, end)})

    @cached_property
    def _sentences(self) -> list[Span]:
        return [span for span, _ in sentences_in(self._text)]
