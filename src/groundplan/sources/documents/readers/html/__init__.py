"""Web pages and other HTML: what a visitor sees, without the site around it."""

import re

from selectolax.lexbor import LexborHTMLParser

from groundplan.core.decoding import decode, detect_encoding
from groundplan.sources.documents.blocks import Reading
from groundplan.sources.documents.labels import fields_of
from groundplan.sources.documents.readers.html.flow import blocks
from groundplan.sources.documents.readers.html.unseen import remove_unseen

_LEGACY_CHARSET = re.compile(rb"""<(?:meta\b[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?(?!utf)\w""", re.I)
# XHTML closes these in their opening tag, after which an HTML parser would take the rest of the page for their text.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b[^<>]*/>", re.I)
# Browsers take Latin-1 to mean Windows-1252, which has quotes and the euro where Latin-1 has control codes.
_WINDOWS = {code: bytes([code]).decode("cp1252", errors="ignore") for code in range(0x80, 0xA0)}


def read(data: bytes, name: str) -> Reading:
    # Editors save as Unicode and leave the old declaration in place, and other text is never valid Unicode by chance.
    if _LEGACY_CHARSET.search(data[:1024]) and (data.isascii() or not detect_encoding(data).startswith("utf")):
        return from_text(decode(LexborHTMLParser(data, encoding=True).raw_html).translate(_WINDOWS))
    return from_text(decode(data))


def from_text(markup: str) -> Reading:
    """Reads a whole page or a fragment of one."""
    page = LexborHTMLParser(_SELF_CLOSED.sub("", markup))
    title = page.css_first("title:not(svg title)")
    stated = " ".join(title.text().split()) if title else ""
    fields = fields_of(
        (meta.attrs.sget("name"), content)
        for meta in page.css("meta[name][content]")
        if (content := " ".join(meta.attrs.sget("content").split()))
    )
    remove_unseen(page)
    return Reading(blocks(page.body) if page.body else [], stated, fields)
