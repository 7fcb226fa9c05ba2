"""The store's tables. A change here needs a new FORMAT and a migration from the old one."""

FORMAT = 1

FORMAT_TABLE = "CREATE TABLE IF NOT EXISTS store_format (version INTEGER NOT NULL PRIMARY KEY)"
TABLES = (
    """CREATE TABLE runs (
        number INTEGER NOT NULL PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        started TEXT NOT NULL,
        question TEXT,
        user TEXT,
        status TEXT NOT NULL,
        access JSON NOT NULL,  -- by source, a digest of what the user could see at the time
        body BLOB NOT NULL  -- the run as JSON, compressed with zlib
    )""",
    "CREATE INDEX ix_runs_user ON runs (user)",
    "CREATE TABLE cache (key TEXT NOT NULL PRIMARY KEY, version TEXT NOT NULL, value TEXT NOT NULL)",
)
