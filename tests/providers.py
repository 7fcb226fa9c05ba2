"""A loopback mock of chat-model providers that speaks the OpenAI, Anthropic and Gemini wire formats.

Replies follow the types and stream readers of the openai, anthropic and google-genai packages, and the event order in
platform.claude.com/docs/en/build-with-claude/streaming.
"""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import make_dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Say = make_dataclass("Say", ["text", ("thinking", str, None), ("context", int, None)], frozen=True)
CutShort = make_dataclass("CutShort", ["text"], frozen=True)
Refused = make_dataclass("Refused", [], frozen=True)
Broken = make_dataclass("Broken", ["text", "how"], frozen=True)  # how: "dropped", "ended" or "error"
Silent = make_dataclass("Silent", ["seconds"], frozen=True)
Fail = make_dataclass("Fail", ["kind", ("retry_after", float, None)], frozen=True)

# Columns: wire, kind, status, type[/code[/param]], message. An indented line continues the message.
# Statuses follow developers.openai.com/docs/guides/error-codes and platform.claude.com/docs/api/errors where those list
# them. The wording comes from responses quoted in public bug reports and code; some closing advice is left off.
_TABLE = """
openai wrong_key 401 invalid_request_error/invalid_api_key Incorrect API key provided: {key}.
openai rate_limit 429 tokens/rate_limit_exceeded Rate limit reached for {model} in organization org-mock on tokens per
    min (TPM): Limit 10000, Used 8903, Requested 1779. Please try again in {wait}s.
openai quota 429 insufficient_quota/insufficient_quota You exceeded your current quota, please check your plan and
    billing details.
openai overloaded 503 service_unavailable_error/server_is_overloaded Our servers are currently overloaded. Please try
    again later.
openai overflow 400 invalid_request_error/context_length_exceeded/messages This model's maximum context length is 4096
    tokens. However, your messages resulted in 5000 tokens. Please reduce the length of the messages.
openai no_schema 400 invalid_request_error Invalid parameter: 'response_format' of type 'json_schema' is not supported
    with this model.
openai no_stream 400 invalid_request_error/unsupported_value/stream Your organization must be verified to stream this
    model. Please go to: https://platform.openai.com/settings/organization/general and click on Verify Organization.
openai no_model 404 invalid_request_error/model_not_found The model `{model}` does not exist or you do not have access
    to it.
openai vllm_overflow 400 BadRequestError//input_tokens This model's maximum context length is 4096 tokens. However, your
    request has 5000 input tokens. Please reduce the length of the input messages. (parameter=input_tokens, value=5000)
openai llamacpp_overflow 400 exceed_context_size_error the request exceeds the available context size. try increasing
    the context size or enable context shift
openai lmstudio_overflow 400 - The number of tokens to keep from the initial prompt is greater than the context length
    (n_keep: 5000>= n_ctx: 4096). Try to load the model with a larger context length, or provide a shorter input.
anthropic wrong_key 401 authentication_error invalid x-api-key
anthropic rate_limit 429 rate_limit_error This request would exceed the rate limit for your organization of 50,000 input
    tokens per minute.
anthropic quota 400 invalid_request_error Your credit balance is too low to access the Anthropic API. Please go to Plans
    & Billing to upgrade or purchase credits.
anthropic overloaded 529 overloaded_error Overloaded
anthropic overflow 400 invalid_request_error prompt is too long: 213462 tokens > 200000 maximum
anthropic no_schema 400 invalid_request_error '{model}' does not support output format.
anthropic no_stream 400 invalid_request_error Invalid request.
anthropic no_model 404 not_found_error model: {model}
google wrong_key 400 INVALID_ARGUMENT/API_KEY_INVALID API key not valid. Please pass a valid API key.
google rate_limit 429 RESOURCE_EXHAUSTED/GenerateRequestsPerMinutePerProjectPerModel-FreeTier You exceeded your current
    quota, please check your plan and billing details. Please retry in {wait}s.
google quota 429 RESOURCE_EXHAUSTED/GenerateRequestsPerDayPerProjectPerModel-FreeTier You exceeded your current quota,
    please check your plan and billing details. Please retry in {wait}s.
google overloaded 503 UNAVAILABLE The model is overloaded. Please try again later.
google overflow 400 INVALID_ARGUMENT The input token count (34000) exceeds the maximum number of tokens allowed (32768).
google no_schema 400 INVALID_ARGUMENT JSON mode is not enabled for models/{model}
google no_stream 400 INVALID_ARGUMENT Request contains an invalid argument.
google no_model 404 NOT_FOUND models/{model} is not found for API version v1beta, or is not supported for
    generateContent. Call ListModels to see the list of available models and their supported methods.
"""
_ERRORS = {(w, k): rest for w, k, *rest in (r.split(" ", 4) for r in _TABLE.strip().replace("\n    ", " ").split("\n"))}


def _texts(node):
    if isinstance(node, dict):
        return _texts(node.get("text") or node.get("content") or node.get("parts"))
    if isinstance(node, list):
        return [text for child in node for text in _texts(child)]
    return [node] if node else []


class Request:
    def __init__(self, path, headers, body):
        self.at, self.path, self.body = time.monotonic(), path, body
        self.headers = sent = {name.lower(): value for name, value in headers.items()}
        self.key = sent.get("x-api-key") or sent.get("x-goog-api-key") or sent.get("authorization", "")[7:] or None
        self.model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
        self.text = "\n".join(_texts([body.get(k) for k in ("system", "systemInstruction", "messages", "contents")]))
        self.streamed = bool(body.get("stream")) or ":streamGenerateContent" in path
        config = body.get("generationConfig") or {}
        self.max_tokens = body.get("max_completion_tokens") or body.get("max_tokens") or config.get("maxOutputTokens")
        form = (body.get("response_format") or {}).get("json_schema") or (body.get("output_config") or {}).get("format")
        self.schema = form.get("schema") if form else config.get("responseJsonSchema", config.get("responseSchema"))


def _failure(wire, request, item):
    """The status, extra headers and body of an error response."""
    status, names, message = _ERRORS[wire, item.kind]
    status, (name, code, param, *_) = int(status), f"{names}//".split("/")
    wait = 1 if item.retry_after is None else item.retry_after
    message = message.format(key=request.key, model=request.model, wait=wait)
    headers = {"Retry-After": wait} if item.kind == "rate_limit" or item.retry_after is not None else {}
    if wire == "anthropic":
        return status, headers, {"type": "error", "error": {"type": name, "message": message}, "request_id": "req_mock"}
    if wire == "google":
        rpc, error = "type.googleapis.com/google.rpc.", {"code": status, "message": message, "status": name}
        if status == 429:  # The delay is in the body. Only quotaId tells a spent day from a busy minute.
            quota = {"@type": rpc + "QuotaFailure", "violations": [{"quotaId": code, "quotaValue": "20"}]}
            error["details"] = [quota, {"@type": rpc + "RetryInfo", "retryDelay": f"{wait}s"}]
        elif code:
            error["details"] = [{"@type": rpc + "ErrorInfo", "reason": code, "domain": "googleapis.com"}]
        return status, {}, {"error": error}
    dialects = {
        "vllm_overflow": {"message": message, "type": name, "param": param, "code": status},
        "llamacpp_overflow": {"code": status, "message": message, "type": name, "n_prompt_tokens": 5000, "n_ctx": 4096},
        "lmstudio_overflow": message,
    }
    error = {"message": message, "type": name, "param": param or None, "code": code or None}
    return status, headers, {"error": dialects.get(item.kind, error)}


def _pieces(text):
    return re.findall(r".{1,7}", text or "", re.DOTALL)


# Each wire returns the whole reply, the stream's events up to the end of the text, its closing events and its error.
def _openai(request, text, thinking, ending, read, written):
    finish = {Say: "stop", CutShort: "length", Refused: "content_filter"}.get(ending)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    counted = (request.body.get("stream_options") or {}).get("include_usage")
    base = {"id": "chatcmpl-mock", "created": int(time.time()), "model": request.model}
    frame = base | {"object": "chat.completion.chunk"} | ({"usage": None} if counted else {})

    def chunk(delta, reason=None):
        return frame | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}]}

    message = {"role": "assistant", "content": text, "refusal": None}
    message |= {"reasoning_content": thinking} if thinking else {}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish}
    events = [chunk({"role": "assistant", "content": "", "refusal": None})]
    events += [chunk({"reasoning_content": piece}) for piece in _pieces(thinking)]
    events += [chunk({"content": piece}) for piece in _pieces(text)]
    closing = [chunk({}, finish), *([frame | {"choices": [], "usage": usage}] if counted else []), "[DONE]"]
    trouble = "The server had an error while processing your request."
    error = {"error": {"message": trouble, "type": "server_error", "param": None, "code": None}}
    return base | {"object": "chat.completion", "choices": [choice], "usage": usage}, events, closing, error


def _anthropic(request, text, thinking, ending, read, written):
    stop = {"stop_reason": {CutShort: "max_tokens", Refused: "refusal"}.get(ending, "end_turn"), "stop_sequence": None}
    stop["stop_details"] = {"type": "refusal", "category": None, "explanation": None} if ending is Refused else None
    usage = {"input_tokens": read, "output_tokens": written}
    blocks = [{"type": "thinking", "thinking": thinking, "signature": "bW9jaw=="}] if thinking else []
    blocks += [{"type": "text", "text": text}] if text else []
    base = {"id": "msg_mock", "type": "message", "role": "assistant", "model": request.model}
    start = base | dict.fromkeys(stop) | {"content": [], "usage": usage | {"output_tokens": min(1, written)}}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        kind = block["type"]
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in _pieces(block[kind])]
        deltas += [{"type": "signature_delta", "signature": block["signature"]}] if kind == "thinking" else []
        empty = dict.fromkeys(block, "") | {"type": kind}
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events += [] if ending is Broken else [{"type": "content_block_stop", "index": index}]
    closing = [{"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]
    error = _failure("anthropic", request, Fail("overloaded"))[2]
    return base | stop | {"content": blocks, "usage": usage}, events, closing, error


def _google(request, text, thinking, ending, read, written):
    finish = {Say: "STOP", CutShort: "MAX_TOKENS", Refused: "SAFETY"}.get(ending)

    def chunk(parts, count=0, **end):
        candidate = ({"content": {"parts": parts, "role": "model"}} if parts else {}) | end | {"index": 0}
        usage = {"promptTokenCount": read, "candidatesTokenCount": count, "totalTokenCount": read + count}
        return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": request.model, "responseId": "mock"}

    whole = ([{"text": thinking, "thought": True}] if thinking else []) + ([{"text": text}] if text else [])
    parts = [{"text": piece, "thought": True} for piece in _pieces(thinking)] + [{"text": p} for p in _pieces(text)]
    events = [chunk([part]) for part in (parts if ending is Broken else parts[:-1])]
    closing = [chunk(parts[-1:], written, finishReason=finish)]  # The last piece of text carries the finish reason.
    error = _failure("google", request, Fail("overloaded"))[2]
    return chunk(whole, written, finishReason=finish), events, closing, error


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # A client may hang up at any point.
            self.handle_one_request()

    def do_POST(self):
        provider = self.server.provider
        request = Request(self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        item = provider._next(request)
        if isinstance(item, Silent):
            provider._closed.wait(item.seconds)
        elif isinstance(item, Fail):
            self._json(*_failure(provider.wire, request, item))
        else:
            text, thinking = getattr(item, "text", ""), getattr(item, "thinking", None)
            read = min(len(request.text) // 4, getattr(item, "context", None) or len(request.text))  # as Ollama clips
            reply = provider._reply(request, text, thinking, type(item), read, len(text) // 4)
            if request.streamed:
                self._stream(provider.wire, item.how if isinstance(item, Broken) else None, *reply[1:])
            elif not isinstance(item, Broken):
                self._json(200, {}, reply[0])

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Connection": "close"}).items():  # No idle connection outlives the mock.
            self.send_header(name, str(value))
        self.end_headers()

    def _json(self, status, headers, body):
        data = json.dumps(body).encode()
        self._head(status, headers | {"Content-Type": "application/json", "Content-Length": len(data)})
        self.wfile.write(data)

    def _stream(self, wire, how, events, closing, error):
        self._head(200, {"Content-Type": "text/event-stream; charset=utf-8", "Transfer-Encoding": "chunked"})
        for event in events + {None: closing, "error": [error], "ended": [], "dropped": []}[how]:
            name = f"event: {event['type']}\n" if wire == "anthropic" else ""
            payload = event if isinstance(event, str) else json.dumps(event)
            data = f"{name}data: {payload}".encode() + (b"\r\n\r\n" if wire == "google" else b"\n\n")
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        if how != "dropped":
            self.wfile.write(b"0\r\n\r\n")


class Provider:
    """Answers each request with the next item of `script`; past the end, the last item repeats."""

    def __init__(self, wire, *script):
        self.wire, self.script, self.requests = wire, script, []
        self._reply = {"openai": _openai, "anthropic": _anthropic, "google": _google}[wire]
        self._lock, self._closed = threading.Lock(), threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self._server.socket.listen(128)
        self.url = f"http://127.0.0.1:{self._server.server_port}" + ("/v1" if self.wire == "openai" else "")
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _next(self, request):
        with self._lock:
            item = self.script[min(len(self.requests), len(self.script) - 1)]
            self.requests.append(request)
        while callable(item):
            item = item(request)
        return Say(item) if isinstance(item, str) else item
