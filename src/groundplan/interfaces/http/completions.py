"""OpenAI's chat protocol, so that existing chat front ends can ask."""

import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field
from sse_starlette import ServerSentEvent

from groundplan import report
from groundplan.core.events import Emit, Event, ModelCalled
from groundplan.core.model import Model
from groundplan.interfaces.http.errors import Refusal, refusal_of
from groundplan.interfaces.http.identity import Who
from groundplan.interfaces.http.messages import Lenient, Message, Thread
from groundplan.interfaces.http.streams import Stream, perform, start

router = APIRouter(prefix="/v1", tags=["chat"])
NAME = "groundplan"
MOST_MESSAGES = 2000


class StreamOptions(Lenient):
    include_usage: bool | None = None


class ChatRequest(Lenient):
    messages: list[Message] = Field(min_length=1, max_length=MOST_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None


class Tokens(Model):
    """Those of the language models that the engine called. There are none where it called none."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Said(Model):
    role: Literal["assistant"] = "assistant"
    content: str


class Choice(Model):
    index: int = 0
    message: Said
    finish_reason: Literal["stop"] = "stop"


class Completion(Model):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str = NAME
    choices: list[Choice]
    usage: Tokens


class Delta(Model):
    index: int = 0
    delta: dict[str, str]
    finish_reason: Literal["stop"] | None = None


class Chunk(Model):
    id: str
    object: Literal["chat.completion.chunk"] = "chat.completion.chunk"
    created: int
    model: str = NAME
    choices: list[Delta]
    usage: Tokens | None = None


class Offered(Model):
    id: str = NAME
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = NAME


class Offers(Model):
    object: Literal["list"] = "list"
    data: list[Offered]


@dataclass(frozen=True)
class Reply:
    text: str
    tokens: Tokens


@router.get("/models")
def models(_: Who) -> Offers:
    """The one model that a chat front end can choose."""
    return Offers(data=[Offered()])


@router.get("/models/{name}")
def model(name: str, _: Who) -> Offered:
    if name != NAME:
        raise Refusal(404, "not_found", f"The only model is {NAME}.")
    return Offered()


@router.post("/chat/completions", response_model=Completion, responses={200: {"content": {"text/event-stream": {}}}})
async def chat_completions(body: ChatRequest, who: Who, request: Request) -> Response:
    """Answer the user's last message, in Markdown. It follows the run to which the reply before it links."""
    thread, pages = Thread.of(body.messages), f"{str(request.base_url).rstrip('/')}/runs"
    if (chore := thread.chore) is None:
        thread.check()

    def task(emit: Emit) -> Reply:
        calls = []

        def heard(event: Event) -> None:
            calls.extend([event.call] if isinstance(event, ModelCalled) else [])
            emit(event)

        if (text := chore) is None:
            run = thread.answer(who, heard)
            text = f"{report.reply(run)}\n\n[Run {run.id}]({pages}/{run.id})"
        read, written = sum(each.input_tokens for each in calls), sum(each.output_tokens for each in calls)
        return Reply(text, Tokens(prompt_tokens=read, completion_tokens=written, total_tokens=read + written))

    head = Chunk(id=f"chatcmpl-{secrets.token_hex(12)}", created=int(time.time()), choices=[])
    if body.stream:
        job = start(request, who, task)
        return Stream(job, _chunks(head, job.result, bool(body.stream_options and body.stream_options.include_usage)))
    reply = await perform(request, who, task)
    choices = [Choice(message=Said(content=reply.text))]
    whole = Completion(id=head.id, created=head.created, choices=choices, usage=reply.tokens)
    return Response(whole.model_dump_json(), media_type="application/json")


async def _chunks(
    head: Chunk, result: Callable[[], Awaitable[Reply]], has_usage: bool
) -> AsyncIterator[ServerSentEvent]:
    """The text comes once the run has ended: a model's draft may still be withdrawn, and a chunk cannot be."""

    def chunk(*choices: Delta, usage: Tokens | None = None) -> ServerSentEvent:
        return ServerSentEvent(head.model_copy(update={"choices": list(choices), "usage": usage}).model_dump_json())

    yield chunk(Delta(delta={"role": "assistant", "content": ""}))
    try:
        reply = await result()
    except Exception as error:
        yield ServerSentEvent(refusal_of(error).failure.model_dump_json())
        return
    yield chunk(Delta(delta={"content": reply.text}))  # in one piece, so that no answer arrives without its caveats
    yield chunk(Delta(delta={}, finish_reason="stop"))
    if has_usage:
        yield chunk(usage=reply.tokens)
    yield ServerSentEvent("[DONE]")
