"""Walks a query's tree, clause by clause and expression by expression."""

from dataclasses import replace

from groundplan.core.errors import QueryError
from groundplan.core.words import did_you_mean
from groundplan.cypher import tree as t
from groundplan.cypher.translation import (
    binding,
    borrowed,
    entities,
    equality,
    functions,
    lists,
    loops,
    operators,
    subqueries,
)
from groundplan.cypher.translation import values as v
from groundplan.cypher.translation.aggregates import AGGREGATES
from groundplan.cypher.translation.matching import Matching
from groundplan.cypher.translation.projecting import projected
from groundplan.cypher.translation.sight import read
from groundplan.cypher.translation.trials import repeats_count
from groundplan.cypher.translation.values import Origin, Value, all_of, negated
from groundplan.cypher.translation.writer import Writer

MAX_WRITTEN = 1_000_000
MAX_STEPS = 200_000
_CARRYING = (t.Property, t.ListOf, t.MapOf, t.MapProjection, t.Index, t.Slice, t.Subquery, t.PatternComprehension)


class Translator(Writer):
    _steps = 0
    _inputs: frozenset[Origin] = frozenset()
    """What the parts of the expression at hand hold."""

    def single(self, query: t.Single, *, is_result: bool) -> tuple[str, list[Value]]:
        texts, returned = [], list[Value]()
        for place, clause in enumerate(query.clauses, 1):
            if isinstance(clause, t.Match):
                with self.where(repeats_count=repeats_count(query.clauses[place:], is_result or self.counting)):
                    found = Matching(self, clause, is_inner=not is_result)
                texts.append(f"{'OPTIONAL ' * clause.optional}MATCH {found.text}")
                if found.guard != v.TRUE and place < len(query.clauses) - is_result:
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
        if len(text := " ".join(texts)) > MAX_WRITTEN:
            raise _too_large()
        return text, returned

    def value(self, expression: t.Expression, *, as_list: bool = False) -> Value:
        outer, self._inputs = self._inputs, frozenset()
        found = (self.known and self.known.get(expression)) or self._value(expression, as_list)
        self._steps += 1
        if len(found.text) > MAX_WRITTEN or self._steps > MAX_STEPS:
            raise _too_large()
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
                return binding.given(self, expression, as_list)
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
                return functions.converted(self, self.value(operand), kind)
            case t.ListOf(items):
                return lists.listed(self, list(map(self.value, items)))
            case t.MapOf(entries):
                return lists.mapped(self, {each.key: self.value(each.value) for each in entries})
            case t.MapProjection(subject, (), True):
                return entities.properties_of(self, self.value(subject))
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
                return subqueries.each_match(self, expression)
        assert isinstance(expression, t.Subquery)
        return subqueries.subquery(self, expression)

    def _variable(self, name: str) -> Value:
        if name in self.scope:
            return self.scope[name]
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
            return equality.membership(self, left, binding.members(self, stated.right))
        right = self.value(stated.right)
        if operator in ("=", "<>", "<", "<=", ">", ">="):
            return equality.comparison(self, operator, left, right)
        return (operators.computed if operator in "+-*/%^" else operators.text_test)(self, operator, left, right)

    def _call(self, call: t.Call) -> Value:
        if call.name in AGGREGATES:
            raise QueryError(f"{call.name}() can stand only in WITH or RETURN, and not within another aggregate.")
        if call.distinct:
            raise QueryError(f"{call.name}() takes no DISTINCT.")
        if call.name in borrowed.BORROWED:
            return self.value(borrowed.in_cypher(call))
        match call:
            case t.Call("size", [t.PatternComprehension() as each]) if self.on_ladybug:
                return subqueries.count_of(self, each)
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


def _too_large() -> QueryError:
    return QueryError("The query is too large once it is written out for the engine. Split it with WITH.")
