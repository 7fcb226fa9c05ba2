"""The equalities that tie a query's tables together, however it writes them."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlglot import exp

from groundplan.sql.clauses import TIDYING, branches, innermost
from groundplan.sql.lineage import Lineage, Origin, Source


@dataclass(frozen=True, eq=False)
class End:
    source: Source
    column: str
    origins: list[Origin]
    bare: bool
    """Whether the column is compared as it is, with no function around it."""


@dataclass(frozen=True, eq=False)
class Link:
    ends: tuple[End, End]
    condition: exp.Expr | None
    """None for USING and NATURAL."""

    @property
    def is_join(self) -> bool:
        """Rather than a test by IN, EXCEPT, INTERSECT or a correlated subquery."""
        return self.ends[0].source.select is self.ends[1].source.select

    @property
    def both_ways(self) -> tuple[tuple[End, End], ...]:
        return self.ends, self.ends[::-1]


def links(lineage: Lineage, select: exp.Select) -> Iterator[Link]:
    sources = lineage.sources(select)
    for at, source in enumerate(sources):
        for name in _shared_names(lineage, source):
            if earlier := next((each for each in sources[:at] if lineage.lookup(each, name)), None):
                yield Link((_end(lineage, earlier, name, True), _end(lineage, source, name, True)), None)
    if isinstance(pair := select.parent, exp.Except | exp.Intersect) and select.arg_key == "this":
        for items in zip(select.expressions, pair.expression.expressions, strict=False):
            left, right = (_operand(lineage, item) for item in items)
            yield from [Link((left, right), pair)] if left and right else ()
    for condition in lineage.conditions(select):
        test = innermost(condition, exp.Not)
        if isinstance(condition, exp.EQ | exp.NullSafeEQ):
            others = [condition.expression]
        elif isinstance(test, exp.In) and (query := test.args.get("query")):
            others = [each.expressions[0] for each in branches(query) if isinstance(each, exp.Select)]
        else:
            continue
        for other in others:
            left, right = _operand(lineage, test.this), _operand(lineage, other)
            if left and right and left.source is not right.source:
                yield Link((left, right), condition)


def is_optional(lineage: Lineage, source: Source) -> bool:
    """Whether an outer join keeps rows that have no match in this source."""
    sources = lineage.sources(source.select)
    later = (each.join.side for each in sources[sources.index(source) + 1 :] if each.join)
    return bool(source.join and source.join.side in ("LEFT", "FULL")) or not {"RIGHT", "FULL"}.isdisjoint(later)


def _shared_names(lineage: Lineage, source: Source) -> list[str]:
    if source.join is None:
        return []
    if source.join.method == "NATURAL":
        return [name for name, _ in lineage.columns(source)]
    return [name.name for name in source.join.args.get("using") or ()]


def _operand(lineage: Lineage, value: exp.Expr) -> End | None:
    column = innermost(value, *TIDYING)
    if isinstance(column, exp.Column) and not column.is_star and (source := lineage.source_of(column)):
        return _end(lineage, source, column.name, column is innermost(value))
    return None


def _end(lineage: Lineage, source: Source, column: str, bare: bool) -> End:
    origins = (origin for target in lineage.lookup(source, column) for origin in lineage.origins(target))
    return End(source, column, list(dict.fromkeys(origins)), bare)
