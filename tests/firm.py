"""A small firm with a policy, and a model of that policy in plain Python.

Whatever the user `north` may not see is spelt with ZZ or holds 7777.
"""

import json
import re
from contextlib import ExitStack

import pytest

from groundplan import Workspace

COLUMNS = {
    "staff": {"id": "INTEGER PRIMARY KEY", "name": "TEXT", "region": "TEXT", "email": "TEXT", "grade": "INTEGER"}
    | {"zzpay": "INTEGER"},
    "sales": {"sale_id": "INTEGER PRIMARY KEY", "staff_id": "INTEGER", "amount": "INTEGER"},
    "zzboard": {"id": "INTEGER", "minute": "TEXT"},
}
ROWS = {
    "staff": [
        (1, "Ada", "North", "ZZd@example.com", 777701, 777740),
        (2, "Bo", "North", None, 777703, 777710),
        (3, "ZZCy", "ZZSouth", "ZZa@example.com", 777702, 777730),
        (4, "Di", "North", "ZZb@example.com", None, 777720),
        (5, "ZZEd", None, "ZZc@example.com", 777705, None),
    ],
    "sales": [(1, 1, 10), (2, 1, 20), (3, 3, 777799), (4, 4, 40), (5, 5, 777798), (6, None, 777797)],
    "zzboard": [(1, "ZZ merger")],
}
ROLES = {
    "regional": {
        "tables": ["staff", "sales"],
        "rows": {
            "staff": "region = $user.region AND (zzpay > 0 OR zzpay IS NULL)",
            "sales": "staff_id IN (SELECT id FROM staff WHERE region = $user.region)",
        },
        "mask": ["staff.email", "*.grade"],
        "hide": ["staff.zzpay"],
    },
    "own": {"tables": ["staff"], "rows": {"staff": "id IN ($user.ids)"}},
    "directory": {"tables": ["staff", "sales"], "mask": ["staff.email"], "hide": ["staff.zzpay", "staff.grade"]},
}
USERS = {
    "north": {"roles": ["regional"], "attributes": {"region": "North"}},
    "north_and_own": {"roles": ["regional", "own"], "attributes": {"region": "North", "ids": [2, 3]}},
    "directory": {"roles": ["directory"]},
    "directory_and_own": {"roles": ["directory", "own"], "attributes": {"ids": [1]}},
}


def _shown(role, table, row, attributes):
    """The columns of this row that the role shows, or None if it does not show the row."""
    northern = {each[0] for each in ROWS["staff"] if each[2] == attributes.get("region", "")}
    is_staff = table == "staff"
    return {
        "regional": row[not is_staff] in northern and set(COLUMNS[table]) - {"email", "grade", "zzpay"},
        "own": is_staff and row[0] in attributes.get("ids", ()) and set(COLUMNS[table]),
        "directory": set(COLUMNS[table]) - {"email", "grade", "zzpay"},
    }[role] or None


def as_seen_by(user):
    """The columns and the rows of a copy that holds only what they may see."""
    roles, attributes = USERS[user]["roles"], USERS[user].get("attributes", {})
    columns, rows = {}, {}
    for table in ("staff", "sales"):
        is_hidden = {n: all(f"{table}.{n}" in ROLES[role].get("hide", ()) for role in roles) for n in COLUMNS[table]}
        columns[table], rows[table] = {n: kind for n, kind in COLUMNS[table].items() if not is_hidden[n]}, []
        for row in ROWS[table]:
            if shown := set().union(*filter(None, (_shown(role, table, row, attributes) for role in roles))):
                cells = dict(zip(COLUMNS[table], row, strict=True))
                masks = {name: "***" if kind == "TEXT" else None for name, kind in columns[table].items()}
                rows[table].append([cells[name] if name in shown else mask for name, mask in masks.items()])
    return columns, rows


def script(columns=COLUMNS, rows=ROWS):
    def values(row):
        return f"({', '.join('NULL' if cell is None else repr(cell) for cell in row)})"

    return "".join(
        f"CREATE TABLE {table} ({', '.join(map(' '.join, own.items()))});"
        f"INSERT INTO {table} VALUES {', '.join(map(values, rows[table]))};"
        for table, own in columns.items()
    )


def policy(source="hr"):
    return {"roles": {name: {source: grant} for name, grant in ROLES.items()}, "users": USERS}


def granting(grant, **attributes):
    """A policy of one user, `u`."""
    return {"roles": {"r": {"hr": grant}}, "users": {"u": {"roles": "r", "attributes": attributes}}}


# Ids, digests and the microseconds of a time, which now and then hold the planted digits.
_BY_CHANCE = re.compile(r"\b(?=\d*[a-f])(?:[0-9a-f]{64}|[0-9a-f]{16}|[0-9a-f]{12})\b|\d{6}(?=z|\+00:00|, tzinfo)")


def leaks(*outputs):
    """Each planted value or name in them, with what stands around it."""
    text = "\n".join(each if isinstance(each, str) else repr(each) for each in outputs).lower()
    text = _BY_CHANCE.sub("", text)
    return [
        text[max(0, at - 60) : at + 40]
        for mark in ("zz", "77770", "77771", "77772", "77773", "77774", "77779", "777,7")
        if (at := text.find(mark)) >= 0
    ]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens workspaces on a source `hr`, for as long as the module's tests run."""
    with ExitStack() as stack:

        def open_workspace(url, source=None, **fields):
            path = tmp_path_factory.mktemp("firm") / "groundplan.json"
            sources = {"hr": {"url": url, **(source or {})}}
            path.write_text(json.dumps({"embedder": None, "reranker": None, "sources": sources, **fields}))
            return stack.enter_context(Workspace.load(path))

        yield open_workspace
