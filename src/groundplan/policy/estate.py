"""Everything that stands behind the door."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from groundplan.core.limits import Limits
from groundplan.core.plugins import AddedCheck
from groundplan.core.protocols import Cache, Calculator, Database, Library
from groundplan.core.tools import Tool
from groundplan.policy.access import Policy


@dataclass(frozen=True)
class Estate:
    databases: Mapping[str, Database]
    fallbacks: Mapping[str, Database]
    library: Library
    max_ages: Mapping[str, timedelta | None]
    policy: Policy
    tools: Mapping[str, Tool]
    calculator: Calculator
    cache: Cache
    checks: Mapping[str, AddedCheck]
    limits: Limits
