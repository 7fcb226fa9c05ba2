"""For routes whose workspace methods take no user."""

from typing import Annotated

from fastapi import Depends

from groundplan.core.errors import Denied
from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.http.identity import Who


async def _owner(who: Who) -> Caller:
    if who.user is not None:
        raise Denied("Only the workspace's owner may do this.")
    return who


Owner = Annotated[Caller, Depends(_owner)]
