"""What the organisation means by its tables and columns: the semantic layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator, model_validator

from groundplan.core.joins import Join
from groundplan.core.model import Model, OneOrMany


def _as_written(given: Any) -> Any:
    """YAML reads 2024, true and 2024-01-31 as other things than text."""
    if isinstance(given, list | tuple):
        return [_as_written(each) for each in given]
    return str(given).lower() if isinstance(given, bool | int | float | date) else given


Words = Annotated[OneOrMany, BeforeValidator(_as_written)]


class Described(Model):
    description: str | None = None
    synonyms: Words = ()


class Definition(Described):
    """A named metric or filter."""

    sql: str = Field(pattern=r"\S")
    """An aggregate for a metric and a condition for a filter, over one table's columns, in its source's dialect."""

    @model_validator(mode="before")
    @classmethod
    def _sql_alone(cls, given: Any) -> Any:
        return {"sql": given} if isinstance(given, str) else given

    @property
    def in_words(self) -> str:
        """As `Plan.definitions` holds it."""
        return f"{self.sql} ({self.description.strip()})" if self.description else self.sql


class ColumnMeaning(Described):
    values: dict[str, Words] = {}
    """For a stored value, what people call it."""

    @model_validator(mode="before")
    @classmethod
    def _description_alone(cls, given: Any) -> Any:
        return {"description": given} if isinstance(given, str) else given

    @field_validator("values", mode="before")
    @classmethod
    def _keys_as_text(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise ValueError("write each as `stored value: what people call it`")
        if not {None, "null", "~"}.isdisjoint(given):
            raise ValueError("null is no stored value. To name the rows that have none, write a filter with IS NULL")
        return {_as_written(value): names for value, names in given.items()}


class Meaning(Described):
    """Of one table. In a catalog it names only what the reader may see, spelt as the source spells it."""

    label: Words = ()
    """The columns by which people know a row."""
    date: str | None = None
    """The column that a period such as "in 2024" is about."""
    columns: dict[str, ColumnMeaning] = {}
    metrics: dict[str, Definition] = {}
    filters: dict[str, Definition] = {}


@dataclass(frozen=True)
class Imported:
    """What another tool says of its tables, each named `schema.table`. The source may lack any of them."""

    tables: Mapping[str, Meaning]
    joins: tuple[Join, ...]
