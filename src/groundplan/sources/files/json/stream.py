"""The values of a JSON file one at a time, so that a long array or a file of lines need not fit in memory."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn, TextIO

from groundplan.core.errors import SourceError
from groundplan.sources.files.part import Unsettled
from groundplan.sources.files.rows import excerpt

MAX_VALUE_MB = 100
_BLOCK = 1 << 18
_MARGIN = 64  # A number or a word that ends this near the end of what has been read may go on.
_SPACE = re.compile(r"[\s\ufeff\x1e]*")


def values_in(path: Path, encoding: str) -> Iterator[tuple[Any, bool]]:
    """Each with whether it is an item of the file's array, rather than a value that stands alone."""
    try:
        with path.open(encoding=encoding) as file:
            text = _Text(file)
            is_array = text.peek() == "[" and (path.suffix.lower() == ".json" or not text.is_row())
            while text.peek():
                if is_array:  # The pages of an export may follow one another.
                    yield from ((item, True) for item in _items(text))
                else:
                    yield text.value(), False
    except UnicodeError:
        message = f"the text is not valid {encoding}. Set read.encoding or save it as UTF-8."
        raise Unsettled(message, "encoding", "cp1252", "cp1250") from None
    except RecursionError:
        raise SourceError("its values are nested too deeply.") from None


def _items(text: "_Text") -> Iterator[Any]:
    text.take("[")
    while text.peek() != "]":
        yield text.value()
        if text.peek() != "]":
            text.take(",")
    text.take("]")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key!r} twice")
    return found


class _Text:
    def __init__(self, file: TextIO) -> None:
        self._file, self._text, self._at, self._lines = file, "", 0, 1
        self._decode = json.JSONDecoder(object_pairs_hook=_object, strict=False).raw_decode

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self._at = space.end() if (space := _SPACE.match(self._text, self._at)) else self._at
            if self._at < len(self._text) or not self._read():
                return self._text[self._at : self._at + 1]

    def is_row(self) -> bool:
        """Whether the array that follows starts with a plain value."""
        return not self._text[self._at + 1 :].lstrip().startswith(("{", "[", "]"))

    def take(self, character: str) -> None:
        if self.peek() != character:
            self._refuse(f"expecting {character!r}" if self.peek() else "the file ends too soon", self._at)
        self._at += 1

    def value(self) -> Any:
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - _MARGIN or error.msg.startswith("Unterminated")
                if not (is_cut and self._read()):
                    self._refuse(error.msg.removesuffix(" at").removesuffix(" starting"), error.pos)
            except ValueError as error:
                self._refuse(str(error), self._at)
            else:
                if end <= len(self._text) - _MARGIN or not self._read():
                    self._at = end
                    return value

    def _read(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        if (held := len(self._text) - self._at) > MAX_VALUE_MB << 20:
            raise SourceError(f"it has a value of more than {MAX_VALUE_MB} MB. Save it as an array or as JSON Lines.")
        if more := self._file.read(max(_BLOCK, min(held, (MAX_VALUE_MB << 20) + 1 - held))):
            self._lines += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _refuse(self, reason: str, at: int) -> NoReturn:
        at = min(at, len(self._text.rstrip()))
        line = self._lines + self._text.count("\n", 0, at)
        near = self._text[max(at - 30, self._text.rfind("\n", 0, at) + 1) : at + 30].partition("\n")[0]
        raise SourceError(f"line {line} is not valid JSON ({reason}), near {excerpt(near)}.") from None
