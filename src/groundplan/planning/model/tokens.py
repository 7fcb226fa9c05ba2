"""Counts tokens with no tokenizer, erring on the high side."""

import json
import re

from groundplan.core.chat import Prompt

# A word takes a token for every few letters, and an abbreviation more. Some tokenizers give each digit its own.
_PIECE = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]{1,2}(?![a-z])| ?[!-/:-@\[-`{-~]{1,2}| {1,8}|.", re.DOTALL)
_UNSPOKEN = re.compile(r"(?<![a-z])[b-df-hj-np-tv-xz]{3,}|[b-df-hj-np-tv-xz]{4,}")


def tokens(text: str) -> int:
    further_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + sum(len(run) // 2 for run in _UNSPOKEN.findall(text)) + further_bytes // 2


def tokens_of(prompt: Prompt) -> int:
    """With the JSON Schema of the reply, which some providers put before the model too."""
    schema = json.dumps(prompt.schema, separators=(",", ":")) if prompt.schema else ""
    return sum(map(tokens, (prompt.instructions, *prompt.turns, schema)))
