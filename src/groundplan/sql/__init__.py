"""Parsing, guarding and rewriting SQL.

Queries are analysed as sqlglot trees but rewritten as text. Printing a tree can change what a query means (on SQLite,
`CAST(x AS NUMERIC)` comes back as `REAL`), and the query that a reader is shown should be the query that ran.
"""
