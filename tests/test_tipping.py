"""Each tipping point is tried against the ranking itself, just before it and just past it."""

import random
from datetime import date, datetime, timedelta

import pytest

from groundplan.core.decision import Excluded
from groundplan.core.plan import DecideStep
from groundplan.core.result import Result
from groundplan.execution.decide import decide

SEEDS = 120
COLUMNS = ("name", "a", "b", "c")
KINDS = [
    lambda draw: draw.randint(0, 3),
    lambda draw: draw.randint(-20, 20),
    lambda draw: round(draw.uniform(0, 100), 2),
    lambda draw: 7,
    lambda draw: date(2024, 1, 1) + timedelta(draw.randint(0, 400)),
    lambda draw: datetime(2024, 1, 1) + timedelta(hours=draw.randint(0, 99)),
    lambda draw: draw.random() < 0.5,
]


class Case:
    """Small numbers and few options, so that ties, NULLs, flat columns and moving scales are common."""

    def __init__(self, seed, weighted):
        draw = random.Random(seed)
        kinds = draw.choices(KINDS if weighted else [*KINDS, lambda draw: draw.choice("xyz")], k=3)
        count, nulls = draw.randint(2, 7), draw.choice([0, 0, 0.2])
        self.rows = [
            (f"o{name}", *(None if draw.random() < nulls else kind(draw) for kind in kinds))
            for name in draw.sample(range(count), count)
        ]
        by = draw.sample("abc", draw.randint(1, 3))
        self.rank = [
            {
                "by": name,
                "order": draw.choice(["asc", "desc"]),
                "weight": draw.choice([0, 0.3, 1, 1, 2.5]) if weighted else None,
            }
            for name in by
        ]
        self.take, self.out = draw.choice([None, 1, 2, 3]), [row for row in range(count) if draw.random() < 0.1]
        self.decision = self.decided(self.rows, self.rank)
        self.choice = set(self.decision.choice)

    def decided(self, rows, rank):
        step = DecideStep(id="choice", kind="decide", from_="options", option="name", rank=rank)
        rule = Excluded(because="barred", columns=[], rows=self.out, unknown=0)
        return decide(step, Result(COLUMNS, rows), [rule], self.take)

    def choice_with(self, by, row, moved):
        """With the weight of `by` moved or, given a row, its value."""
        rows, rank = list(self.rows), self.rank
        if row is None:
            rank = [{**each, "weight": moved} if each["by"] == by else each for each in rank]
        else:
            rows[row] = tuple(moved if name == by else cell for name, cell in zip(COLUMNS, rows[row], strict=True))
        return set(self.decided(rows, rank).choice)


def ends_and_step(tipping):
    if not isinstance(tipping.at, str):
        return tipping.now, tipping.at, 1e-6 * max(1, abs(tipping.at))
    kind, step = (datetime, timedelta(seconds=1)) if "T" in tipping.at else (date, timedelta(days=1))
    return kind.fromisoformat(tipping.now), kind.fromisoformat(tipping.at), step


@pytest.mark.parametrize("weighted", [False, True])
def test_the_choice_holds_up_to_each_point_and_changes_past_it(weighted):
    tried = 0
    for seed in range(SEEDS):
        case = Case(seed, weighted)
        for tipping in case.decision.tipping:
            now, at, step = ends_and_step(tipping)
            step, tried = step if tipping.rises else -step, tried + 1
            assert at >= now if tipping.rises else at <= now, seed
            if abs(at - now) > abs(step):
                for moved in (now + (at - step - now) * part for part in (0.3, 0.7, 1)):
                    assert case.choice_with(tipping.by, tipping.row, moved) == case.choice, seed
            past = max(at + step, 0) if tipping.kind == "weight" else at + step
            after = case.choice_with(tipping.by, tipping.row, past)
            assert after != case.choice, seed
            if type(at) is not date or not weighted:  # a whole day may take it past a second point
                assert tipping.enters in after - case.choice and tipping.leaves in case.choice - after, seed
    assert tried > SEEDS / 2


@pytest.mark.parametrize("weighted", [False, True])
def test_no_nearer_point_is_missed(weighted):
    for seed in range(SEEDS // 3):
        case = Case(seed, weighted)
        if not (margin := case.decision.margin):
            continue
        for criterion in case.rank:
            by, weight = criterion["by"], criterion["weight"]
            cells = {row: case.rows[row][COLUMNS.index(by)] for row in (margin.chosen, margin.runner_up)}
            starts = {row: cell for row, cell in cells.items() if type(cell) in (int, float)}
            if any(each["weight"] for each in case.rank if each is not criterion):
                starts[None] = weight
            for row, now in starts.items():
                reach = min((abs(t.at - now) for t in case.decision.tipping if (t.by, t.row) == (by, row)), default=1e9)
                for move in (sign * size for size in (0.013, 0.41, 2.93, 31.7, 997.1) for sign in (1, -1)):
                    moved = max(now + move, 0) if row is None else now + move
                    if abs(moved - now) < reach:
                        assert case.choice_with(by, row, moved) == case.choice, seed
