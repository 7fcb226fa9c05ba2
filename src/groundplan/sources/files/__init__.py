"""Data files as DuckDB tables. A new format is one module with a `parts` function and one line in `READERS`."""

from groundplan.sources.files.options import ReadOptions

__all__ = ["READERS", "SUFFIXES", "ReadOptions"]

# Module names rather than functions, so that listing a folder imports no reader.
READERS = {
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".parquet": "parquet",
}
SUFFIXES: frozenset[str] = frozenset(READERS)
