"""The process that holds an on-device model. It reads one JSON request a line, and writes JSON lines back."""

import json
import os
import sys
import threading
from queue import SimpleQueue
from typing import Any, TextIO


def main(folder: str) -> None:
    out = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the runtime logs to standard output
    requests: SimpleQueue[str] = SimpleQueue()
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
        request = mistralrs.ChatCompletionRequest(model="default", stream=True, **json.loads(requests.get()))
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


def _read(requests: SimpleQueue[str]) -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # the parent has gone, and gigabytes should not outlive it


def _send(out: TextIO, **message: object) -> None:
    print(json.dumps(message), file=out, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
