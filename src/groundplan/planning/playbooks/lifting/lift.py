"""One value of a question, taken out of the plan that answered it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from groundplan.core.params import Param
from groundplan.core.plan import Plan
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import stem, words
from groundplan.planning.playbooks.lifting.spot import Spot
from groundplan.planning.playbooks.mentions import Mention

OWN = "$?"
"""Stands for the parameter, until it has its name."""


@dataclass(frozen=True)
class Lift:
    spots: Mapping[Spot, str]
    """The DuckDB expression that gives each one's value."""
    mention: Mention | None = None
    param: Param | None = None
    """Both are None for dates that follow from the run's own."""
    name: str = ""
    reworded: Mapping[str, str] = field(default_factory=dict)
    """What the rules' reading says of it, and what to say instead."""


class Names:
    """Gives each parameter a name of its own. One that the plan already had keeps its name."""

    def __init__(self, plan: Plan) -> None:
        self._taken = {name.lower() for name in (*plan.params, "as_of", "user")}

    def of(self, lift: Lift) -> str:
        declared = {spot.param for spot, given in lift.spots.items() if spot.param and given == OWN}
        if len(declared) == 1:
            return declared.pop()
        wish = re.sub(r"^(?=\d)", "value_", "_".join(name_parts(lift.name))) or "value"
        name = next(n for n in (wish, *(f"{wish}_{k}" for k in range(2, len(self._taken) + 3))) if n not in self._taken)
        self._taken.add(name)
        return name


def names_it(texts: Iterable[str], said: Sequence[object]) -> bool:
    """Whether any text has the words of any of these, in any form: `web_orders` has "Web", and `top3` has 3."""

    def parts(text: object) -> str:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", str(text))
        return f" {' '.join(map(stem, words(spaced)))} "

    return any(parts(each) in text for text in map(parts, texts) for each in said if parts(each).strip())
