"""Tables and columns as the rules see them: what each holds, going by its name and its profile."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Literal

from groundplan.core.catalog import Catalog, ColumnProfile, Profile, Scalar, Table
from groundplan.core.meaning import ColumnMeaning
from groundplan.planning.rules.english import among, listed, read, singular
from groundplan.planning.rules.english.names import senses, senses_of, words_of
from groundplan.planning.rules.english.periods import MONTH_NAMES, period_in

Kind = Literal["number", "text", "key", "date", "flag", "other"]
_NUMERAL = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d+)?")
_AMOUNT = re.compile(r"[-~<>$€£]?\d[\d.,]* ?(?:[a-z]{1,5}|[KM%+])?")


@dataclass(eq=False, repr=False)
class Field:
    entity: "Entity"
    name: str
    words: tuple[str, ...]
    profile: ColumnProfile
    values: Sequence[Scalar] = ()
    """All of them, for text that has few enough."""
    parts: "tuple[Field, Field] | None" = None
    """For a month that is no column of its own, those of its year and of its name or number."""

    def __repr__(self) -> str:
        return f"{self.entity.name}.{self.name}"

    @cached_property
    def senses(self) -> frozenset[str]:
        return senses_of(self.words)

    @property
    def meaning(self) -> ColumnMeaning:
        return self.entity.table.meaning.columns.get(self.name, ColumnMeaning())

    @property
    def masked(self) -> bool:
        return not self.parts and self.entity.table.column(self.name).masked

    @property
    def unique(self) -> bool:
        return self.profile.distinct == self.entity.rows > 0

    @property
    def head(self) -> frozenset[str]:
        """The senses of its last word, but for one such as "name"."""
        return senses_of([word for word in self.words if not among("handles", senses(word))][-1:])

    @property
    def identifies(self) -> bool:
        """Whether it stands for its row, as a key or a name does."""
        entity = self.entity
        is_a_name = self in entity.labels and (self.unique or len(entity.labels) > 1 or bool(entity.children))
        return self is entity.key or is_a_name or (self.unique and self.kind == "key")

    @property
    def is_recursive(self) -> bool:
        """Whether it refers to another row of its own table."""
        table = self.entity.table
        is_declared = any(self.name in key.columns and key.table == table.name for key in table.foreign_keys)
        is_joined = any(self in edge.columns for edge in self.entity.parents)
        return is_declared or (
            self.kind == "key" and not is_joined and not self.unique and among("superiors", self.senses)
        )

    @cached_property
    def kind(self) -> Kind:
        table, stored = self.entity.table, self.profile.kind
        if self.masked or stored == "other":
            return "other"
        if self.grain:
            return "date"
        if (self.name,) == table.key or any(self.name in key.columns for key in table.foreign_keys):
            return "key"
        is_a_count = self.words[-1:] in (("num",), ("number",)) and self.profile.low == 0 and not self.unique
        if self.words and among("identifiers", senses(self.words[-1])) and not is_a_count:
            return "key"
        if self.months:
            return "text"
        if self.truth:
            return "flag"
        return "number" if stored == "number" or self.is_numeral else "text"

    @cached_property
    def grain(self) -> str | None:
        """For a column that places a row in time, how finely."""
        ends = [str(self.profile.low), str(self.profile.high)]
        if self.profile.kind == "date":
            return "day"
        if all(re.fullmatch(r"(19|20)\d\d-(0[1-9]|1[0-2])", end) for end in ends):
            return "month"
        is_named = "year" in self.senses or any(word.endswith("ed") or word == "built" for word in self.words)
        return "year" if is_named and all(re.fullmatch(r"(1\d|2[01])\d\d(\.0)?", end) for end in ends) else None

    @cached_property
    def span(self) -> tuple[date, date] | None:
        """The first and the last day that a column of dates covers."""
        ends = [
            period_in([str(end)[:10].removesuffix(".0")], date.min) for end in (self.profile.low, self.profile.high)
        ]
        first, last = ends
        return (first.start, last.end - timedelta(1)) if first and last and first.start and last.end else None

    @cached_property
    def months(self) -> dict[Scalar, int]:
        """For a column of months with no year, the number of each."""
        if self.words != ("month",):
            return {}
        if self.profile.kind == "number" and {self.profile.low, self.profile.high} <= set(range(1, 13)):
            return {number: number for number in range(1, 13)}
        named = {value: MONTH_NAMES.get(str(value).lower(), 0) for value in self.values}
        return named if all(named.values()) else {}

    @cached_property
    def truth(self) -> tuple[Scalar, Scalar] | None:
        """For a column of yes and no, how it stores the two."""
        if self.profile.kind == "boolean":
            return True, False
        ends = {self.profile.low, self.profile.high}
        if self.profile.distinct > 2 or among("additive", self.senses - {"refund", "stock"}):
            return None
        if self.profile.kind == "number":
            return (1, 0) if ends <= {0, 1} and (len(ends) == 2 or among("silent", self.words)) else None
        yes, no = ([e for e in ends if str(e).lower() in read("columns")[s]["words"].split()] for s in ("yes", "no"))
        return (yes[0], no[0]) if yes and no else None

    @cached_property
    def is_numeral(self) -> bool:
        """Whether it holds plain numbers as text, and otherwise only words that stand for none."""
        known = [str(value) for value in self.values if str(value).strip().lower() not in listed("blanks") | {""}]
        is_whole = self.profile.kind == "text" and len(self.values) == self.profile.distinct
        return is_whole and bool(known) and all(map(_NUMERAL.fullmatch, known))

    @property
    def strays(self) -> list[Scalar]:
        """In text that is mostly numbers, the values that keep it from being read as such."""
        others = [value for value in self.values if not _NUMERAL.fullmatch(str(value))]
        with_digits = sum(any(map(str.isdigit, str(value))) for value in self.values)
        return others if with_digits > len(self.values) / 2 or self.has_amounts else []

    @property
    def has_amounts(self) -> bool:
        """Whether a fair part of its text is amounts, such as 20 or 1.5k, rather than names or codes."""
        texts = list(map(str, self.values))
        amounts = [text for text in texts if _AMOUNT.fullmatch(text)]
        return bool(amounts) and 3 * len(amounts) >= len(texts) and not any(re.match(r"0\d", e) for e in amounts)

    @property
    def is_a_fraction(self) -> bool:
        low, high = self.profile.low, self.profile.high
        return isinstance(low, int | float) and isinstance(high, int | float) and 0 <= low <= high <= 1

    @property
    def additive(self) -> bool:
        if self.kind != "number" or not self.words or among("levels", self.senses):
            return False
        is_for_one = self.senses & {"unit", "each"} and self.senses & {"cost", "value", "amount"}
        is_counted = not {"number", "num", "no", "n"}.isdisjoint((self.words[0], self.words[-1]))
        is_plural = singular(self.words[-1]) != self.words[-1] and not self.senses & {"day", "month", "week"}
        return (among("additive", self.senses) or is_counted or is_plural) and not is_for_one

    @property
    def own_words(self) -> list[frozenset[str]]:
        """The senses of those of its words that do not just repeat its table's name."""
        said = (senses(word) for word in self.words if word not in listed("silent"))
        table = self.entity.senses | {word.removesuffix("ment") for word in self.entity.senses}
        return [word for word in said if word.isdisjoint(table)]


@dataclass(frozen=True)
class Edge:
    """Each row of the child belongs to at most one row of the parent."""

    columns: tuple[Field, ...]
    references: tuple[Field, ...]

    @property
    def child(self) -> "Entity":
        return self.columns[0].entity

    @property
    def parent(self) -> "Entity":
        return self.references[0].entity


@dataclass(eq=False, repr=False)
class Entity:
    table: Table
    words: tuple[str, ...]
    rows: int
    fields: list[Field] = field(default_factory=list)
    parents: list[Edge] = field(default_factory=list)
    children: list[Edge] = field(default_factory=list)
    is_shadow: bool = False
    """Whether it is named as a copy or the past of another table, or is stated to be its archive."""
    is_alone: bool = False
    """Whether its source has no other table, but for sheets of notes."""

    @classmethod
    def of(cls, table: Table, profile: Profile, known: Collection[str], catalog: Catalog) -> "Entity":
        others = [each.bare_name for each in catalog.tables]
        words = words_of(re.sub(r"(?i)(?<=.)[ _]sheet ?\d+$", "", table.bare_name), known)
        if len(others) > 1 and words[1:] and all(words_of(other, known)[:1] == words[:1] for other in others):
            is_prefix = all(words_of(other, known)[1:] for other in others)  # as a workbook's name is to its sheets
            words = words[is_prefix:]
        stem = tuple(takewhile(lambda word: word not in listed("shadows"), words))
        is_shadow = stem != words and any(words_of(other, known) == stem for other in others)
        is_a_log = stem != words and stem and not is_shadow  # such as TXN_HST, where there is no TXN
        entity = cls(table, tuple(dict.fromkeys(stem if is_a_log and len(stem[0]) < 5 else words)), profile.rows)
        entity.is_shadow = is_shadow or any(table.name in (each.conventions.archive or ()) for each in catalog.tables)
        entity.is_alone = all(each.name == table.name or len(each.columns) == 1 for each in catalog.tables)
        entity.fields = [Field(entity, name, words_of(name, known), seen) for name, seen in profile.columns.items()]
        return entity

    def __repr__(self) -> str:
        return self.name

    def __getitem__(self, name: str) -> Field:
        return next(each for each in self.fields if each.name.lower() == name.lower())

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def entity(self) -> "Entity":
        return self

    @cached_property
    def senses(self) -> frozenset[str]:
        return senses_of(word for word in self.words if word not in listed("silent"))

    @cached_property
    def key(self) -> Field | None:
        keys = [*([self[self.table.key[0]]] if len(self.table.key) == 1 else [])]
        keys += [edge.references[0] for edge in self.children if len(edge.references) == 1]
        keys += [each for each in self.fields[:1] if each.kind == "key"]
        return next((each for each in (*keys, *self.labels) if each.unique and not each.masked), None)

    @cached_property
    def labels(self) -> tuple[Field, ...]:
        """The columns by which people know a row."""
        if self.table.meaning.label:
            return tuple(self[name] for name in self.table.meaning.label)
        texts = [each for each in self.fields if each.profile.kind == "text"]
        names = [each for each in texts if among("labels", each.senses) or among("family_names", each.words[-1:])]
        for word in ("name", "title", "label"):
            plain = [each for each in names if each.own_words and all(w & {word, "full"} for w in each.own_words)]
            plain = [e for e in plain if not (among("given_names", e.senses) or among("family_names", e.senses))]
            if plain and (word == "name" or not any(among("family_names", each.senses) for each in names)):
                return (plain[0],)
        given, family = ([e for e in names if among(part, e.senses)] for part in ("given_names", "family_names"))
        if given and family:
            return given[0], family[0]
        namesakes = [each for each in texts if not each.own_words]
        described = [e for e in texts if e.unique and all(w & {"description", "detail"} for w in e.own_words)]
        others = [each for each in texts if each.unique and each.words[-1:] and each.words[-1].endswith("name")]
        return tuple([*namesakes, *(each for each in names if each.unique), *others, *described][:1])

    @property
    def handles(self) -> tuple[Field, ...]:
        """What tells a reader which row is meant: its label, with its key if two rows have the same."""
        is_enough = any(each.unique for each in self.labels) or len(self.labels) > 1
        is_enough &= not (self.key and self.key.profile.kind == "text")  # people use such a code too
        others = [e for e in self.fields if not self.labels and e.unique and e.profile.kind == "text"][:1]
        return tuple(dict.fromkeys([*self.labels, *([self.key] if self.key and not is_enough else []), *others]))

    @cached_property
    def dates(self) -> list[Field]:
        found = [each for each in self.fields if each.kind == "date"]
        months = [each for each in self.fields if each.months]
        if len(found) == len(months) == 1 and found[0].grain == "year" and not found[0].own_words[1:]:
            (year,), (month,) = found, months
            span = {
                "kind": "text",
                "low": f"{str(year.profile.low)[:4]}-01",
                "high": f"{str(year.profile.high)[:4]}-12",
            }
            profile = year.profile.model_copy(update=span | {"nulls": year.profile.nulls + month.profile.nulls})
            found.append(Field(self, f"{year.name} and {month.name}", ("month",), profile, parts=(year, month)))
        return sorted(found, key=lambda each: ("day", "month", "year").index(each.grain or ""))

    @cached_property
    def date(self) -> Field | None:
        """When a row happened: what a period is about if the question does not say."""
        if self.table.meaning.date:
            return self[self.table.meaning.date]
        if among("lasting", senses_of(self.words[-1:])):
            return None
        when = {"date", "time", "timestamp", "datetime", "day", "month", "year", "period"}
        usual = [each for each in self.dates if not any(among("other_dates", word) for word in each.own_words)]
        for found in (
            [each for each in self.dates if all(word & when for word in each.own_words)],
            [each for each in usual if among("sale_tables", each.senses)],
            [each for each in usual if among("opening_dates", each.senses) and each.words[-1] != "out"],
            usual if len(self.dates) == 1 else [],
        ):
            if finest := [each for each in found if each.grain == found[0].grain]:
                return finest[0] if len(finest) == 1 else None
        return None

    def numbers(self, named: str) -> list[Field]:
        """Its columns of figures that have a word from one of the lists in columns.toml."""
        return [each for each in self.fields if each.kind == "number" and among(named, each.senses)]

    @property
    def quantity(self) -> Field | None:
        """How many of something a row is about: a quantity, or the tickets that a price per ticket is for."""
        units = senses_of(each.words[-1] for each in self.numbers("prices") if "per" in each.words[:-1])
        found = [e for e in self.fields if e.additive and (among("quantities", e.senses) or e.senses & units)]
        return found[0] if len(found) == 1 else None
