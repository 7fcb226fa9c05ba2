"""Lifts a column's values, quoted text and numbers, where nothing else in the plan can have come from them."""

from collections.abc import Sequence

from groundplan.core.params import Param
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import stem
from groundplan.planning.playbooks.lifting.lift import OWN, Lift, names_it
from groundplan.planning.playbooks.lifting.spot import Spot
from groundplan.planning.playbooks.lifting.spots import Spots
from groundplan.planning.playbooks.mentions import Mention
from groundplan.planning.playbooks.slots import Slot

_COUNT = Slot("n", Param(type="integer"), {}, counts_results=True)


def lift_text(mention: Mention, mentions: Sequence[Mention], spots: Spots) -> Lift | None:
    stored = set(mention.values.values()) or {mention.value}
    # A second spelling, a pattern or LOWER(column) would keep the old value, or not take the new one as it is stored.
    own = [spot for spot in spots.all if isinstance(spot.value, str) and names_it([spot.value], [mention.value])]
    own = [spot for spot in own if spot.value in stored or not _is_another_value(spot, mentions)]
    is_plain = all(spot.value in stored and (spot.param or (spot.role == "equal" and spot.column)) for spot in own)
    if not (
        own
        and is_plain
        and len({spot.value for spot in own}) == len({spot.param for spot in own if spot.param} or [1]) == 1
    ):
        return None
    if sum(each.value == mention.value for each in mentions) > 1 or names_it(spots.labels, [mention.value]):
        return None
    tested = {spot.column for spot in own} - {None}
    if any(spot.column in tested and spot not in own and not _is_another_value(spot, mentions) for spot in spots.all):
        return None  # "Gold against the others" may hold Silver too
    origin = next((spot.origin for spot in own if spot.origin in mention.values), None)
    if mention.kind == "value" and origin is None:
        return None
    param = Param(type="string", default=own[0].value, values=origin, required=True)
    return Lift(dict.fromkeys(own, OWN), mention, param, next((spot.column for spot in own if spot.column), "text"))


def _is_another_value(spot: Spot, mentions: Sequence[Mention]) -> bool:
    """As "North West" is beside "North"."""
    return any(spot.value in each.values.values() for each in mentions)


def lift_number(mention: Mention, mentions: Sequence[Mention], spots: Spots) -> Lift | None:
    value = mention.value
    own = [spot for spot in spots.all if spot.is_number and spot.value == value and spot.role != "form"]
    twins = [each for each in mentions if each.kind == "number" and each.value == value]
    if len(twins) == 2 and sum(map(is_count, twins)) == 1:  # "the top 3 with over 3 orders"
        own = [spot for spot in own if (spot.role == "limit") == is_count(mention)]
    elif len(twins) > 1:
        return None
    texts = (spot.value for spot in spots.all if isinstance(spot.value, str) and not spot.value[:4].isdecimal())
    if not own or names_it([*spots.labels, *texts], [value, mention.text]):
        return None
    bounds = {spot.value for spot in spots.all if spot.is_number and spot.role == "range"}
    if not is_count(mention) and (bounds - {each.value for each in mentions}) & {value - 1, value + 1}:
        return None  # "over 3" may be its `>= 4`, and the 3 something else
    parts = {("param", spot.param) if spot.param else (spot.role, spot.column or spot.tested) for spot in own}
    if len(parts) > 1 or not (own[0].param or _plays_its_part(mention, own[0])):
        return None
    counts, is_whole = own[0].role == "limit", isinstance(value, int) and own[0].role != "range"
    name = "n" if counts else own[0].column or (f"{mention.unit}s" if mention.unit else "threshold")
    param = Param(type="integer" if is_whole else "number", default=value, required=True)
    return Lift(dict.fromkeys(own, OWN), mention, param, name)


def is_count(mention: Mention) -> bool:
    return mention.kind == "number" and _COUNT.value_of(mention) is not None


def _plays_its_part(mention: Mention, spot: Spot) -> bool:
    """The 1 of "more than 1 order" is not that of `is_member = 1`, nor of LIMIT 1."""
    if spot.role == "equal":
        is_named = not {stem(part) for part in name_parts(spot.column or "")}.isdisjoint(mention.before[:2])
        return is_named or (is_count(mention) and mention.value not in (0, 1))
    return {"limit": is_count(mention), "span": bool(mention.unit), "range": True}.get(spot.role, False)
