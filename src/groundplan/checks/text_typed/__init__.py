"""`text_typed`: numbers or dates that are compared, sorted or added up as text."""

import re
from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.filters import constants, filters
from groundplan.checks.subject import Issue, Subject
from groundplan.checks.text_typed.forms import Form, form_of
from groundplan.core.words import counted, is_identifier, name_parts, quote
from groundplan.sql.clauses import RANGES, other_operands, outermost
from groundplan.sql.dialects import table_sql
from groundplan.sql.lineage import Origin
from groundplan.sql.parse import Edit
from groundplan.sql.reading import literal
from groundplan.sql.spans import replaced, span, written

_RAW = (exp.Nullif, exp.Coalesce, exp.Min, exp.Max, exp.Trim)
_NUMERIC = (exp.Sum, exp.Avg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Round, exp.Abs)
_DATE_FUNCTIONS = {"date", "datetime", "julianday", "unixepoch", "strftime", "tsordstotimestamp", "timetostr"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def check(subject: Subject) -> Iterator[Issue]:
    yield from _as_text(subject)
    yield from _last_day(subject)


def _as_text(subject: Subject) -> Iterator[Issue]:
    """All such columns are converted together, since a query may compare one with another."""
    edits: list[Edit] = []
    forms: dict[Origin, Form] = {}
    for node, value in _values(subject):
        origins = list(dict.fromkeys(subject.lineage.origins(value, through=_RAW)))
        if not origins or not _is_computed_with(node) or any(subject.facts[each].kind != "text" for each in origins):
            continue
        found = [form_of(subject.facts, each) for each in origins]
        if (
            (form := found[0])
            and all(each and each.sql == form.sql for each in found)
            and _needs(subject, node, origins[0], form)
        ):
            forms |= {origin: each for origin, each in zip(origins, found, strict=True) if each}
            edits.append(replaced(subject.query, node, form.sql.format(written(subject.query, value))))
            edits += _constants_converted(subject, node, form)
    if not edits or not (trial := subject.trial(edits, ordered=bool(subject.query.tree.args.get("order")))):
        return
    cause = " ".join(_describe(origin, form) for origin, form in forms.items())
    origin, form = next(iter(forms.items()))
    said = cause, f"as {form.kind}s", f"Convert it first: {form.sql.format(quote(origin.column))}."
    is_proven = all(form.proven for form in forms.values())
    yield trial.repair(*said, f"Now reading {form.kind}s.") if is_proven else trial.issue(*said)


def _values(subject: Subject) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """Each column and each position in ORDER BY, with what it stands for."""
    for node in subject.query.tree.find_all(exp.Column, exp.Ordered):
        if isinstance(node, exp.Column):
            order = node.parent.parent if isinstance(node.parent, exp.Ordered) else None
            if not (order and isinstance(order.parent, exp.SetOperation)):
                value = subject.lineage.stands_for(node, order.parent) if order and order.parent else node
                yield node, value if isinstance(value, exp.Column) else exp.null() if value is not node else node
        elif node.this.is_int and node.parent_select is (node.parent and node.parent.parent) and node.parent_select:
            if isinstance(value := subject.lineage.stands_for(node.this, node.parent_select), exp.Column):
                yield node.this, value


def _user(node: exp.Expr) -> exp.Expr | None:
    return outermost(node, exp.Nullif, exp.Trim).parent


def _is_computed_with(node: exp.Expr) -> bool:
    return not isinstance(_user(node), exp.Select | exp.Alias | exp.Group | exp.Count | exp.Distinct | exp.Is)


def _needs(subject: Subject, node: exp.Expr, origin: Origin, form: Form) -> bool:
    user = _user(node)
    values = [value for other in other_operands(node) for value in constants(subject, other)]
    if form.kind == "date":
        is_function = (
            user is not None and (user.name if isinstance(user, exp.Anonymous) else user.key).lower() in _DATE_FUNCTIONS
        )
        asks_iso = any(re.match(r"\d{4}(-|%)", str(value)) and not form.converted(str(value)) for value in values)
        is_prefix = isinstance(user, exp.Substring) and form.has_iso and user.args["start"].name == "1"
        return is_function or asks_iso or is_prefix or isinstance(user, (*RANGES, exp.Min, exp.Max, exp.Ordered))
    if is_identifier(origin.column) or "version" in name_parts(origin.column):
        return isinstance(user, RANGES) and any(isinstance(value, int | float) for value in values)
    if isinstance(user, _NUMERIC) or (isinstance(user, exp.Cast) and user.is_type(*exp.DataType.NUMERIC_TYPES)):
        return not form.is_plain and subject.query.dialect.name == "sqlite"  # which reads '1,200' as 1 and 'n/a' as 0
    if isinstance(user, RANGES):
        return all(re.fullmatch(r"-?[\d.]+", str(value)) for value in values)
    return isinstance(user, exp.Min | exp.Max | exp.Ordered | exp.Greatest | exp.Least)


def _constants_converted(subject: Subject, node: exp.Expr, form: Form) -> Iterator[Edit]:
    for other in other_operands(node):
        if other.is_string and (converted := form.converted(other.name)):
            yield replaced(subject.query, other, literal(converted))


def _describe(origin: Origin, form: Form) -> str:
    text = f"{origin} holds {form.kind}s as text, such as {shown(form.example)}"
    text += ", which may have the day or the month first" * form.is_ambiguous
    return f"{text}, and also {with_counts(form.others, most=2)}." if form.others else f"{text}."


def _last_day(subject: Subject) -> Iterator[Issue]:
    """'2024-03-31 09:00' is not <= '2024-03-31', so a range that ends on a day loses that day."""
    for origin, columns in subject.lineage.mentions.items():
        for column, each in ((column, each) for column in columns for each in filters(subject, column)):
            is_end = each.node.arg_key == "high" or (
                isinstance(each.test, exp.LTE | exp.EQ) and column.arg_key == "this"
            )
            if not (is_end and each.operand is column and _ISO.fullmatch(str(each.value))):
                continue
            if isinstance(each.node, exp.Placeholder) and each.node.name == "as_of":
                continue
            if subject.facts[origin].kind != "date" or len(str(subject.facts[origin].high)) <= len(str(each.value)):
                continue
            start, end = span(subject.query, column)
            day = "date({})" if subject.query.dialect.name == "sqlite" else "CAST({} AS DATE)"
            if trial := subject.trial([(start, end, day.format(subject.query.text[start:end]))]):
                rows = subject.count(
                    f"SELECT 1 FROM {table_sql(origin.table)} WHERE {day.format(quote(origin.column))} = {literal(each.value)}"
                )
                cause = f"{origin} has times of day, so {shown(each.value)} means midnight and misses that day ({counted(rows, 'row')} in all)."
                yield trial.issue(cause, "with that day", "End the range with < the next day, or compare dates alone.")
