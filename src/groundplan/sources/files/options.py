"""The settings that settle an ambiguous file."""

from typing import Literal

from pydantic import Field, field_validator

from groundplan.core.model import Model


class ReadOptions(Model):
    """Set at `sources.<source>.tables.<table>.read`. Whatever is left out is worked out from the file."""

    encoding: str | None = None
    """A Python codec name, such as `cp1250`."""
    delimiter: str | None = Field(default=None, pattern=r'^[^"\r\n]$')
    """The character between cells."""
    quoted: bool = True
    """False if double quotes are ordinary characters, which never wrap a cell."""
    header_row: int | None = Field(default=None, ge=0)
    """The line that holds the column names, counted from 1; 0 if there is none."""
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
