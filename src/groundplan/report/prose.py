"""The answer's text as paragraphs, lists and quotes, with each figure linked to what bears it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from groundplan.core.plan import SearchStep
from groundplan.core.proposals import proposal
from groundplan.core.run import Answer, Binding, Cite, Claim, Run
from groundplan.core.words import clipped
from groundplan.report.grids import Grid, tabulated
from groundplan.report.links import MOST_OPERANDS, Line, Links, Span, shown

_LEAD = re.compile(r"(?P<bullets>- )|(?P<numbers>\d{1,3}\. )|(?P<quote>>(?: |$))")


@dataclass(frozen=True)
class Block:
    kind: str
    """`text`, `bullets`, `numbers` or `quote`."""
    lines: list[Line]
    grid: Grid | None = None
    """The same lines as a table, where they make one."""


def blocks(run: Run, answer: Answer, links: Links) -> list[Block]:
    return _blocks(_spans(run, answer, links), answer.writer == "engine")


def checked(text: str, claims: list[Claim], links: Links) -> list[Block]:
    """Any text that has been verified against the run."""
    return _blocks(_claims(text, claims, links), False)


def _blocks(spans: Iterator[Span], may_tabulate: bool) -> list[Block]:
    lines: list[Line] = [[]]
    for span in spans:
        first, *others = span.text.split("\n")
        lines[-1].append(replace(span, text=first))
        lines += [[replace(span, text=text)] for text in others]
    found = []
    for kind, group in groupby(_without_leads(lines), lambda pair: pair[0]):
        own, is_list = [each for _, each in group], kind in ("bullets", "numbers") and may_tabulate
        found.append(Block(kind, own, tabulated(own, kind == "numbers") if is_list else None))
    return [block for block in found if block.kind]


def _without_leads(lines: list[Line]) -> Iterator[tuple[str, Line]]:
    number = 1
    for spans in lines:
        spans = [span for span in spans if span.text]
        lead = _LEAD.match(spans[0].text) if spans else None
        kind = str(lead.lastgroup) if lead else "text" if spans else ""
        if lead and kind == "numbers" and lead[0] != f"{number}. ":  # a list would give it another number
            lead, kind = None, "text"
        number = number + 1 if kind == "numbers" else 1
        if lead:
            spans[0] = replace(spans[0], text=spans[0].text[lead.end() :])
        yield kind, [span for span in spans if span.text]


def _spans(run: Run, answer: Answer, links: Links) -> Iterator[Span]:
    text, done = answer.text, 0
    for finding in run.findings:  # the report gives these a place of their own, above the answer
        if finding.is_open and text.startswith(caveat := f"Caveat: {finding.message}\n", done):
            done += len(caveat)
    for proposed in map(proposal, run.effects):  # and these, with what has become of them
        if (found := text.find(proposed, done)) >= 0 and not text[done:found].strip():
            done = found + len(proposed)
    yield from _claims(text, answer.claims, links, done)
    step = run.plans[-1].answer_step
    if not isinstance(step, SearchStep) and len(answer.rows) > max(1, len({row for row, _ in links.cells[step.id]})):
        yield Span("\n\n")
        yield replace(links.step(step.id), text=f"See the result's {len(answer.rows):,} rows.")


def _claims(text: str, claims: list[Claim], links: Links, done: int = 0) -> Iterator[Span]:
    for claim in claims:
        is_placed = claim.start is not None and claim.start >= done and text.startswith(claim.text, claim.start)
        start = (claim.start or 0) if is_placed else text.find(claim.text, done)
        if start < 0:
            continue
        yield Span(text[done:start])
        yield from _claim(claim, text, links)
        done = start + len(claim.text)
        if text.startswith(claim.mark, done):
            done += len(claim.mark)
    yield Span(text[done:])


def _claim(claim: Claim, whole: str, links: Links) -> Iterator[Span]:
    cites, done = links.held(claim.cites), 0
    spans: Line = []
    for binding in sorted(claim.bindings or _found(claim, links), key=lambda each: each.start):
        if done <= binding.start < binding.end:
            spans += [Span(claim.text[done : binding.start]), links.figure(claim.text, binding)]
            done = binding.end
    spans.append(Span(claim.text[done:]))
    yield from (span if claim.verified else replace(span, kind="doubted") for span in spans)
    if not claim.verified:
        yield Span(
            " ".join(f"Not verified: {claim.problem or 'the evidence does not bear it out'}".split()), kind="problem"
        )
    for cite in cites[:MOST_OPERANDS]:  # so that its row is in the report, though no word leads to it
        links.cite(cite)
    is_linked = any(span.target for span in spans)
    for reference in links.references(cites):
        is_passage, words = reference.text == reference.title, " ".join(reference.text.split())
        if not is_linked or (is_passage and reference.text not in whole):
            yield replace(reference, text=words, kind="reference")
        elif not is_passage:
            yield replace(reference, text=words, kind="footnote")
        elif claim.text.startswith(">"):  # a quote, which stands under its place
            yield replace(reference, text="source", kind="reference")


def _found(claim: Claim, links: Links) -> Iterator[Binding]:
    """For a claim that was stored without bindings: where each cited cell's value stands in it, in their order."""
    done = 0
    for cite in links.held(claim.cites[:MOST_OPERANDS]):
        if isinstance(cite, Cite) and (evidence := links.evidence(cite.step)):
            value = re.escape(clipped(shown(evidence, cite.row, cite.column), 200))
            if value and (found := re.compile(rf"(?<![\w.,-]){value}(?!\w|[.,-]\d)").search(claim.text, done)):
                yield Binding(start=found.start(), end=found.end(), cites=[cite])
                done = found.end()
