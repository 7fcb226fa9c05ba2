"""Tells a script's encoding and dialect, and whether a dump is whole."""

import re
from codecs import BOM_UTF8

from groundplan.core.decoding import detect_encoding
from groundplan.sources.scripts.base import Dialect, Refusal

NAMES: dict[Dialect, str] = {"mysql": "MySQL", "postgres": "PostgreSQL", "sqlite": "SQLite"}

_DUMPS: dict[Dialect, tuple[str, str]] = {
    "mysql": (r"^-- (MySQL|MariaDB) dump \d", "-- Dump completed"),
    "postgres": (r"^-- PostgreSQL database (cluster )?dump\s*$", " dump complete"),
}
# In order of strength: SQLite also takes backticks, and a dump from it may hold any type name.
_SIGNS: tuple[tuple[Dialect, str], ...] = (
    ("sqlite", r"(^|;)\s*pragma\s|\bautoincrement\b|\bwithout rowid\b|\binsert or \w+ into\b|\)\s*strict\s*;"),
    ("sqlite", r"\Abegin transaction;\s*create table (?s:.*)^insert into \"\" values\("),  # Python's iterdump
    ("mysql", r"\bauto_increment\b|\bengine\s*=|/\*!|^delimiter\s|\binsert ignore\b|\bon duplicate key\b|^use\s"),
    ("postgres", r"\bfrom stdin\b|::|\$\w*\$|^\\[a-z]|\w\s+(big|small)?serial\s*(primary|not|unique|,)|\be''"),
    ("postgres", r"\w\s+(jsonb|bytea|timestamptz)\b|\bas identity\b|\bcreate (type|sequence|extension)\b|\bpublic\."),
    (
        "sqlite",
        r"\bcreate table\s+(if not exists\s+)?\[|\bcreate virtual\b|\b(date|datetime|strftime)\(''",
    ),
    ("sqlite", r"\Abegin transaction;"),
    ("mysql", r"`|\bunsigned\b|\benum\s*\(|^#|\bvalues\s*\(([^;()]*,)?\s*\"\""),
)
_QUOTED = re.compile(r"""--[^\n]*|/\*(?!!).*?\*/|(')(?:[^'\\]++|\\.|'')*+'|(")[^"]*+"|(`)[^`]*+`""", re.S)
_DECLARED = re.compile(rb"^(?:/\*!\d+ )?SET (?:NAMES|client_encoding =) '?(\w+)", re.I | re.M)
_CODECS = {"utf8mb3": "utf-8", "utf8mb4": "utf-8", "binary": "utf-8", "SQL_ASCII": "utf-8", "latin1": "cp1252"}
_SAMPLE = 1 << 20


def read(data: bytes) -> tuple[str, str]:
    """The script's text, and the encoding that turns its strings back into the bytes of a blob."""
    if data.startswith((b"PGDMP", b"SQLite format 3", b"\x1f\x8b", b"PK\x03\x04")):
        raise Refusal("this is an archive or a database file, not a plain SQL script")
    # mysqldump writes blobs as raw bytes amid the text, which would mislead a guess. They survive as surrogates.
    declared = None if data.startswith(BOM_UTF8) else _DECLARED.search(data[:4096])
    name = declared[1].decode() if declared else detect_encoding(data)
    encoding = _CODECS.get(name, re.sub(r"^WIN", "cp", name))
    try:
        text = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise Refusal(f"the script cannot be read as {name}. Save it as UTF-8") from error
    if "\n" not in text:
        text = text.replace("\r", "\n")
    for header, footer in _DUMPS.values():
        if re.search(header, text[:500], re.M) and footer not in text:
            raise Refusal("the dump lacks its closing comment, so it is truncated", text.count("\n") + 1)
    return text, "utf-8" if encoding.lower().startswith("utf") else encoding


def detect(text: str) -> Dialect | None:
    for dialect, (header, _) in _DUMPS.items():
        if re.search(header, text[:500], re.M):
            return dialect
    code = _code(text)
    return next((dialect for dialect, sign in _SIGNS if re.search(sign, code, re.M)), None)


def assume(text: str, setting: str) -> Dialect:
    """The dialect for a script that shows no sign of one."""
    for match in _QUOTED.finditer(text):
        if match[1] and "\\" in match[0]:
            if re.search(r"\w\\'\w", match[0]):
                return "mysql"
            cause = f"a backslash is an escape in MySQL alone, and the script does not show its dialect. Set {setting}"
            raise Refusal(cause, text.count("\n", 0, match.start()) + 1)
    return "sqlite" if re.search(r"\binteger\s+(not null\s+)?primary key", _code(text)) else "postgres"


def computes(text: str) -> bool:
    """Whether the script does more than list values, so that its result may differ by dialect."""
    return bool(re.search(r"/|\|\||\bwhere\b|\bselect\b", _code(text)))


def _code(text: str) -> str:
    """The start of the script without comments and quoted text, whose words are no evidence."""
    return _QUOTED.sub(lambda match: (match[1] or match[2] or match[3] or " ") * 2, text[:_SAMPLE]).lower()
