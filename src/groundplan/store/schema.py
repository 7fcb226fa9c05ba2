"""The store's tables. A change here needs a new FORMAT and a migration from the old one."""

from sqlalchemy import JSON, Column, Integer, LargeBinary, MetaData, Table, Text

FORMAT = 1

metadata = MetaData()

store_format = Table("store_format", metadata, Column("version", Integer, primary_key=True))

runs = Table(
    "runs",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("started", Text, nullable=False),
    Column("question", Text),
    Column("user", Text, index=True),
    Column("status", Text, nullable=False),
    Column("access", JSON, nullable=False),  # by source, a digest of what the user could see at the time
    Column("body", LargeBinary, nullable=False),  # the run as JSON, compressed with zlib
)

cache = Table(
    "cache",
    metadata,
    Column("key", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("value", Text, nullable=False),
)
