"""The statements that sqlglot does not parse, or need not: settings, sequences, types, triggers and views."""

import re
from collections.abc import Callable
from decimal import Decimal

from sqlglot import exp

from groundplan.sources.scripts import alterations, definitions
from groundplan.sources.scripts.base import Refusal, excerpt
from groundplan.sources.scripts.columns import Sequence
from groundplan.sources.scripts.database import Database
from groundplan.sources.scripts.statements import PLAIN_STRING
from groundplan.sources.scripts.translation import parse, unsupported

Match = re.Match[str]
Handler = Callable[[Database, Match], None]

_NAME = r"""((?:"[^"]+"|`[^`]+`|[\w$.])+)"""
_CREATE = r"create (?:or replace |algorithm\s*=\s*\w+ |definer\s*=\s*\S+ |sql security \w+ |temp\w* |constraint )*"
_ALTER = rf"alter table (?:if exists )?(?:only )?{_NAME}"
_ROUTINE = re.compile(rf"{_CREATE}(trigger|rule|function|procedure|event)\b|do\b".replace(" ", r"\s+"), re.I)
_WRITE = re.compile(
    r"\n\s*((insert|replace)\s+(ignore|into)|delete\s+from|update\s+\S+\s+set|(create|alter)\s+table)\b", re.I
)
_commands: list[tuple[re.Pattern[str], Handler]] = []


def run(db: Database, text: str) -> bool:
    """Run the first command that matches a statement, if any does."""
    for pattern, handler in _commands:
        if match := pattern.match(text):
            if not _ROUTINE.match(text) and (swallowed := _WRITE.search(re.sub(PLAIN_STRING, "", text))):
                raise Refusal(f"a `;` is missing before {excerpt(swallowed[0])}")
            handler(db, match)
            return True
    return False


def _on(*patterns: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _commands.extend((re.compile(each.replace(" ", r"\s+"), re.I | re.S), handler) for each in patterns)
        return handler

    return register


@_on(r"(load|copy|source|\\(i|ir|include|copy|o))\b", r"create (foreign table|server)\b")
def _refuse_files(db: Database, match: Match) -> None:
    raise Refusal(f"{unsupported(match.string)}: data must be in the script, as INSERTs or tab-separated COPY blocks")


@_on(
    r"set\b[^']*\b(auto_increment_\w+|insert_id|standard_conforming_strings\s*(=|to)\s*'?off)",
    r"set (session |local )?time\s*zone\b(?!.*\b(utc|gmt)\b)",
    r"(rollback|abort|call|do|create event trigger)\b",
)
def _refuse(db: Database, match: Match) -> None:
    raise unsupported(match.string)


@_on(r"(begin|start transaction|set\b.*\bautocommit\s*=\s*0)\b", r"(commit|end( transaction| work)?$)")
def _transaction(db: Database, match: Match) -> None:
    if db.dialect == "mysql" and match[0].lower() == "end":
        raise Refusal("END closes a routine that needs a DELIMITER line before it")
    db.in_transaction = not match[0].lower().startswith(("commit", "end"))


@_on(rf"use {_NAME}$", r"\\c(?:onnect)? (.*)")
def _use(db: Database, match: Match) -> None:
    db.use(match[1].strip('`"; '))


@_on(r"set (?:session |local )?search_path\s*(?:=|to)(.*)", r"select (?:\w+\.)?set_config\('search_path',\s*'(.*?)'")
def _search_path(db: Database, match: Match) -> None:
    schemas = (each.strip("'\" \n") for each in match[1].split(","))
    db.search_path = [each for each in schemas if each.lower() not in ("", "$user", "default")] or ["public"]


@_on(r"set\b.*\bsql_mode\b")
def _sql_mode(db: Database, match: Match) -> None:
    # Dumps save the mode in a variable, change it for a while, and put it back.
    for target, value in re.findall(r"(@?\w+)\s*=\s*('[^']*'|\"[^\"]*\"|[^,\s]+)", match.string.upper()):
        if value == "@@SQL_MODE":
            db.saved_modes[target] = db.sql_mode
        elif target.lstrip("@") == "SQL_MODE":
            db.sql_mode = db.saved_modes.get(value, value)


@_on(r"create (?:database|schema)\b.*(_bin|_cs)\b")
def _case_sensitive_database(db: Database, match: Match) -> None:
    db.ignores_case = False


@_on(rf"drop (database|schema) (?:if exists )?{_NAME}")
def _drop_schema(db: Database, match: Match) -> None:
    name = match[2].strip('`"').lower()
    whole = (db.dialect == "mysql" or match[1].lower() == "database") and db.name.lower() == name
    if any(whole or (each.namespace or "public").lower() == name for each in db.relations.values()):
        raise Refusal(f"dropping {name} after creating tables in it is not supported")


@_on(rf"(create|alter) sequence (?:if (?:not )?exists )?{_NAME}(?!.* owne[dr] )(.*)")
def _define_sequence(db: Database, match: Match) -> None:
    if match[1].lower() == "create":
        db.sequences[db.key(match[2])] = Sequence()
    _sequence_options(db.sequence(match[2]), match[3], match[1].lower() == "create")


@_on(rf"{_ALTER} alter (?:column )?{_NAME} add generated .*? as identity(?:\s*\(\s*sequence name {_NAME})?(.*)")
def _add_identity(db: Database, match: Match) -> None:
    sequence = db.table(match[1]).column(match[2].strip('"')).default = Sequence()
    db.sequences[db.key(match[3] or f"{match[1]}_{match[2]}_seq")] = sequence
    _sequence_options(sequence, match[4], True)


def _sequence_options(sequence: Sequence, text: str, new: bool) -> None:
    options = dict(re.findall(r"(start|restart|increment|minvalue)(?:\s+with|\s+by)?[\s=]+(-?\d+)", text.lower()))
    sequence.step = int(options.get("increment", sequence.step))
    sequence.start = int(options.get("start", options.get("minvalue", sequence.start)))
    if new or "restart" in text.lower():
        sequence.next = int(options.get("restart", sequence.start))


@_on(r"select (?:pg_catalog\.)?setval\s*\(")
def _setval(db: Database, match: Match) -> None:
    (call,) = (
        each for each in parse(match.string, db.dialect).find_all(exp.Anonymous) if each.name.lower() == "setval"
    )
    name, value, *called = call.expressions
    parts = [each.name for each in name.find_all(exp.Literal)]  # one name, or pg_get_serial_sequence's two
    sequence = db.sequence(parts[0] if len(parts) == 1 else "_".join([*parts, "seq"]).replace('"', ""))
    query = exp.select(value)
    query.set("from_", call.parent_select and call.parent_select.args.get("from_"))
    for (number,) in db.query(query):
        if isinstance(number, Decimal):
            sequence.next = int(number) + (0 if called == [exp.false()] else sequence.step)


@_on(rf"create type {_NAME} as (enum\s*\(.*)", rf"create domain {_NAME} (?:as )?(.*?)(?: (?:constraint|check)\b.*)?$")
def _define_type(db: Database, match: Match) -> None:
    column = parse(f"CREATE TABLE t (c {match[2]})", db.dialect).find(exp.ColumnDef)
    if not column or not column.kind or column.find(exp.DefaultColumnConstraint):
        raise unsupported(match.string)
    db.types[db.key(match[1])] = column.kind


@_on(rf"drop (?:type|domain) (?:if exists )?{_NAME} cascade")
def _drop_type(db: Database, match: Match) -> None:
    if db.key(match[1]) in db.types:
        raise unsupported(match.string)


@_on(rf"alter type {_NAME} add value (?:if not exists )?'([^']*)'")
def _extend_enum(db: Database, match: Match) -> None:
    if declared := db.types.get(db.key(match[1])):
        declared.append("expressions", exp.Literal.string(match[2]))


@_on(rf"{_CREATE}trigger (?:if not exists )?{_NAME} (.*?) on {_NAME}", rf"{_CREATE}rule {_NAME} as on (\w+) to {_NAME}")
def _define_trigger(db: Database, match: Match) -> None:
    if match[2].lower() == "select":
        raise unsupported(match.string)
    db.table(match[3]).triggers[match[1].strip('`"')] = match[2].lower()


@_on(rf"drop (?:trigger|rule|index) (?:if exists )?{_NAME}(?: on {_NAME})?")
def _drop_trigger_or_index(db: Database, match: Match) -> None:
    name = match[1].split(".")[-1].strip('`"')
    for key, table in db.relations.items():
        if not match[2] or db.key(match[2]) == key:
            table.triggers.pop(name, None)
            definitions.drop_constraint(table, name)


@_on(
    rf"{_CREATE}(materialized )?view (?:if not exists )?{_NAME}\s*(?:\((.*?)\))?\s*(?:with\s*\(.*?\)\s*)?\bas\b(.*?)"
    r"(?: with (?:no )?data| with (?:\w+ )?check option)?$"
)
def _define_view(db: Database, match: Match) -> None:
    view = db.named(match[2])
    view.view, view.search_path = match[4], db.search_path
    view.view_columns = [name.strip('`" \r\n') for name in match[3].split(",")] if match[3] else []
    if match[1]:
        view.notices.add("This materialized view is computed from the final data, not as of its last refresh.")
    if db.relations.get(view.full_name.lower(), view).view is None:
        raise Refusal(f"table {view.full_name} exists already")
    db.relations[view.full_name.lower()] = view


@_on(rf"{_ALTER} attach partition {_NAME}")
def _attach_partition(db: Database, match: Match) -> None:
    db.table(match[1]).partitions.append(db.table(match[2]))


@_on(rf"rename table {_NAME} to {_NAME}$")
def _rename(db: Database, match: Match) -> None:
    alterations.rename(db, db.table(match[1]), db.named(match[2]).name)


@_on(
    r"(set|reset|lock|unlock|grant|revoke|comment|analyze|vacuum|reindex|cluster|flush|optimize|show|describe|desc)\b",
    r"(savepoint|release|refresh materialized|security label|select (pg_catalog\.)?set_config)\b",
    r"\\(restrict|unrestrict|echo|timing|pset|x|d\w*|set on_error_stop)\b",
    rf"({_CREATE}|drop )(database|schema|(fulltext |spatial )?index|extension|type|domain|function|procedure|aggregate"
    r"|event|user|role|policy|publication|statistics|collation|operator|cast|text search|sequence)\b",
    r"alter (database|default privileges|role|user|index|function|procedure|publication|text search)\b",
    r"alter [^,;']* owne(r to|d by) \S+$",
    rf"{_ALTER} ((enable|disable|force) (keys|row level security|trigger \S+)|replica identity \w+|cluster on \S+"
    r"|alter column \S+ set (statistics|storage|compression) \S+|validate constraint \S+)$",
)
def _skip(db: Database, match: Match) -> None:
    """These cannot change the data."""
