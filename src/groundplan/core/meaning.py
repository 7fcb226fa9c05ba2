"""What the organisation means by its tables and columns: the semantic layer."""

from groundplan.core.model import Model, OneOrMany


class Described(Model):
    description: str | None = None
    synonyms: OneOrMany = ()


class Definition(Described):
    """A named metric or filter."""

    sql: str
    """An aggregate for a metric and a condition for a filter, over one table's columns, in its source's dialect."""


class ColumnMeaning(Described):
    values: dict[str, OneOrMany] = {}
    """For a stored value, what people call it."""


class Meaning(Described):
    """Of one table. In a catalog it names only what the reader may see, spelt as the source spells it."""

    label: OneOrMany = ()
    """The columns by which people know a row."""
    date: str | None = None
    """The column that a period such as "in 2024" is about."""
    columns: dict[str, ColumnMeaning] = {}
    metrics: dict[str, Definition] = {}
    filters: dict[str, Definition] = {}
