"""Tokens for an agent. Unlike a run's own model, it reads them in one call and writes them in a later one."""

import json
import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from typing import Any

from groundplan.core.catalog import MASK
from groundplan.core.errors import GroundplanError
from groundplan.core.result import figure
from groundplan.core.run import Run
from groundplan.policy.access import Rights
from groundplan.policy.redaction.tokens import TOKEN, Vault

_MOST_CHARACTERS = 20_000_000
_PER_ENTRY = 200  # what one costs beyond its text
_SAMPLE, _LEAST_DIGITS = 50, 6
_ALONE = re.compile(r"(?<![\w.,-])-?\w+(?:[.,]\d+)*(?![\w-])")


class TokenMemory:
    """What the latest tokens stand for, by who was given them. It is never written to disk."""

    def __init__(self, characters: int = _MOST_CHARACTERS) -> None:
        self._entries: OrderedDict[tuple[object, str], tuple[str, bool]] = OrderedDict()
        self._room, self._lock = characters, threading.Lock()

    def keep(self, reader: object, values: Mapping[str, str]) -> None:
        with self._lock:
            for number, value in values.items():
                if (reader, number) not in self._entries:
                    self._entries[reader, number] = value, False
                    self._room -= len(value) + _PER_ENTRY
                self._entries.move_to_end((reader, number))
            while self._room < 0:
                self._room += len(self._entries.popitem(last=False)[1][0]) + _PER_ENTRY

    def recall(self, reader: object, number: str) -> str | None:
        with self._lock:
            if (entry := self._entries.get((reader, number))) is None:
                return None
            self._entries[reader, number] = entry[0], True
            return entry[0]

    def recalled(self, reader: object) -> list[str]:
        """The values that the reader has put into plans and questions, where a stored run may repeat them."""
        with self._lock:
            return [value for (own, _), (value, was) in self._entries.items() if was and own == reader]


class Veil:
    """Serves one call. Where nothing is redacted, it changes nothing."""

    def hide(self, text: str) -> str:
        return text

    def hide_quoted(self, text: str) -> str:
        """For a text that quotes a run's cells: even a personal one that could as well be any word or number."""
        return text

    def cell(self, column: str, value: Any, *, is_personal: bool) -> Any:
        return value

    def note(self, run: Run) -> None:
        """Call it before hiding anything of the run."""

    def restore(self, text: str) -> str:
        return text

    def restore_in(self, data: Any, *, has_sql: bool = False) -> Any:
        return data

    def close(self) -> None:
        pass


class TokenVeil(Veil):
    def __init__(self, vault: Vault, memory: TokenMemory, rights: Rights) -> None:
        self._vault, self._memory, self._reader = vault, memory, (rights.user, *rights.digests.items())
        self._spellings: dict[str, str] = {}
        self._watch_for(memory.recalled(self._reader))

    def hide(self, text: str) -> str:
        return self._vault.hide(text)

    def hide_quoted(self, text: str) -> str:
        def token(word: re.Match[str]) -> str:
            return self._vault.token_for(self._spellings[word[0]]) if word[0] in self._spellings else word[0]

        return _ALONE.sub(token, self.hide(text))

    def cell(self, column: str, value: Any, *, is_personal: bool) -> Any:
        if value is None or value == MASK:
            return value
        text = _as_text(value)
        if is_personal:
            return self._vault.token_for(text)
        label = " ".join(re.findall(r"[^\W\d_]+", column))  # some numbers are told only by their column's name
        _, is_apart, hidden = self.hide(f"{label}: {text}").partition(": ")
        if not is_apart:
            return self._vault.token_for(text)
        return value if hidden == text else hidden

    def note(self, run: Run) -> None:
        cells = []
        for evidence in run.evidence:
            for at, name in enumerate(evidence.columns):
                own = (row[at] for row in evidence.rows if row[at] not in (None, MASK))
                sample = (row[at] for row in evidence.rows[:_SAMPLE])
                if name in evidence.personal or any(self._is_a_personal_number(name, cell) for cell in sample):
                    cells += [_as_text(cell) if isinstance(cell, list | dict) else cell for cell in own]
        self._watch_for(dict.fromkeys(cells))

    def restore(self, text: str) -> str:
        return self._vault.restore(text) if self._recall(text) else text

    def restore_in(self, data: Any, *, has_sql: bool = False) -> Any:
        text = json.dumps(data, ensure_ascii=False, default=str)
        return json.loads(self._vault.restore_in_json(text, has_sql=has_sql)) if self._recall(text) else data

    def close(self) -> None:
        self._memory.keep(self._reader, self._vault.values)

    def _is_a_personal_number(self, column: str, cell: Any) -> bool:
        """An answer may group its digits, or leave out the column's name, and then no detector would know it."""
        is_long = sum(map(str.isdigit, str(cell))) >= _LEAST_DIGITS
        return is_long and bool(TOKEN.fullmatch(str(self.cell(column, cell, is_personal=False))))

    def _recall(self, text: str) -> bool:
        """A token that stayed a token would match no row, and the result would look like a true nothing."""
        values = {}
        for token in TOKEN.finditer(text):
            if (value := self._memory.recall(self._reader, token[1].lower())) is None:
                raise GroundplanError(
                    f"The token {token[0]} was not given to you, or has been forgotten, as when the server restarts. "
                    "Read the result that held it again, and then copy it whole."
                )
            values[token[1].lower()] = value
        self._vault.values.update(values)
        self._watch_for(values.values())
        return bool(values)

    def _watch_for(self, values: Iterable[Any]) -> None:
        self._vault.declared.add(values := list(values))
        for value in values:
            self._spellings |= dict.fromkeys((figure(value), figure(value, exact=True)), _as_text(value))


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
