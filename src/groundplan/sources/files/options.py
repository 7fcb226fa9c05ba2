"""The settings that settle an ambiguous file."""

from typing import Literal

from pydantic import Field, field_validator

from groundplan.core.errors import SourceError
from groundplan.core.model import Model


class ReadOptions(Model):
    """Set at `sources.<source>.tables.<table>.read`. Whatever is left out is worked out from the file."""

    encoding: str | None = None
    """A Python codec name, such as `cp1250`."""
    delimiter: str | None = Field(default=None, pattern=r'^[^"\r\n]$')
    """The character between cells."""
    quoted: bool | None = None
    """False if double quotes are ordinary characters, which never wrap a cell. True if none of them is a stray."""
    header_row: int | None = Field(default=None, ge=0)
    """The line that holds the column names, counted from 1; 0 if there is none."""
    range: str | None = Field(default=None, pattern=r"^[A-Za-z]{1,3}\d{0,7}:[A-Za-z]{1,3}\d{0,7}$")
    """The cells of a sheet that hold the table, such as B3:F40."""
    ragged_rows: Literal["pad", "skip"] | None = None
    """What to do with a row that has more or fewer cells than the header."""
    footnotes: bool | None = None
    """Whether last rows that hold one text each are notes, to be left out."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 03/04/2024."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark."""
    totals_row: bool | None = None
    """Whether the last row is a total, to be left out."""
    text_columns: tuple[str, ...] = ()
    """Columns to keep as text, whatever they look like."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not a known encoding; try utf-8, utf-16 or cp1252") from None
        return name or None

    def refuse(self, what: str, *settings: str) -> None:
        """A setting that is passed over would seem to have worked."""
        for name in (name for name in self.model_dump(exclude_defaults=True) if name in settings):
            raise SourceError(f"read.{name} does not apply to {what}. Remove the setting.")
