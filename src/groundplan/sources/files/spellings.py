"""How people write values: patterns that both Python and DuckDB understand, and the SQL that reads them."""

import json
import math
import re

from groundplan.sources.files.quoting import literal

DECIMALS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")
EXACT = "\ufdd0"
"""Marks a number that the file stores as one, so that 1.234 is in no doubt. Unicode keeps it for internal use."""

_GAP = "[ \xa0\u2009\u202f]"
_MINUS = "[-−–]"
_CURRENCY = r"(?:US|[ACR])?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł|Kč"
UNIT = f"%|{_CURRENCY}"
_WHOLE = r"0|[1-9]\d{0,14}"  # A DOUBLE holds 15 digits exactly. More, or a leading zero, makes a code.


def _number(decimal: str) -> str:
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}}){{1,4}}" for mark in (group, _GAP, "['’]"))
    lakhs = r"|[1-9]\d?(?:,\d\d){1,5},\d{3}" if decimal == "." else ""
    digits = rf"(?:(?:{_WHOLE}|{grouped}{lakhs})(?:{point}\d+)?|{point}\d+)"
    before, after = f"(?:{_CURRENCY}){_GAP}*", f"{_GAP}*(?:{UNIT})"
    amount = f"(?:{before}{digits}|{digits}(?:{after})?)"
    negative = rf"(?:{_MINUS}{digits}|\({digits}\)|{digits}-)"
    exponent = rf"[-+]?(?:\d|(?:{_WHOLE}){point}\d+)[eE](?:-\d{{1,3}}|\+?0?\d\d?)"
    return rf"(?:\+|{_MINUS})?{amount}|\({amount}\)|{before}{negative}|{negative}(?:{after})?|{exponent}"


_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NTH, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"\d\d(?:\d\d)?"
_DAY = (
    rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.\d\d"
    rf"|{_NTH}[-/. ]+{_MONTH}[-/., ]+{_YEAR}|{_MONTH}[-/. ]+{_NTH}[-/, ]+{_YEAR}"
)
_CLOCK = rf"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:{_GAP}?[ap]m)?"
DATE = rf"(?i)({_DAY})(?:(?:T|,? +)({_CLOCK}) ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
"""Its groups are the day, the time and the zone."""
ISO_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?Z?)?"
_NUMBER = f"{_number('.')}|{_number(',')}"
_ERROR = r"#(?:div/0|value|ref|num|null|spill|calc)!|#name\?"
TOTAL = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt|gesamtsumme|итого|合计|合計)"
STATISTIC = r"(?i)(?:average|avg|mean|median|count|min|minimum|max|maximum):?"

# A cell is of the first kind that it matches, or else text.
KINDS = {
    "integer": f"-?(?:{_WHOLE})",
    "code": r"\d+|\+\d{8,}",
    "quoted": '="[^"]*"',
    "missing": rf"(?i)|[-–—?.]|--+|#?n/?a|n\.a\.|nan|nat|null|none|\\N|{_ERROR}",
    "boolean": "(?i)true|false",
    "date": DATE,
    "number": f"{EXACT}[-+.e0-9]+|{_NUMBER}",
    "measure": f"(?:{_NUMBER}){_GAP}[A-Za-z°µ²³]{{1,3}}",
    "total": rf"(?i)(?:{TOTAL}|(?:\S+ ){{1,2}}(?:sub)?total|(?:subtotal|total (?:for|of|all)) .{{1,30}}):?",
}


def kind_of(text: str) -> str:
    """A coarse kind, for telling values from names: missing, number, date or text."""
    if re.fullmatch(KINDS["missing"], text):
        return "missing"
    # The plain cases come first: compiling the full patterns takes longer than reading a small file.
    if not re.search(r"\d", text):
        return "text"
    if re.fullmatch(rf"{KINDS['code']}|-?(?:{_WHOLE})(?:\.\d+)?|{EXACT}.*", text):
        return "number"
    if re.fullmatch(ISO_DATE, text) or re.fullmatch(DATE, text):
        return "date"
    return "number" if re.fullmatch(_NUMBER, text) else "text"


def unquoted(cell: str) -> str:
    """SQL for the cell without the ="..." by which exports make a spreadsheet keep leading zeros."""
    return f"""regexp_replace({cell}, '^="([^"]*)"$', '\\1')"""


def as_text(value: object) -> str:
    """A value from a format that has types, as a cell."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value
    if isinstance(value, float):
        return f"{EXACT}{value!r}" if math.isfinite(value) else repr(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def matches(cell: str, pattern: str) -> str:
    return f"regexp_full_match({cell}, {literal(pattern)})"


def as_number(cell: str, decimal: str) -> str:
    """SQL for the cell as a DOUBLE, or NULL where it is no number with this decimal mark."""
    plain = rf"-?(?:{_WHOLE})(?:[{decimal}]\d+)?"
    bare = f"regexp_replace({cell}, '[^0-9{decimal}]', '', 'g')"
    # Moving the exponent gives the nearest DOUBLE to 0.07, which dividing 7 by 100 need not.
    signed = f"""if(regexp_matches({cell}, '{_MINUS}|[(]'), '-', '') || {bare} || if('%' IN {cell}, 'e-2', '')"""
    text = f"""CASE WHEN {matches(cell, plain)} THEN {cell} WHEN starts_with({cell}, '{EXACT}') THEN {cell}[2:]
        WHEN {matches(cell, _number(decimal))}
        THEN if(regexp_matches({cell}, '[0-9][eE][-+0-9]'), {cell}, {signed}) END"""
    return f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"


def as_timestamp(cell: str, order: str) -> str:
    """SQL for the cell as a TIMESTAMP (in UTC if it has a zone), or NULL where it is no date in this order."""
    day, clock, zone = (f"upper(regexp_extract({cell}, {literal(f'^{DATE[4:]}$')}, {n}, 'i'))" for n in (1, 2, 3))
    day = rf"regexp_replace({day}, '(\d)(?:ST|ND|RD|TH)', '\1')"
    day = f"replace(regexp_replace({day}, '[-/., ]+', ' ', 'g'), 'SEPT ', 'SEP ')"
    # %Y would take 24 for the year 24, so two-digit years are tried first.
    numeric = " ".join(f"%{part}" for part in order)
    short = [numeric, "%d %b %y", "%d %B %y", "%b %d %y", "%B %d %y"]
    days = short + [form.replace("%y", "%Y") for form in short if not form.startswith("%y")]
    clocks = [form for s in ("", ":%S", ":%S.%n") for form in (f"%H:%M{s}", f"%I:%M{s}%p")]
    date = rf"if(regexp_matches({cell}, '^\d{{4}}'), try_strptime({day}, '%Y %m %d'), try_strptime({day}, {days}))"
    time = f"try_strptime(regexp_replace({clock}, '{_GAP}', ''), {clocks})::TIMESTAMP::TIME"
    hhmm = f"TRY_CAST(rpad(replace({zone}, ':', ''), 5, '0') AS INTEGER)"
    shift = f"to_minutes(coalesce({hhmm} // 100 * 60 + {hhmm} % 100, 0))"
    return f"""CASE WHEN {matches(cell, ISO_DATE)} THEN TRY_CAST({cell} AS TIMESTAMP)
        WHEN ':' IN {cell} THEN {date}::DATE + {time} - {shift} ELSE {date} END"""
