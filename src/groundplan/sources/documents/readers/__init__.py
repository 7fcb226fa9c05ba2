"""File readers. A new format is one module with `read(data, name) -> Reading`, and one line in `_READERS`."""

from importlib import import_module
from pathlib import PurePath

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import Reading

_CODE = "py js jsx ts tsx java kt scala go rs c h cc cpp hpp cs rb php swift r sh ps1 sql tf lua"
CODE = frozenset(f".{suffix}" for suffix in _CODE.split())
# Module names rather than functions, so that listing a folder imports no reader.
_READERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys(CODE, "code"),
    ".pdf": "pdf",
    ".docx": "docx",
    ".pptx": "pptx",
    ".eml": "mail",
}
SUFFIXES: frozenset[str] = frozenset(_READERS)


def read(data: bytes, name: str) -> Reading:
    """`name` is the file's, and chooses the reader. Raises SourceError with the cause, which does not repeat it."""
    if (reader := _READERS.get(PurePath(name).suffix.lower())) is None:
        raise SourceError("It is not a kind of file that can be read.")
    reading: Reading = import_module(f"{__name__}.{reader}").read(data, name)
    return reading
