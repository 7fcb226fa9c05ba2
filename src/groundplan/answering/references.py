"""Fills in a model's answer from the cells that it refers to, and finds whatever it states without one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from groundplan.answering.writer import Cited, Part, Writer
from groundplan.core.result import figure
from groundplan.core.run import Cite, Evidence
from groundplan.core.words import clipped, did_you_mean, listing

_REFERENCE = re.compile(r"\{\{([^{}\n]*)\}\}")
_CELL = re.compile(r"\s*(\w+)\.(?:rows|(\d{1,9})\.(.+?))\s*(?:\|\s*([%0-6])\s*)?")
_LEAD = re.compile(r"\s*(?:[-*•]\s+|(\d{1,2})[.)]\s+)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z\d])(?![^{}]*\}\})")
_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IN_WORDS = {word: 13 + place for place, word in enumerate(_TEENS)}
_IN_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS)}
_IN_WORDS |= {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_MOST_ROUNDING = 0.01


def numbers_in(text: str) -> set[Decimal]:
    """Smaller number words are left alone: "the two runners-up" is grammar more than it is a figure."""
    spelt = (_IN_WORDS[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _IN_WORDS)
    return {Decimal(found.replace(",", "")) for found in _NUMBER.findall(text)} | set(map(Decimal, spelt))


class Filling:
    """`faults` is empty if the text can stand."""

    def __init__(self, evidence: Sequence[Evidence], shown: Mapping[str, set[int]], given: str, writer: Writer) -> None:
        """`given` holds the numbers that need no cell: those of the question, the rules and the plan."""
        self._evidence = {each.step.lower(): each for each in evidence}
        self._shown, self._numbers, self.writer = shown, numbers_in(given), writer
        self.faults: list[str] = []

    def fill(self, template: str) -> None:
        for line in template.replace("**", "").splitlines():
            lead = _LEAD.match(line)
            sentences = _SENTENCE_END.split(line[lead.end() if lead else 0 :].strip())
            marker = "" if lead is None else f"{lead[1]}. " if lead[1] else "- "
            self.writer.paragraph([self._sentence(each) for each in sentences], marker)

    def _sentence(self, template: str) -> list[Part]:
        pieces = _REFERENCE.split(template)
        parts = [self._cell(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
        for index, part in enumerate(parts[:-1]):  # a percent sign typed after one that was filled in
            if isinstance(part, Cited) and part.text.endswith("%") and isinstance(after := parts[index + 1], str):
                parts[index + 1] = after.removeprefix("%")
        prose = " … ".join(pieces[::2])
        if "{" in prose or "}" in prose:
            self.faults.append(
                f'"{clipped(template, 80)}" has a reference that is not written as {{{{step.row.column}}}}.'
            )
        elif typed := sorted(numbers_in(prose) - self._numbers):
            self.faults.append(
                f'"{clipped(template, 80)}" has {listing(typed)} typed in. Refer to a cell, or leave it out.'
            )
        self.faults += self._strays(prose, [cite for part in parts if isinstance(part, Cited) for cite in part.cites])
        return parts

    def _cell(self, reference: str) -> Part:
        found = _CELL.fullmatch(reference)
        if found is None or (evidence := self._evidence.get(found[1].lower())) is None:
            steps = listing([each.step for each in self._evidence.values()], last="or")
            return self._fault(reference, f"is not step.row.column, with one of the steps {steps}.")
        if found[2] is None:
            return Cited(f"{len(evidence.rows):,}", [])
        row, name, names = int(found[2]), found[3].strip('"'), [column.lower() for column in evidence.columns]
        if row not in self._shown[evidence.step]:
            return self._fault(reference, "is not in a row that you were shown.")
        if name.lower() not in names:
            return self._fault(reference, f"names no column.{did_you_mean(name, evidence.columns)}")
        column = names.index(name.lower())
        cell, value = self.writer.cell(evidence, row, column), evidence.rows[row][column]
        if not found[4] or type(value) not in (int, float):
            return cell
        if found[4] != "%":
            decimals = int(found[4])
            is_fair = abs(round(value, decimals) - value) <= _MOST_ROUNDING * abs(value)
            return Cited(f"{value:{',' * (abs(value) >= 10_000)}.{decimals}f}", cell.cites) if is_fair else cell
        if re.search(r"pct|percent|%", name.lower()):
            return self._fault(reference, "is a percentage already.")
        return Cited(f"{figure(value * 100)}%", cell.cites)

    def _fault(self, reference: str, problem: str) -> str:
        self.faults.append(f"{{{{{clipped(reference, 80)}}}}} {problem}")
        return "…"

    def _strays(self, prose: str, cites: Sequence[Cite]) -> Iterator[str]:
        """A name typed beside figures from other rows than its own may have put them on the wrong thing."""
        for step in dict.fromkeys(cite.step for cite in cites):
            rows = self._evidence[step.lower()].rows
            cited = {cell for cite in cites if cite.step == step for cell in rows[cite.row] if isinstance(cell, str)}
            others = {cell for row in self._shown[step] for cell in rows[row] if isinstance(cell, str)} - cited
            for name in sorted(others):
                if len(name) > 2 and not name.islower() and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", prose):
                    yield f'"{clipped(name, 80)}" is typed beside figures from another row. Refer to its cell.'
