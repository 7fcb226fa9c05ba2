"""From a step's text to its tree and its $references."""

import re
from dataclasses import dataclass
from functools import lru_cache

from groundplan.core.errors import Denied, QueryError
from groundplan.core.reference import Reference
from groundplan.cypher import tree as t
from groundplan.cypher.parser import OTHER_CLAUSES, WRITES, UnreadClause, parse_expression, parse_statement
from groundplan.cypher.tokens import Token, reference_of, split, tokenize

MAX_CHARACTERS = 200_000
MAX_DEPTH = 60


@dataclass(frozen=True)
class Parsed:
    text: str
    tree: t.Query

    def written(self, part: t.Part) -> str:
        return self.text[part.start : part.end]


def references(text: str) -> list[Reference]:
    """The $references outside strings and comments."""
    _check_text(text)
    try:
        return [reference_of(token) for token in tokenize(text) if token.kind == "parameter"]
    except QueryError:
        _refuse_by_first_word(text)
        raise


@lru_cache(maxsize=512)
def parse(text: str) -> Parsed:
    """One statement that only reads. Raises Denied for any other, and QueryError for bad syntax."""
    _check_text(text)
    _refuse_by_first_word(text)
    statements = list(split(text))
    if not statements:
        raise QueryError("The query is empty.")
    if len(statements) > 1:
        raise Denied("A step may hold only one statement.")
    try:
        tree = parse_statement(text, statements[0], writes=False)
    except UnreadClause as error:
        raise _refused(error.keyword) from None
    except QueryError:
        if keyword := _stray_write(statements[0]):
            raise _refused(keyword) from None
        raise
    _check_depth(tree)
    return Parsed(text, tree)


@lru_cache(maxsize=512)
def parse_condition(text: str) -> t.Expression:
    _check_text(text)
    condition = parse_expression(text, list(tokenize(text)))
    _check_depth(condition)
    return condition


def _check_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"The query has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if re.search("[\0\ud800-\udfff]", text):
        raise QueryError("The query holds a character that is not text.")


def _refuse_by_first_word(text: str) -> None:
    if (key := next(tokenize(text)).key) in OTHER_CLAUSES | WRITES:
        raise _refused(key)
    if key == "SELECT":
        raise QueryError("This is SQL, and the source is a graph. Write Cypher: MATCH ... RETURN ...")


def _stray_write(tokens: list[Token]) -> str | None:
    """In a query that does not parse, a word that is not used as a name and that starts a refused clause."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_name = before.key in (".", ":", "AS") or not (after.kind == "word" or after.key == "(")
        if token.key in WRITES | {"CALL", "LOAD", "COPY", "FOREACH"} and not is_name:
            return token.key
    return None


def _refused(keyword: str) -> Denied:
    hint = {
        "CALL": " In place of a subquery, use WITH, EXISTS { } or COUNT { }, or another step.",
        "USING": " Leave the hint out.",
        "HINT": " Leave the hint out.",
    }.get(keyword, "")
    return Denied(f"{keyword} is refused: a step may only read, with MATCH, WITH, UNWIND and RETURN.{hint}")


def _check_depth(tree: t.Part) -> None:
    """A long chain of operators nests with no bracket."""
    level: list[t.Part] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for part in level for child in part.children()]
    if level:
        raise QueryError(f"The query is nested too deeply: over {MAX_DEPTH} operators. Split it into steps.")
