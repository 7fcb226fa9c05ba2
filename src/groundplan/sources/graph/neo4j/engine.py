"""Neo4j, inside a worker: a transaction that may only read, has a deadline and is never committed."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from ssl import SSLCertVerificationError
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from sqlalchemy import URL

from groundplan.core.catalog import Catalog
from groundplan.core.errors import Denied, LimitError, QueryError, RunError, SourceError, Unavailable
from groundplan.core.provenance import digest_of
from groundplan.core.result import Result
from groundplan.sources.graph.neo4j import schema
from groundplan.sources.sql.connections import CONNECT_SECONDS, Server, said, with_parameters
from groundplan.sources.worker import out_of_time

if TYPE_CHECKING:
    import neo4j

_drivers: dict[URL, "neo4j.Driver"] = {}


def names(server: Server, seconds: float) -> str:
    """A digest of the labels, types and property names in use. Unlike the schema, they cost no pass over the graph."""
    with _transaction(server, seconds) as transaction:
        return digest_of(repr([sorted(transaction.run(query).value()) for query in schema.NAMES]))


def describe(server: Server, seconds: float) -> Catalog:
    with _transaction(server, seconds) as transaction:
        nodes, types, ends = (transaction.run(query).values() for query in (schema.NODES, schema.TYPES, schema.ENDS))
    return schema.catalog_of(nodes, types, ends)


def execute(server: Server, seconds: float, query: str, parameters: Mapping[str, Any], rows: int) -> Result:
    short = {name: f"p{at}" for at, name in enumerate(dict.fromkeys(query.split("\0")[1::2]))}
    with _transaction(server, seconds, fetch_size=rows + 1) as transaction:
        from groundplan.sources.graph.neo4j import values

        bound = {ours: values.bound(parameters[name]) for name, ours in short.items()}
        found = transaction.run(with_parameters(query, lambda name: f"${short[name]}"), bound)
        return values.result_of(found.keys(), found.fetch(rows + 1), rows)


@contextmanager
def _transaction(server: Server, seconds: float, fetch_size: int = 1000) -> Iterator["neo4j.Transaction"]:
    """An explicit one, which the driver never tries again."""
    try:
        import neo4j
        from neo4j.exceptions import GqlError
    except ImportError:
        raise SourceError(f"The source {server['name']} needs the extra `neo4j`: pip install '.[neo4j]'.") from None
    try:
        with (
            _driver(server["url"]).session(
                database=server["url"].database or None,
                default_access_mode=neo4j.READ_ACCESS,
                fetch_size=fetch_size,
                # Before the worker is killed, so that a silent server is not taken for a slow query.
                connection_acquisition_timeout=min(CONNECT_SECONDS, seconds + 1),
            ) as session,
            closing(session.begin_transaction({"app": "groundplan"}, max(seconds, 0.001))) as transaction,
        ):
            yield transaction
    except (GqlError, OSError) as error:
        raise _explained(server, error, seconds) from None


def _driver(url: URL) -> "neo4j.Driver":
    import neo4j

    if url not in _drivers:
        host = f"[{url.host}]" if ":" in (url.host or "") else url.host
        routing = f"?{urlencode(url.query, doseq=True)}" if url.query else ""
        _drivers[url] = neo4j.GraphDatabase.driver(
            f"{url.drivername.lower()}://{host}:{url.port or 7687}{routing}",
            auth=(url.username, url.password or "") if url.username else None,
            connection_timeout=CONNECT_SECONDS,
            liveness_check_timeout=0,  # the server may have restarted since the last query
            telemetry_disabled=True,
            user_agent="groundplan",
        )
    return _drivers[url]


def _explained(server: Server, error: Exception, seconds: float) -> RunError:
    from neo4j.exceptions import BrokenRecordError, ConfigurationError, Neo4jError

    name = server["name"]
    if isinstance(error, BrokenRecordError):
        return QueryError("The driver cannot read a value, such as a date past 9999. Return it with toString().")
    if not isinstance(error, Neo4jError):
        cause = next((each for each in _causes(error) if isinstance(each, OSError)), error)
        if isinstance(cause, SSLCertVerificationError):
            return SourceError(
                f"The certificate of {name} is not trusted: {cause.verify_message.rstrip('.')}. "
                "For a self-signed one, end the URL's scheme with +ssc."
            )
        kind = SourceError if isinstance(error, ConfigurationError) else Unavailable
        return kind(f"The source {name} cannot be reached: {said(server, cause)}.")
    category, title = error.category, error.title
    message = said(server, Exception(error.message))
    if title.startswith("TransactionTimedOut") or title == "LockClientStopped":
        return out_of_time(seconds)
    if "Memory" in title or title == "StackOverFlowError":
        return LimitError(f"The query is past a limit of the server: {message}.")
    if title in ("AccessMode", "Forbidden", "ForbiddenOnReadOnlyDatabase", "NotALeader"):
        return Denied("The database refused the query: it may only read, and only what the credentials permit.")
    if error.is_retryable():
        return Unavailable(f"The source {name} cannot answer now: {message}.")
    if category in ("Statement", "Procedure"):
        return QueryError(f"Neo4j says: {message}.")
    return SourceError(f"The source {name} cannot be read: {message}.")


def _causes(error: BaseException) -> Iterator[BaseException]:
    """The driver's own message often says only that it found no route."""
    yield error
    for cause in error.exceptions if isinstance(error, BaseExceptionGroup) else filter(None, [error.__cause__]):
        yield from _causes(cause)
