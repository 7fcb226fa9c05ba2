"""What a caller's roles come to. Whatever none of them grants is denied."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from groundplan.core.catalog import Conventions
from groundplan.core.errors import Denied
from groundplan.core.joins import Join
from groundplan.core.meaning import Imported, Meaning
from groundplan.core.protocols import Selection, Selector
from groundplan.core.tools import PYTHON, tool_key
from groundplan.policy.roles import Grant, Retrieval, Role, User

_EVERYTHING = Grant(tables=("*",), documents=("*",))


@dataclass(frozen=True)
class Terms:
    """What the configuration states of one source, whoever reads it."""

    expose: tuple[str, ...] | None = None
    conventions: Mapping[str, Conventions] = field(default_factory=dict)
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    personal: tuple[str, ...] = ()
    meanings: Mapping[str, Meaning] = field(default_factory=dict)
    joins: tuple[Join, ...] = ()
    imported: Imported | None = None
    uploaded: bool = False
    remote_models: bool = True


@dataclass(frozen=True)
class Access:
    """What one caller may read of one source: the cells that any one of the grants shows."""

    grants: tuple[Grant, ...]
    terms: Terms
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """By reference key, such as `user.region`."""
    is_owner: bool = False

    def includes(self, table: str) -> bool:
        return any(grant.includes(table) for grant in self.grants)

    @property
    def sees_all(self) -> bool:
        """Whether no table is kept from the caller. Why a script or a folder cannot be loaded may quote any."""
        is_whole = ("*" in each.tables and not (each.rows or each.mask or each.hide) for each in self.grants)
        return self.is_owner or (self.terms.expose is None and any(is_whole))

    @property
    def documents(self) -> Selection:
        granted = (grant for grant in self.grants if grant.paths and grant.labels != ())
        selectors = tuple(dict.fromkeys(Selector(grant.paths, grant.labels) for grant in granted))
        is_all = any({"*", "**"} & set(each.paths) and each.labels is None for each in selectors)
        return None if is_all else selectors

    @cached_property
    def digest(self) -> str:
        """Equal for callers who see the same. Keys their cached profiles, and guards their stored runs."""
        attributes = self.attributes if any(grant.rows for grant in self.grants) else {}
        labels = self.terms.labels if any(grant.labels for grant in self.grants) else {}
        grants = [grant.model_dump(exclude_defaults=True) | {"documents": grant.paths} for grant in self.grants]
        return _digest([grants, attributes, self.terms.expose, labels])


@dataclass(frozen=True)
class Rights:
    """All that one caller may do."""

    user: str | None
    sources: Mapping[str, Access]
    playbooks: frozenset[str] | None = None
    """None where no role lists any."""
    tools: frozenset[str] = frozenset({"*"})
    retrieval: Retrieval = field(default_factory=Retrieval)
    may_review: bool = True
    configured_tools: frozenset[str] = frozenset()
    """Those that `tools` comes to, other than the built-in one, which holds no data."""

    def may_call(self, tool: str) -> bool:
        return not self.tools.isdisjoint(("*", tool)) if tool == PYTHON else tool in self.configured_tools

    def without(self, names: Collection[str]) -> "Rights":
        """As if these sources did not exist, nor the tools that have these as their `tool_key`."""
        sources = {name: access for name, access in self.sources.items() if name not in names}
        tools = frozenset(name for name in self.configured_tools if tool_key(name) not in names)
        return replace(self, sources=sources, configured_tools=tools)

    def may_use(self, playbook: str) -> bool:
        return self.playbooks is None or not self.playbooks.isdisjoint(("*", playbook))

    @property
    def digests(self) -> dict[str, str]:
        """By source and by `tool_key`, and under no name for the rest."""
        rest = [self.playbooks is not None and sorted(self.playbooks), sorted(self.tools)]
        tools = {tool_key(name): "granted" for name in sorted(self.configured_tools)}
        return {"": _digest(rest)} | {name: access.digest for name, access in self.sources.items()} | tools


@dataclass(frozen=True)
class Policy:
    sources: Mapping[str, Terms]
    roles: Mapping[str, Role]
    users: Mapping[str, User]
    tools: Collection[str] = ()
    """The names of those that the configuration lists."""

    def rights(self, user: str | None) -> Rights:
        """`None` is the workspace's owner, who sees all that is exposed."""
        configured = frozenset(self.tools) - {PYTHON}
        if user is None:
            every = {name: Access((_EVERYTHING,), terms, is_owner=True) for name, terms in self.sources.items()}
            return Rights(None, every, configured_tools=configured)
        if user not in self.users:
            raise Denied(f"The user {user} is not known.")
        roles = [self.roles[role] for role in self.users[user].roles]
        attributes = {f"user.{k.lower()}": v for k, v in self.users[user].attributes.items() if v is not None}
        sources = {
            source: Access(grants, terms, attributes)
            for source, terms in self.sources.items()
            if (grants := tuple(g for role in roles if (g := role.sources.get(source)) and (g.tables or g.paths)))
        }
        tools = frozenset[str]().union(*(role.tools for role in roles))
        if not sources and tools.isdisjoint(("*", PYTHON, *configured)):
            raise Denied(f"The user {user} has no grant on any source.")
        listed = [role.playbooks for role in roles if role.playbooks is not None]
        stated = (role.retrieval.model_dump(exclude_none=True) for role in reversed(roles))
        return Rights(
            user,
            sources,
            playbooks=frozenset().union(*listed) if listed else None,
            tools=tools,
            retrieval=Retrieval(**{name: value for each in stated for name, value in each.items()}),
            may_review=any(role.may_review for role in roles),
            configured_tools=configured if "*" in tools else configured & tools,
        )


def _digest(value: object) -> str:
    """Stored runs hold these, so the same configuration must give the same one in every release."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
