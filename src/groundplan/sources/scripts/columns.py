"""Maps a declared type to DuckDB's, and turns a value into the text of what the original column would store."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from uuid import UUID

from sqlglot import exp

from groundplan.sources.scripts.base import Dialect, Refusal, excerpt
from groundplan.sources.scripts.literals import Value, unescape

# By sqlglot's name for the type. Any other is kept as text.
_KINDS = {
    "integer": r"U?(TINY|SMALL|MEDIUM|BIG)?INT|(SMALL|BIG)?SERIAL|YEAR",
    "decimal": r"U?DECIMAL|MONEY",
    "double": r"FLOAT|U?DOUBLE",
    "timestamp": r"DATETIME|TIMESTAMP",
    "blob": r"(VAR)?BINARY|(TINY|MEDIUM|LONG)?BLOB",
    **{kind: kind.upper() for kind in ("boolean", "date", "timestamptz", "time", "interval", "uuid", "enum", "set")},
}
_MYSQL_KINDS = {"TIMESTAMPTZ": "timestamp", "BIT": "bits", "GEOMETRY": "blob"}
_TYPES = {"integer": "BIGINT", "bits": "UBIGINT", "text": "VARCHAR", "enum": "VARCHAR", "set": "VARCHAR"}
_BITS = {"TINY": 8, "SMALL": 16, "MEDIUM": 24, "BIG": 64, "INT": 32}
_BOOLEANS = dict.fromkeys(("1", "t", "true", "y", "yes", "on"), "true")
_BOOLEANS |= dict.fromkeys(("0", "f", "false", "n", "no", "off"), "false")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


@dataclass
class Sequence:
    start: int = 1
    step: int = 1
    gap: bool = False
    """Whether MySQL may have set aside numbers that no row got."""

    def __post_init__(self) -> None:
        self.next = self.start

    def take(self) -> Decimal:
        self.next += self.step
        return Decimal(self.next - self.step)


@dataclass(eq=False)
class Column:
    name: str
    declared: exp.DataType
    dialect: Dialect
    encoding: str = "utf-8"
    default: exp.Expr | Sequence | None = None
    generated: exp.Expr | None = None
    on_update: exp.Expr | None = None
    required: bool = False
    ignores_case: bool = False
    notices: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.source_type = str(getattr(self.declared.this, "name", ""))
        self.kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, self.source_type)), "text")
        if self.dialect == "mysql":
            self.kind = _MYSQL_KINDS.get(self.source_type, self.kind)
        self.parameters = [parameter.name for parameter in self.declared.expressions]
        self.sizes = [19, 2] if self.source_type == "MONEY" else [int(n) for n in self.parameters if n.isdecimal()]
        self.scale = (*self.sizes, 0)[1] if self.sizes else 0
        self.digits = 1
        bits = next((bits for size, bits in _BITS.items() if size in self.source_type), 64)
        self._range = (0, 2**bits) if self.source_type.startswith("U") else (-(2 ** (bits - 1)), 2 ** (bits - 1))
        self._convert: Callable[[Value], str | None] = getattr(self, f"_{self.kind}")

    @property
    def type(self) -> str:
        """The DuckDB type. A decimal's widens to hold what has been stored."""
        if self.kind == "decimal":
            width = max(self.digits + self.scale, min(self.sizes[0], 38) if self.sizes else 38, 18)
            return f"DECIMAL({width}, {self.scale})" if width <= 38 else "DOUBLE"
        return "HUGEINT" if self.digits > 18 else _TYPES.get(self.kind, self.kind.upper())

    def store(self, value: Value) -> str | None:
        if value is None:
            if self.required:
                raise Refusal(f"column {self.name} is NOT NULL but gets no value")
            return None
        try:
            return self._convert(value)
        except (ValueError, ArithmeticError, LookupError) as error:
            declared = self.declared.sql(self.dialect)
            raise Refusal(f"{excerpt(value)} does not fit column {self.name}, of type {declared}") from error

    def _text(self, value: Value) -> str:
        text = value.decode() if isinstance(value, bytes) else f"{value:f}" if type(value) is Decimal else str(value)
        text.encode()  # fails on bytes that were not valid in the script's encoding
        if self.sizes and self.source_type.endswith("CHAR") and len(text) > self.sizes[0]:
            if len(text.rstrip(" ")) > self.sizes[0]:
                raise OverflowError
            text = text[: self.sizes[0]]
        return text.rstrip(" ") if self.source_type in ("CHAR", "NCHAR", "BPCHAR") else text

    def _number(self, value: Value) -> Decimal:
        if isinstance(value, bytes):
            return Decimal(int.from_bytes(value))
        if self.source_type == "MONEY" and re.fullmatch(r"-?\$?\d{1,3}(,\d{3})*(\.\d\d)?", str(value)):
            value = re.sub(r"[$,]", "", str(value))
        return Decimal(f"{value:.15g}" if isinstance(value, float) else str(value))

    def _integer(self, value: Value) -> str:
        number = self._number(value)
        if not self._range[0] <= number < self._range[1]:
            raise OverflowError
        whole = int(number.to_integral_value(ROUND_HALF_UP))
        if isinstance(value, float) and whole != round(value):
            raise Refusal(f"{value} may round either way in column {self.name}. Use ROUND or FLOOR")
        if not -(2**63) <= whole < 2**63:
            self.digits = 20
        if self.source_type == "YEAR" and 0 < whole < 100:
            whole += 2000 if whole < 70 else 1900
        return str(whole)

    def _bits(self, value: Value) -> str:
        return str(int(self._number(bytes.fromhex(self._blob(value)) if isinstance(value, str) else value)))

    def _decimal(self, value: Value) -> str:
        number = self._number(value)
        if not number.is_finite() or abs(number.adjusted()) > 300:
            self.digits, text = 39, str(float(number))
        else:
            if self.sizes:
                number = _EXACT.quantize(number, Decimal(1).scaleb(-(*self.sizes, 0)[1]))
                if number and number.adjusted() >= self.sizes[0] - (*self.sizes, 0)[1]:
                    raise OverflowError
            text = f"{_EXACT.normalize(number):f}"
            self.digits = max(self.digits, number.adjusted() + 1)
            self.scale = max(self.scale, len(text.partition(".")[2]))
        if self.digits + self.scale > 38:
            self.notices.add("does not fit 38 decimal digits, so it is loaded as floating point")
        return text

    def _double(self, value: Value) -> str:
        number = value if isinstance(value, float) else float(self._number(value))
        return repr(round(number, self.sizes[1]) if len(self.sizes) == 2 else number)

    def _boolean(self, value: Value) -> str:
        return _BOOLEANS[str(value).strip().lower()]

    def _blob(self, value: Value) -> str:
        if isinstance(value, str) and self.dialect == "postgres":
            value = bytes.fromhex(value[2:]) if value.startswith("\\x") else unescape(value.encode())
        data = value if isinstance(value, bytes) else str(value).encode(self.encoding, "surrogateescape")
        return data.ljust(self.sizes[0] if self.source_type == "BINARY" and self.sizes else 0, b"\0").hex()

    def _date(self, value: Value) -> str | None:
        text = str(value).strip()
        if text in ("infinity", "-infinity"):
            return text
        if self.dialect == "mysql" and re.match(r"0000-|\d{4}-00|\d{4}-\d\d-00", text):
            self.notices.add("has zero dates such as 0000-00-00, which are loaded as NULL")
            return None
        # Only year-first dates are read: what 01/02/03 means depends on the server's settings.
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            padded = re.sub(r"(?<=[-/ :])(?=\d\b)", "0", text)
            moment = datetime.fromisoformat(padded.replace("/", "-").replace(" UTC", "Z"))
        if self.kind == "date":
            return str(moment.date())
        if moment.microsecond % 10 ** (6 - min(self.sizes[0] if self.sizes else 6 * (self.dialect != "mysql"), 6)):
            raise Refusal(f"{excerpt(value)} is more precise than column {self.name}, and servers round differently")
        if self.kind == "timestamp":
            return str(moment.replace(tzinfo=None))
        if not moment.tzinfo:
            self.notices.add("has times without an offset, which are read as UTC")
        return str(moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC))

    _timestamp = _timestamptz = _date

    def _time(self, value: Value) -> str:
        if not (match := re.fullmatch(r"(-?\d+):[0-5]\d(:[0-5]\d(\.\d+)?)?", str(value))):
            raise ValueError
        if self.dialect == "mysql" and (match[1].startswith("-") or int(match[1]) > 23):
            self.kind = "interval"  # MySQL's TIME doubles as a duration
        return match[0] if match[2] else f"{match[0]}:00"

    def _interval(self, value: Value) -> str:
        return str(value).replace("+", "")

    def _uuid(self, value: Value) -> str:
        return str(UUID(str(value)))

    def _enum(self, value: Value) -> str:
        members = ["", *(member.name for member in self.declared.expressions)]
        if isinstance(value, Decimal):
            return members[int(value)]
        return str(value) if value in members else {member.lower(): member for member in members}[str(value).lower()]

    def _set(self, value: Value) -> str:
        chosen = {self._enum(member) for member in str(value).split(",")}
        return ",".join(member for member in self.parameters if member in chosen)
