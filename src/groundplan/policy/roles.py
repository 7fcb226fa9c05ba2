"""Users, roles and grants. Whatever no role grants is denied."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from pydantic import model_validator

from groundplan.core.errors import ConfigError, Denied
from groundplan.core.model import Model, OneOrMany
from groundplan.core.params import Value
from groundplan.core.protocols import Patterns
from groundplan.core.words import did_you_mean


class Grant(Model):
    """What one role may read of one source."""

    tables: OneOrMany = ()
    """Tables and views, or "*" for all that are exposed."""
    documents: OneOrMany = ()
    """Patterns of paths within the source, such as public/**, or "*" for all."""
    rows: dict[str, str] = {}
    """For a table, the condition that its visible rows meet."""

    @model_validator(mode="after")
    def _rules_are_for_granted_tables(self) -> Self:
        if self.model_fields_set.isdisjoint(("tables", "documents")):
            raise ValueError("a grant needs `tables` or `documents`")
        # A misspelt name here would leave the real table unfiltered.
        for table in self.rows:
            if not self.includes(table):
                raise ValueError(f"rows names {table}, which is not in tables.{did_you_mean(table, self.tables)}")
        return self

    @property
    def is_any(self) -> bool:
        return bool(self.tables or self.documents)

    def includes(self, table: str) -> bool:
        return any(name == "*" or name.lower() == table.lower() for name in self.tables)

    def rule(self, table: str) -> str | None:
        return next((rule for name, rule in self.rows.items() if name.lower() == table.lower()), None)


_EVERYTHING = Grant(tables=("*",), documents=("*",))


class User(Model):
    roles: OneOrMany = ()
    attributes: dict[str, Value | list[Value] | None] = {}


@dataclass(frozen=True)
class Access:
    """What one caller may read of one source: the rows that any one of the grants shows."""

    grants: tuple[Grant, ...]
    attributes: Mapping[str, Any]
    """By reference key, such as `user.region`."""
    expose: tuple[str, ...] | None

    def unknown_table(self, source: str, name: str) -> ConfigError:
        """A misspelt name can give away the real one, so only a caller who would be granted it is shown it."""
        shown = name if any(grant.includes(name) for grant in self.grants) else "a table"
        return ConfigError(f"The configuration names {shown}, which the source {source} does not have.")

    @property
    def documents(self) -> Patterns:
        patterns = tuple(sorted({pattern for grant in self.grants for pattern in grant.documents}))
        return None if "*" in patterns else patterns

    @property
    def digest(self) -> str:
        """Equal for callers who see the same. Keys their cached profiles, and guards their stored runs."""
        used = sorted(self.attributes.items()) if any(grant.rows for grant in self.grants) else []
        return hashlib.sha256(repr((self.grants, used, self.expose)).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Policy:
    exposed: Mapping[str, tuple[str, ...] | None]
    roles: Mapping[str, Mapping[str, Grant]]
    users: Mapping[str, User]

    def access(self, user: str | None) -> dict[str, Access]:
        """By source. `None` is the workspace's owner, who sees all that is exposed."""
        if user is None:
            return {source: Access((_EVERYTHING,), {}, expose) for source, expose in self.exposed.items()}
        if user not in self.users:
            raise Denied(f"The user {user} is not known.")
        roles = [self.roles[role] for role in self.users[user].roles]
        attributes = {f"user.{k.lower()}": v for k, v in self.users[user].attributes.items() if v is not None}
        access = {
            source: Access(grants, attributes, expose)
            for source, expose in self.exposed.items()
            if (grants := tuple(role[source] for role in roles if source in role and role[source].is_any))
        }
        if not access:
            raise Denied(f"The user {user} has no grant on any source.")
        return access
