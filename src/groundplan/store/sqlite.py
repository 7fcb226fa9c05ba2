"""Runs and cached profiles, in one SQLite file in the state folder."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, delete, insert, select
from sqlalchemy.exc import DBAPIError

from groundplan.core.errors import GroundplanError
from groundplan.core.run import Run, RunSummary
from groundplan.store.schema import FORMAT, cache, metadata, runs, store_format


class Store:
    def __init__(self, home: Path) -> None:
        self._path = home / "store.sqlite"
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)  # it holds copies of the user's data
        except OSError as error:
            raise GroundplanError(
                f"The state folder {home} cannot be created: {error.strerror}. Choose another with --home."
            ) from None
        self._engine = create_engine(URL.create("sqlite", database=str(self._path)), connect_args={"timeout": 30})
        with self._transaction() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # several processes may be the first at once
            store_format.create(connection, checkfirst=True)
            found = connection.scalar(select(store_format.c.version))
            if found is None:
                metadata.create_all(connection)
                connection.execute(insert(store_format).values(version=FORMAT))
            elif found > FORMAT:
                raise GroundplanError(f"{self._path} was written by a newer Groundplan (format {found}). Upgrade.")

    def close(self) -> None:
        self._engine.dispose()

    def save(self, run: Run, access: Mapping[str, str]) -> None:
        summary = run.model_dump(mode="json", include=set(RunSummary.model_fields))
        body = zlib.compress(run.model_dump_json().encode(), level=1)
        with self._transaction() as connection:
            connection.execute(insert(runs).values(**summary, access=dict(access), body=body))

    def summaries(self, user: str | None, prefix: str = "") -> Iterator[tuple[RunSummary, dict[str, str]]]:
        """Newest first, each with the access that it was made under. `None` lists every user's."""
        query = select(*(runs.c[name] for name in RunSummary.model_fields), runs.c.access).order_by(
            runs.c.number.desc()
        )
        if user is not None:
            query = query.where(runs.c.user == user)
        with self._transaction() as connection:
            rows = connection.execute(query.where(runs.c.id.startswith(prefix, autoescape=True))).mappings().all()
        for row in rows:
            yield RunSummary(**{name: row[name] for name in RunSummary.model_fields}), row["access"]

    def run(self, run_id: str) -> Run:
        with self._transaction() as connection:
            body = connection.execute(select(runs.c.body).where(runs.c.id == run_id)).scalar_one()
        return Run.model_validate_json(zlib.decompress(body))

    def get(self, key: str, version: str) -> str | None:
        with self._transaction() as connection:
            value: str | None = connection.scalar(select(cache.c.value).filter_by(key=key, version=version))
        return value

    def put(self, key: str, version: str, value: str) -> None:
        with self._transaction() as connection:
            connection.execute(delete(cache).where(cache.c.key == key))
            connection.execute(insert(cache).values(key=key, version=version, value=value))

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except DBAPIError as error:
            raise GroundplanError(f"The store {self._path} cannot be used: {error.orig}.") from error
