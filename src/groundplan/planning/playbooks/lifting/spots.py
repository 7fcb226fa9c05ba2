"""Where a plan holds values: each literal and each use of a parameter, with the part that it plays."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from groundplan.core.plan import ComputeStep, CypherStep, DecideStep, ExtractStep, Plan, SearchStep, SqlStep, ToolStep
from groundplan.core.protocols import Door
from groundplan.planning.playbooks.lifting.calls import leaves, spots_in_call
from groundplan.planning.playbooks.lifting.graph import GraphSpots
from groundplan.planning.playbooks.lifting.spot import Site, Spot
from groundplan.sql.clauses import innermost, outermost
from groundplan.sql.lineage import Lineage
from groundplan.sql.parse import Query, parse, references
from groundplan.sql.steps import step_references

_SELECT = "SELECT "
_FORMS = (
    exp.Round,
    exp.Substring,
    exp.Left,
    exp.Right,
    exp.Group,
    exp.Ordered,
    exp.DataTypeParam,
    exp.Nullif,
    exp.Count,
)
_TYPED = (TokenType.DATE, TokenType.TIMESTAMP, TokenType.DATETIME)


class Spots:
    def __init__(self, plan: Plan, door: Door) -> None:
        self._plan, self._door = plan, door
        self._arguments = {name.lower(): (name, value) for name, value in plan.arguments.items()}
        self._origins: dict[str, str] = {}
        """By name, of the columns that sql and cypher steps hand on."""
        self.labels: list[str] = list(plan.definitions.values())
        """Text that would go on naming a value that had been lifted: aliases, tables, searches and definitions."""
        self.columns: list[str] = []
        self.all = list(self._find())

    @property
    def factors(self) -> list[Spot]:
        """The numbers in its arithmetic, apart from those that only scale a figure."""
        numbers = (spot for spot in self.all if spot.is_number and spot.role == "other" and not spot.param)
        return [spot for spot in numbers if spot.value not in (0, 1, 100, 1000, 1_000_000)]

    def edited(self, edits: Mapping[Spot, str]) -> list[dict[str, Any]]:
        """The plan's steps as plain data, with this text in each spot."""
        steps = {step.id: step.model_dump(mode="json", exclude_defaults=True) for step in self._plan.steps}
        for spot in sorted(edits, key=lambda spot: spot.span, reverse=True):
            (step, field, number), (start, end) = spot.site, spot.span
            holder, key = (steps[step][field][number], "when") if field == "exclude" else (steps[step], field)
            if field == "args":
                holder, key, _ = list(leaves(steps[step][field]))[number]
            text = f"CAST({edits[spot]} AS {spot.cast})" if spot.cast else edits[spot]
            holder[key] = f"{str(holder[key])[:start]}{text}{str(holder[key])[end:]}"
        return list(steps.values())

    def _find(self) -> Iterator[Spot]:
        for step in sorted(self._plan.steps, key=lambda step: not isinstance(step, SqlStep | CypherStep)):
            self.labels += [str(bound) for bounds in step.expect.between.values() for bound in bounds]
            match step:
                case SqlStep():
                    view = self._door.source(step.source)
                    lineage = Lineage(query := parse(step.query, view.dialect), view.catalog(), {})
                    for name, targets in lineage.outputs(query.tree):
                        for origin in (each for target in targets[:1] for each in lineage.origins(target, ())[:1]):
                            self._origins.setdefault(name.lower(), f"{view.name}.{origin}")
                    yield from self._in_query((step.id, "query", 0), query, 0, (view.name, lineage))
                case CypherStep():
                    found = GraphSpots((step.id, "query", 0), step.query, self._door.graph(step.source))
                    self.labels += found.labels
                    self.columns += found.columns
                    self._origins = found.origins | self._origins
                    yield from self._resolved(found)
                case ToolStep():
                    yield from self._resolved(spots_in_call(step))
                case ComputeStep():
                    yield from self._in_query((step.id, "query", 0), parse(step.query, "duckdb"), 0, None)
                case DecideStep():
                    yield from self._in_decision(step)
                case SearchStep() | ExtractStep():
                    field = "query" if isinstance(step, SearchStep) else "question"
                    self.labels.append(getattr(step, field))
                    for each in step_references(step, "duckdb"):
                        yield from self._of_param(Spot((step.id, field, 0), (each.start, each.end), None), each.key)

    def _in_decision(self, step: DecideStep) -> Iterator[Spot]:
        for number, rule in enumerate(step.exclude):
            yield from self._in_query(
                (step.id, "exclude", number), parse(_SELECT + rule.when, "duckdb"), len(_SELECT), None
            )
        take = Spot((step.id, "take", 0), (0, len(str(step.take))), step.take, "limit")
        if isinstance(step.take, str):
            yield from self._of_param(take, references(step.take)[0].key)
        elif step.take:
            yield take

    def _in_query(self, site: Site, query: Query, offset: int, source: tuple[str, Lineage] | None) -> Iterator[Spot]:
        self.labels += [each.alias for each in query.tree.find_all(exp.Alias)]
        self.labels += [each.name for each in query.tree.find_all(exp.Table) if source]
        self.columns += [each.name for each in query.tree.find_all(exp.Column)]
        nodes = {each.meta.get("start"): each for each in query.tree.find_all(exp.Literal, exp.Placeholder)}

        def at(start: int, end: int, value: Any) -> Spot:
            spot = Spot(site, (start - offset, end - offset), value)
            return self._placed(spot, nodes[start], source) if start in nodes else spot

        for each in query.references:
            yield from self._of_param(at(each.start, each.end, None), each.key)
        for before, token in zip(query.tokens, query.tokens[1:], strict=False):
            if token.token_type in (TokenType.STRING, TokenType.NUMBER):
                spot = at(token.start, token.end + 1, _value(token))
                if before.token_type in _TYPED and token.token_type == TokenType.STRING:
                    spot = replace(spot, span=(before.start - offset, spot.span[1]), cast=before.text)
                is_span = (before.token_type, token.token_type) == (TokenType.INTERVAL, TokenType.NUMBER)
                yield replace(spot, role="span") if is_span else spot

    def _resolved(self, found: Iterable[tuple[Spot, str | None]]) -> Iterator[Spot]:
        for spot, key in found:
            yield from self._of_param(spot, key) if key else [spot]

    def _of_param(self, spot: Spot, key: str) -> Iterator[Spot]:
        if key in self._arguments:
            name, value = self._arguments[key]
            origin = self._plan.params[name].values or spot.origin
            yield replace(spot, value=tuple(value) if isinstance(value, list) else value, param=name, origin=origin)

    def _placed(self, spot: Spot, node: exp.Expr, source: tuple[str, Lineage] | None) -> Spot:
        test = (operand := outermost(node)).parent
        if isinstance(test, exp.Limit | exp.Fetch) and operand.arg_key in ("expression", "count"):
            return replace(spot, role="limit")
        if not isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between):
            return replace(spot, role="form" if isinstance(test, _FORMS) else "other")
        other = innermost(
            test.this if operand is not test.this else next(e for e in test.iter_expressions() if e is not operand)
        )
        spot = replace(
            spot, role="equal" if isinstance(test, exp.EQ | exp.NEQ | exp.In) else "range", tested=other.sql()
        )
        if not isinstance(other, exp.Column):
            return spot
        origins = [f"{source[0]}.{each}" for each in source[1].origins(other, ())] if source else []
        return replace(
            spot,
            column=other.name,
            origin=next(iter(origins), None) if source else self._origins.get(other.name.lower()),
        )


def _value(token: Token) -> Any:
    if token.token_type == TokenType.STRING:
        return token.text
    try:
        number = Decimal(token.text)
    except InvalidOperation:
        return token.text
    return int(number) if number == number.to_integral_value() and number.adjusted() < 30 else float(number)
