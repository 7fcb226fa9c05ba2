"""What other packages add, through entry points. None is loaded unless the configuration names it."""

from importlib.metadata import EntryPoint, entry_points

from groundplan.core.errors import ConfigError
from groundplan.core.words import did_you_mean, listing


def installed(group: str, name: str) -> EntryPoint:
    """`group` is groundplan.sources, groundplan.checks or groundplan.tools."""
    offered = entry_points(group=group)
    found = {each.value: each for each in offered.select(name=name)}
    if not found:
        raise ConfigError(f"No installed package offers {name} in {group}.{did_you_mean(name, offered.names)}")
    if len(found) > 1:
        raise ConfigError(f"Several packages offer {name} in {group}: {listing(sorted(found))}. Keep one.")
    return found.popitem()[1]
