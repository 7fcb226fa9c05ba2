"""Cuts a script into statements as the database's own command-line client does."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from groundplan.sources.scripts.base import Dialect, Refusal, excerpt


class Statement(NamedTuple):
    line: int
    text: str
    """Without comments or the delimiter."""
    data: str = ""
    """The lines that follow `COPY ... FROM stdin`."""


PLAIN_STRING = r"'(?:[^']++|'')*+'"
ESCAPED_STRING = r"'(?:[^'\\]++|\\.|'')*+'"
MYSQL_STRING = ESCAPED_STRING + "|" + ESCAPED_STRING.replace("'", '"')

_QUOTED = {
    "mysql": rf"{MYSQL_STRING}|`[^`]*+`",
    "postgres": rf"""(?<=\b[eE]){ESCAPED_STRING}|{PLAIN_STRING}|"[^"]*+"|(?<![\w$])(?P<tag>\$\w*\$).*?(?P=tag)""",
    "sqlite": rf"""{PLAIN_STRING}|"[^"]*+"|`[^`]*+`|\[[^\]]*+\]""",
}
_COMMENT = {
    "mysql": r"(?:--(?!\S)|^[ \t]*--|\#)[^\r\n]*|/\*(?!!).*?\*/",
    "postgres": r"--[^\r\n]*|/\*(?:/\*.*?\*/|.)*?\*/",
    "sqlite": r"--[^\r\n]*|/\*.*?\*/",
}
_CLIENT = re.compile(r"delimiter[ \t]+(\S+)|[\\.][a-z!][^\r\n]*", re.I)
_COPY = re.compile(r"copy\s.*\sfrom\s+stdin\b", re.I | re.S)
_COPY_DATA = re.compile(r"[^\n]*\n(.*?)^\\\.\r?$", re.S | re.M)
_BODY = {
    "postgres": re.compile(r"create\s[^$]*?\bbegin\s+atomic\b", re.I),
    "sqlite": re.compile(r"create\s+(temp\w*\s+)?trigger\b", re.I),
}


@cache
def _tokens(dialect: Dialect, delimiter: str) -> re.Pattern[str]:
    end = re.escape(delimiter)
    versioned = r"/\*!\d*|\*/" if dialect == "mysql" else "(?!)"  # MySQL runs what is inside /*!40101 ... */
    return re.compile(
        rf"(?P<end>{end})|(?P<blank>{_COMMENT[dialect]}|{versioned})|\s+|{_QUOTED[dialect]}"
        rf"""|(?P<unclosed>['"`]|/\*|(?<![\w$])\$\w*\$)|[^'"`\[$/*#\-{re.escape(delimiter[0])}]+|.""",
        re.S | re.M,
    )


def split(text: str, dialect: Dialect) -> Iterator[Statement]:
    tokens, body = _tokens(dialect, ";"), _BODY.get(dialect)
    parts: list[str] = []
    position, counted, line = 0, 0, 1
    while token := tokens.match(text, position):
        start, position, kind = position, token.end(), token.lastgroup
        if not parts:
            if kind in ("blank", "end") or token[0].isspace():
                continue
            line, counted = line + text.count("\n", counted, start), start
            if command := _CLIENT.match(text, start):
                position = command.end()
                if command[1]:
                    tokens = _tokens(dialect, command[1])
                else:
                    yield Statement(line, command[0])
                continue
        if kind == "unclosed":
            raise Refusal(f"{token[0]} is never closed, so the script is truncated or corrupt", line)
        if kind != "end":
            parts.append(" " if kind == "blank" else token[0])
            continue
        statement, data = "".join(parts).strip(), ""
        if body and body.match(statement) and not re.search(r"(;|\batomic)\s*end$", statement, re.I):
            parts.append(";")
            continue
        if _COPY.match(statement):
            if not (block := _COPY_DATA.match(text, position)):
                raise Refusal("the COPY data has no closing `\\.`, so the script is truncated", line)
            data, position = block[1], block.end()
        yield Statement(line, statement, data)
        parts = []
    if statement := "".join(parts).strip():
        # People leave out the last semicolon, but a file that stops in mid-line may have lost rows.
        if not text.endswith(("\n", "\r")) or statement.endswith(",") or _COPY.match(statement):
            raise Refusal(f"{excerpt(statement)} has no closing `;`. Add one, unless the script is truncated", line)
        yield Statement(line, statement)
