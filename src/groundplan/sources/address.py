"""The URL of a database server. Its secrets go to the driver and nowhere else."""

import hashlib
import re
from urllib.parse import quote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from groundplan.core.errors import GroundplanError

_SCHEME = re.compile(r"\s*([\w+]{2,})://")
_PASSWORD = re.compile(r"([^:]+://[^:/]*:)(?!\d+/[^@]*\?)(.*)(@[^@]*)", re.DOTALL)
_SECRET = re.compile("pass|pwd|secret|token|key|odbc_connect|credential", re.IGNORECASE)
_ENGINES = {"postgresql": "postgres", "postgres": "postgres", "mysql": "mysql", "mariadb": "mysql"}
_DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql"}


def is_address(url: object) -> bool:
    scheme = _SCHEME.match(str(url))
    return scheme is not None and scheme[1].lower() not in ("sqlite", "duckdb")


class Address:
    def __init__(self, text: str) -> None:
        text = text.strip()
        if parts := _PASSWORD.fullmatch(text):  # one from the environment comes as it is, with any @ or / in it
            text = parts[1] + quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", parts[2]), safe="%") + parts[3]
        try:
            url = make_url(text)
        except (ArgumentError, ValueError):
            raise GroundplanError("A database URL is malformed. Write scheme://user:password@host:port/name.") from None
        self.backend = url.get_backend_name().lower()
        self.engine = _ENGINES.get(self.backend, "other")
        self.url = url.set(drivername=_DRIVERS.get(self.engine, url.drivername))
        self._as_given = url

    @property
    def name(self) -> str:
        return re.split(r"[/\\]", self.url.database or "")[-1].partition(".")[0] or self.backend

    @property
    def identity(self) -> str:
        """Equal for the same user on the same database."""
        return hashlib.sha256(self.with_secrets_as("").encode()).hexdigest()[:16]

    @property
    def secrets(self) -> list[str]:
        hidden = [values for name, values in self.url.normalized_query.items() if _SECRET.search(name)]
        return list(filter(None, [self.url.password, *(value for values in hidden for value in values)]))

    def with_secrets_as(self, variable: str) -> str:
        """The URL for a configuration file, with `${variable}` for its password."""
        url, mark = self._as_given, "GROUNDPLANSECRET"
        query = {name: mark if _SECRET.search(name) else value for name, value in url.query.items()}
        shown = URL.create(url.drivername, url.username, url.password and mark, url.host, url.port, url.database, query)
        return shown.render_as_string(hide_password=False).replace(mark, f"${{{variable}}}")
