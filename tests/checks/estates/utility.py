"""An electricity supplier's database: terse UPPER_CASE names and no foreign keys."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

SCHEMA = """
CREATE TABLE DIST (DIST_CD CHAR(3) PRIMARY KEY, DIST_NM VARCHAR(20), ZONE_NM VARCHAR(10));
CREATE TABLE TRF (TRF_CD CHAR(3) PRIMARY KEY, TRF_NM VARCHAR(20), UNIT_RT REAL);
CREATE TABLE ACCT (ACCT_NO CHAR(7) PRIMARY KEY, DIST_CD CHAR(3), TRF_CD CHAR(3), PAY_MTH VARCHAR(15),
    DEP_AMT REAL, ARR_DYS INTEGER, OCC_CNT INTEGER);
CREATE TABLE MTR (MTR_NO INTEGER PRIMARY KEY, ACCT_NO CHAR(7), MTR_TYP VARCHAR(6), INST_DT CHAR(10),
    CERT_EXP_DT CHAR(10));
CREATE TABLE BILL (BILL_NO INTEGER PRIMARY KEY, ACCT_NO CHAR(7), BILL_DT DATE, KWH INTEGER, BILL_AMT REAL,
    VOID_FLG CHAR(1));
CREATE TABLE PMT (PMT_REF CHAR(8), ACCT_NO CHAR(7), PMT_DT DATE, CHNL VARCHAR(6), PMT_AMT REAL, LOAD_TS TIMESTAMP);
CREATE TABLE CALL_LOG (CALL_NO INTEGER PRIMARY KEY, ACCT_NO VARCHAR(7), CALL_DT DATE, SRC VARCHAR(5),
    TOPIC VARCHAR(10), DUR_SEC INTEGER);
CREATE TABLE GEN (SITE_NM VARCHAR(20), GEN_DT DATE, FUEL VARCHAR(6), GEN_QTY REAL, UOM CHAR(3));
CREATE TABLE OUTG (OUTG_NO INTEGER PRIMARY KEY, DIST_CD CHAR(3), OUTG_DT DATE, DUR_MIN INTEGER, CUST_CNT INTEGER,
    CAUSE_CD CHAR(4));
CREATE TABLE OUTG_Y24 (OUTG_NO INTEGER PRIMARY KEY, DIST_CD CHAR(3), OUTG_DT DATE, DUR_MIN INTEGER, CUST_CNT INTEGER);
CREATE TABLE MTR_BAK (MTR_NO INTEGER, ACCT_NO CHAR(7), MTR_TYP VARCHAR(6), INST_DT CHAR(10), CERT_EXP_DT CHAR(10));
"""
DAYS = [str(date(2024, 1, 1) + timedelta(n)) for n in range(731)]
ACCOUNTS = [f"{4100 + 7 * n:07}" for n in range(400)]
DISTRICTS = {"ASH": "Ashby", "BRK": "Brook End", "CLF": "Clifton", "DNM": "Denmead", "ELM": "Elmley", "FRD": "Fordham"}
TARIFFS = {"STD": ("Standard Variable", 0.287), "FX2": ("Two Year Fixed", 0.254), "EC7": ("Economy Seven", 0.219)}


def build(path: str | Path) -> None:
    rng = random.Random(23)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"BEGIN; {SCHEMA}")
        for rows in (_accounts, _meters, _contacts, _network):
            for table, row in rows(rng):
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _accounts(rng):
    for n, (code, name) in enumerate(DISTRICTS.items()):
        yield "DIST", (code, name, "COASTAL" if n % 2 else "INLAND")  # missing_literal: zones are in capitals.
    for code, (name, rate) in TARIFFS.items():
        yield "TRF", (code, name, rate)
    # mixed_spelling: direct debit was also keyed with two spaces and with an underscore.
    methods = {"DIRECT DEBIT": 9, "DIRECT  DEBIT": 1, "DIRECT_DEBIT": 2, "PREPAY": 4, "ON RECEIPT": 4}
    for account in ACCOUNTS:
        tariff, method = rng.choice(list(TARIFFS)), rng.choices(list(methods), list(methods.values()))[0]
        # null_logic: an account that has never been in arrears has NULL days, not 0.
        arrears = rng.randint(1, 150) if rng.random() < 0.4 else None
        occupants = 99 if rng.random() < 0.07 else rng.randint(1, 6)  # sentinel: 99 is "not stated".
        deposit = round(rng.uniform(50, 300), 2)
        yield "ACCT", (account, rng.choice(list(DISTRICTS)), tariff, method, deposit, arrears, occupants)
        for start in range(0, 728, 91):  # fan_out: an account has many bills and many payments.
            day, kwh = DAYS[start + rng.randrange(91)], rng.randint(300, 1900)
            if rng.random() < 0.06:  # soft_delete: a bad estimate is voided and billed again.
                estimate = kwh + rng.randint(200, 900)
                yield "BILL", (None, account, day, estimate, round(estimate * TARIFFS[tariff][1], 2), "Y")
            yield "BILL", (None, account, day, kwh, round(kwh * TARIFFS[tariff][1], 2), "N")


def _meters(rng):
    for meter, account in enumerate(ACCOUNTS + rng.sample(ACCOUNTS, 120), 70001):
        installed = date.fromisoformat(rng.choice(DAYS))
        kind = rng.choice(["SMART", "SMART", "DIAL", "KEY"])
        # sentinel: key meters still waiting for a certificate expire at the end of time.
        pending = kind == "KEY" and rng.random() < 0.3
        expires = "9999-12-31" if pending else str(installed + timedelta(rng.randint(3000, 5500)))
        row = (meter, account, kind, f"{installed:%d/%m/%Y}", expires)  # text_typed: day-first dates.
        yield "MTR", row
        if installed < date(2025, 4, 1):  # A backup, which looks like an archive but adds nothing.
            yield "MTR_BAK", row


def _contacts(rng):
    for n, day in enumerate(sorted(rng.choices(DAYS, k=2400))):
        channel = rng.choice(["BANK", "BANK", "CARD", "POST"])
        payment = (f"P{n:07}", rng.choice(ACCOUNTS), day, channel, round(rng.uniform(30, 480), 2))
        yield "PMT", (*payment, f"{day} 22:00:00")
        # duplicate_rows: the bank's files for February 2025 were replayed, and only the load time differs.
        if channel == "BANK" and day.startswith("2025-02"):
            yield "PMT", (*payment, "2025-03-03 09:14:00")
    # partial_period: the log ends on 24 October 2025, early in the fourth quarter.
    for day in sorted(rng.choices(DAYS[: DAYS.index("2025-10-25")], k=2600)):
        account, source = rng.choice(ACCOUNTS), rng.choice(["AGENT", "AGENT", "IVR"])
        account = account.lstrip("0") if source == "IVR" else account  # dropped_rows: the IVR drops leading zeros.
        topic = rng.choice(["BILLING", "MOVING", "FAULT", "METER"])
        yield "CALL_LOG", (None, account, day, source, topic, rng.randint(40, 1100))


def _network(rng):
    for day in DAYS:
        # mixed_units: wind farms report MWh, and the solar park kWh.
        yield "GEN", ("Gull Point", day, "WIND", round(rng.uniform(5, 90), 2), "MWH")
        yield "GEN", ("High Moor", day, "WIND", round(rng.uniform(3, 60), 2), "MWH")
        yield "GEN", ("Long Acre", day, "SOLAR", round(rng.uniform(900, 14000), 1), "KWH")
    for outage, day in enumerate(sorted(rng.choices(DAYS, k=500)), 1):
        # tie_at_cutoff: durations are logged to the half hour.
        row = (outage, rng.choice(list(DISTRICTS)), day, 30 * rng.randint(1, 12), rng.randint(5, 4000))
        if day < "2025":  # split_table: 2024 was rolled off into its own table, which has no cause column.
            yield "OUTG_Y24", row
        else:
            yield "OUTG", (*row, rng.choice(["WTHR", "EQUP", "TREE", "PLAN"]))
