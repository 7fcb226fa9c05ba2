"""A defect planted in generated data is caught, a repair restores the clean result, and clean data raises nothing."""

import random
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGINES, database, plan, rows, same_rows, sql, warned

from groundplan import Workspace
from groundplan.sql.dialects import dialect_of

literal = dialect_of("sqlite").literal

START = date(2024, 1, 1)
KINDS = ["Next Day", "Economy", "Pallet"]
SHAPES = {
    "plain": "{query}",
    "cte": "WITH feed AS (SELECT * FROM trips) {query}",
    "subquery": "SELECT * FROM ({query}) AS whole",
    "union": "WITH feed AS (SELECT * FROM trips WHERE km < 200 UNION ALL SELECT * FROM trips WHERE km >= 200) {query}",
}


def clean(seed):
    rng = random.Random(seed)
    hubs = [{"hub": f"H{n:02}", "zone": f"Zone {n % 3}", "budget": 1000 + 37 * n} for n in range(rng.randint(4, 9))]
    trips = [
        {
            "ref": f"T{n}",
            "hub": hubs[n % 3 if n < 3 else rng.randrange(len(hubs))]["hub"],
            "day": str(START + timedelta(n % 91)),
            "kind": KINDS[n % 3],
            "km": km,
            "parcels": 4 * rng.randint(1, 40),
            "crates": 4,
            "fee": rng.randint(2, 9),
            "currency": "EUR",
            "is_deleted": 0,
        }
        for n, km in enumerate(rng.sample(range(5, 400), rng.randint(120, 200)))
    ]
    return {"hubs": hubs, "trips": trips, "sites": [{"hub": hub["hub"], "doors": 3} for hub in hubs[:3]]}


def changing(column, change):
    def plant(data, rng):
        for trip in [data["trips"][0], data["trips"][3], *rng.sample(data["trips"][4:], rng.randint(10, 30))]:
            trip[column] = change(trip[column], rng)

    return plant


def archive(data, rng):
    cut = str(START + timedelta(rng.randint(20, 50)))
    data["kept"] = [dict(reversed(trip.items())) for trip in data["trips"] if trip["day"] < cut]
    data["trips"] = [trip for trip in data["trips"] if trip["day"] >= cut]


def respell(data, rng):
    spelling = rng.choice(["NEXT DAY", "next-day", "Next Day "])
    for trip in data["trips"]:
        trip["kind"] = trip["kind"].replace("Next Day", spelling)


def as_text(data, rng):
    for trip in data["trips"]:
        trip["parcels"] = str(trip["parcels"])


def stop_early(data, rng):
    last = f"2024-03-{rng.randint(3, 24):02}"
    data["trips"] = [trip for trip in data["trips"] if trip["day"] <= last]


def tie(data, rng):
    third, fourth = sorted(data["trips"], key=lambda trip: -trip["km"])[2:4]
    fourth["km"] = third["km"]


@dataclass
class Defect:
    check: str
    query: str
    plant: object
    repaired: bool = False


JOINED = "SELECT zone, SUM(km) FROM {trips} t, hubs h WHERE h.hub = t.hub GROUP BY zone"
DEFECTS = [
    Defect("split_table", "SELECT SUM(km) FROM {trips} WHERE day >= '2024-01-05'", archive, True),
    Defect(
        "fan_out",
        "SELECT SUM(budget) FROM hubs JOIN sites USING (hub) WHERE hub IN (SELECT hub FROM {trips})",
        lambda data, rng: data["sites"].append({"hub": rng.choice(data["sites"])["hub"], "doors": 9}),
    ),
    Defect("dropped_rows", JOINED, changing("hub", lambda hub, rng: rng.choice([hub.lower(), f" {hub}"])), True),
    Defect("dropped_rows", JOINED, changing("hub", lambda hub, rng: rng.choice([None, "X99"]))),
    Defect("missing_literal", "SELECT COUNT(*) FROM {trips} WHERE kind = 'Next Day'", respell, True),
    Defect(
        "mixed_spelling",
        "SELECT COUNT(DISTINCT kind), SUM(CASE WHEN kind = 'Next Day' THEN km END) FROM {trips}",
        changing("kind", lambda kind, rng: rng.choice([kind.upper(), f"{kind} "])),
        True,
    ),
    Defect("null_logic", "SELECT COUNT(*) FROM {trips} WHERE kind <> 'Pallet'", changing("kind", lambda *_: None)),
    Defect("integer_division", "SELECT AVG(parcels / crates) FROM {trips}", changing("parcels", lambda n, _: n + 1)),
    Defect("text_typed", "SELECT MAX(parcels) FROM {trips}", as_text, True),
    Defect("sentinel", "SELECT kind, AVG(parcels) FROM {trips} GROUP BY kind", changing("parcels", lambda *_: 9999)),
    Defect("soft_delete", "SELECT kind, COUNT(*) FROM {trips} GROUP BY kind", changing("is_deleted", lambda *_: 1)),
    Defect(
        "duplicate_rows",
        "SELECT SUM(km) FROM {trips}",
        lambda data, rng: data["trips"].extend(rng.sample(data["trips"], rng.randint(1, 40))),
        True,
    ),
    Defect("mixed_units", "SELECT SUM(fee * parcels) FROM {trips}", changing("currency", lambda *_: "SEK")),
    Defect("partial_period", "SELECT substr(day, 1, 7), COUNT(*) FROM {trips} GROUP BY 1", stop_early),
    Defect("tie_at_cutoff", "SELECT ref FROM {trips} ORDER BY km DESC LIMIT 3", tie),
]


@pytest.fixture(scope="module")
def answer(tmp_path_factory):
    """Runs a query on new data. Each engine keeps one workspace, and so its workers, while its file is replaced."""
    folder, workspaces = tmp_path_factory.mktemp("planted"), {}
    with ExitStack() as stack:

        def run(engine, data, query):
            path = database(folder / f"next.{engine}", script_of(data)).replace(folder / f"db.{engine}")
            if engine not in workspaces:
                workspaces[engine] = stack.enter_context(Workspace(path, home=folder / engine))
            return workspaces[engine].run(plan(sql(query)), as_of="2024-06-01")

        yield run


def script_of(data):
    script = ""
    for name, table in data.items():
        kinds = {
            column: "TEXT" if any(isinstance(row[column], str) for row in table) else "INTEGER" for column in table[0]
        }
        values = (", ".join("NULL" if cell is None else literal(cell) for cell in row.values()) for row in table)
        script += f"CREATE TABLE {name} ({', '.join(map(' '.join, kinds.items()))});"
        script += f"INSERT INTO {name} VALUES ({'), ('.join(values)});"
    return f"BEGIN; {script} COMMIT;"


@pytest.mark.parametrize("defect", DEFECTS, ids=lambda defect: defect.check)
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6), shape=st.sampled_from(list(SHAPES)), engine=st.sampled_from(ENGINES))
def test_a_planted_defect_is_caught_and_its_absence_is_not(answer, defect, seed, shape, engine):
    data = clean(seed)
    engine = "sqlite" if defect.check == "integer_division" else engine
    query = SHAPES[shape].format(query=defect.query.format(trips="feed" if "feed" in SHAPES[shape] else "trips"))
    before = answer(engine, data, query)
    assert (before.findings, {check.outcome for check in before.checks}) == ([], {"passed"})
    defect.plant(data, random.Random(seed))
    after = answer(engine, data, query)
    assert warned(after) == {defect.check}
    if defect.repaired:
        assert after.status == "answered" and same_rows(rows(after), rows(before))
