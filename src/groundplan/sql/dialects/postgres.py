"""PostgreSQL, with standard_conforming_strings on."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlglot import exp

from groundplan.sql.dialects.standard import Dialect

_FIELDS = {
    "%d": ("DD", "(0?[1-9]|[12][0-9]|3[01])"),
    "%m": ("MM", "(0?[1-9]|1[0-2])"),
    "%b": ("Mon", "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"),
    "%Y": ("YYYY", "[0-9]{4}"),
}
_FEBRUARY = {"%m": "0?2", "%b": "feb"}
_NO_SUCH_DAYS = (  # on which to_date would end the query
    {"%d": "31", "%m": "(0?[469]|11)", "%b": "(apr|jun|sep|nov)", "%Y": "...."},
    {"%d": "3.", **_FEBRUARY, "%Y": "...."},
    {"%d": "29", **_FEBRUARY, "%Y": "(..[13579][^26]|..[02468][^048]|1900|2100)"},
)


class Postgres(Dialect):
    title = "PostgreSQL"
    default_schema = "public"
    quoting = re.compile(
        r"""(?<![\w$])[eE]'(?:[^'\\]|''|\\.)*+'(?!\s*')|'(?:[^']|'')*+'|"(?:[^"]|"")*+"|--|/\*|['"]"""
        r"|[uU](?=&['\"])|(?<![\w$])(\$(?:[^\W\d]\w*)?\$).*?\1|\$[^\s\x21-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7e]*\$",
        re.DOTALL,
    )
    table_functions = (
        *(f"{kind}_{each}" for kind in ("json", "jsonb") for each in ("each", "each_text", "object_keys")),
        *(f"{kind}_array_elements{form}" for kind in ("json", "jsonb") for form in ("", "_text")),
        *("jsonb_path_query", "regexp_matches", "regexp_split_to_table", "string_to_table", "generate_subscripts"),
    )
    fence = "OFFSET 0"
    list_query = "SELECT unnest({})"
    no_rows, in_nothing = "'{}'", ("= ANY", "<> ALL")  # an empty SELECT would need the right type
    text_type = "TEXT"
    # No pattern can be matched in a collation that ignores case.
    is_iso_date = """{} COLLATE "C" ~ '^[0-9]{{4}}-[01][0-9]-[0-3][0-9]'"""
    day_of = "substr(replace(replace(CAST({} AS TEXT), '-infinity', '0001-01-01'), 'infinity', '9999-12-31'), 1, 10)"
    week_of = "to_char(date_trunc('week', CAST({0} AS DATE)), 'YYYY-MM-DD')"
    weekday_of = "EXTRACT(ISODOW FROM CAST({0} AS DATE))"
    median = "percentile_cont(0.5) WITHIN GROUP (ORDER BY {0})"
    days = "SELECT n, CAST(DATE '{day}' + n AS {type}) AS day FROM generate_series({first}, {last}) AS steps(n)"
    # Past work_mem, NOT IN reads its whole list for each row.
    is_unlisted = "NOT EXISTS (SELECT 1 FROM ({1}) AS _listed(_item) WHERE _item = {0})"
    number_in = "CAST(CASE WHEN {0} ~ '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$' THEN {0} END AS NUMERIC)"
    amount_of = (  # an interval in seconds; only its text tells what type an expression has
        "CAST(CASE WHEN CAST({0} AS TEXT) ~ ':|day|mon|year' "
        "THEN EXTRACT(EPOCH FROM CAST(CAST({0} AS TEXT) AS INTERVAL)) "
        "WHEN CAST({0} AS TEXT) ~ '^[-+.0-9e]+$|NaN|Inf' THEN CAST(CAST({0} AS TEXT) AS NUMERIC) "
        "ELSE CAST(CAST(CAST({0} AS TEXT) AS MONEY) AS NUMERIC) END AS DOUBLE PRECISION)"
    )
    padded = "to_char({}, 'FM0000000000000000000.000000000')"
    groups_by_key = True

    def printed(self, tree: exp.Expr) -> str:
        def as_written(node: exp.Expr) -> exp.Expr:
            is_origin = isinstance(node, exp.Var) and isinstance(node.parent, exp.DateBin) and node.name[0] != "$"
            return exp.Literal.string(node.name) if is_origin else node  # sqlglot takes it for a unit

        return super().printed(tree.transform(as_written))

    def least(self, value: str, declared: str) -> str:
        plain = self.comparable(value, declared)
        if plain == value or declared.endswith("]"):
            return super().least(value, declared)
        return f"(array_agg({value} ORDER BY {plain}))[1]"  # a query may not name a type of the database's own

    def stored(self, value: object, declared: str) -> str:
        return self.literal(str(value) if declared in ("real", "money") else value)

    def cast_type(self, declared: str) -> str:
        return "TEXT" if declared == "enum" else declared

    def date_in(self, text: str, fields: Sequence[str], mark: str, padded: bool) -> str:
        names, shapes = zip(*(_FIELDS[each] for each in fields), strict=True)
        day, shape = self._day_part(text), f"[{mark}]".join(shapes)
        wrong = "|".join(f"[{mark}]".join(map(each.__getitem__, fields)) for each in _NO_SUCH_DAYS)
        converted = f"CAST(to_date({day}, '{mark.join(names)}') AS TEXT)"
        return f"CASE WHEN {day} ~* '^(?!({wrong})$){shape}$' THEN {converted} END"

    def adapt(self, values: list[Any]) -> list[Any]:
        """As in a query's text, a fraction is a numeric: round() takes no other."""
        return [Decimal(repr(value)) if isinstance(value, float) else value for value in values]
