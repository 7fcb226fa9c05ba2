"""Made-up business databases, to stand between a question and its tables. Many share names with the real ones."""

import random
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

DOMAINS = {
    "billing": "customer account invoice payment credit_note tax_rate subscription plan refund statement",
    "crm": "customer contact lead opportunity campaign activity quote territory sales_rep contract",
    "shop": "customer product order order_line category review coupon cart return address",
    "warehouse": "warehouse product supplier purchase_order shipment bin stock_level carrier receipt transfer",
    "people": "employee department position payslip leave_request benefit appraisal candidate timesheet office",
    "clinic": "patient doctor visit ward diagnosis prescription lab_test insurer referral vaccine",
    "school": "student teacher course classroom exam grade term guardian scholarship attendance",
    "travel": "traveller hotel room booking airline airport trip tour agent itinerary",
    "fleet": "vehicle driver route depot trip fuel_purchase repair tyre permit accident",
    "lending": "borrower branch loan collateral instalment guarantor account transaction card rate",
    "helpdesk": "user ticket agent queue comment article escalation survey asset outage",
    "factory": "plant machine part work_order shift operator defect inspection material batch",
    "media": "artist album track playlist listener label concert venue royalty genre",
    "league": "team player match season coach referee stadium transfer injury sponsor",
    "library": "member book author publisher loan copy fine reservation branch subject",
    "estate": "building unit tenant lease landlord viewing agent deposit meter repair",
    "energy": "site meter reading tariff customer outage substation contract bill engineer",
    "projects": "project task milestone client consultant expense budget risk document meeting",
    "council": "resident district permit complaint officer street election grant park licence",
    "cover": "policyholder policy claim broker premium adjuster incident payout product renewal",
    "farm": "field crop harvest animal breed feed buyer worker tractor delivery",
    "web": "visitor session page event device experiment advert referrer country conversion",
    "dining": "restaurant menu dish ingredient guest reservation waiter order supplier rating",
    "research": "researcher laboratory study sample grant instrument report participant protocol institution",
}
FACETS = ["history", "type", "note", "status", "log", "archive", "summary", "detail", "rule", "attachment", "snapshot"]
COLUMNS = {
    "TEXT": "name title description status code type category city country email phone notes currency first_name "
    "last_name region source reference priority level address postcode language owner reason channel",
    "REAL": "amount price cost total balance score weight rate discount budget rating tax duration length",
    "INTEGER": "quantity year age rank capacity version number count sequence",
    "DATE": "created_at updated_at start_date end_date due_date closed_on birth_date approved_on",
}
WORDS = "open closed pending active North South London Paris Boston Smith Garcia Chen standard premium web retail"


def padding(count: int, seed: int, folder: Path) -> Iterator[Path]:
    """Writes SQLite files that have `count` tables in all, with five rows in each."""
    chance, domains, number = random.Random(seed), list(DOMAINS), 0
    while count > 0:
        domain, size = domains[number % len(domains)], min(count, chance.randint(3, 14))
        path = folder / f"{domain}_{number // len(domains) + 1}.sqlite"
        with closing(sqlite3.connect(path)) as database:
            _fill(database, DOMAINS[domain].split(), size, chance)
            database.commit()
        count, number = count - size, number + 1
        yield path


def _fill(database: sqlite3.Connection, nouns: list[str], size: int, chance: random.Random) -> None:
    things = chance.sample(nouns, min(len(nouns), (2 * size + 2) // 3))
    things += chance.sample([f"{thing}_{facet}" for thing in things for facet in FACETS], size - len(things))
    is_plural, is_prefixed = chance.random() < 0.6, chance.random() < 0.4
    names = {thing: _plural(thing) if is_plural else thing for thing in things}
    kinds = [(name, kind) for kind, line in COLUMNS.items() for name in line.split()]
    for at, thing in enumerate(things):
        parents = [each for each in things[:at] if thing.startswith(f"{each}_")][:1]
        parents = parents or chance.sample(things[:at], min(at, chance.randint(1, 2)))
        own = chance.sample(kinds, chance.choice([2, 3, 4, 5, 6, 8, 10, 16]))
        columns = [f"{thing}_id INTEGER PRIMARY KEY"]
        columns += [f'{each}_id INTEGER REFERENCES "{names[each]}" ({each}_id)' for each in parents]
        columns += [f'"{f"{thing}_" * is_prefixed}{name}" {kind}' for name, kind in own]
        database.execute(f'CREATE TABLE "{names[thing]}" ({", ".join(columns)})')
        for key in range(1, 6):
            row = [key, *(chance.randint(1, 5) for _ in parents), *(_value(kind, chance) for _, kind in own)]
            database.execute(f'INSERT INTO "{names[thing]}" VALUES ({", ".join("?" * len(row))})', row)


def _plural(noun: str) -> str:
    if noun.endswith("y") and noun[-2] not in "aeou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "ch", "sh")) else f"{noun}s"


def _value(kind: str, chance: random.Random) -> object:
    if kind == "DATE":
        return f"202{chance.randint(0, 5)}-0{chance.randint(1, 9)}-{chance.randint(10, 28)}"
    return chance.choice(WORDS.split()) if kind == "TEXT" else chance.randint(1, 900)
