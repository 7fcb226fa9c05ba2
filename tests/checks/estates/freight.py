"""A road haulier's database: snake_case names and declared foreign keys."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

SCHEMA = """
CREATE TABLE depots (depot_id INTEGER PRIMARY KEY, name TEXT, region TEXT, monthly_rent REAL);
CREATE TABLE shippers (shipper_id INTEGER PRIMARY KEY, name TEXT, sector TEXT, credit_hold_reason TEXT);
CREATE TABLE vehicles (vehicle_id INTEGER PRIMARY KEY, depot_id INTEGER REFERENCES depots, plate TEXT UNIQUE,
    body TEXT, payload_kg TEXT);
CREATE TABLE consignments (consignment_id INTEGER PRIMARY KEY, shipper_id INTEGER REFERENCES shippers,
    depot_id INTEGER REFERENCES depots, booked_on DATE, service TEXT, pallets INTEGER, charge REAL);
CREATE TABLE legs (leg_id INTEGER PRIMARY KEY, consignment_id INTEGER REFERENCES consignments,
    vehicle_id INTEGER REFERENCES vehicles, km INTEGER, minutes INTEGER);
CREATE TABLE invoices (invoice_id INTEGER PRIMARY KEY, shipper_id INTEGER REFERENCES shippers, issued_on DATE,
    net_amount REAL, deleted_at TIMESTAMP);
CREATE TABLE fuel_purchases (purchase_id INTEGER PRIMARY KEY, vehicle_id INTEGER REFERENCES vehicles,
    bought_on DATE, station TEXT, volume REAL, volume_unit TEXT, cost REAL);
CREATE TABLE tolls (toll_id INTEGER PRIMARY KEY, plate TEXT REFERENCES vehicles (plate), passed_at TIMESTAMP,
    crossing TEXT, fee REAL);
CREATE TABLE reefer_readings (vehicle_id INTEGER REFERENCES vehicles, read_on DATE, temp_c REAL,
    door_openings INTEGER, PRIMARY KEY (vehicle_id, read_on));
CREATE TABLE damage_reports (report_id INTEGER PRIMARY KEY, depot_id INTEGER REFERENCES depots, reported_on DATE,
    cause TEXT, repair_cost REAL);
CREATE TABLE legacy_damage (report_id INTEGER PRIMARY KEY, cause TEXT, depot_id INTEGER REFERENCES depots,
    report_date DATE, repair_cost REAL);
"""
DAYS = [str(date(2024, 1, 1) + timedelta(n)) for n in range(731)]
DEPOTS = {"Avonmouth": "South", "Basildon": "South", "Carlisle": "North", "Doncaster": "North", "Evesham": "Midlands"}


def build(path: str | Path) -> None:
    rng = random.Random(11)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"BEGIN; {SCHEMA}")
        for rows in (_reference, _trade, _running_costs, _monitoring):
            for table, row in rows(rng):
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _plate(vehicle):
    return f"FT{20 + vehicle % 5} K{chr(65 + vehicle % 26)}{chr(65 + vehicle // 26)}"


def _reference(rng):
    for depot, (name, region) in enumerate(DEPOTS.items(), 1):
        yield "depots", (depot, name, region, rng.randrange(8000, 20000, 50))
    # mixed_spelling: one sector is written with both "&" and "and".
    sectors = ["Food & Drink", "Food & Drink", "Food and Drink", "Automotive", "Chemicals", "Furniture", "Paper"]
    for shipper in range(1, 121):
        # null_logic: most shippers are not on hold, so have no reason.
        hold = rng.choices([None, "overdue", "disputed"], [8, 1, 1])[0]
        yield "shippers", (shipper, f"Shipper {shipper:03}", rng.choice(sectors), hold)
    for vehicle in range(1, 41):
        body = "reefer" if vehicle <= 4 else rng.choice(["van", "rigid", "artic"])
        low, high = {"van": (800, 1500), "artic": (20000, 28000)}.get(body, (6000, 14000))
        # text_typed: payloads came from a spreadsheet as text.
        yield "vehicles", (vehicle, vehicle % 5 + 1, _plate(vehicle), body, str(rng.randrange(low, high, 10)))


def _trade(rng):
    for consignment, day in enumerate(sorted(rng.choices(DAYS, k=2000)), 1):
        # missing_literal: services are stored as identifiers, not as their printed names.
        service = rng.choice(["economy", "economy", "next_day", "same_day"])
        pallets = rng.randint(1, 26)  # tie_at_cutoff: many loads fill the trailer.
        charge = round(pallets * rng.uniform(38, 70), 2)
        yield "consignments", (consignment, rng.randint(1, 112), rng.randint(1, 5), day, service, pallets, charge)
        for _ in range(rng.randint(1, 3)):  # fan_out: a consignment travels in several legs.
            # dropped_rows, null_logic: economy legs may be subcontracted, and then have no vehicle.
            vehicle = None if service == "economy" and rng.random() < 0.3 else rng.randint(1, 37)
            km = rng.randint(20, 480)
            yield "legs", (None, consignment, vehicle, km, round(km * rng.uniform(0.8, 1.5)))
    for day in sorted(rng.choices(DAYS, k=900)):
        # soft_delete: withdrawn invoices keep their row and gain a timestamp.
        deleted = f"{day} 17:{rng.randrange(60):02}:00" if rng.random() < 0.08 else None
        yield "invoices", (None, rng.randint(1, 112), day, round(rng.uniform(200, 4000), 2), deleted)


def _running_costs(rng):
    for day in sorted(rng.choices(DAYS, k=1200)):
        station, litres = rng.choice(["Roadway", "Northgate", "Yard pump"]), rng.uniform(60, 400)
        # mixed_units: the old yard pump meters in imperial gallons.
        volume, unit = (litres / 4.546, "gal") if station == "Yard pump" else (litres, "l")
        cost = round(litres * rng.uniform(1.35, 1.55), 2)
        yield "fuel_purchases", (None, rng.randint(1, 37), day, station, round(volume, 1), unit, cost)
    tolls = []
    for day in sorted(rng.choices(DAYS, k=1000)):
        crossing, plate = rng.choice(["Dartford", "Humber", "Mersey"]), _plate(rng.randint(1, 37))
        # dropped_rows: the Mersey operator sends plates without the space.
        plate = plate.replace(" ", "") if crossing == "Mersey" else plate
        passed = f"{day} {rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        tolls.append((None, plate, passed, crossing, rng.randrange(400, 1300, 25) / 100))
    # duplicate_rows: the statement for May 2025 was imported again, under fresh ids.
    for toll in tolls + [toll for toll in tolls if toll[2].startswith("2025-05")]:
        yield "tolls", toll


def _monitoring(rng):
    for day in DAYS[: DAYS.index("2025-11-12")]:  # partial_period: the feed stops on 11 November 2025.
        for vehicle in range(1, 5):
            # sentinel: a faulty probe on vehicle 3 reports -999.
            temp = -999 if vehicle == 3 and rng.random() < 0.12 else round(rng.gauss(3, 1.8), 1)
            yield "reefer_readings", (vehicle, day, temp, rng.randint(2, 14))
    for report, day in enumerate(sorted(rng.choices(DAYS, k=420)), 1):
        depot, cause = rng.randint(1, 5), rng.choice(["forklift", "load shift", "water", "collision"])
        cost = round(rng.uniform(40, 2500), 2)
        # split_table: reports before October 2024 stayed behind, with columns reordered and one renamed.
        if day < "2024-10-01":
            yield "legacy_damage", (report, cause, depot, day, cost)
        else:
            yield "damage_reports", (report, depot, day, cause, cost)
