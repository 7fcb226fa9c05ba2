"""From a file to its documents: one, or in a corpus one for each line."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from groundplan.core.decoding import detect_encoding
from groundplan.core.errors import SourceError
from groundplan.core.words import counted, listing, whole_characters
from groundplan.sources.documents import readers
from groundplan.sources.documents.blocks import Block, Place, Reading
from groundplan.sources.documents.chunks import Chunk, chunks
from groundplan.sources.documents.labels import labels_in
from groundplan.sources.documents.validity import Validity, validity
from groundplan.text.terms import language_of

MAX_LINE_MB = 10
MAX_PASSAGES = 50_000
"""Of one document."""
_CORPUS_PASSAGE = 4000  # characters: a corpus has been cut into passages already


@dataclass(frozen=True)
class Document:
    name: str
    version: str
    title: str
    language: str
    chunks: Sequence[Chunk]
    validity: Validity
    labels: Sequence[str]


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def read_document(data: bytes, name: str) -> tuple[Document, list[str]]:
    """With notices. Raises SourceError."""
    reading = readers.read(data, name)
    reading = replace(reading, blocks=[replace(block, text=_spaced(block.text)) for block in reading.blocks])
    title = " ".join(_spaced(reading.title or _own_title(reading) or PurePath(name).stem.replace("_", " ")).split())
    text = "\n".join(block.text for block in reading.blocks if block.kind != "code")
    life, notices = validity(name, title, reading)
    if len(passages := chunks(reading.blocks, title)) > MAX_PASSAGES:
        raise SourceError(f"It makes more than {MAX_PASSAGES:,} passages.")
    notices = [*reading.notices, *notices] or ["It holds no text."] * (not passages and bool(data.strip()))
    middle = text[max(0, len(text) // 2 - 300) :]
    return Document(
        name, version_of(data), title, language_of(middle), passages, life, labels_in(reading.fields)
    ), notices


def _spaced(text: str) -> str:
    return whole_characters(text).replace("\xa0", " ").replace("\0", "")


def _own_title(reading: Reading) -> str:
    """A heading that comes first or nearly so, and either outranks all others or stands over little, as on a cover."""
    blocks = [block for block in reading.blocks if block.text]
    headings = [at for at, block in enumerate(blocks) if block.kind == "heading"]
    if not headings or headings[0] > 2 or all(block.kind in ("heading", "code") for block in blocks):
        return ""
    first, *others = (blocks[at] for at in headings)
    if all(other.level > first.level for other in others):
        return first.text
    is_cover = not any(block.text.rstrip().endswith(".") for block in blocks[headings[0] + 1 : headings[1]])
    is_top = all(other.level >= first.level for other in others)
    return first.text if is_cover and is_top and not first.text[0].isdigit() else ""


def is_corpus(path: Path) -> bool:
    """Whether a file of JSON lines holds texts rather than a table."""
    try:
        return any(_entry(line) for _, line in zip(range(5), filter(str.strip, _lines(path)), strict=False))
    except (OSError, SourceError):
        return False


def read_corpus(path: Path, notices: list[str]) -> Iterator[Document]:
    """One line at a time, adding to `notices` at the end."""
    skipped = []
    for number, line in enumerate(_lines(path), 1):
        if entry := _entry(line):
            name, title, text, fields, labels = entry
            blocks = [Block("text", _spaced(text) if text.strip() else title, Place(f"line {number}"))]
            life = validity("", "", Reading([], fields=fields))[0] if fields else Validity()
            version = version_of(f"{title}\n{text}".encode())
            passages = chunks(blocks, title, _CORPUS_PASSAGE)
            yield Document(name, version, title, language_of(text), passages, life, labels)
        elif line.strip():
            skipped.append(number)
    if skipped:
        which = f"{counted(len(skipped), 'line')} ({listing(skipped, most=5)})"
        notices.append(f"Left out {which}: each must be a JSON object with `id` or `_id`, and `text`.")


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        encoding = detect_encoding(file.read(1 << 20))
    with path.open(encoding=encoding, errors="replace") as file:
        while line := file.readline(MAX_LINE_MB << 20):
            if len(line) == MAX_LINE_MB << 20:
                raise SourceError(f"It has a line of more than {MAX_LINE_MB} MB.")
            yield line


def _entry(line: str) -> tuple[str, str, str, Mapping[str, str], list[str]] | None:
    try:
        fields: Any = json.loads(line.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    if not isinstance(fields, dict):
        return None
    fields = {name.strip().lower(): value for name, value in fields.items()}
    nested = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    name, title, text = fields.pop("id", fields.pop("_id", None)), fields.pop("title", None), fields.pop("text", None)
    if not (isinstance(name, str | int) and isinstance(text, str)):
        return None
    others = {
        key: whole_characters(value) for key, value in fields.items() if isinstance(value, str) and len(value) < 200
    }
    return (
        whole_characters(str(name)),
        " ".join(whole_characters(str(title or "")).split()),
        whole_characters(text),
        others,
        sorted({*labels_in(fields), *labels_in({key.strip().lower(): value for key, value in nested.items()})}),
    )
