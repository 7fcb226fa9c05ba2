"""Keeps a whole request about a large catalog under a ceiling. The catalog gets what the other parts leave."""

from collections.abc import Callable
from dataclasses import replace

from groundplan.core.chat import Prompt, Room
from groundplan.planning.model.tokens import tokens_of

_CEILING = 8_000
_SPARE = 500  # for an error in the count, and what is added later: a note on redaction, a plea to be brief
_WANTED_FOR_CATALOG = 2_500
_LEAST_FOR_CATALOG = 600
_LEAST_CHARACTERS = 3_000
_PER_TOKEN = 3


def fitted(compose: Callable[[Room], Prompt], room: Room) -> Prompt:
    """Results and examples give way too. The question, the plan and the rules that apply are never cut."""
    usable: dict[Room, int] = {}
    while True:
        left = _CEILING - _SPARE - tokens_of(compose(replace(room, tokens=0)))
        usable[replace(room, tokens=max(left, _LEAST_FOR_CATALOG))] = min(left, room.characters // _PER_TOKEN)
        if left >= _WANTED_FOR_CATALOG or room.characters <= _LEAST_CHARACTERS:
            return compose(max(usable, key=usable.__getitem__))
        room = replace(room, characters=room.characters * 2 // 3)
