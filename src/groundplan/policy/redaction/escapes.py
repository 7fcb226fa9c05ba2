"""How a value is written where its token stood in a plan: in SQL, in Cypher, in Python or in a tool's argument."""

import re
from collections.abc import Callable, Iterator

Escape = Callable[[str, str, re.Match[str]], str]
"""From the value, the piece of JSON that holds its token, and the token."""

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)
_RETURNS = re.compile(r"(?:\b|\\[nt])RETURN\b", re.IGNORECASE)
_SELECTS = re.compile(r"(?:\b|\\[nt])SELECT\b", re.IGNORECASE)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\\\\\?.|\\.)*+'|\\"(?:[^\\]|\\\\\\?.|\\[^"])*+\\\"""", re.DOTALL)
"""A string of Cypher or Python, as it looks within one of JSON."""


def pieces_of(text: str) -> Iterator[tuple[str, Escape, bool]]:
    """Each JSON string and what lies between them, with its escape and whether it is a string. It may be cut short."""
    key, depth = "", 0  # within a step's `args`
    for between, string in zip(_JSON_STRING.split(text), [*_JSON_STRING.findall(text), ""], strict=True):
        yield between, _in_sql, False
        for mark in between:
            is_in_args = depth or key == '"args"'
            depth = max(depth + (mark in "{[") - (mark in "}]"), 0) if is_in_args else 0
        if key == '"code"' and between.strip() == ":":
            yield string, _in_quotes, True
        elif depth:
            yield string, _in_argument, True
        else:
            yield string, _in_quotes if _is_cypher(string) else _in_sql, True
        key = string


def _is_cypher(string: str) -> bool:
    bare = _QUOTED.sub(" ", string)
    return bool(_RETURNS.search(bare)) and not _SELECTS.search(bare)


def _in_sql(value: str, string: str, token: re.Match[str]) -> str:
    is_quoted = string.count("'", 0, token.start()) % 2 and "'" in string[token.end() :]
    return value.replace("'", "''") if is_quoted else value


def _in_quotes(value: str, string: str, token: re.Match[str]) -> str:
    is_quoted = any(found.start() < token.start() < found.end() for found in _QUOTED.finditer(string))
    return re.sub(r"""['"\\]""", r"\\\g<0>", value).replace("\n", "\\n") if is_quoted else value


def _in_argument(value: str, string: str, token: re.Match[str]) -> str:
    return value.replace("$", "$$")
