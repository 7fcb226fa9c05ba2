"""MySQL and MariaDB, in an sql_mode that changes nothing about how a query is read."""

import re
from collections.abc import Sequence

from sqlglot import exp

from groundplan.sql.dialects.standard import Dialect

_CASTS = {
    r"(tiny|small|medium|big)?int|year": "SIGNED",
    r"decimal": "DECIMAL(65, 20)",
    r"float|double": "DOUBLE",
    r"datetime|timestamp": "DATETIME",
    r"date": "DATE",
}
_BYTES = re.compile(r"\w*(binary|blob|point|linestring|polygon)|geom")
_OPERATORS: dict[type, str] = {exp.RegexpLike: "REGEXP", exp.IntDiv: "DIV"}


class MySQL(Dialect):
    title = "MySQL"
    quoting = re.compile(
        r"""'(?:[^'\\]|''|\\.)*+'|"(?:[^"\\]|""|\\.)*+"|`(?:[^`]|``)*+`|--(?![!-~])|#|/\*|['"`\\]""", re.DOTALL
    )
    fence = "LIMIT 18446744073709551615"
    no_rows = "SELECT NULL FROM DUAL WHERE 1 = 0"
    text_type = "CHAR"
    is_iso_date = "{} REGEXP '^[0-9]{{4}}-[01][0-9]-[0-3][0-9]'"
    day_of = "substr(CAST({} AS CHAR), 1, 10)"
    # A cast to CHAR has the connection's collation, which may clash with a column's. So a date is left to convert.
    week_of = "CAST(DATE({0}) - INTERVAL WEEKDAY({0}) DAY AS CHAR)"
    weekday_of = "WEEKDAY({0}) + 1"
    nulls_last = "{0} IS NULL, {0} {1}"
    days = (
        "WITH RECURSIVE steps(n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM steps WHERE n < {last}) "
        "SELECT n, DATE '{day}' + INTERVAL n DAY AS day FROM steps"
    )
    number_in = "CAST(CASE WHEN {0} REGEXP '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$' THEN {0} END AS DOUBLE)"
    amount_of = "CAST({0} AS DOUBLE)"
    padded = "lpad(CAST({} AS DECIMAL(28, 9)), 29, '0')"
    whole_division = False
    coerces = word_is_zero = True
    nests_freely = False
    groups_by_key = True

    def printed(self, tree: exp.Expr) -> str:
        """sqlglot would write REGEXP_LIKE, which MariaDB lacks, a cast that rounds for DIV, and AT TIME ZONE."""

        def as_written(node: exp.Expr) -> exp.Expr:
            if isinstance(node, exp.UtcDate):
                return exp.var("UTC_DATE()")
            if type(node) not in _OPERATORS or node.args.get("flag"):
                return node
            return exp.var(f"({self.printed(node.this)} {_OPERATORS[type(node)]} {self.printed(node.expression)})")

        return super().printed(tree.transform(as_written))

    def comparable(self, value: str, declared: str = "") -> str:
        return f"hex({value})" if _BYTES.match(declared) else value

    def least(self, value: str, declared: str) -> str:
        return f"MIN(CAST({value} AS BINARY))" if _BYTES.match(declared) else f"MIN({value})"

    def stored(self, value: object, declared: str) -> str:
        return f"CAST({self.literal(value)} AS FLOAT)" if declared.startswith("float") else self.literal(value)

    def collated(self, text: str, collation: str) -> str:
        return f"CONVERT({text} USING {collation.partition('_')[0]}) COLLATE {collation}"

    def cast_type(self, declared: str) -> str:
        return next((cast for pattern, cast in _CASTS.items() if re.match(pattern, declared)), "CHAR")

    def concat(self, one: str, other: str) -> str:
        return f"concat({one}, {other})"

    def trim_start(self, text: str, characters: str) -> str:
        """Without a length it would be a LONGTEXT, which MariaDB joins only row by row."""
        return f"CAST(regexp_replace({text}, '^[{characters}]+', '') AS CHAR(200))"

    def date_in(self, text: str, fields: Sequence[str], mark: str, padded: bool) -> str:
        return f"concat(str_to_date({self._day_part(text)}, '{mark.join(fields)}'))"
