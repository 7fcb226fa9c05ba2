"""Source code, cut at its definitions. Pygments tells code from comments, and indentation tells where one ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from pygments.lexers import TextLexer, find_lexer_class_for_filename
from pygments.token import Comment, String

from groundplan.core.errors import SourceError
from groundplan.sources.documents.blocks import Block, Place, Reading
from groundplan.sources.documents.readers.text import lines_of, text_of

MAX_CODE_MB = 1
_MINIFIED_LINE = 1000
_LONG_CLASS = 1200
_MAX_DEPTH = 4
_SIGNATURE_LINES = 12
_IN_STRING = "…"

_MODIFIERS = r"(?:(?:@?[a-z]+|@\w+|pub\(\w+\)) +){0,5}?"
_GENERICS = r"(?:<[^\n(){}]*?>)?"
_CLASS = re.compile(
    rf"{_MODIFIERS}(?:class|struct|interface|trait|enum(?: class)?|impl|module|mod|namespace|object|protocol|extension"
    rf"|record){_GENERICS} +(?!(?:in|is|if|and|or|as|not|extends)\b)(?:[\w:<>]+ for )?(?P<name>\w+(?:(?:\.|::)\w+)*)"
    r"(?![\w.]| +[*\w]+ *[(;=])(?![^\n{]*;)"
)
_STATEMENT = re.compile(
    r"(?i)create\s+(?:\w+\s+){0,3}?(?:table|view|function|procedure|trigger|index|type)\s+(?:if not exists\s+)?"
    r"(?P<name>[^\s(;]+)"
)
_DEFINITIONS = (
    _CLASS,
    _STATEMENT,
    re.compile(rf"{_MODIFIERS}(?:def|fn|fun|func|[Ff]unction\*?) +{_GENERICS} ?(?:\([^)]*\) )?(?P<name>\w[\w.:?!-]*)"),
    re.compile(r"(?:export )?type (?P<name>\w+)"),
    re.compile(r'(?:resource|data|module|variable|output|provider) (?P<name>"[^\n{]+") *\{'),
    re.compile(rf"{_MODIFIERS}(?P<name>[\w.$]+) *(?:=|<-) *(?:async )?(?:function\b|(?:\([^()]*\)[^\n=]*|\w+ *)=>)"),
    # The C family has no keyword: a name, its parameters and a brace.
    re.compile(
        r"(?:[\w:<>,.?\[\]]+[ *&]+){0,8}(?P<name>[\w:~]+)(?:<[\w, ]+>)? ?\((?:[^(){};]|\([^()]*\))*\)"
        r"[\w :<>,.?|&*\[\]-]*(?:\s+throws [\w, .]+|\s+:[^;{}]*)?\s*\{"
    ),
)
_CONTROL = re.compile(
    r"(?:if|elif|else|elseif|for|foreach|while|switch|when|match|catch|try|with|return|new|await|from|import)\b"
)
_CONTINUATION = re.compile(r"[)\]{}]|(?:end|where|rescue|ensure)\b|(?:public|private|protected):$")
_DECORATOR = re.compile(r"@|#\[|\[[A-Z]|template\b")


def read(data: bytes, name: str) -> Reading:
    if len(data) > MAX_CODE_MB * 2**20:
        raise SourceError(f"It is source code of more than {MAX_CODE_MB} MB, which is the limit.")
    lines = lines_of(text_of(data))
    if 2 * sum(len(line) for line in lines if len(line) > _MINIFIED_LINE) > sum(map(len, lines)):
        raise SourceError("It is minified or generated code: most of it is in very long lines.")
    return Reading(list(_Source(lines, _bare(lines, name)).blocks(0, len(lines))))


def _bare(lines: list[str], name: str) -> list[str]:
    """Each line without comments, and with a mark for what is left of a string that began on an earlier one."""
    suffix = PurePath(name).suffix.lower()
    language = find_lexer_class_for_filename("a.R" if suffix == ".r" else f"a{suffix}")  # To Pygments, .r is REBOL.
    lexer = (language or TextLexer)(stripnl=False)
    bare, in_string = [""], False
    for kind, value in lexer.get_tokens("\n".join(lines) + "\n"):
        for index, piece in enumerate(value.split("\n")):
            if index:
                bare.append("")
                in_string = kind in String
            if piece and kind not in Comment and kind not in String.Doc:
                bare[-1] += _IN_STRING if in_string and kind in String else piece
    return [line.rstrip() for line in bare] + [""] * (len(lines) - len(bare))


@dataclass(frozen=True)
class _Source:
    """Ranges of lines count from 0 and leave out their end."""

    lines: list[str]
    bare: list[str]

    def blocks(self, start: int, end: int, level: int = 1, skip: int = 0) -> Iterator[Block]:
        """The first `skip` lines are those that open the enclosing definition."""
        done, at = start, start + skip
        while at < end:
            if not (found := self._definition(at)):
                at += 1
                continue
            first, last = self._lead(at, max(done, start + skip)), self._end(at, end, found)
            yield from self._code(done, first, closing=level if done > start else 0)
            title = found["name"].replace('"', "").rstrip(":")
            yield Block("heading", title, Place(lines=(first + 1, first + 1)), level)
            if found.re is _CLASS and level < _MAX_DEPTH and sum(map(len, self.lines[first:last])) > _LONG_CLASS:
                yield from self.blocks(first, last, level + 1, skip=at + 1 - first)
            else:
                yield from self._code(first, last)
            done = at = last
        only_closes = all(_CONTINUATION.match(line.strip()) for line in self.lines[done:end] if line)
        yield from self._code(done, end, closing=level if done > start and not only_closes else 0)

    def _definition(self, at: int) -> re.Match[str] | None:
        line = self.bare[at].strip()
        if not line or len(line) > _MINIFIED_LINE or _CONTROL.match(line):
            return None
        signature = "\n".join(line.strip() for line in self.bare[at : at + _SIGNATURE_LINES])
        return next(filter(None, (pattern.match(signature) for pattern in _DEFINITIONS)), None)

    def _lead(self, at: int, floor: int) -> int:
        """Where the comments and decorators of a definition begin."""
        first, depth = at, _indent(self.lines[at])
        for above in range(at - 1, floor - 1, -1):
            line, code = self.lines[above], self.bare[above].strip()
            if code and (_indent(line) > depth or code.startswith(")")):
                continue  # Perhaps a decorator's arguments.
            if not line or (code and not _DECORATOR.match(code)) or (not code and first > above + 1):
                break
            first = above
        return first

    def _end(self, at: int, end: int, found: re.Match[str]) -> int:
        if found.re is _STATEMENT:  # SQL is not reliably indented.
            for last in range(at + 1, end):
                if self.bare[last - 1].endswith(";") or _STATEMENT.match(self.bare[last]):
                    return last
            return end
        last, depth = at + 1, _indent(self.lines[at])
        for below in range(at + 1, end):
            code, indent = self.bare[below].strip(), _indent(self.lines[below])
            inside = indent > depth or (indent == depth and _CONTINUATION.match(code)) or code.startswith(_IN_STRING)
            if code and not inside:
                break
            if code or indent > depth + 1:  # One space more is the margin of the next one's /* comment */.
                last = below + 1
        return last

    def _code(self, start: int, end: int, closing: int = 0) -> Iterator[Block]:
        """An empty heading of level `closing` keeps code that follows a definition from passing for part of it."""
        if filled := [at for at in range(start, end) if self.lines[at]]:
            place = Place(lines=(filled[0] + 1, filled[-1] + 1))
            if closing:
                yield Block("heading", "", place, closing)
            yield Block("code", "\n".join(self.lines[filled[0] : filled[-1] + 1]), place)


def _indent(line: str) -> int:
    return len(wide := line.expandtabs(4)) - len(wide.lstrip())
