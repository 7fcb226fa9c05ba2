"""The bounded exchange in which a model arrives at one plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from groundplan.core.chat import Chat, Prompt, Room
from groundplan.core.errors import PlanError
from groundplan.core.events import Emit, Progress
from groundplan.core.plan import Plan
from groundplan.core.run import Purpose
from groundplan.core.words import clipped, listing
from groundplan.planning.model.fitting import fitted
from groundplan.planning.model.look import look
from groundplan.planning.model.prompts import Briefing
from groundplan.planning.model.reply import Reply, read_reply

_CORRECTIONS = 2
_LOOKS = 2


def converse(
    chat: Chat,
    purpose: Purpose,
    briefing: Briefing,
    opening: Callable[[Room], Prompt],
    build: Callable[[Reply], Plan | None],
    emit: Emit,
) -> tuple[Reply, Plan | None]:
    """Ask, answering looks and correcting faults, until there is a plan or a reason for none.

    Raises PlanError if the corrections run out.
    """
    looks, corrections, opening = _LOOKS, _CORRECTIONS, cache(opening)
    looked: list[str] = []
    corrected: list[str] = []
    characters = 0

    def so_far(room: Room) -> Prompt:
        prompt = opening(room)
        # Where tokens are counted, an earlier look gives way to the latest.
        most = room.characters if room.tokens is None else room.characters // 5
        seen = [*(clipped(turn, most) for turn in looked[:-1]), *looked[-1:]]
        later = [clipped(turn, room.characters) for turn in (*([] if room.simple else seen), *corrected)]
        return replace(prompt, turns=(*prompt.turns, *later))

    def compose(room: Room) -> Prompt:
        nonlocal characters
        characters = room.characters
        return fitted(so_far, room) if briefing.shelf.is_large else so_far(room)

    while True:
        text = chat.ask(purpose, compose)
        try:
            reply = read_reply(text, chat.simple)
            if reply.cannot or reply.ask or (reply.query == "" and chat.simple):
                return reply, None
            if not reply.look:
                return reply, build(reply)
            if not looks:
                raise PlanError("There are no more looks. Reply with a plan, or with cannot.")
            looks, corrected = looks - 1, []
            emit(Progress(message=f"The model looks at {clipped(listing(reply.look, most=5), 200)}"))
            looked += [text, look(briefing.shelf, reply.look, briefing.request.topic, characters // 2)]
        except PlanError as fault:
            if not corrections:
                raise
            emit(Progress(message=f"The model's reply was not valid: {in_short(fault)}"))
            again = f"{fault}\n\nSend the whole reply again, corrected, as one JSON object."
            # Varied, so that a model that repeats itself is not sent the very same prompt.
            corrected = [text or "(nothing)", again if corrections == _CORRECTIONS else f"Still wrong. {again}"]
            corrections -= 1


def in_short(fault: Exception) -> str:
    return clipped(" ".join(str(fault).split()), 200).rstrip(".")
