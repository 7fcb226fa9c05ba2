"""The grammar of clauses, those that write included. The guard decides which of them a step may hold."""

from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.atoms import Atoms
from groundplan.cypher.cursor import too_deep
from groundplan.cypher.tokens import Token

_OTHER_CLAUSES = (
    "ALTER ANALYZE ATTACH BEGIN CALL CHECKPOINT COMMENT COMMIT COPY CYPHER DEALLOCATE DENY DETACH DROP DRYRUN ENABLE "
    "EXPLAIN EXPORT FINISH FORCE FOREACH GRANT HINT IMPORT INSERT INSTALL LOAD NODETACH PROFILE PROJECT REALLOCATE "
    "RENAME REVOKE ROLLBACK SHOW START STOP TERMINATE UNINSTALL UPDATE USE USING"
)
OTHER_CLAUSES = frozenset(_OTHER_CLAUSES.split())
WRITES = frozenset(("CREATE", "MERGE", "SET", "REMOVE", "DELETE"))


class UnreadClause(QueryError):
    """A clause that the engines have and this grammar does not."""

    def __init__(self, keyword: str) -> None:
        super().__init__(f"{keyword} is not supported.")
        self.keyword = keyword


def parse_statement(text: str, tokens: list[Token], *, writes: bool = True) -> t.Query:
    """One of the statements that `tokens.split` gives."""
    parser = _Parser(text, tokens)
    parser.writes = writes
    try:
        query = parser.query()
    except RecursionError:
        raise too_deep() from None
    if parser.token.kind != "end":
        raise parser.error("the end of the query")
    return query


def parse_expression(text: str, tokens: list[Token]) -> t.Expression:
    parser = _Parser(text, tokens)
    found = parser.expression()
    if parser.token.kind != "end":
        raise parser.error("the end of the condition")
    return found


class _Parser(Atoms):
    writes = False

    def query(self) -> t.Query:
        start, parts, kinds = self.token.start, [self._single()], set()
        while self.accept("UNION"):
            kinds.add(self.accept("ALL"))
            self.accept("DISTINCT")
            parts.append(self._single())
        if len(kinds) > 1:
            raise self.refusal("a query may have UNION or UNION ALL, but not both")
        return t.Query(tuple(parts), True in kinds, start=start, end=self.done)

    def _single(self) -> t.Single:
        start, clauses = self.token.start, [self._clause(False)]
        while self.token.kind != "end" and self.token.key not in ("UNION", "}"):
            clauses.append(self._clause(isinstance(last := clauses[-1], t.Projection) and last.keyword == "RETURN"))
        return t.Single(tuple(clauses), start=start, end=self.done)

    def _clause(self, has_returned: bool) -> t.Clause:
        start = self.token.start
        detach = self.writes and self.token.key == "DETACH" and self.ahead(1).key == "DELETE" and bool(self.take())
        key = self.token.key
        if key in OTHER_CLAUSES or (key in WRITES and not self.writes):
            raise UnreadClause(key)
        if key == "CREATE" and self.is_name(1) and self.ahead(2).key != "=":
            raise UnreadClause(f"CREATE {self.ahead(1).key}")
        if has_returned:
            raise self.error("the end of the query")
        if (optional := self.accept("OPTIONAL", "MATCH")) or self.accept("MATCH"):
            return t.Match(self.listed(self.path), self.where(), optional, start=start, end=self.done)
        if key in ("WITH", "RETURN"):
            return self._projection_clause()
        if self.accept("UNWIND"):
            source = self.expression()
            self.expect("AS")
            return t.Unwind(source, self.name(), start=start, end=self.done)
        if self.accept("CREATE"):
            return t.Create(self.listed(self.path), start=start, end=self.done)
        if self.accept("MERGE"):
            return self._merge(start)
        if self.accept("SET"):
            return t.Set(self.listed(self._assignment), start=start, end=self.done)
        if self.accept("REMOVE"):
            return t.Remove(self.listed(self.postfixed), start=start, end=self.done)
        if self.accept("DELETE"):
            return t.Delete(self.listed(self.expression), detach, start=start, end=self.done)
        if self.accept("OPTIONAL", "CALL"):
            raise UnreadClause("CALL")
        if key in ("GROUP", "HAVING"):
            raise self.refusal("Cypher groups by what is not aggregated, and filters groups with WITH ... WHERE")
        raise self.error("MATCH, WITH, UNWIND or RETURN")

    def _projection_clause(self) -> t.Projection:
        start, keyword = self.token.start, self.take().key
        distinct, star = self.accept("DISTINCT"), self.accept("*")
        items = self.listed(self._item) if not star or self.accept(",") else ()
        order = self.listed(self._sort) if self.accept("ORDER", "BY") else ()
        skip = self.expression() if self.accept("SKIP") or self.accept("OFFSET") else None
        limit = self.expression() if self.accept("LIMIT") else None
        where = self.where() if keyword == "WITH" else None
        if self.token.key == "GROUP":
            raise self.refusal("Cypher has no GROUP BY: it groups by what is not aggregated")
        return t.Projection(keyword, items, star, distinct, order, skip, limit, where, start=start, end=self.done)

    def _item(self) -> t.Item:
        start, value = self.token.start, self._value()
        return t.Item(value, self.name() if self.accept("AS") else None, start=start, end=self.done)

    def _value(self) -> t.Expression:
        if self.is_name() and (self.ahead(1).key, self.ahead(2).key) == (".", "*"):
            raise self.refusal("name the properties, or return the whole node")
        return self.expression()

    def _sort(self) -> t.Sort:
        start, value = self.token.start, self.expression()
        descending = self.accept("DESC") or self.accept("DESCENDING")
        if not descending and not self.accept("ASC"):
            self.accept("ASCENDING")
        return t.Sort(value, descending, start=start, end=self.done)

    def _merge(self, start: int) -> t.Merge:
        path = self.path()
        changes: dict[str, tuple[t.Assignment, ...]] = {"CREATE": (), "MATCH": ()}
        while self.accept("ON"):
            if self.token.key not in changes:
                raise self.error("CREATE or MATCH")
            case = self.take().key
            self.expect("SET")
            changes[case] += self.listed(self._assignment)
        return t.Merge(path, changes["CREATE"], changes["MATCH"], start=start, end=self.done)

    def _assignment(self) -> t.Assignment:
        start, target = self.token.start, self.postfixed()
        if isinstance(target, t.HasLabels):
            return t.Assignment(target, start=start, end=self.done)
        if not (adds := self.accept("+=")):
            self.expect("=")
        return t.Assignment(target, self.expression(), adds, start=start, end=self.done)
