"""Recognises a text column that holds numbers or dates, and gives the SQL that converts it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from groundplan.checks.facts import Facts
from groundplan.core.words import is_identifier, name_parts
from groundplan.sql.dialects import Dialect, table_sql
from groundplan.sql.lineage import Origin
from groundplan.sql.profiling import is_text

NOTHING = {"", "-", "--", "?", "n/a", "na", "null", "none", "nan", "unknown", "\\n", "#n/a"}
_NUMBER = re.compile(r"([$£€¥] ?)?[-+]?(\d[\d,.]*|\.\d+)( ?%| ?[$£€¥]| [^\W\d]{1,6})?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?|[\d.]+")
_DECIMAL_COMMA = re.compile(r"(\d{1,3}(\.\d{3})+|\d+)(,\d+)?")
_DATE = re.compile(r"(\d{1,4})([/. -])(\d\d?|[A-Za-z]{3})\2(\d{1,4})([ T]\d\d?:\d\d.*)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d.*")
_MOST_OF_IT = 0.8


@dataclass(frozen=True)
class Form:
    kind: Literal["number", "date"]
    sql: str
    """Gives a number or an ISO date for the text at {0}, or NULL."""
    example: str
    proven: bool = True
    is_plain: bool = False
    """Whether every value is a bare number."""
    is_ambiguous: bool = False
    has_iso: bool = False
    has_numbers: bool = False
    """Whether SQLite stores some of its values as numbers."""
    reads: Callable[[str], object] = _NUMBER.fullmatch
    """Whether `sql` can convert a value that a query holds."""
    others: dict[str, int] = field(default_factory=dict)
    """Some values that it cannot convert."""

    def is_converted(self, value: object) -> bool:
        """Whether a query's value can be compared with the converted column as it is."""
        return bool(re.fullmatch(r"\d{4}([-%].*)?" if self.kind == "date" else r"-?\d*\.?\d+", str(value)))

    def sort_key(self, value: str, dialect: Dialect) -> tuple[str, int]:
        """Text of a fixed width that sorts as the converted value does, and that width."""
        if self.kind == "date":
            return f"substr({value}, 1, 10)", 10
        negative, other = (
            dialect.concat(f"'{sign}'", dialect.padded.format(number))
            for sign, number in enumerate((f"(1e15 + {value})", value))
        )
        return f"CASE WHEN {value} < 0 THEN {negative} WHEN {value} >= 0 THEN {other} END", 30


def form_of(facts: Facts, origin: Origin) -> Form | None:
    if facts.dialect.on_server and not is_text(origin.declared):
        return None
    counts = facts.counts(origin)
    texts = [text for value in counts if (text := str(value).strip()).lower() not in NOTHING]
    has_numbers = not all(isinstance(value, str) for value in counts)
    is_mixed = has_numbers or len(texts) < 5
    if not texts or not (form := _numbers(texts, facts.dialect, is_mixed) or _dates(texts, facts.dialect)):
        return None
    name, form = origin.sql, replace(form, has_numbers=has_numbers)
    others = facts.tally(
        f"SELECT substr({facts.dialect.text(name)}, 1, 100), COUNT(*) FROM {table_sql(origin.table)} "
        f"WHERE {name} IS NOT NULL AND {form.sql.format(name)} IS NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 50"
    )
    if form.is_plain and not others and facts.dialect.name == "sqlite":
        return replace(form, sql="CAST({0} AS NUMERIC)")
    proven = form.proven and all(text.strip().lower() in NOTHING for text in others)
    return replace(form, others=others, proven=proven, is_plain=form.is_plain and not others)


def is_a_code(origin: Origin) -> bool:
    """In a version, 2.10 comes after 2.9."""
    return is_identifier(origin.column) or not {"version", "firmware", "release", "revision"}.isdisjoint(
        name_parts(origin.column)
    )


def _numbers(texts: list[str], dialect: Dialect, is_mixed: bool) -> Form | None:
    matches = list(filter(None, map(_NUMBER.fullmatch, texts)))
    digits = [match[2] for match in matches]
    if len(matches) < (0.5 if is_mixed else _MOST_OF_IT) * len(texts) or any(re.fullmatch(r"0\d+", d) for d in digits):
        return None  # with leading zeros they are codes
    signs = sorted({part.strip() for match in matches for part in (match[1], match[3]) if part})
    swaps = dict.fromkeys(signs, "")
    if any(digit.count(".") > 1 and "," not in digit and not _DECIMAL_COMMA.fullmatch(digit) for digit in digits):
        return None  # versions, addresses or dates
    if all(map(_THOUSANDS.fullmatch, digits)):
        swaps |= {",": ""} if any("," in digit for digit in digits) else {}
    elif all(map(_DECIMAL_COMMA.fullmatch, digits)):
        swaps |= {".": "", ",": "."}
    if len(signs) > 1:
        return None
    text = "{0}"
    for old, new in swaps.items():
        text = f"replace({text}, {dialect.literals([old, new])})"
    example = max((match[0] for match in matches), key=lambda each: ("," in each, len(each) < 8))
    # €1.250 is more likely 1,250 than one and a quarter.
    dotted = [digit for digit in digits if "." in digit]
    is_ambiguous = bool(signs and dotted and "," not in swaps and all(map(_DECIMAL_COMMA.fullmatch, dotted)))
    is_ambiguous |= "".join(signs).isalpha() and not all(match[3] for match in matches)  # 9.5 M beside 450
    sql = dialect.number_in.format(text)
    return Form("number", sql, example, proven=not is_ambiguous, is_plain=not swaps, is_ambiguous=is_ambiguous)


def _dates(texts: list[str], dialect: Dialect) -> Form | None:
    iso = [text for text in texts if _ISO.fullmatch(text)]
    matches = [match for text in texts if not _ISO.fullmatch(text) and (match := _DATE.fullmatch(text))]
    if not matches or len(iso) + len(matches) < _MOST_OF_IT * len(texts):
        return None
    ((mark, _),) = Counter(match[2] for match in matches).most_common(1)
    days = [match.string[: match.end(4)] for match in matches if match[2] == mark]
    fits = {
        pattern: sum(_parsed(day, pattern) is not None for day in days)
        for pattern in (
            mark.join(order)
            for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"), ("%d", "%b", "%Y"))
        )
    }
    pattern = max(fits, key=fits.__getitem__)
    if fits[pattern] < _MOST_OF_IT * len(days):
        return None
    sql = dialect.date_in("<>", pattern.split(mark), mark, all(len(day) == 10 + ("%b" in pattern) for day in days))
    if iso:
        sql = f"CASE WHEN {dialect.is_iso_date.format('<>')} THEN <> ELSE {sql} END"
    is_ambiguous = list(fits.values()).count(fits[pattern]) > 1
    return Form(
        "date",
        sql.replace("{", "{{").replace("}", "}}").replace("<>", "{0}"),
        matches[0].string,
        proven=not is_ambiguous and fits[pattern] == len(days) and not any(match[5] for match in matches),
        is_ambiguous=is_ambiguous,
        has_iso=bool(iso),
        reads=lambda text: _parsed(text, pattern),
    )


def _parsed(text: str, pattern: str) -> str | None:
    try:
        return datetime.strptime(text, pattern).date().isoformat()
    except ValueError:
        return None
