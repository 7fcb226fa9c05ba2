"""Tokens that stand for personal data in what a model reads and writes."""

import hashlib
import hmac
import json
import re
from collections.abc import Iterator
from contextlib import suppress

from groundplan.core.digest import PERSONAL
from groundplan.policy.redaction.declared import Declared
from groundplan.policy.redaction.escapes import Escape, pieces_of

TOKEN = re.compile(r"\[?\b(?:EMAIL|PHONE|CARD|IBAN|ID|PERSONAL)\\?_([0-9a-f]{12})\b\]?", re.IGNORECASE)
_CELL = re.compile(PERSONAL.format("(.*?)(?:") + "|$)", re.MULTILINE)
_ESCAPE = re.compile(r'\\(?:[\\"nrtbf]|u00[01][0-9a-f])')
_INNER_ESCAPE = re.compile(rf"\\\\[nrt]|{_ESCAPE.pattern}")
_CUT_SHORT = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w.-]{0,80}?(?=\.\.\.)|(?<![\d.,])\d[\d -]{5,30}(?=\.\.\.)")


class Vault:
    """Serves one run. It gives back only what it took from that run's prompts, and so only what its caller may see."""

    def __init__(self, key: bytes, declared: Declared) -> None:
        self._key, self.declared = key, declared
        self.values: dict[str, str] = {}
        """By the number in its token."""

    def hide(self, text: str) -> str:
        pieces = _CELL.split(text)
        return "".join(self._cell(piece) if at % 2 else self._prose(piece) for at, piece in enumerate(pieces))

    def restore(self, text: str) -> str:
        return TOKEN.sub(lambda token: self.values.get(token[1].lower(), token[0]), text)

    def restore_in_json(self, text: str, *, has_sql: bool) -> str:
        """Escaped, so that a value stays a value: within a JSON string, and there within a string of a query."""

        def within(string: str, escape: Escape, is_json: bool) -> str:
            def value(token: re.Match[str]) -> str:
                if (found := self.values.get(token[1].lower())) is None:
                    return token[0]
                found = escape(found, string, token) if has_sql else found
                return json.dumps(found, ensure_ascii=False)[1:-1] if is_json else found

            return TOKEN.sub(value, string)

        return "".join(within(*piece) for piece in pieces_of(text))

    def _cell(self, cell: str) -> str:
        with suppress(ValueError):
            cell = str(json.loads(cell))
        return f'"{self.token_for(cell)}"'

    def token_for(self, cell: str) -> str:
        from groundplan.text.personal import find_personal  # its patterns are slow to compile

        kinds = (found.kind for found in find_personal(cell) if found.end - found.start == len(cell))
        whole = self.declared.completed(cell) if cell.endswith("...") else None
        return self._token(next(kinds, "PERSONAL"), whole or cell)

    def _prose(self, text: str) -> str:
        pieces, done = [], 0
        for start, end, kind, value in sorted(self._finds(text), key=lambda find: (find[0], -find[1])):
            if end > done:  # where two overlap, the second takes what the first left
                pieces += [text[done:start], self._token(kind, value if start >= done else text[done:end])]
                done = end
        return "".join([*pieces, text[done:]])

    def _finds(self, text: str) -> Iterator[tuple[int, int, str, str]]:
        # The n of \n is no part of the word after it, and a token's digits are no phone number.
        # JSON within a cell has its own escapes, which a path such as C:\\tom only seems to have.
        for plain in dict.fromkeys(TOKEN.sub(_blank, each.sub(_blank, text)) for each in (_ESCAPE, _INNER_ESCAPE)):
            yield from self._finds_in(plain, text)

    def _finds_in(self, plain: str, text: str) -> Iterator[tuple[int, int, str, str]]:
        from groundplan.text.personal import find_personal

        for found in find_personal(plain):
            yield found.start, found.end, found.kind, text[found.start : found.end].replace("''", "'")
        for start, end, value in self.declared.find(plain):
            yield start, end, "PERSONAL", value
        for cut in _CUT_SHORT.finditer(plain):
            yield cut.start(), cut.end(), "PERSONAL", cut[0]

    def _token(self, kind: str, value: str) -> str:
        """Keyed, or whoever holds a token could try every phone number."""
        number = hmac.new(self._key, value.encode(errors="replace"), hashlib.sha256).hexdigest()[:12]
        self.values[number] = value
        return f"[{kind}_{number}]"


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])
