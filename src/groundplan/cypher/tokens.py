"""From Cypher text to tokens, $references and statements."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple, cast

from groundplan.core.errors import QueryError
from groundplan.core.reference import Reference

TokenKind = Literal["word", "name", "string", "number", "parameter", "symbol", "end"]

_REFERENCE = re.compile(r'\$([^\W\d]\w*)(?:\.(?:(\w+)|"((?:[^"]|"")+)"|`((?:[^`]|``)+)`))?')
_TOKEN = re.compile(
    r"""(?:[\s\ufeff]+|//[^\n\r]*|/\*.*?\*/)*+
    (?:(?P<word>[^\W\d]\w*)
    |(?P<number>(?:0[xX][0-9a-fA-F_]+|0o[0-7_]+|(?:[0-9][0-9_]*(?:\.[0-9][0-9_]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?!\w))
    |(?P<string>'(?:[^'\\]++|\\.|'')*+'|"(?:[^"\\]++|\\.|"")*+")
    |(?P<name>`(?:[^`]++|``)*+`)
    |(?P<parameter>\$[^\W\d]\w*(?:\.(?:\w+|"(?:[^"]|"")+"|`(?:[^`]|``)+`))?)
    |(?P<symbol><>|!=|<=|>=|=~|\+=|\.\.|\|\||::|/(?!\*)|[-+*%^=<>()\[\]{},.:;|&!])
    |(?P<end>\Z)
    |(?P<other>.))""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))|''|\"\"""", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\\": "\\", "'": "'", '"': '"'}


class Token(NamedTuple):
    kind: TokenKind
    text: str
    """As written, but a string or a `name` without its quotes and escapes."""
    start: int
    end: int
    key: str
    """A word in capitals, or a symbol. Empty for the rest, so that no string passes for a keyword."""


def tokenize(text: str) -> Iterator[Token]:
    """Without comments. The last is of kind `end`."""
    for found in _TOKEN.finditer(text):
        kind = cast(TokenKind, found.lastgroup)
        written, (start, end) = found[kind], found.span(kind)
        if kind == "symbol":
            yield Token(kind, written, start, end, written)
        elif kind == "word":
            yield Token(kind, written, start, end, written.upper() if written.isascii() else "")
        elif kind == "string":
            yield Token(kind, _unescaped(text, start, end), start, end, "")
        elif kind == "name":
            yield Token(kind, written[1:-1].replace("``", "`"), start, end, "")
        elif found.lastgroup == "other":
            raise syntax_error(text, start, _what_is_wrong(written))
        else:
            yield Token(kind, written, start, end, "")
            if kind == "end":
                return


def split(text: str) -> Iterator[list[Token]]:
    """The tokens of each statement, with one of kind `end` in place of its semicolon."""
    tokens: list[Token] = []
    for token in tokenize(text):
        if token.key != ";" and token.kind != "end":
            tokens.append(token)
        elif tokens:
            yield [*tokens, Token("end", "", token.start, token.start, "")]
            tokens = []


def reference_of(token: Token) -> Reference:
    found = cast(re.Match[str], _REFERENCE.match(token.text))
    column = found[2] or (found[3] and found[3].replace('""', '"')) or (found[4] and found[4].replace("``", "`"))
    return Reference(found[1], column, token.start, token.end)


def line_of(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def syntax_error(text: str, position: int, problem: str) -> QueryError:
    near = " ".join(text[max(position - 30, 0) : position + 20].split())
    return QueryError(f"Syntax error on line {line_of(text, position)}, near `{near}`: {problem}.")


def _what_is_wrong(character: str) -> str:
    if character in "'\"`/":
        return "a quote or a comment is not closed"
    if character == "$":
        return "a reference is $name or $step.column"
    if character.isdigit():
        return "put a space after the number, or the name in backticks"
    return f"{character!a} has no meaning here"


def _unescaped(text: str, start: int, end: int) -> str:
    quote, inside = text[start], text[start + 1 : end - 1]
    if "\\" not in inside and quote not in inside:
        return inside

    def meaning(found: re.Match[str]) -> str:
        if code := found[1] or found[2]:
            return chr(int(code, 16))
        if found[3] is None:
            return quote if found[0][0] == quote else found[0]
        return _ESCAPED.get(found[3], found[0])  # so that '\d' is a pattern, as its writer meant

    try:
        return _ESCAPE.sub(meaning, inside).encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, OverflowError):
        raise syntax_error(text, start, "an escape in this string stands for no character") from None
