"""The routes that make a run, a plan or a search."""

from collections.abc import AsyncIterator, Callable
from datetime import date
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field, SkipValidation
from sse_starlette import ServerSentEvent

from groundplan.core.errors import PlanError
from groundplan.core.events import Emit, Exchanged
from groundplan.core.model import validated
from groundplan.core.params import Value
from groundplan.core.plan import MAX_PASSAGES, MAX_QUERY, Depth, Plan
from groundplan.core.run import Passage, Run
from groundplan.interfaces.http.caller import Caller
from groundplan.interfaces.http.errors import Failure, refusal_of
from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.http.payload import Payload
from groundplan.interfaces.http.streams import Stream, perform, start
from groundplan.interfaces.http.work import Job
from groundplan.yamlfile import PlanFile

router = APIRouter(tags=["asking"])
_OR_EVENTS: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The run, whatever its status. With `stream`, its events, ending in `finished` or `error`.",
        "content": {"text/event-stream": {}},
    }
}


class Question(Payload):
    question: str = Field(min_length=1, max_length=MAX_QUERY)
    follows: str | None = Field(None, description="The id of the run that this question goes on from.")
    as_of: date | None = None
    planner: Literal["playbook", "rules", "model"] | None = None
    params: dict[str, Value | list[Value]] = {}
    meanings: dict[str, str] = Field({}, description="What words stand for, each as `table` or `table.column`.")


class QuestionToAnswer(Question):
    replan: bool = True
    fresh: bool = Field(False, description="Take nothing from a cache.")
    stream: bool = False


class PlanToRun(Payload):
    plan: SkipValidation[Plan | str] = Field(description="A plan, or its text in YAML or JSON.")
    params: dict[str, Value | list[Value]] = {}
    as_of: date | None = None
    replan: bool = True
    fresh: bool = Field(False, description="Take nothing from a cache.")
    stream: bool = False

    def read(self) -> Plan:
        """Errors are worded as for a file. Text is never taken for the path of one."""
        if isinstance(self.plan, str):
            return PlanFile.of(Path("The plan"), self.plan).plan
        return validated(Plan, self.plan, "The plan", PlanError)


class Query(Payload):
    query: str = Field(min_length=1, max_length=MAX_QUERY)
    k: int | None = Field(None, ge=1, le=MAX_PASSAGES)
    depth: Depth | None = None
    as_of: date | None = None


class Failed(Failure):
    event: Literal["error"] = "error"


@router.post("/ask", response_model=Run, responses=_OR_EVENTS)
async def ask(body: QuestionToAnswer, who: Who, request: Request) -> Response:
    """Plan a question and answer it."""
    given = body.model_dump(exclude={"stream"}, exclude_none=True)
    return await _reply(
        request, who, body.stream, lambda emit: who.workspace.ask(**given, user=who.user, on_event=emit)
    )


@router.post("/run", response_model=Run, responses=_OR_EVENTS)
async def run(body: PlanToRun, who: Who, request: Request) -> Response:
    """Run a plan of your own."""

    def task(emit: Emit) -> Run:
        return who.workspace.run(
            body.read(), body.params, who.user, body.as_of, body.replan, fresh=body.fresh, on_event=emit
        )

    return await _reply(request, who, body.stream, task)


@router.post("/plan")
async def plan(body: Question, who: Who, request: Request) -> Plan:
    """The approved plan that `ask` would start with. Nothing is run."""
    given = body.model_dump(exclude_none=True)
    return await perform(request, who, lambda emit: who.workspace.plan(**given, user=who.user, on_event=emit))


@router.post("/search")
async def search(body: Query, who: Who, request: Request) -> list[Passage]:
    """The best passages of the documents that you may see."""
    return await perform(request, who, lambda _: who.workspace.search(**body.model_dump(), user=who.user))


async def _reply(request: Request, who: Caller, stream: bool, task: Callable[[Emit], Run]) -> Response:
    if stream:
        job = start(request, who, task)
        return Stream(job, _messages(job))
    text = await perform(request, who, lambda emit: task(emit).model_dump_json())
    return Response(text, media_type="application/json")


async def _messages(job: Job[Run]) -> AsyncIterator[ServerSentEvent]:
    try:
        async for event in job.events():
            if not isinstance(event, Exchanged):  # a whole prompt, which the run holds too
                yield ServerSentEvent(event.model_dump_json(), event=event.event)
        await job.result()
    except Exception as error:
        yield ServerSentEvent(Failed(error=refusal_of(error).failure.error).model_dump_json(), event="error")
