"""A general insurer's database: PascalCase names, with foreign keys declared only here and there."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

SCHEMA = """
CREATE TABLE Broker (BrokerId INTEGER PRIMARY KEY, BrokerName TEXT, Network TEXT, CommissionRate REAL);
CREATE TABLE Product (ProductId INTEGER PRIMARY KEY, ProductName TEXT, Line TEXT);
CREATE TABLE Policy (PolicyId INTEGER PRIMARY KEY, ProductId INTEGER REFERENCES Product, BrokerId INTEGER,
    StartDate TEXT, Premium REAL, RenewalOfPolicyId INTEGER REFERENCES Policy);
CREATE TABLE Claim (ClaimId INTEGER PRIMARY KEY, PolicyId INTEGER REFERENCES Policy, LossDate TEXT, Peril TEXT,
    Outcome TEXT, ClaimedAmount INTEGER, AgreedAmount INTEGER);
CREATE TABLE ClaimPayment (ClaimId INTEGER, ChequeNumber INTEGER, PaidDate TEXT, Payee TEXT, PaidAmount REAL);
CREATE TABLE Recovery (RecoveryId INTEGER PRIMARY KEY, ClaimId INTEGER, Reinsurer TEXT, Amount REAL, Ccy TEXT);
CREATE TABLE ExchangeRate (Ccy TEXT PRIMARY KEY, PoundsPerUnit REAL);
CREATE TABLE Survey (SurveyId INTEGER PRIMARY KEY, PolicyId INTEGER, Construction TEXT, YearBuilt INTEGER,
    RebuildCost TEXT, RiskScore INTEGER);
CREATE TABLE Quote (QuoteId INTEGER PRIMARY KEY, ProductId INTEGER, QuotedAt TEXT, QuotedPremium REAL,
    Accepted INTEGER, RowStatus TEXT);
CREATE TABLE Complaint (ComplaintId INTEGER PRIMARY KEY, PolicyId INTEGER, ReceivedDate TEXT, Subject TEXT,
    Redress REAL);
CREATE TABLE CrmImport (Id INTEGER PRIMARY KEY, PolicyId INTEGER, ReceivedDate TEXT, Subject TEXT, Redress REAL,
    ImportedBy TEXT);
"""
DAYS = [str(date(2024, 1, 1) + timedelta(n)) for n in range(731)]
# missing_literal: the lines are "Motor" and "Household", where people say "Auto" and "Home".
PRODUCTS = {"Private Car": "Motor", "Light Van": "Motor", "Buildings": "Household", "Buildings Plus": "Household"}
REINSURERS = {"Albion Re": "GBP", "Rhein Re": "EUR", "Sakura Re": "JPY"}
POUNDS = {"GBP": 1.0, "EUR": 0.85, "JPY": 0.0052}


def build(path: str | Path) -> None:
    rng = random.Random(37)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"BEGIN; {SCHEMA}")
        for rows in (_reference, _policies, _quotes):
            for table, row in rows(rng):
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _reference(rng):
    for broker in range(1, 25):  # dropped_rows: brokers 25 to 28 left after 2024 and were purged.
        network = rng.choice(["Keystone", "Lantern", "Independent"])
        yield "Broker", (broker, f"Broker {broker:02}", network, rng.randint(8, 20) / 100)
    for product, (name, line) in enumerate(PRODUCTS.items(), 1):
        yield "Product", (product, name, line)
    for currency, rate in POUNDS.items():
        yield "ExchangeRate", (currency, rate)


def _policies(rng):
    starts = sorted(rng.choices(DAYS, k=1800))
    renewable, claim = [], 0
    for policy, start in enumerate(starts, 1):
        product, broker = rng.randint(1, 4), rng.randint(1, 28 if start < "2025" else 24)
        previous = None  # null_logic: new business renews nothing.
        if start < "2025":
            renewable.append(policy)
        elif rng.random() < 0.5:
            previous = renewable.pop(0)
        yield "Policy", (policy, product, broker, start, round(rng.uniform(180, 1400), 2), previous)
        later = DAYS[DAYS.index(start) :][:365]
        for _ in range(rng.choices([0, 1, 2, 3], [12, 5, 2, 1])[0]):  # fan_out: several claims on one policy.
            claim += 1
            yield from _claim(rng, claim, policy, later)
        if product > 2 and rng.random() < 0.5:
            construction = rng.choice(["Brick", "Stone", "Timber"])
            # sentinel: 0 stands for an old stone house that nobody could date.
            year = 0 if construction == "Stone" and rng.random() < 0.3 else rng.randint(1880, 2022)
            cost = f"{rng.randrange(70_000, 1_300_000, 500):,}"  # text_typed: text with thousands separators.
            yield "Survey", (None, policy, construction, year, cost, rng.randint(1, 10))  # tie_at_cutoff: scores.
        if rng.random() < 0.25:
            day, subject = rng.choice(later[:60]), rng.choice(["Delay", "Price", "Service", "Wording"])
            row = (policy + 5000, policy, day, subject, round(rng.uniform(10, 400), 2))
            # split_table: complaints before March 2025 were imported from the old CRM, and never merged.
            yield ("CrmImport", (*row, "migration")) if day < "2025-03-01" else ("Complaint", row)


def _claim(rng, claim, policy, days):
    # mixed_spelling: one peril has a recurring typing error and a different capitalisation.
    perils = {"Accidental Damage": 8, "Accidental damage": 2, "Accidential Damage": 1, "Theft": 6, "Fire": 3}
    day, peril = rng.choice(days), rng.choices(list(perils), list(perils.values()))[0]
    outcome = rng.choices(["Settled", "Declined", None], [7, 1, 2])[0]  # null_logic: open claims have no outcome.
    claimed = rng.randint(300, 18000)  # integer_division: amounts are in whole pounds.
    agreed = {"Settled": round(claimed * rng.uniform(0.6, 1)), "Declined": 0, None: None}[outcome]
    yield "Claim", (claim, policy, day, peril, outcome, claimed, agreed)
    if outcome != "Settled":
        return
    instalments = rng.randint(1, 3)
    for n in range(instalments):
        paid = rng.choice(DAYS[DAYS.index(day) :][:45])
        payee = rng.choice(["Policyholder", "Repairer", "Solicitor"])
        row = (claim, 300000 + 3 * claim + n, paid, payee, round(agreed / instalments, 2))
        # duplicate_rows: the repairers' portal sometimes posts a payment twice, at any time of year.
        for _ in range(2 if payee == "Repairer" and rng.random() < 0.2 else 1):
            yield "ClaimPayment", row
    if agreed > 6000:
        reinsurer, currency = rng.choice(list(REINSURERS.items()))  # mixed_units: each pays in its own currency.
        yield "Recovery", (None, claim, reinsurer, round(0.4 * agreed / POUNDS[currency], 2), currency)


def _quotes(rng):
    # partial_period: the quote engine went live on 22 January 2024, so it is the first month that is short.
    for day in sorted(rng.choices(DAYS[21:], k=3500)):
        at = f"{day}T{rng.randint(8, 19):02}:{rng.randrange(60):02}:{rng.randrange(60):02}"
        product = rng.randint(1, 4)
        # soft_delete: motor quotes entered by mistake are only marked as removed.
        status = "Removed" if product <= 2 and rng.random() < 0.15 else "Active"
        yield "Quote", (None, product, at, round(rng.uniform(180, 1400), 2), int(rng.random() < 0.3), status)
