"""Who a request is from."""

from typing import Annotated

from fastapi import Depends, Request

from groundplan.interfaces.http.caller import Caller


async def caller_of(request: Request) -> Caller:
    return Caller(request.app.state.site.workspace, None)


Who = Annotated[Caller, Depends(caller_of)]
