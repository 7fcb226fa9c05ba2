"""Reads the rows of plain INSERTs and COPY blocks. They are most of any dump, and sqlglot is too slow for them."""

import re
from decimal import Decimal

from groundplan.sources.scripts.base import Dialect
from groundplan.sources.scripts.statements import MYSQL_STRING, PLAIN_STRING

Value = Decimal | float | str | bytes | None

_MYSQL_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_POSTGRES_ESCAPES = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_CELL = {
    dialect: re.compile(
        rf"\s*(?:(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{{1,3}})?)|(?P<word>null|true|false)|{more})"
        r"\s*(?:,|(?P<last>\)\s*(?:,\s*\(|(?P<end>\Z))))",
        re.I | re.S | re.A,
    )
    for dialect, more in {
        "mysql": rf"(?:_binary\s*|n)?(?P<string>{MYSQL_STRING})|0x(?P<hex>(?:[0-9a-f]{{2}})++)",
        "postgres": rf"(?P<string>{PLAIN_STRING})",
    }.items()
}


def truth(value: bool, dialect: Dialect) -> Value:
    return Decimal(value) if dialect == "mysql" else str(value).lower()


def insert_rows(text: str, position: int, dialect: Dialect) -> list[list[Value]] | None:
    """The rows from just inside the first bracket after VALUES, or None if there is anything but literals."""
    rows: list[list[Value]] = [[]]
    while cell := _CELL[dialect].match(text, position):
        value: Value
        if number := cell["number"]:
            value = Decimal(number)
        elif string := cell["string"]:
            value = _unquote(string, dialect)
        elif word := cell["word"]:
            value = None if word.lower() == "null" else truth(word.lower() == "true", dialect)
        else:
            value = bytes.fromhex(cell["hex"])
        rows[-1].append(value)
        if cell["end"] is not None:
            return rows
        if cell["last"]:
            rows.append([])
        position = cell.end()
    return None


def copy_row(line: str) -> list[Value]:
    return [
        field if "\\" not in field else None if field == "\\N" else unescape(field.encode()).decode()
        for field in line.removesuffix("\r").split("\t")
    ]


def unescape(text: bytes) -> bytes:
    """Undo the backslash escapes of PostgreSQL's COPY and bytea formats."""

    def replace(match: re.Match[bytes]) -> bytes:
        octal, hexadecimal, other = match.groups()
        if other:
            return _POSTGRES_ESCAPES.get(other, other)
        return bytes([int(octal, 8) & 255 if octal else int(hexadecimal, 16)])

    return re.sub(rb"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(.))", replace, text)


def _unquote(string: str, dialect: Dialect) -> str:
    mark, body = string[0], string[1:-1]
    if dialect == "mysql" and "\\" in body:
        return re.sub(rf"(?s)\\(.)|{mark * 2}", lambda m: _MYSQL_ESCAPES.get(m[1], m[1]) if m[1] else mark, body)
    return body.replace(mark * 2, mark)
