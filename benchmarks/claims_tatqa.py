"""True sentences about TAT-QA's tables and paragraphs, each with its seeded corruptions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

_NUMBER = r"\d[\d,]*\.?\d*"
_YEAR = r"(?<![\d,.])(?:19|20)\d\d(?!\d)"
_OPPOSITES = [("rose", "fell"), ("increased", "decreased"), ("up", "down"), ("higher", "lower"), ("highest", "lowest")]
_OTHER_SCALE = {"thousand": "million", "million": "billion", "billion": "million"}


@dataclass(frozen=True)
class Case:
    source: str
    text: str
    corrupted: dict[str, str] = field(default_factory=dict)


class Table:
    """The rows above the first with amounts are joined into headings."""

    def __init__(self, context: dict[str, Any]) -> None:
        rows = context["table"]
        top = next((at for at, row in enumerate(rows) if at and _has_amounts(row)), 1)
        names = [" ".join(filter(None, (row[at].strip() for row in rows[:top]))) for at in range(len(rows[0]))]
        self.columns = [name or (f"column {chr(97 + at)}" if at else "item") for at, name in enumerate(names)]
        self.rows = rows[top:]
        years = {at: found for at, name in enumerate(names) if at and len(found := re.findall(_YEAR, name)) == 1}
        self.years = {at: year[0] for at, year in years.items() if list(years.values()).count(year) == 1}
        labels = [re.sub(r"\s*\((\d|[a-z]|note.*)\)|[:*]", "", row[0], flags=re.I).strip() for row in self.rows]
        is_unique = [[each.lower() for each in labels].count(label.lower()) == 1 for label in labels]
        self.labels = {at: label for at, label in enumerate(labels) if is_unique[at] and re.search("[A-Za-z]", label)}
        self.text = " ".join(
            [*names, *(c for row in self.rows for c in row), *(p["text"] for p in context["paragraphs"])]
        )

    def value(self, row: int, column: int) -> float | None:
        found = re.fullmatch(rf"[$€£]?([(-])?[$€£]?({_NUMBER})\)?%?\)?", self.rows[row][column].replace(" ", ""))
        return found and float(found[2].replace(",", "")) * (-1 if found[1] else 1)

    def places(self, size: float) -> list[tuple[int, int]]:
        cells = ((row, column) for row in self.labels for column in self.years)
        return [cell for cell in cells if (value := self.value(*cell)) is not None and abs(value) == size]


def cases(context: dict[str, Any], questions: Sequence[dict[str, Any]], random: Random) -> Iterator[Case]:
    table = Table(context)
    scales = {each["scale"] for each in questions} & set(_OTHER_SCALE)
    scale = next((each for each in scales if len(scales) == 1 and f"{each}s" in table.text.lower()), "")
    writer = _Writer(table, scale, random)
    for question in (each for each in questions if each["answer_type"] == "arithmetic"):
        yield from writer.derived(question["derivation"])
        yield from writer.as_asked(question)
    yield from writer.cells()
    yield from writer.quoted([each["text"] for each in context["paragraphs"]])


class _Writer:
    def __init__(self, table: Table, scale: str, random: Random) -> None:
        self._table, self._scale, self._random = table, scale, random

    def cells(self) -> Iterator[Case]:
        table, random = self._table, self._random
        filled = [(row, at) for row in table.labels for at in table.years if table.value(row, at)]
        for cell in random.sample(filled, min(2, len(filled))):
            forms = ["{a} was {x} in {year}.", "In {year}, {a} came to {x}.", "{a} for {year} stood at {x}."]
            yield from self._case("cell", random.choice(forms), lambda v: v[0], [cell])
        for row, _ in random.sample(filled, min(1, len(filled))):
            values = {table.years[at]: table.value(row, at) or 0 for at in table.years}
            if len(set(values.values())) == len(values) > 1 and min(values.values()) > 0:
                best, *_, worst = sorted(values, key=lambda year: -values[year])
                text = f"{table.labels[row]} was highest in {best}."
                yield Case("ranking", text, {"entity": text.replace(best, worst), "direction": _turned(text)})

    def derived(self, derivation: str) -> Iterator[Case]:
        """Where each operand is one cell, in a row with a name of its own and a column with a year of its own."""
        table, choose = self._table, self._random.choice
        text = re.sub(r"[\s$%]", "", derivation)
        shape = re.sub(rf"\(-{_NUMBER}\)|(?<![\d)])-?{_NUMBER}|{_NUMBER}", "n", text)
        sizes = [float(each.replace(",", "")) for each in re.findall(_NUMBER, text)]
        is_mean = re.fullmatch(r"\(n(\+n)+\)/n", shape)
        sizes = sizes[:-1] if is_mean or shape in ("(n-n)/n", "n/n-n") else sizes
        found = [table.places(size) for size in sizes]
        if (
            len(found) < 2
            or any(len(each) != 1 for each in found)
            or len(cells := sorted({e[0] for e in found})) < len(found)
        ):
            return
        in_a_row, in_a_column = (len({cell[at] for cell in cells}) == 1 for at in (0, 1))
        cells = (
            sorted(cells, key=lambda cell: table.years[cell[1]], reverse=True) if in_a_row else [e[0] for e in found]
        )
        if in_a_row and shape == "n-n":
            forms = [
                "{a} {rose} by {size} from {early} to {year}.",
                "In {year}, {a} was {size} {higher} than in {early}.",
            ]
            forms += [
                "The change in {a} between {early} and {year} was {x}.",
                "{a} {increased} by {size} in {year} compared with {early}.",
            ]
            yield from self._case("change", choose(forms), lambda v: v[0] - v[1], cells)
        elif in_a_row and shape in ("(n-n)/n", "n/n-n"):
            forms = ["{a} {rose} {size} between {early} and {year}.", "In {year}, {a} was {up} {size} on {early}."]
            forms += ["The percentage change in {a} from {early} to {year} was {x}."]
            yield from self._case("change", choose(forms), lambda v: 100 * (v[0] - v[1]) / v[1], cells, "%")
        elif in_a_row and (is_mean or re.fullmatch(r"n(\+n)+", shape)):
            forms = (
                ["{a} averaged {x} over {years}.", "The average {a} for {years} was {x}."]
                if is_mean
                else ["{a} totalled {x} over {years}."]
            )
            yield from self._case("total", choose(forms), lambda v: sum(v) / (len(v) if is_mean else 1), cells)
        elif in_a_column and shape == "n-n":
            yield from self._case(
                "difference", "In {year}, {a} was {size} {higher} than {b}.", lambda v: v[0] - v[1], cells
            )
        elif in_a_column and shape == "n/n":
            yield from self._case("share", "{a} was {x} of {b} in {year}.", lambda v: 100 * v[0] / v[1], cells, "%")
            yield from self._case(
                "share", "The ratio of {a} to {b} in {year} was {x}.", lambda v: v[0] / v[1], cells, "ratio"
            )
        elif in_a_column and shape == "n+n":
            yield from self._case("total", "{a} and {b} together came to {x} in {year}.", sum, cells)

    def _case(
        self, source: str, form: str, compute: Any, cells: Sequence[tuple[int, int]], unit: str = ""
    ) -> Iterator[Case]:
        table = self._table
        values = [table.value(*cell) or 0 for cell in cells]
        if not all(values) or (source != "cell" and min(values) < 0) or not (result := round(compute(values), 2)):
            return
        printed = table.rows[cells[0][0]][cells[0][1]]
        is_money = "$" in printed and not unit
        is_scaled = (
            self._scale
            and not unit
            and not re.search(r"(?i)%|per |rate|number|years", printed + table.labels[cells[0][0]])
        )
        after = "%" if unit == "%" or ("%" in printed and not unit) else f" {self._scale}" if is_scaled else ""
        number = f"{abs(compute(values) if source == 'cell' else result):,.4f}".rstrip("0").rstrip(".")
        years = sorted({table.years[at] for _, at in cells})
        words = {up: up if result > 0 else down for up, down in _OPPOSITES}
        words |= {"year": years[-1], "early": years[0], "years": f"{', '.join(years[:-1])} and {years[-1]}"}
        words |= {"a": table.labels[cells[0][0]], "b": table.labels[cells[-1][0]]}

        def written(
            number: str = number, after: str = after, money: str = "$", sign: float = result, **other: str
        ) -> str:
            size = f"{money * is_money}{number}{after}"
            return form.format(**words | other, size=size, x="-" * (sign < 0) + size)

        wrong = {"digit": written(_with_another_digit(number, self._random))}
        rows = [row for row in table.labels if row not in dict(cells) and all(table.value(row, at) for _, at in cells)]
        moved = {
            row: [table.value(row, at) if own == cells[0][0] else table.value(own, at) for own, at in cells]
            for row in rows
        }
        if others := [
            row
            for row in rows
            if abs(abs(compute(moved[row])) - abs(result)) > 0.5 * 10 ** -len(number.partition(".")[2])
        ]:
            wrong["entity"] = written(a=table.labels[self._random.choice(others)])
        if after:
            wrong["unit"] = written(after=" million" if after == "%" else f" {_OTHER_SCALE[self._scale]}")
        elif is_money and "€" not in table.text:
            wrong["unit"] = written(money="€")
        if source in ("change", "difference"):
            turned = {up: down if result > 0 else up for up, down in _OPPOSITES}
            wrong["direction"] = written(number, after, "$", -result, **turned)
        yield Case(source, written(), wrong)

    def as_asked(self, question: dict[str, Any]) -> Iterator[Case]:
        """The question's own words, with its gold answer."""
        asked = re.fullmatch(r"What (is|was) the ([^?]+?)\s*\?\s*", question["question"])
        if asked and isinstance(answer := question["answer"], int | float) and answer:
            number = f"{abs(answer):,}".removesuffix(".0")
            after = (
                "%" if question["scale"] == "percent" else f" {self._scale}" * (question["scale"] == self._scale != "")
            )
            true, wrong = (
                f"The {asked[2]} {asked[1]} {'-' * (answer < 0)}{n}{after}."
                for n in (number, _with_another_digit(number, self._random))
            )
            yield Case("as asked", true, {"digit": wrong})

    def quoted(self, paragraphs: Sequence[str]) -> Iterator[Case]:
        random = self._random
        said = [each for text in paragraphs for each in re.split(r"(?<=[a-z)]\.) (?=[A-Z])", text)]
        said = [
            each
            for each in said
            if re.fullmatch(r'[A-Z][^"“”:;•]{60,300}[a-z\d)]\.', each) and not re.search(r"\. [A-Z\d]", each)
        ]
        for each in random.sample(said, min(1, len(said))):
            words = each.split()[1:9]
            other = [word for word in re.findall(r"[a-z]{5,}", self._table.text) if word not in each.lower()]
            changed = [
                *words[: (at := random.randrange(len(words)))],
                random.choice(other or ["never"]),
                *words[at + 1 :],
            ]
            true, wrong = (f'The report says "{" ".join(some).rstrip(".,")}".' for some in (words, changed))
            yield Case("quote", true, {"quote": wrong})
        figured = [
            (each, found)
            for each in said
            if (found := re.search(rf"(?<=\$){_NUMBER}(?= million| billion)|{_NUMBER}(?=%)", each))
        ]
        for each, found in random.sample(figured, min(1, len(figured))):
            wrong = {"digit": each[: found.start()] + _with_another_digit(found[0], random) + each[found.end() :]}
            wrong |= {"unit": each.replace(" million", " billion", 1), "direction": _turned(each)}
            yield Case("passage", each, {kind: text for kind, text in wrong.items() if text != each})


def _has_amounts(row: Sequence[str]) -> bool:
    amounts = [cell for cell in row[1:] if re.fullmatch(rf"[$€£(\s-]*{_NUMBER}[\s)%]*", cell)]
    return any(not re.fullmatch(rf"\s*{_YEAR}\s*", cell) for cell in amounts)


def _turned(text: str) -> str:
    swaps = {a: b for pair in _OPPOSITES if "up" not in pair for a, b in (pair, pair[::-1])}
    return re.sub(rf"\b({'|'.join(swaps)})\b", lambda each: swaps[each[0]], text, count=1)


def _with_another_digit(number: str, random: Random) -> str:
    at = random.choice([at for at, each in enumerate(number) if each.isdecimal()])
    digit = random.choice([each for each in "0123456789"[not at :] if each != number[at]])
    return number[:at] + digit + number[at + 1 :]
