"""An email: who wrote to whom and when, what they wrote, and what they attached."""

import base64
import codecs
import mimetypes
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage
from pathlib import PurePath
from typing import cast

from groundplan.core.decoding import decode, detect_encoding
from groundplan.core.errors import SourceError
from groundplan.sources.documents import readers
from groundplan.sources.documents.blocks import Block, Place, Reading
from groundplan.sources.documents.readers import html, text

MAX_ATTACHMENTS = 50
MAX_FORWARDS = 5
"""How deep messages may be attached to one another."""

_HEADERS = ("From", "To", "Cc", "Date")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# The standard library's header parser fails in all these ways on malformed addresses and parameters.
_MALFORMED = (MessageError, ValueError, LookupError, AttributeError, TypeError, RecursionError)


def read(data: bytes, name: str) -> Reading:
    mail = _Mail()
    try:
        reading = mail.read(_parse(data), depth=0)
    except _MALFORMED as error:
        raise SourceError("It is corrupt: its parts cannot be told apart.") from error
    if (left := mail.attachments - MAX_ATTACHMENTS) > 0:
        notice = f"Only the first {MAX_ATTACHMENTS} attachments were read, which leaves out {left}."
        return replace(reading, notices=[*reading.notices, notice])
    return reading


class _Mail:
    def __init__(self) -> None:
        self.attachments = 0

    def read(self, message: EmailMessage, depth: int) -> Reading:
        if message.get_content_type() in _ENCRYPTED:
            raise SourceError("It is encrypted, or wrapped in a signature. Save it again as a plain message.")
        if depth > MAX_FORWARDS:
            raise SourceError(f"It is forwarded more than {MAX_FORWARDS} deep, which is the limit.")
        shown = (*_HEADERS, "Subject") if depth else _HEADERS
        envelope = "\n".join(f"{name}: {value}" for name in shown if (value := _header(message, name)))
        blocks = [Block("text", envelope)] if envelope else []
        notices: list[str] = []
        parts = list(_leaves(message))
        blocks += (block for part in parts if _is_body(part) for block in _body(part))
        for part in parts:
            if _is_body(part) or _is_trimming(part):
                continue
            self.attachments += 1
            if self.attachments <= MAX_ATTACHMENTS:
                attached = self._attachment(part, depth)
                blocks += attached.blocks
                notices += attached.notices
        return Reading(blocks, _header(message, "Subject"), notices=notices)

    def _attachment(self, part: EmailMessage, depth: int) -> Reading:
        name = _name(part)
        try:
            reading = self._content(part, name, depth)
        except SourceError as error:
            return Reading([], notices=[f"The attachment {name} was not read. {error}"])
        blocks = [
            replace(block, place=replace(block.place, part=f"attachment {name}, {block.place.part}".removesuffix(", ")))
            for block in reading.blocks
        ]
        notices = [f"In the attachment {name}: {notice}" for notice in reading.notices]
        if not blocks:
            return Reading([], notices=notices or [f"The attachment {name} has no text."])
        return Reading([Block("heading", "", Place(blocks[0].place.part), level=1), *blocks], notices=notices)

    def _content(self, part: EmailMessage, name: str, depth: int) -> Reading:
        if part.get_content_maintype() == "message":
            return self.read(_enclosed(part), depth + 1)
        suffix = PurePath(name).suffix.lower()
        if suffix == ".eml":
            return self.read(_parse(_bytes(part)), depth + 1)
        data = _text(part).encode() if part.get_content_charset() and _is_text(part) else _bytes(part)
        return text.read(data, name) if suffix in (".csv", ".tsv", ".log") else readers.read(data, name)


def _parse(data: bytes) -> EmailMessage:
    if not data.strip():
        raise SourceError("It is empty.")
    if detect_encoding(data[:1024]).startswith(("utf-16", "utf-32")):
        data = decode(data).encode()
    message = message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)
    if not any(name in message for name in (*_HEADERS, "Subject", "Content-Type")):
        raise SourceError("It is not an email in .eml format: it has no sender, date or subject.")
    return message


def _enclosed(part: EmailMessage) -> EmailMessage:
    message = next(iter(cast("list[EmailMessage]", part.get_payload())), EmailMessage())
    if not message.keys() and _header(part, "Content-Transfer-Encoding").lower() == "base64":
        with suppress(ValueError):  # The standard forbids it, so the parser has left it encoded.
            return _parse(base64.b64decode(_bytes(message)))
    return message


def _header(message: EmailMessage, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    # Read as free text, an address is shown as it was written even if it is not valid.
    value = policy.default.header_factory("Subject", " ".join(decode(raw.encode(errors="surrogateescape")).split()))
    return " ".join(value.split())


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of a body in several forms, only one: plain text if there is any. Attachments can hide beside the others."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    branches = [list(_leaves(child)) for child in cast("list[EmailMessage]", part.get_payload())]
    chosen = max(branches, key=_merit, default=None) if part.get_content_subtype() == "alternative" else None
    for branch in branches:
        yield from (leaf for leaf in branch if chosen is None or branch is chosen or not _is_body(leaf))


def _merit(branch: list[EmailMessage]) -> tuple[bool, bool]:
    forms = {part.get_content_subtype() for part in branch if _is_body(part) and _text(part).strip()}
    return "plain" in forms, bool(forms)


def _is_text(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html", "text/csv")


def _is_body(part: EmailMessage) -> bool:
    """A multipart that is still a leaf has lost its boundaries, and is best shown as it stands."""
    readable = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return readable and not part.is_attachment() and not part.get_filename()


def _is_trimming(part: EmailMessage) -> bool:
    """A logo or a digital signature, which nobody thinks of as an attachment."""
    inline = not part.is_attachment() and ("Content-ID" in part or not part.get_filename())
    return (inline and part.get_content_maintype() == "image") or part.get_content_subtype().endswith("-signature")


def _body(part: EmailMessage) -> Iterator[Block]:
    reader = html.from_text if part.get_content_subtype() == "html" else text.from_text
    # Lines of the decoded body are not those of the file.
    return (replace(block, place=Place()) for block in reader(_text(part)).blocks)


def _name(part: EmailMessage) -> str:
    name = " ".join((part.get_filename() or "").split())
    if part.get_content_maintype() == "message":
        return name or _header(_enclosed(part), "Subject") or "untitled message"
    return (
        name
        if PurePath(name).suffix
        else (name or "untitled") + (mimetypes.guess_extension(part.get_content_type()) or "")
    )


def _bytes(part: EmailMessage) -> bytes:
    return cast("bytes | None", part.get_payload(decode=True)) or b""


def _text(part: EmailMessage) -> str:
    data, charset = _bytes(part), part.get_content_charset() or "ascii"
    # Programs declare Latin-1 by default, whatever they send.
    if charset not in ("iso-8859-1", "latin1", "windows-1252", "ascii", "us-ascii"):
        with suppress(LookupError, ValueError):
            return data.decode(charset).removeprefix("\ufeff")
    return decode(data)
