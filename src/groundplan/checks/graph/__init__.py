"""The checks on cypher steps."""

from groundplan.checks.subject import Check

CHECKS: tuple[Check, ...] = ()
