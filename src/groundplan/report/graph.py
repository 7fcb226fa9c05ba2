"""Lays a plan out as tiers of boxes joined by arrows.

Places are percentages of the width, and each tier stands alone with the arrows into it, so that the graph fits any
screen with its text at full size, and can break between pages.
"""

from collections import Counter
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from groundplan.core.run import Run
from groundplan.report.links import Links
from groundplan.report.steps import kind, needs, outcome, records

_BOX, _LANE = 30, 2  # widths, which the stylesheet repeats
_ACROSS = 3
_MOST_LANES = 30
_Slot = tuple[str, str]
"""A `box` and its step, or a lane that carries arrows past a tier, `from` a step or `to` one."""


@dataclass(frozen=True)
class Box:
    target: str | None
    name: str
    goal: str | None
    about: str
    needs: list[str]
    mark: str
    tone: str


@dataclass(frozen=True)
class Tier:
    slots: list[Box | None]
    """None is a lane."""
    arrows: list[tuple[float, float]]
    """From a place in the tier above to one in this."""
    heads: list[float]


def boxes(run: Run, links: Links) -> list[Box]:
    plan, recorded, used = run.plans[-1], records(run), needs(run)
    changed = {change.step for change in run.replans}
    warned = {finding.step for finding in run.findings if finding.is_open}
    found = []
    for step in plan.steps:
        record, is_answer = recorded.get(step.id), step is plan.answer_step and run.answer is not None
        is_failed = record is not None and record.status == "failed" and step.id not in warned
        marks = {"caveat": step.id in warned, "re-planned": step.id in changed, "answer": is_answer}
        tone = "bad" if is_failed else "warn" if step.id in warned else "accent" if any(marks.values()) else "plain"
        about = f"{kind(step)}, {outcome(run, step, links.evidence(step.id), record)}"
        mark = ", ".join(name for name, applies in marks.items() if applies)
        found.append(Box(links.step(step.id).target, step.id, step.goal, about, used[step.id], mark, tone))
    return found


def tiers(steps: list[Box]) -> list[Tier]:
    """Empty where so many arrows cross that a drawing would tell nothing."""
    named, depth = {box.name: box for box in steps}, _depths(steps)
    users = Counter(name for box in steps for name in box.needs)
    above: list[dict[_Slot, set[_Slot]]] = [{} for _ in range(max(depth.values()) + 1)]
    for box in steps:
        above[depth[box.name]].setdefault(("box", box.name), set())
        for name in box.needs:
            # Arrows that share an end can share a lane, and still be told apart.
            lane = ("from", name) if users[name] > len(box.needs) else ("to", box.name)
            path = [("box", name), *[lane] * (depth[box.name] - depth[name] - 1), ("box", box.name)]
            for level, (start, end) in enumerate(pairwise(path), depth[name] + 1):
                above[level].setdefault(end, set()).add(start)
    if any(len(slots) > _MOST_LANES for slots in above):
        return []
    found: list[Tier] = []
    before: dict[_Slot, float] = {}
    for slots in above:
        pull = {slot: fmean([before[each] for each in starts] or [50]) for slot, starts in slots.items()}
        places = _places(sorted(slots, key=pull.__getitem__))
        arrows = sorted((before[start], places[slot]) for slot, starts in slots.items() for start in starts)
        heads = [place for slot, place in places.items() if slot[0] == "box" and slots[slot]]
        found.append(Tier([named[name] if what == "box" else None for what, name in places], arrows, heads))
        before = places
    return found


def _depths(steps: list[Box]) -> dict[str, int]:
    used = {box.name: box.needs for box in steps}
    depth: dict[str, int] = {}
    filled: Counter[int] = Counter()
    for name in TopologicalSorter(used).static_order():
        level = max((depth[each] + 1 for each in used[name]), default=0)
        while filled[level] == _ACROSS:
            level += 1
        depth[name] = level
        filled[level] += 1
    return depth


def _places(slots: list[_Slot]) -> dict[_Slot, float]:
    """Their middles, as a centred flex row puts them."""
    widths = [_BOX if what == "box" else _LANE for what, _ in slots]
    scale = min(1, 100 / sum(widths))
    left = (100 - scale * sum(widths)) / 2
    return {slot: round(left + scale * (sum(widths[:at]) + widths[at] / 2), 2) for at, slot in enumerate(slots)}
