"""The SQL engines, each behind its own guard and in a process that can be killed.

No engine's own limits stop one huge value such as `repeat('x', 1000000000)`. A process's limits do.
"""
