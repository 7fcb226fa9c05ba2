"""`text_typed`: numbers or dates that are compared, sorted or added up as text."""

import re
from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.filters import constants, filters
from groundplan.checks.subject import Issue, Subject
from groundplan.checks.text_typed.forms import Form, form_of
from groundplan.core.words import is_identifier, name_parts, quote
from groundplan.sql.clauses import RANGES, other_operands, outermost
from groundplan.sql.lineage import Origin
from groundplan.sql.parse import Edit
from groundplan.sql.reading import literal
from groundplan.sql.spans import replaced, written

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
            text = form.sql.format(written(subject.query, value))
            comes_first = form.others and isinstance(node.parent, exp.Ordered) and node.parent.args.get("nulls_first")
            edits.append(replaced(subject.query, node, f"{text} IS NULL, {text}" if comes_first else text))
            edits += _constants_converted(subject, node, form)
    if not edits or not (trial := subject.trial(edits, ordered=bool(subject.query.tree.args.get("order")))):
        return
    cause = " ".join(_describe(origin, form) for origin, form in forms.items())
    origin, form = next(iter(forms.items()))
    said = cause, f"as {form.kind}s", f"Convert it first: {form.sql.format(quote(origin.column))}."
    is_proven = all(form.proven for form in forms.values())
    yield trial.repair(*said, f"Now reading {form.kind}s.") if is_proven else trial.issue(*said)


def _values(subject: Subject) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    """Each column, and each alias or position in ORDER BY that stands for one."""
    for node in subject.query.tree.find_all(exp.Column, exp.Literal):
        order = node.parent.parent if isinstance(node.parent, exp.Ordered) else None
        owner = order.parent if order else None
        value = subject.lineage.stands_for(node, owner) if owner else node
        if isinstance(value, exp.Column) and not isinstance(owner, exp.SetOperation):
            yield node, value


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
    day = "date({})" if subject.query.dialect.name == "sqlite" else "CAST({} AS DATE)"
    for origin, columns in subject.lineage.mentions.items():
        for each in (each for column in columns for each in filters(subject, column) if each.operand is column):
            is_first = each.operand.arg_key == "this"
            is_end = each.node.arg_key == "high" or (is_first and isinstance(each.test, exp.LTE | exp.EQ))
            if not is_end or not _ISO.fullmatch(str(each.value)) or each.node.name == "as_of":
                continue
            if subject.facts[origin].kind != "date" or len(str(subject.facts[origin].high)) <= len(str(each.value)):
                continue
            edit = replaced(subject.query, each.operand, day.format(written(subject.query, each.operand)))
            if trial := subject.trial([edit]):
                cause = (
                    f"{origin} has times of day, so {shown(each.value)} means midnight and misses the rest of that day."
                )
                said = cause, "with that day", "End the range with < the next day, or compare dates alone."
                # A range up to the first of a month is meant to stop at that midnight.
                is_boundary = str(each.value).endswith("-01") and not isinstance(each.test, exp.EQ)
                yield trial.issue(*said, "note") if is_boundary else trial.repair(*said, "Now including it.")
