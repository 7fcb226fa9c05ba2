"""How the stages reach sources, models and the store. Only the workspace knows what stands behind these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Protocol

from groundplan.core.catalog import Catalog, Profile, Scalar, Table
from groundplan.core.events import Emit
from groundplan.core.limits import Budget
from groundplan.core.result import Result

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Statement:
    """A query that has passed the guard and the policy, ready for its engine."""

    sql: str
    parameters: Mapping[str, Any]
    tables: frozenset[str]
    """What it may read, for engines that can enforce that a second time."""


class Database(Protocol):
    """A source with no policy applied. Only the door holds one."""

    @property
    def dialect(self) -> str: ...

    def version(self) -> str:
        """Changes whenever the data may have."""

    def modified(self) -> datetime | None:
        """When it last changed, if that is known."""

    def catalog(self, budget: Budget, emit: Emit) -> Catalog: ...

    def execute(self, statement: Statement, budget: Budget) -> Result: ...


class Calculator(Protocol):
    """Runs DuckDB SQL over rows that the caller already holds."""

    def execute(self, statement: Statement, tables: Mapping[str, Result], budget: Budget) -> Result: ...


class Tables(Protocol):
    """What a query runs on: a source, or the results of earlier steps."""

    @property
    def dialect(self) -> str: ...

    def catalog(self) -> Catalog: ...

    def query(self, query: str, values: Mapping[str, Any] | None = None, seconds: float | None = None) -> Result: ...

    def fact(self, query: str, seconds: float | None = None) -> list[list[Any]]:
        """The rows of a query about the data alone, as JSON values. They are kept until the data changes."""

    def profile(self, table: Table, seconds: float | None = None, only: str | None = None) -> Profile:
        """With `only`, columns other than that one may be left out."""


class SourceView(Tables, Protocol):
    """A source as one caller may see it."""

    @property
    def name(self) -> str: ...

    @property
    def max_age(self) -> timedelta | None: ...

    def modified(self) -> datetime | None: ...

    def approve(self, query: str) -> None:
        """Raise what `query` would raise from the guard and the policy, without running it."""

    def common_values(self, table: Table, column: str) -> list[Scalar]:
        """The most frequent first. Rare ones may be left out."""


class Door(Protocol):
    """The one way to the data, already scoped to the caller."""

    @property
    def names(self) -> list[str]: ...

    def source(self, name: str | None) -> SourceView:
        """The named source or, with no name, the only one."""

    def compute(
        self, query: str, tables: Mapping[str, Result], values: Mapping[str, Any], seconds: float | None = None
    ) -> Result: ...

    def cancel(self) -> None:
        """Stop every query that is running through this door."""


class Embedder(Protocol):
    def load(self, emit: Emit) -> bool:
        """Get ready. If that cannot be done, emit a notice and return False."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit vector for each text."""


class Cache(Protocol):
    def get(self, key: str, version: str) -> str | None: ...

    def put(self, key: str, version: str, value: str) -> None: ...
