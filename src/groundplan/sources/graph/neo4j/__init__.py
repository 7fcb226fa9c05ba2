"""A Neo4j server, as the door sees it. Only its workers import the driver."""

import secrets
import time
from datetime import timedelta
from typing import Any

from groundplan.core.catalog import Catalog
from groundplan.core.errors import ConfigError, LimitError, SourceError, Unavailable
from groundplan.core.events import Emit, Progress
from groundplan.core.limits import Budget
from groundplan.core.protocols import Database, Statement
from groundplan.core.result import Result
from groundplan.sources.address import Address
from groundplan.sources.pool import WorkerPool
from groundplan.sources.settings import SourceSettings

_SCHEMES = tuple(f"{routing}{security}" for routing in ("neo4j", "bolt") for security in ("", "+s", "+ssc"))
_PATIENCE = 10  # seconds, to connect and ask something small
_DESCRIBING = 15  # seconds, at least


def open_neo4j(name: str, address: Address, settings: SourceSettings, pool: WorkerPool) -> Database:
    url = address.url
    if url.drivername.lower() not in _SCHEMES:
        raise ConfigError(f"The URL of {name} must begin with one of {', '.join(_SCHEMES)}.")
    if not url.host:  # the driver would try this machine
        raise ConfigError(f"The URL of {name} names no host. Write neo4j://user:password@host:port/database.")
    if others := [key for key in url.query if address.backend == "bolt" or key not in ("policy", "region")]:
        raise ConfigError(
            f"The URL of {name} cannot have the parameter {others[0]}. Write neo4j://user:password@host:port/database, "
            "with neo4j+s for TLS. Only a neo4j URL takes parameters: a routing `policy` or `region`."
        )
    return Neo4jDatabase(name, address, settings.profile_age, pool)


class Neo4jDatabase:
    dialect = "neo4j"

    def __init__(self, name: str, address: Address, profile_age: timedelta | None, pool: WorkerPool) -> None:
        self._name, self._address, self._profile_age, self._pool = name, address, profile_age, pool
        self._version = ""
        self._catalog: tuple[str, Catalog] | None = None

    def version(self, budget: Budget) -> str:
        """Neo4j does not tell a reader whether its data has changed, so without a `profile_age` it always may have."""
        names = self._names(budget)
        period = self._profile_age and str(int(time.time() / self._profile_age.total_seconds()))
        self._version = version = f"{self._address.identity}-{names}-{period or secrets.token_hex(8)}"
        return version

    def data_version(self) -> None:
        return None

    def modified(self) -> None:
        return None

    def catalog(self, budget: Budget, emit: Emit) -> Catalog:
        version, known = self._version, self._catalog
        if known is None or known[0] != version:
            emit(Progress(message=f"Reading the schema of {self._name}"))
            seconds = max(budget.seconds, _DESCRIBING)
            try:
                self._catalog = known = version, self._call("describe", Budget(0, seconds, budget.cancel))
            except LimitError:
                self._names(budget)
                raise SourceError(
                    f"The schema of {self._name} could not be read in {seconds:.3g} seconds and the server's memory: "
                    "that takes a pass over the whole graph. Raise limits.seconds, and set the source's profile_age."
                ) from None
        return known[1]

    def execute(self, statement: Statement, budget: Budget) -> Result:
        request = {"query": statement.sql, "parameters": statement.parameters, "rows": budget.rows}
        try:
            result: Result = self._call("execute", budget, **request)
        except LimitError:
            self._names(budget)  # a server that hangs is no query's fault
            raise
        return result

    def _names(self, budget: Budget) -> str:
        try:
            return str(self._call("names", Budget(0, _PATIENCE, budget.cancel)))
        except LimitError:
            raise Unavailable(f"The source {self._name} gave no answer in {_PATIENCE} seconds.") from None

    def _call(self, function: str, budget: Budget, **arguments: Any) -> Any:
        server = {"name": self._name, "url": self._address.url, "secrets": self._address.secrets, "home": ""}
        return self._pool.call("neo4j", function, budget, server=server, seconds=budget.seconds, **arguments)
