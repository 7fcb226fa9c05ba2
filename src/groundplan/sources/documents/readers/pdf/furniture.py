"""Removes running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from groundplan.sources.documents.readers.pdf.lines import Line, lines
from groundplan.sources.documents.readers.pdf.page import Page
from groundplan.sources.documents.readers.pdf.runs import Run

_MARGIN = 0.12
"""Of the page's height."""
_APART = 1.7
"""In font sizes, from the text of the page."""
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page |p\. ?)?(?:(\d{1,6})|[ivx]{1,5})(?: ?(?:of|/) ?\d{1,4})?[-– ]*", re.I)
_LABELLED = re.compile(r"(?:page|seite|p[aá]gina|страница|стр\.) \d+(?: (?:of|von|de|di|sur|из) \d+)?", re.I)
_PAGED = re.compile(r"\b(?:page|seite|p[aá]gina|p\.) ?\d|(?:^|[|/·•–-] )\d+(?:$| [|/·•–-]| of )", re.I)

_Key = tuple[str, int | None]


def remove_furniture(pages: Sequence[Page]) -> list[Page]:
    """The first of each stays, apart from page numbers: it may be the only statement of a title or a date."""
    sizes: Counter[float] = Counter()
    for run in (run for page in pages for run in page.runs):
        sizes[run.size] += len(run.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    margins = [_margins(page, body) for page in pages]
    counts = Counter(
        key
        for number, found in enumerate(margins)
        for key in {key for line in found for cell in line.cells for key in _keys(cell, number, body)}
    )
    repeated = {key for key, count in counts.items() if count >= (2 if len(pages) <= 4 else 3)}
    seen: set[_Key] = set()
    result = []
    for number, (page, found) in enumerate(zip(pages, margins, strict=True)):
        furniture: set[Run] = set()
        firsts: list[Sequence[Run]] = []
        for line in found:
            cells = {cell: repeated.intersection(_keys(cell, number, body)) for cell in line.cells}
            running = all(keys or _LABELLED.fullmatch(cell.text) for cell, keys in cells.items())
            for cell, keys in cells.items():
                if _LABELLED.fullmatch(cell.text) or _is_page_number(cell.text, keys, len(cells), len(pages)):
                    furniture.update(cell.runs)
                elif running:
                    furniture.update(cell.runs)
                    firsts += [] if keys & seen else [cell.runs]
                    seen |= keys
        runs = [run for run in page.runs if run not in furniture]
        asides = {(" ".join(run.text for run in aside), None): aside for aside in page.asides}
        firsts += [aside for key, aside in asides.items() if key not in seen]
        seen.update(asides)
        result.append(replace(page, runs=runs, asides=firsts))
    return result


def _margins(page: Page, body: float) -> list[Line]:
    """The lines near the top and the bottom that white space sets apart, unlike the header of a long table."""
    margin = _MARGIN * (page.bottom - page.top)
    every = lines(page.runs)
    found: list[Line] = []
    for inward, edge in ((every, page.top), (every[::-1], page.bottom)):
        end = 0
        for index, line in enumerate(inward[:4], 1):
            reach = margin * (1.6 if _PAGE_NUMBER.fullmatch(line.text) else 1)
            if abs(line.y - edge) > reach or line.size > 1.3 * body or _is_table_row(line, inward[index:]):
                break
            if index == len(inward) or abs(inward[index].y - line.y) > _APART * line.size:
                end = index
        found += inward[:end]
    all_there_is = len(found) >= len(every) and all(line.size >= body and len(line.cells) == 1 for line in found)
    return [line for line in found if _PAGE_NUMBER.fullmatch(line.text) or not all_there_is]


def _is_table_row(line: Line, further: Sequence[Line]) -> bool:
    """A row of a table with generous padding is set apart too, but the next two look like it."""
    alike = [other for other in further[:2] if len(other.cells) == len(line.cells) > 1]
    return len(alike) == 2 and abs(alike[0].y - line.y) < 1.2 * abs(alike[1].y - alike[0].y)


def _keys(cell: Line, page: int, body: float) -> Iterator[_Key]:
    """Equal for text that repeats, or that differs only in a number which goes up with the page."""
    yield cell.text, None
    if cell.size >= body and not _PAGED.search(cell.text):  # `Invoice 17` and `Article 3` go up with the page too.
        return
    for number in re.finditer(r"(?<![\d.,])\d{1,6}(?![\d.,])", cell.text):
        yield f"{cell.text[: number.start()]}#{cell.text[number.end() :]}", int(number[0]) - page


def _is_page_number(text: str, keys: set[_Key], cells: int, pages: int) -> bool:
    """It counts the pages, or it stands alone and is too small to be a year or an amount."""
    if not (found := _PAGE_NUMBER.fullmatch(text)):
        return False
    return any(offset is not None for _, offset in keys) or (cells == 1 and int(found[1] or 0) <= pages)
