"""A place among a statement's tokens."""

from collections.abc import Callable
from typing import TypeVar

from groundplan.core.errors import QueryError
from groundplan.cypher.tokens import Token, syntax_error

MAX_NESTING = 30
T = TypeVar("T")


class Cursor:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text, self.tokens, self.at, self.token, self.depth = text, tokens, 0, tokens[0], 0
        self.done = self.token.start
        """Where the last token that was taken ends."""

    def ahead(self, steps: int) -> Token:
        return self.tokens[min(self.at + steps, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.token
        if token.kind == "end":
            raise self.error("more")
        self.at += 1
        self.token, self.done = self.tokens[self.at], token.end
        return token

    def accept(self, key: str, then: str | None = None) -> bool:
        if self.token.key != key or (then and self.ahead(1).key != then):
            return False
        self.take()
        if then:
            self.take()
        return True

    def expect(self, key: str) -> None:
        if self.token.key != key:
            raise self.error(key if key.isalpha() else f"`{key}`")
        self.take()

    def is_name(self, steps: int = 0) -> bool:
        return self.ahead(steps).kind in ("word", "name")

    def name(self) -> str:
        if self.token.kind not in ("word", "name") or not self.token.text:
            raise self.error("a name")
        return self.take().text

    def listed(self, one: Callable[[], T], closing: str | None = None) -> tuple[T, ...]:
        """Items with commas between them. Only those in brackets may be none."""
        if closing and self.accept(closing):
            return ()
        items = [one()]
        while self.accept(","):
            items.append(one())
        if closing:
            self.expect(closing)
        return tuple(items)

    def past_brackets(self, steps: int) -> int:
        """How far ahead the token is that follows the brackets which open `steps` ahead."""
        depth = 0
        while (token := self.ahead(steps)).kind != "end":
            depth += (token.key in ("(", "[", "{")) - (token.key in (")", "]", "}"))
            steps += 1
            if depth <= 0:
                break
        return steps

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep()

    def error(self, expected: str) -> QueryError:
        found = "the end" if self.token.kind == "end" else f"`{self.text[self.token.start : self.token.end][:40]}`"
        return self.refusal(f"expected {expected}, not {found}")

    def refusal(self, problem: str) -> QueryError:
        return syntax_error(self.text, self.token.start, problem)


def too_deep() -> QueryError:
    return QueryError(f"The query is nested too deeply: over {MAX_NESTING} levels. Split it into steps.")
