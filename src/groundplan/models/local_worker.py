"""The process that holds an on-device model. For each request it sends the pieces of the reply, then its end."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any


def main(folder: str) -> None:
    out = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the runtime logs to standard output
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    try:
        import mistralrs

        which: Any = mistralrs.Which.Plain(model_id=folder)
        runner = mistralrs.Runner(which, in_situ_quant="Q4K", max_seqs=1, token_source="none")
    except BaseException as error:  # a panic in the runtime is no Exception
        _send(out, error=str(error))
        return
    _send(out, ready=True)
    while True:
        request = mistralrs.ChatCompletionRequest(model="default", stream=True, **requests.get())
        try:
            chunks: Any = runner.send_chat_completion_request(request)
            for chunk in chunks:
                choice, usage = chunk.choices[0], chunk.usage
                _send(out, piece=choice.delta.content or "")
                if choice.finish_reason:
                    counts = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
                    _send(out, end=choice.finish_reason, tokens=counts)
        except BaseException as error:
            _send(out, error=str(error))


def _read(requests: SimpleQueue[dict[str, Any]]) -> None:
    with os.fdopen(sys.stdin.fileno(), "rb") as source, suppress(EOFError):
        while True:
            requests.put(pickle.load(source))
    os._exit(0)  # the parent has gone, and gigabytes should not outlive it


def _send(out: IO[bytes], **message: object) -> None:
    pickle.dump(message, out)
    out.flush()


if __name__ == "__main__":
    main(sys.argv[1])
