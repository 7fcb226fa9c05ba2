"""The checks on cypher steps. They have the names of the SQL checks, and share their judgement where they can."""

from collections.abc import Callable, Iterable

from groundplan.checks import stale_source
from groundplan.checks.graph import (
    dropped_rows,
    duplicate_rows,
    fan_out,
    integer_division,
    missing_literal,
    mixed_spelling,
    null_logic,
    text_typed,
    ties,
    unreal,
)
from groundplan.checks.graph.study import Study
from groundplan.checks.subject import Check, Issue, Subject


def _is_cypher(subject: Subject) -> bool:
    return subject.step.kind == "cypher"


def _check(
    name: str, run: Callable[[Study], Iterable[Issue]], applies: Callable[[Subject], object] = _is_cypher
) -> Check:
    return Check(name, applies, lambda subject: run(Study(subject)))


def _stale(study: Study) -> Iterable[Issue]:
    return stale_source.staleness(study.subject, study.facts, [*study.lineage.tables, *study.lineage.catalog.tables])


CHECKS = (
    _check("stale_source", _stale, lambda subject: _is_cypher(subject) and subject.view.max_age is not None),
    _check("integer_division", integer_division.check),
    _check("null_logic", null_logic.check),
    _check("missing_literal", missing_literal.check),
    _check("mixed_spelling", mixed_spelling.check),
    _check("text_typed", text_typed.check),
    _check("sentinel", unreal.sentinels),
    _check("fan_out", fan_out.check),
    _check("dropped_rows", dropped_rows.check),
    _check("tie_at_cutoff", ties.check),
    _check("soft_delete", unreal.soft_deleted),
    _check("duplicate_rows", duplicate_rows.check),
)
