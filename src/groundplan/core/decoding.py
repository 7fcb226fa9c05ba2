"""Bytes to text, for files that do not say how they are encoded."""

import codecs
import re
from typing import Any

# UTF-32 comes before UTF-16, whose little-endian mark is a prefix of its own.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What other code pages look like in cp1252: a run of accents, a symbol in a word, a capital after a small letter.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f]{5}|[A-Za-zÀ-ÿ][¡-©«-¬¯±-³¶¸¹¼-¿†‡ˆ‰][a-zß-ÿ]|[a-z][À-ÖØ-ÞŠŒŽŸ‚ƒ„]")
_CONFIDENT = 0.25
# Western code pages differ in a few bytes, which chardet cannot weigh in short text: offer only the common ones.
_LEGACY = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258", "cp874"),
    *("cp932", "cp949", "gb18030", "big5", "euc-jp", "koi8-r", "cp866", "iso8859-2", "cp850", "mac-roman"),
    *("utf-16-le", "utf-16-be"),
)


def detect_encoding(data: bytes) -> str:
    """The name of a Python codec for `data`, which may be only the start of a file."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    return _unmarked_utf16(data[:4096]) or ("utf-8" if _is_utf8(data) else _legacy(data))


def decode(data: bytes) -> str:
    """The text without its byte-order mark. A damaged byte shows as U+FFFD."""
    return data.decode(detect_encoding(data), errors="replace").removeprefix("\ufeff")


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object's fields. Of a repeated key, a person may read the first value while a program takes the last."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"{key} is given twice")
        mapping[key] = value
    return mapping


def _unmarked_utf16(data: bytes) -> str | None:
    """Digits, spaces and Latin letters put a zero in every other byte."""
    even, odd = data[::2].count(0), data[1::2].count(0)
    stray = max(len(data) // 16, min(3, len(data) // 4), 4 * min(even, odd))  # Padded exports hold a few zeros too.
    if max(even, odd) <= stray:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _is_utf8(data: bytes) -> bool:
    """Also true of UTF-8 with a few damaged bytes, where any other codec would garble every sound character."""
    text = data.decode(errors="ignore")
    damaged = len(data) - len(text.encode())
    return damaged == 0 or damaged <= len(text) - len(text.encode("ascii", errors="ignore"))


def _legacy(data: bytes) -> str:
    import chardet

    # ASCII lines say nothing about the code page, and would crowd the rest out of chardet's window.
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    guess = chardet.detect(sample, include_encodings=_LEGACY, prefer_superset=True, compat_names=False)
    western = sample.decode("cp1252", errors="replace")
    if guess["confidence"] < _CONFIDENT and "\ufffd" not in western and not _NOT_WESTERN.search(western):
        return "cp1252"
    return codecs.lookup(guess["encoding"] or "cp1252").name
