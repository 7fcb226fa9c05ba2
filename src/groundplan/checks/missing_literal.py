"""`missing_literal`: a filter's value is not how the data spells it."""

import re
from collections.abc import Iterator

from sqlglot import exp

from groundplan.checks.contrast import shown, with_counts
from groundplan.checks.facts import columns_of
from groundplan.checks.likeness import abbreviates, case_matters, plain, resembles, words
from groundplan.checks.mixed_units.units import CURRENCY_CODES
from groundplan.checks.naming import vocabulary
from groundplan.checks.subject import Issue, Subject
from groundplan.core.catalog import Kind
from groundplan.core.words import listing, quote
from groundplan.sql.clauses import RANGES, TIDYING, innermost, is_negated
from groundplan.sql.dialects import table_sql
from groundplan.sql.filters import PATTERNS, Filter, constants, filters
from groundplan.sql.lineage import Origin
from groundplan.sql.reading import literal
from groundplan.sql.spans import replaced

_VOCABULARY = 60  # distinct values, up to which a column that repeats them is a set of categories
_ENOUGH_ROWS = 30
_KINDS = (
    vocabulary("north south east west northeast northwest southeast southwest"),
    vocabulary("monday tuesday wednesday thursday friday saturday sunday"),
    vocabulary("january february march april may june july august september october november december"),
    CURRENCY_CODES,
)
_OTHER_DATE = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{4}|\d{4}[/.]\d\d?[/.]\d\d?|\d{4}-(\d-\d\d?|\d\d-\d)|(19|20)\d{6}")


def check(subject: Subject) -> Iterator[Issue]:
    mentioned = {id(column): column for columns in subject.lineage.mentions.values() for column in columns}
    for column in mentioned.values():
        for each in (each for each in filters(subject.lineage, column) if each.is_authored):
            origins = list(dict.fromkeys(subject.lineage.origins(each.operand)))
            kinds = {subject.facts.kind(origin) for origin in origins if subject.facts[origin].distinct}
            if kinds == {"date"}:
                yield from _date(subject, each, origins[0])
            elif _is_about_spelling(each, kinds) and not _is_stored(subject, each, origins):
                yield from _absent(subject, each, origins)


def _is_about_spelling(each: Filter, kinds: set[Kind]) -> bool:
    if not (each.is_equality or isinstance(each.test, PATTERNS)) or not str(each.value).strip("% "):
        return False
    return kinds == {"text"} or (kinds == {"number"} and str(each.value).isalpha())


def _is_stored(subject: Subject, each: Filter, origins: list[Origin]) -> bool:
    lineage = subject.lineage
    if any(each.value in subject.facts.counts(origin) for origin in lineage.origins(each.operand, through=())):
        return True
    if any(each.value in constants(subject.lineage, part) for part in lineage.workings(each.operand) if part.is_string):
        return True  # a label that the query itself gives
    for origin in origins:
        if (formula := lineage.in_terms_of(each.operand, origin)) is None:
            return True
        test = each.test.key.upper() if isinstance(each.test, PATTERNS) else "="
        value = (
            literal(each.value) if isinstance(each.node, exp.Placeholder | exp.Column) else subject.query.sql(each.node)
        )
        condition = f"{subject.query.sql(formula)} {test} {value}"
        if subject.probe(f"SELECT 1 FROM {table_sql(origin.table)} WHERE {condition} LIMIT 1").rows:
            return True
    return isinstance(each.test.parent, exp.Escape)


def _absent(subject: Subject, each: Filter, origins: list[Origin]) -> Iterator[Issue]:
    origin, is_pattern = origins[0], isinstance(each.test, PATTERNS)
    counts = {value: n for one in origins for value, n in subject.facts.counts(one).items()}
    wanted = str(each.value).strip("%") if is_pattern else str(each.value)
    texts = [value for value in counts if isinstance(value, str)]
    same = [text for text in texts if (plain(wanted) in plain(text) if is_pattern else _is_same(wanted, text))]
    if not same and not is_pattern and not subject.facts.knows_all(origin):
        same = _same_but_for_case(subject, origin, wanted)
    others = [v for node in each.test.args.get("expressions") or () for v in constants(subject.lineage, node)]
    if any(text in others for text in same):
        return  # the list covers several spellings, to be safe
    missing = f"No row of {origin.table.name} has {origin.column} {'like ' * is_pattern}{shown(each.value)}"
    closed = _is_vocabulary(subject, origin)
    near = same or [text for text in texts if text not in others and _is_near(wanted, text, closed)]
    if not same and _is_known_elsewhere(subject, origin, each.value):
        return
    if near:
        stored = with_counts({text: counts[text] for text in near if text in counts}) or shown(near[0])
        if trial := subject.trial([replaced(subject.query, each.node, _spelt_for(each, near[0]))]):
            hint = f"If that is what is meant, write {shown(near[0])}."
            said = f"{missing}, but it has {stored}.", f"with {shown(near[0])}", hint
            proven = (
                same
                and not is_pattern
                and not case_matters([wanted, *same])
                and not isinstance(each.node, exp.Placeholder)
            )
            yield trial.repair(*said, f"Now using {shown(near[0])}.") if proven else trial.issue(*said)
        return
    # A list that names a value in several ways, or is long, or leaves out more than there is, shows care.
    found = [str(value) for value in others if value in counts]
    is_careful = found and (
        len(others) > 3 or is_negated(each.test) or any(_is_near(wanted, value, closed) for value in found)
    )
    unnamed = next((value for value in counts if value not in others), None)
    is_careful = is_careful or (is_negated(each.test) and not texts)
    if not closed or is_careful or is_pattern or unnamed is None or _is_another_of_the_kind(wanted, texts):
        yield Issue("note", f"{missing}.")
    elif subject.trial([replaced(subject.query, each.node, _spelt_for(each, unnamed))]):
        known = listing([shown(value) for value in counts], most=12)
        hint = "If one of these means the same, use it. If none does, the empty match is the true answer."
        yield Issue("warning", f"{missing}, so that value matches nothing. Its values are {known}.", hint)


def _date(subject: Subject, each: Filter, origin: Origin) -> Iterator[Issue]:
    is_text = subject.query.dialect.name == "sqlite" and isinstance(innermost(each.operand), exp.Column)
    stored, value = str(subject.facts[origin].high), str(each.value)
    is_other = _OTHER_DATE.fullmatch(value) or {stored[10:11], value[10:11]} == {"T", " "}
    if is_text and is_other and (each.is_equality or isinstance(each.test, RANGES)):
        yield Issue(
            "warning",
            f"{origin} holds dates such as {shown(stored)}, and is compared as text with "
            f"{shown(each.value)}, which is written another way.",
            "Write the date as the column does.",
        )


def _is_same(wanted: str, stored: str) -> bool:
    return plain(wanted) == plain(stored) or (wanted.isdecimal() and wanted.lstrip("0") == stored.lstrip("0"))


def _is_near(wanted: str, stored: str, closed: bool) -> bool:
    if resembles(wanted, stored):
        return True
    return closed and (abbreviates(wanted, stored) or abbreviates(stored, wanted) or _is_part(wanted, stored))


def _is_part(one: str, other: str) -> bool:
    few, many = sorted((set(words(one)), set(words(other))), key=len)
    return bool(few) and few <= many


def _is_vocabulary(subject: Subject, origin: Origin) -> bool:
    """Whether so many rows use so few values that one more would be a surprise."""
    facts, distinct = subject.facts, subject.facts[origin].distinct
    is_selection = not subject.output.source or origin.table.filtered  # which may rightly lack a value
    rows = max(map(facts.rows, subject.lineage.tables))
    return (
        not is_selection and distinct <= _VOCABULARY and 2 * distinct <= facts.filled(origin) and rows >= _ENOUGH_ROWS
    )


def _is_another_of_the_kind(wanted: str, stored: list[str]) -> bool:
    """East beside North, or W19 beside W18, is spelt as the data would spell it."""

    def shape(text: str) -> list[str]:
        return [
            next((str(n) for n, kind in enumerate(_KINDS) if w in kind), re.sub(r"\d", "#", w)) for w in words(text)
        ]

    return shape(wanted) in map(shape, stored)


def _same_but_for_case(subject: Subject, origin: Origin, wanted: str) -> list[str]:
    name = quote(origin.column)
    test = f"lower(trim(CAST({name} AS TEXT))) = lower(trim({literal(wanted)}))"
    found = subject.probe(
        f"SELECT {name} FROM {table_sql(origin.table)} WHERE {test} GROUP BY 1 ORDER BY COUNT(*) DESC, 1"
    )
    return [value for (value,) in found.rows]


def _is_known_elsewhere(subject: Subject, origin: Origin, value: object) -> bool:
    """If the table that the column refers to has the value, it is spelt rightly and just has no rows here."""
    catalog, facts = subject.tables.catalog(), subject.facts
    keys = (key for key in origin.table.foreign_keys if key.columns == (origin.column,) and len(key.references) == 1)
    referred = {(key.table.lower(), key.references[0].lower()) for key in keys}
    namesakes = [
        other
        for table in catalog.tables
        if table.name != origin.table.name and not table.problem
        for other in columns_of(table)
        if other.column.lower() == origin.column.lower() or (table.name.lower(), other.column.lower()) in referred
    ]
    ours = facts.counts(origin).keys()
    return any(value in (theirs := facts.counts(other)) and ours <= theirs.keys() for other in namesakes[:3])


def _spelt_for(each: Filter, stored: object) -> str:
    """The value as the test must have it, given what the query does to the column."""
    text, operand = literal(stored), each.operand
    while isinstance(stored, str) and isinstance(operand, (exp.Paren, *TIDYING)):
        if isinstance(operand, exp.Lower | exp.Upper):
            text = text.lower() if isinstance(operand, exp.Lower) else text.upper()
        text = f"'{text[1:-1].strip()}'" if isinstance(operand, exp.Trim) else text
        operand = operand.this
    return text
