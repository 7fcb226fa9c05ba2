"""Every user that a workspace knows."""

from collections.abc import Iterator, Mapping

from groundplan.config import Config
from groundplan.core.server import OIDC_PREFIX
from groundplan.policy.roles import User
from groundplan.store.people import People


class Users(Mapping[str, User]):
    """It lists those of the configuration, and also finds those who came through the identity provider."""

    def __init__(self, config: Config, people: People) -> None:
        self._config, self._people = config, people

    def __getitem__(self, name: str) -> User:
        if name in self._config.users:
            return self._config.users[name]
        if not (self._config.server.oidc and str(name).startswith(OIDC_PREFIX) and (stated := self._people.find(name))):
            raise KeyError(name)
        roles = tuple(role for role in stated["roles"] if role in self._config.roles)
        return User(roles=roles, attributes=stated["attributes"])

    def __iter__(self) -> Iterator[str]:
        return iter(self._config.users)

    def __len__(self) -> int:
        return len(self._config.users)
