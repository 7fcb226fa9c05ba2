"""Builds small PDF files. Positions are in points from the top left corner of a US Letter page."""

import textwrap

_FONTS = b"".join(
    b"/%s<</Type/Font/Subtype/Type1/BaseFont/%s/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>" % pair
    for pair in ((b"R", b"Helvetica"), (b"B", b"Helvetica-Bold"))
)


def pdf(*pages: str, title: str = "") -> bytes:
    """A page for each text. Blank lines part paragraphs, `# ` starts a heading, and an empty page has no text layer."""
    return drawn(*map(_flow, pages), title=title)


def text(words: str, x: float = 72, y: float = 120, size: float = 10, bold: bool = False) -> bytes:
    """Each line of `words` goes under the one before."""
    return b"".join(
        b"BT /%s %g Tf %g %g Td <%s> Tj ET\n"
        % (b"B" if bold else b"R", size, x, 792 - y - 1.2 * size * index, _hex(line.replace("ﬁ", "\x01"), "cp1252"))
        for index, line in enumerate(words.split("\n"))
        if line
    )


def grid(rows, y: float = 120, xs=(72, 200, 400, 540), height: float = 18, ruled: bool = True, bold: bool = True):
    """A table whose columns lie between `xs`, and whose first row is `bold`."""
    content = b""
    for index, row in enumerate(rows):
        top = y + index * height
        for cell, left, right in zip(row, xs, xs[1:], strict=False):
            content += text(cell, left + 4, top + 12, bold=bold and index == 0)
            content += b"%g %g %g %g re S\n" % (left, 792 - top - height, right - left, height) if ruled else b""
    return content


def drawn(*pages: bytes, title: str = "", rotate: int = 0) -> bytes:
    """A page for each content stream."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), kids),
        b"<</Title<feff%s>>>" % _hex(title, "utf-16-be"),
    ]
    for content in pages:
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Rotate %d/Resources<</Font<<%s>>>>/Contents %d 0 R>>"
        objects.append(page % (rotate, _FONTS, len(objects) + 2))
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(content), content))
    body, offsets = bytearray(b"%PDF-1.4\n"), []
    for number, content in enumerate(objects, 1):
        offsets.append(b"%010d 00000 n \n" % len(body))
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    table = b"xref\n0 %d\n0000000000 65535 f \n%s" % (len(objects) + 1, b"".join(offsets))
    trailer = b"trailer\n<</Size %d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    return bytes(body) + table + trailer


def _hex(words: str, encoding: str) -> bytes:
    return words.encode(encoding).hex().encode()


def _flow(page: str) -> bytes:
    content, y = b"", 120.0
    for paragraph in filter(str.strip, page.split("\n\n")):
        heading = paragraph.startswith("# ")
        lines = [part for line in paragraph.removeprefix("# ").splitlines() for part in textwrap.wrap(line, 90)]
        size = 16 if heading else 10
        content += text("\n".join(lines), y=y, size=size, bold=heading)
        y += 1.2 * size * len(lines) + 14
    return content
