"""Builds probes from the parts of a query.

A probe is printed from a tree, which now and then shifts a meaning. So it only measures: what runs in a step's place,
or is compared with its result, is always the step's own text with edits.
"""

from collections.abc import Iterable, Iterator
from typing import TypeVar, cast

from sqlglot import exp

from groundplan.sql.clauses import aggregates, within
from groundplan.sql.lineage import Lineage, Source

E = TypeVar("E", bound=exp.Expr)
_AFTER_WHERE = ("group", "having", "qualify", "distinct", "order", "limit", "offset")


class Sketch:
    """A copy of the query's tree that may be changed."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage, tree = lineage, lineage.query.tree
        self.tree = tree.copy()
        self._twins = dict(zip(map(id, tree.walk()), self.tree.walk(), strict=True))

    def __getitem__(self, node: E) -> E:
        return cast(E, self._twins[id(node)])

    def replace(self, node: exp.Expr, new: exp.Expr) -> None:
        self._twins[id(node)] = self[node].replace(new)

    def alias(self, source: Source) -> str:
        twin = self[source.node]
        if not twin.alias_or_name:
            number = self._lineage.sources(source.select).index(source)
            twin.set("alias", exp.TableAlias(this=exp.to_identifier(f"_source{number}")))
        return twin.alias_or_name

    def column(self, source: Source, name: str) -> exp.Column:
        alias = self.alias(source)
        written = (self[source.node].args.get("alias") or self[source.node]).this
        if not self._lineage.query.dialect.on_server or not isinstance(written, exp.Identifier):
            return exp.column(name, alias, quoted=True)
        # There, quotes make case matter.
        own = next((each for each, _ in self._lineage.columns(source) if each.lower() == name.lower()), name)
        is_quoted = source.table is not None or any(
            each.quoted and each.name == own for each in self.tree.find_all(exp.Identifier)
        )
        return exp.column(exp.to_identifier(own, quoted=is_quoted or None), written.copy())

    def qualified(self, value: exp.Expr) -> exp.Expr:
        """A copy that names the source of each column, and so needs no USING and no select list."""
        copy = exp.paren(value)
        for column, twin in zip(within(value, exp.Column), list(within(copy.this, exp.Column)), strict=True):
            if source := self._lineage.source_of(column):
                twin.replace(self.column(source, column.name))
            elif (meant := self._lineage.stands_for(column, column.parent_select or column)) is not column:
                twin.replace(self.qualified(meant))
        return copy

    def rows(self, select: exp.Select, cells: Iterable[exp.Expr]) -> exp.Select:
        """The SELECT's rows before it groups, orders or limits them, with these cells; if correlated, all at once."""
        own = set(self._lineage.sources(select))
        for condition in self._lineage.conditions(select):
            if self._lineage.sources_in(condition) - own:
                self.replace(condition, exp.true())
        twin = self[select].copy()
        for clause in _AFTER_WHERE:
            twin.set(clause, None)
        named = (item for item in twin.expressions if isinstance(item, exp.Alias))  # its WHERE may use them
        twin.set("expressions", [*cells, *(i for i in named if not aggregates(i) and not i.find(exp.Window))])
        return twin

    def sql(self, probe: exp.Expr, place: exp.Expr | None = None) -> str:
        """The probe as text, with the CTEs that can be seen from `place` in the query."""
        probe = probe.copy()
        clauses = list(_visible(place)) if place else []
        if ctes := [self[cte].copy() for _, seen in reversed(clauses) for cte in seen]:
            probe.set("with_", exp.With(expressions=ctes, recursive=any(c.args.get("recursive") for c, _ in clauses)))
        for join in probe.find_all(exp.Join):  # SQLite takes CROSS JOIN, which a comma becomes, as an order to keep
            if (
                self._lineage.query.dialect.name == "sqlite"
                and join.kind == "CROSS"
                and not join.args.get("on")
                and not join.args.get("using")
            ):
                join.set("kind", None)
        return self._lineage.query.sql(probe)


def _visible(place: exp.Expr) -> Iterator[tuple[exp.With, list[exp.CTE]]]:
    """Each WITH around a query, from the inside out, and those of its CTEs that the query can read."""
    child, node = None, cast(exp.Expr | None, place)
    while node is not None:
        if isinstance(node, exp.With) and child is not None:
            yield node, node.expressions[: None if node.args.get("recursive") else child.index]
        elif (clause := node.args.get("with_")) is not None and clause is not child:
            yield clause, clause.expressions
        child, node = node, node.parent
