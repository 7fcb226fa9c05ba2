"""DuckDB, which also serves data files, scripts and `compute` steps."""

from groundplan.sql.dialects.postgres import Postgres
from groundplan.sql.dialects.standard import Dialect


class DuckDB(Dialect):
    title = "DuckDB"
    default_schema = "main"
    on_server = False
    marker = "$"
    quoting = Postgres.quoting  # whose lexer it has
    table_functions = ("json_each", "json_tree")
    fence = "OFFSET 0"
    list_query = "SELECT unnest({})"
    text_type = "TEXT"
    is_iso_date = "regexp_matches({}, '^[0-9]{{4}}-[01][0-9]-[0-3][0-9]')"
    day_of = "CAST(TRY_CAST({} AS DATE) AS TEXT)"
    days = (
        "SELECT n, CAST(DATE '{day}' + CAST(n AS INTEGER) AS {type}) AS day "
        "FROM generate_series({first}, {last}) AS steps(n)"
    )
    week_of = "strftime(date_trunc('week', CAST({0} AS DATE)), '%Y-%m-%d')"
    weekday_of = "isodow(CAST({0} AS DATE))"
    median = "MEDIAN({0})"
    count_distinct = "SELECT COUNT(DISTINCT hash({columns})) FROM {table}"  # whole rows would not fit in memory
    number_in = "TRY_CAST({0} AS DOUBLE)"
    whole_division = False
    ordered_types = "(?s).*"

    def cast_type(self, declared: str) -> str:
        return "TEXT" if declared == "ENUM" else declared
