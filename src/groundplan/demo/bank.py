"""A seeded, synthetic bank whose audits before 2024 have moved to an archive."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from itertools import product
from pathlib import Path

_SCHEMA = """
CREATE TABLE core_branch (branch_id INTEGER PRIMARY KEY, name TEXT, region TEXT);
CREATE TABLE core_account (
    account_id INTEGER PRIMARY KEY, branch_id INTEGER REFERENCES core_branch, holder_ref TEXT, balance REAL,
    opened_on TEXT, closed_on TEXT
);
CREATE TABLE core_alert (
    alert_id INTEGER PRIMARY KEY, account_id INTEGER REFERENCES core_account, raised_on TEXT, reason TEXT
);
CREATE TABLE core_audit (
    audit_id INTEGER PRIMARY KEY, branch_id INTEGER REFERENCES core_branch, audited_on TEXT, severity TEXT
);
CREATE TABLE core_audit_old (audit_id INTEGER PRIMARY KEY, branch_id INTEGER, audited_on TEXT, severity TEXT);

CREATE VIEW branches AS SELECT branch_id, name, region FROM core_branch;
CREATE VIEW accounts AS SELECT account_id, branch_id, opened_on, closed_on FROM core_account;
CREATE VIEW alerts AS
    SELECT alert_id, branch_id, raised_on, reason FROM core_alert JOIN core_account USING (account_id);
CREATE VIEW audits AS SELECT audit_id, branch_id, audited_on, severity FROM core_audit;
CREATE VIEW audits_archive AS SELECT audit_id, branch_id, audited_on, severity FROM core_audit_old;
"""
_TOWNS = [
    start + end
    for start, end in product(
        ("Alder", "Birch", "Cedar", "Elm", "Fern", "Hazel", "Larch", "Maple", "Rowan", "Willow"),
        ("brook", "dale", "field", "gate", "haven", "wick"),
    )
]
_REASONS = ("structured deposits", "rapid movement of funds", "high-risk country")


def write_bank(path: Path) -> None:
    dice = random.Random(2024)

    def day(first: str, last: str) -> str:
        start = date.fromisoformat(first)
        return (start + timedelta(dice.randint(0, (date.fromisoformat(last) - start).days))).isoformat()

    # Branches by falling risk. The second and fourth were audited late in 2023, which only the archive shows.
    by_risk = dice.sample(range(1, len(_TOWNS) + 1), len(_TOWNS))
    audited_late = {by_risk[1], by_risk[3], *by_risk[20:24]}
    audited_this_year = {by_risk[5], *dice.sample(by_risk[24:], 19)}
    accounts: list[tuple[object, ...]] = []
    alerts, audits = [], []
    for place, branch in enumerate(by_risk):
        own = range(len(accounts) + 1, len(accounts) + 1 + dice.randint(180, 520))
        for account in own:
            closed = day("2023-01-01", "2024-03-31") if dice.random() < 0.1 else None
            balance = round(dice.lognormvariate(8, 1.2), 2)
            accounts.append((account, branch, f"H{account:06}", balance, day("2012-01-01", "2022-12-31"), closed))
        rate = 0.02 + 0.12 * 0.88**place
        for first, last, share in (
            ("2023-01-01", "2023-09-30", dice.uniform(0.03, 0.09)),
            ("2023-10-01", "2024-03-31", rate),
        ):
            alerts += [
                (day(first, last), dice.choice(own), dice.choice(_REASONS)) for _ in range(round(share * len(own)))
            ]
        days = [day("2021-01-04", "2021-12-17"), day("2022-07-01", "2023-04-28")]
        days += [day("2023-11-01", "2023-12-15")] if branch in audited_late else []
        days += [day("2024-01-08", "2024-03-22")] if branch in audited_this_year else []
        audits += [(on, branch, dice.choice(("low", "low", "medium", "medium", "high"))) for on in days]

    with closing(sqlite3.connect(path)) as bank, bank:
        bank.executescript(_SCHEMA)
        regions = ("North", "South", "East", "West")
        bank.executemany(
            "INSERT INTO core_branch VALUES (?, ?, ?)", [(n, town, regions[n % 4]) for n, town in enumerate(_TOWNS, 1)]
        )
        bank.executemany("INSERT INTO core_account VALUES (?, ?, ?, ?, ?, ?)", accounts)
        bank.executemany("INSERT INTO core_alert (raised_on, account_id, reason) VALUES (?, ?, ?)", sorted(alerts))
        for number, (on, branch, severity) in enumerate(sorted(audits), 1):
            table = "core_audit" if on >= "2024" else "core_audit_old"
            bank.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", (number, branch, on, severity))
