"""A small shop, the same on every engine, and a sheet of its sales."""

import random
from datetime import date, timedelta
from pathlib import Path

import yaml

TODAY = "2025-06-18"
QUESTIONS = yaml.safe_load((Path(__file__).parent / "rules" / "questions.yaml").read_text())

_TABLES = """
CREATE TABLE stores (store_id INTEGER PRIMARY KEY, store_name VARCHAR(40), region VARCHAR(40), floor_sqm INTEGER);
CREATE TABLE staff (
  staff_id INTEGER PRIMARY KEY, first_name VARCHAR(40), last_name VARCHAR(40), job_title VARCHAR(40), salary INTEGER,
  hire_date DATE, store_id INTEGER, FOREIGN KEY (store_id) REFERENCES stores (store_id)
);
CREATE TABLE customers (
  customer_id INTEGER PRIMARY KEY, name VARCHAR(40), country VARCHAR(40), email VARCHAR(40), age INTEGER,
  is_member INTEGER
);
CREATE TABLE products (product_id INTEGER PRIMARY KEY, name VARCHAR(40), category VARCHAR(40), list_price INTEGER);
CREATE TABLE orders (
  order_id INTEGER PRIMARY KEY, customer_id INTEGER, store_id INTEGER, order_date DATE, channel VARCHAR(40),
  shipping_fee INTEGER, FOREIGN KEY (customer_id) REFERENCES customers (customer_id),
  FOREIGN KEY (store_id) REFERENCES stores (store_id)
);
CREATE TABLE order_items (
  item_id INTEGER PRIMARY KEY, order_id INTEGER, product_id INTEGER, quantity INTEGER, unit_price INTEGER,
  FOREIGN KEY (order_id) REFERENCES orders (order_id), FOREIGN KEY (product_id) REFERENCES products (product_id)
);
"""


def _rows():
    draw = random.Random(7)

    def day(first, days):
        return str(date.fromisoformat(first) + timedelta(draw.randrange(days)))

    stores = [("Harbour", "North", 410), ("Market", "North", 950), ("Abbey", "South", 620), ("Quay", "South", 300)]
    stores += [("Ridge", "West", 510), ("Mill", "West", 280)]
    products = [("Kettle", "Kitchen", 40), ("Toaster", "Kitchen", 35), ("Spade", "Garden", 22), ("Hose", "Garden", 18)]
    products += [("Lamp", "Living", 55), ("O'Neill 100% Rug", "Living", 120), ("Vase", "Living", 12)]
    countries, jobs = ("France", "Germany", "UK", "UK", None), ("Cashier", "Cashier", "Manager", "Buyer")
    rows = {
        "stores": stores,
        "staff": [
            (f"Given{n}", f"Family{n}", draw.choice(jobs), 20000 + 731 * n, day("2021-01-01", 1400), n % 7 % 6 + 1)
            for n in range(17)
        ],
        "customers": [
            (f"Client {n}", draw.choice(countries), f"c{n}@example.org" if n % 4 else None, 18 + n * 7 % 60, n % 3 // 2)
            for n in range(40)
        ],
        "products": products,
        "orders": [  # none at the last store, and none by the last four customers
            (draw.randint(1, 36), draw.randint(1, 5), day("2024-01-01", 534), draw.choice(("web", "phone", "web")), fee)
            for fee in (draw.choice((0, 4, 9)) for _ in range(150))
        ],
        "order_items": [
            (order, product, draw.randint(1, 5), products[product - 1][2] - draw.randint(0, 3))
            for order in range(1, 151)
            for product in draw.sample(range(1, 7), draw.randint(1, 3))
        ],
    }
    return {table: [(n, *row) for n, row in enumerate(some, 1)] for table, some in rows.items()}


def _literal(value):
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'" if isinstance(value, str) else str(value)


SHOP = _TABLES + "\n".join(
    f"INSERT INTO {table} VALUES {', '.join('(' + ', '.join(map(_literal, row)) + ')' for row in rows)};"
    for table, rows in _rows().items()
)

SHEET = """\
Order No,Date,Customer,Country,Product,Qty,Amount,Status
A1,2023-11-05,Ames,France,Kettle,2,80.00,Paid
A1,2023-11-05,Ames,France,Lamp,1,55.00,Paid
A2,2024-01-20,Brook,Germany,Kettle,1,40.00,Paid
A3,2024-01-28,Ames,France,Hose,5,90.00,Refunded
A4,2024-02-14,Cole,United States,Lamp,3,165.00,Paid
A4,2024-02-14,Cole,United States,Hose,1,18.00,Paid
A5,2024-04-02,Dunn,Germany,Kettle,4,160.00,Paid
A6,2025-05-30,Brook,Germany,Lamp,2,110.00,Paid
"""
