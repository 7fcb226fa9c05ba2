"""PDF files, which say only where each word is drawn: paragraphs, headings and tables are worked out from that."""

from collections.abc import Sequence
from itertools import groupby

import pdf_oxide
from pdf_oxide import PdfDocument

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import MAX_PAGES, Reading
from groundplan.sources.documents.readers.pdf.assembly import assemble
from groundplan.sources.documents.readers.pdf.furniture import remove_furniture
from groundplan.sources.documents.readers.pdf.layout import lay_out
from groundplan.sources.documents.readers.pdf.page import Page, load_page
from groundplan.sources.documents.readers.pdf.title import stated_title

_DAMAGED = "It is a damaged or incomplete PDF. Download or export it again."


def read(data: bytes, name: str) -> Reading:
    document, count = _open(data)
    loaded = [_load(document, index) for index in range(count)]
    complete = b"%%EOF" in data[-2048:] or data.rstrip(b"\0").rstrip().endswith(b"%%EOF")
    if not any(loaded) or not (complete or any(page and page.runs for page in loaded)):
        raise SourceError(_DAMAGED)
    pages = remove_furniture([page or Page() for page in loaded])
    notices = [] if complete else ["The file is cut short, so its last pages may be missing."]
    if damaged := [number for number, page in enumerate(loaded, 1) if page is None]:
        notices.append(f"Damage to the file kept {_named(damaged)} from being read.")
    if bare := [number for number, page in enumerate(pages, 1) if not page.runs and number not in damaged]:
        notices.append(f"There is no text layer on {_named(bare)}. A scan needs OCR before it can be read.")
    return Reading(assemble([lay_out(page) for page in pages]), stated_title(document, data), notices=notices)


def _open(data: bytes) -> tuple[PdfDocument, int]:
    if not data.strip():
        raise SourceError("It is empty.")
    if b"%PDF-" not in data[:1024]:
        raise SourceError("It is not a PDF, whatever its name says.")
    pdf_oxide.disable_logging()  # It would print what it repairs to standard error.
    try:
        document = PdfDocument.from_bytes(data)
        if not document.authenticate(""):
            raise SourceError("It is encrypted and needs a password. Save a copy without one.")
        count = int(document.page_count())
    except (OSError, RuntimeError, ValueError) as error:
        raise SourceError(_DAMAGED) from error
    if count > MAX_PAGES:
        raise SourceError(f"It has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it into smaller files.")
    return document, count


def _load(document: PdfDocument, index: int) -> Page | None:
    try:
        return load_page(document, index)
    except (OSError, RuntimeError, ValueError):
        return None


def _named(numbers: Sequence[int]) -> str:
    """As in `pages 1-3, 7`."""
    spans = ([number for _, number in span] for _, span in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    listed = ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"
