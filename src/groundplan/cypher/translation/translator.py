"""Walks a query's tree, clause by clause and expression by expression."""

from dataclasses import replace
from typing import Any

from groundplan.core.errors import QueryError
from groundplan.core.words import counted, did_you_mean
from groundplan.cypher import tree as t
from groundplan.cypher.translation import entities, functions, lists, loops, operators
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.aggregates import AGGREGATES, aggregates_in
from groundplan.cypher.translation.matching import Matching
from groundplan.cypher.translation.projecting import projected
from groundplan.cypher.translation.sight import read
from groundplan.cypher.translation.values import Origin, Value, all_of, negated
from groundplan.cypher.translation.writer import Writer

MAX_WRITTEN = 1_000_000
_CARRYING = (t.Property, t.ListOf, t.MapOf, t.MapProjection, t.Index, t.Slice, t.Subquery, t.PatternComprehension)
_CASTS = {
    **dict.fromkeys(("DOUBLE", "FLOAT"), "tofloat"),
    **dict.fromkeys(("STRING", "VARCHAR"), "tostring"),
    "DATE": "date",
    "TIMESTAMP": "localdatetime",
}


class Translator(Writer):
    _inputs: frozenset[Origin] = frozenset()
    """What the parts of the expression at hand hold."""

    def single(self, query: t.Single, *, is_result: bool) -> tuple[str, list[Value]]:
        """The text, and what it returns."""
        texts, returned = [], list[Value]()
        for clause in query.clauses:
            if isinstance(clause, t.Match):
                found = Matching(self, clause)
                texts.append(f"{'OPTIONAL ' * clause.optional}MATCH {found.text}")
                if found.guard != v.TRUE and clause not in query.clauses[-1 - is_result :]:
                    texts.append("WITH * SKIP 0")  # past which no engine moves a later condition
            elif isinstance(clause, t.Unwind):
                items = self.value(clause.source, as_list=True)
                if clause.variable in self.scope:
                    raise QueryError(f"The variable {clause.variable} is already in use. Give this one another name.")
                item = loops.each_of(self, items, clause.variable)
                self.scope = {**self.scope, clause.variable: item}
                texts.append(f"UNWIND {items.text} AS {item.text}")
            else:
                assert isinstance(clause, t.Projection), "the parser has refused any that writes"
                text, returned = projected(self, clause, is_result=is_result)
                texts.append(text)
        return _within_limit(" ".join(texts)), returned

    def value(self, expression: t.Expression, *, as_list: bool = False) -> Value:
        outer, self._inputs = self._inputs, frozenset()
        found = (self.known and self.known.get(expression)) or self._value(expression, as_list)
        _within_limit(found.text)
        if not isinstance(expression, _CARRYING):
            self.used(replace(found, held=self._inputs))
        if not isinstance(expression, t.Subquery | t.PatternComprehension) and not self._inputs <= found.held:
            found = replace(found, held=found.held | self._inputs)
        self._inputs = outer | found.held
        return found

    def _value(self, expression: t.Expression, as_list: bool) -> Value:
        match expression:
            case t.Literal(constant):
                return self.constant(constant)
            case t.Parameter():
                return self._given(expression, as_list)
            case t.Variable(name):
                return self._variable(name)
            case t.Property(subject, key):
                return entities.property_of(self, self.value(subject), key)
            case t.Index(subject, index):
                return self._indexed(self.value(subject, as_list=True), self.value(index))
            case t.Slice(subject, low, high):
                bounds = (self.value(each) if each else None for each in (low, high))
                return lists.sliced(self, self.value(subject, as_list=True), *bounds)
            case t.Unary():
                return self._unary(expression)
            case t.Binary():
                return self._binary(expression)
            case t.Logical(operator, operands):
                return Value(f"({f' {operator} '.join(map(self.condition, operands))})", v.BOOLEAN)
            case t.Call():
                return self._call(expression)
            case t.Cast(operand, kind):
                if kind not in _CASTS:
                    raise QueryError("Write toInteger(), toFloat(), toString() or toBoolean() in place of CAST.")
                return functions.called(self, _CASTS[kind], [self.value(operand)])
            case t.ListOf(items):
                return lists.listed(self, list(map(self.value, items)))
            case t.MapOf(entries):
                return lists.mapped(self, {each.key: self.value(each.value) for each in entries})
            case t.MapProjection(subject, entries, star):
                whole = self.value(subject)
                own = entities.entries_of(self, whole, to_show=True) if star else {}
                return entities.as_map(self, whole, own | {each.key: self.value(each.value) for each in entries})
            case t.Case():
                return self._case(expression)
            case t.Comprehension():
                return loops.comprehended(self, expression)
            case t.Reduce():
                return loops.reduced(self, expression)
            case t.HasLabels(subject, labels):
                return entities.has_labels(self, self.value(subject), labels)
            case t.PatternComprehension():
                return self._each_match(expression)
        assert isinstance(expression, t.Subquery)
        return self._subquery(expression)

    def _given(self, parameter: t.Parameter, as_list: bool, *, for_in: bool = False) -> Value:
        held = frozenset([Origin(parameter.key)])
        if self.values is None:
            return Value("null", v.ANY, held=held)
        if parameter.key not in self.values:
            raise QueryError(f"{parameter.reference} has no value.")
        given: Any = self.values[parameter.key]
        items = given if isinstance(given, list) else [given]
        if as_list:
            items = items[0] if len(items) == 1 and isinstance(items[0], list) else items
            # A NULL in the list could match nothing, and would make NOT ... IN true of nothing either.
            return self.constant([each for each in items if not for_in or each is not None], held, is_given=True)
        if len(items) != 1:
            many = counted(len(items), "value")
            raise QueryError(f"{parameter.reference} has {many}; outside IN and UNWIND it must have exactly one.")
        return self.constant(items[0], held, is_given=True)

    def _variable(self, name: str) -> Value:
        if found := self.scope.get(name):
            is_fixed = self.in_lambda and found.is_constant  # and so is not a variable from outside
            return self.constant(found.constant, found.held, found.given) if is_fixed else found
        if self.subject:
            return read(self, self.subject, name)
        hint = did_you_mean(name, (each for each in self.scope if not each.startswith("\0")), or_list=False)
        rule = "After WITH, DISTINCT or an aggregate, only what is listed there can be used."
        raise QueryError(f"The variable {name} is not defined here.{hint or f' {rule}'}")

    def _indexed(self, subject: Value, index: Value) -> Value:
        if subject.kind not in ("map", *v.ENTITIES):
            return lists.item_at(self, subject, index)
        if isinstance(index.constant, str):
            return entities.property_of(self, subject, index.constant)
        if self.values is None and index.text == "null":  # a reference, which may turn out to name any of them
            return Value("null", v.ANY, held=entities.as_map(self, subject, entities.entries_of(self, subject)).held)
        raise QueryError("A property's name must be written out or be a reference. For all, use properties().")

    def _unary(self, stated: t.Unary) -> Value:
        if stated.operator == "NOT":
            return Value(negated(self.condition(stated.operand)), v.BOOLEAN)
        operand = self.value(stated.operand)
        if stated.operator != "-":
            return Value(f"({operand.text} {stated.operator})", v.BOOLEAN)
        operators.expect(operand, "A minus", *v.NUMBERS)
        return operand if operand.kind == "null" else Value(f"(-{operand.text})", operand.type)

    def _binary(self, stated: t.Binary) -> Value:
        operator, left = stated.operator, self.value(stated.left)
        if operator == "IN":
            return operators.contained(self, left, self._members(stated.right))
        right = self.value(stated.right)
        if operator in ("=", "<>", "<", "<=", ">", ">="):
            return operators.compared(self, operator, left, right)
        return (operators.computed if operator in "+-*/%^" else operators.text_test)(self, operator, left, right)

    def _members(self, stated: t.Expression) -> Value:
        """What follows IN, where a reference stands for all of its values, in brackets or not."""
        items = stated.items if isinstance(stated, t.ListOf) else (stated,)
        is_flat = all(isinstance(each, t.Parameter | t.Literal) for each in items) and not isinstance(stated, t.Literal)
        if self.values is None or not (is_flat and any(isinstance(each, t.Parameter) for each in items)):
            return self.value(stated)
        members: list[Any] = []
        for each in items:
            found = self._given(each, True, for_in=True) if isinstance(each, t.Parameter) else self.value(each)
            members += found.constant if found.given else [found.constant]
            self._inputs |= found.held
        return self.constant(members, is_given=True)

    def _call(self, call: t.Call) -> Value:
        if call.name in AGGREGATES:
            raise QueryError(f"{call.name}() can stand only in WITH or RETURN, and not within another aggregate.")
        if call.distinct:
            raise QueryError(f"{call.name}() takes no DISTINCT.")
        if (
            self.on_ladybug
            and call.name == "size"
            and isinstance(each := (*call.arguments, None)[0], t.PatternComprehension)
        ):
            return self._subquery(t.Subquery("COUNT", t.Query((t.Single((t.Match((each.path,), each.where),)),))))
        as_list = call.name in ("head", "last", "tail")
        return functions.called(self, call.name, [self.value(each, as_list=as_list) for each in call.arguments])

    def _case(self, stated: t.Case) -> Value:
        tests, values, reached = [], [], self.branch
        for each in stated.branches:
            with self.where(branch=reached if self.on_ladybug else self.branch):
                tests.append(
                    self.condition(t.Binary("=", stated.subject, each.condition) if stated.subject else each.condition)
                )
            with self.where(branch=all_of([reached, tests[-1]]) if self.on_ladybug else self.branch):
                values.append(self.value(each.value))
            reached = all_of([reached, f"(NOT coalesce({tests[-1]}, false))"])
        with self.where(branch=reached if self.on_ladybug else self.branch):
            values.append(self.value(stated.otherwise or t.Literal(None)))
        (*texts, otherwise), kind = self.alike(values)
        cases = " ".join(f"WHEN {test} THEN {text}" for test, text in zip(tests, texts, strict=True))
        return Value(f"(CASE {cases}{f' ELSE {otherwise}' * bool(stated.otherwise)} END)", kind)

    def _each_match(self, stated: t.PatternComprehension) -> Value:
        if self.on_ladybug:
            raise self.lacking("make a list from a pattern", "Use OPTIONAL MATCH and collect().")
        with self.where(scope=self.scope, known={}):
            found, value = Matching(self, t.Match((stated.path,), stated.where)), self.value(stated.value)
        return Value(f"[{found.text} | {value.text}]", v.list_of(value.type), held=value.held)

    def _subquery(self, stated: t.Subquery) -> Value:
        parts = stated.query.parts
        if self.on_ladybug:
            first, *rest = parts[0].clauses
            is_moot = all(_only_lists(each) for each in rest) and len(parts) == 1 and stated.kind != "COLLECT"
            if self.in_lambda or not (is_moot and isinstance(first, t.Match) and not first.optional):
                raise self.lacking("run this subquery", "EXISTS { } and COUNT { } take one MATCH, outside any list.")
            parts = (t.Single((first,)),)
        texts, returned = [], []
        for part in parts:
            with self.where(scope=self.scope, outer=self.scope, known={}):
                text, values = self.single(part, is_result=False)
            texts.append(text)
            returned += values
        text = f"{stated.kind} {{ {(' UNION ALL ' if stated.query.all else ' UNION ').join(texts)} }}"
        if stated.kind != "COLLECT":
            return Value(f"({text})", v.BOOLEAN if stated.kind == "EXISTS" else v.INTEGER)
        if len(returned) != len(parts):
            raise QueryError("COLLECT { } must return one value.")
        held = frozenset[Origin]().union(*(each.held for each in returned))
        return Value(f"({text})", v.list_of(v.common(each.type for each in returned)), held=held)


def _only_lists(clause: t.Clause) -> bool:
    """Whether it is a RETURN that leaves the number of rows as it is."""
    is_plain = isinstance(clause, t.Projection) and not (clause.distinct or clause.skip or clause.limit or clause.where)
    return is_plain and not any(aggregates_in(clause))


def _within_limit(text: str) -> str:
    if len(text) > MAX_WRITTEN:
        raise QueryError("The query is too large once it is written out for the engine. Split it with WITH.")
    return text
