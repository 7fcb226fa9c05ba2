"""SQLite and DuckDB, each behind its own guard and in a process that can be killed.

Neither engine's own limits stop one huge value such as `repeat('x', 1000000000)`. A process's limits do.
"""
