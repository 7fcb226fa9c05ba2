"""Where a text's sentences begin and end. A list's item and a table's row each count as one."""

import re
from collections.abc import Iterator

_END = re.compile(
    r"""(?<=[.!?])["'”’)*_]*(?:\[\d+\])*\s+(?![a-z\s])|(?<=[。！？।])\s*|\n\s*\n\s*|\n(?=\s*(?:[-*•]|\(?\w{1,3}[.)])\s)"""
    r"|\n(?=[^\n]* \| )|\n(?=[^\n:]{1,40}:\W*\s)"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|No|Nr|Mrs?|Ms|Dr|St|Art|Sec|Fig|Inc|Ltd|vs|approx|e\.g|i\.e)|^\s*\d{1,2})\.$"
)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in (*_END.finditer(text), None):
        stop = end.end() if end else len(text)
        part = text[start:stop]
        if end and "\n" not in end[0] and _ABBREVIATION.search(part.rstrip()[-12:]):
            continue
        if part.strip():
            yield start + len(part) - len(part.lstrip()), start + len(part.rstrip())
        start = stop


def find_quote(quote: str, text: str) -> str | None:
    """The text's own words for a quote that may differ in case, spacing, emphasis, and kinds of dash or apostrophe."""
    kinds = ("'‘’", '"“”', "-‐‑–—")
    letters = [
        next((f"[{kind}]" for kind in kinds if each in kind), re.escape(each)) for each in re.sub(r"[\s*_`]", "", quote)
    ]
    found = (
        re.search(
            r"(?<![A-Za-z\d])(?<!\d[.,])" + r"[\s*_`]*".join(letters) + r"(?![A-Za-z]|[.,]?\d)", text, re.IGNORECASE
        )
        if letters
        else None
    )
    return found[0] if found else None
