"""A child process that runs one of our modules, exchanges pickled messages, and can be killed at any moment."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any

_HEADROOM_MB = 768  # the interpreter, thread stacks and the allocator's reserve


class Child:
    def __init__(self, module: str, argument: str, environment: Mapping[str, str], last_word: object) -> None:
        """`last_word` is the message that is received once the process has ended. Raises OSError."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, argument],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path)), **environment},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self._messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.kill = weakref.finalize(self, _kill, self._process)
        threading.Thread(target=_read, args=(self._process.stdout, self._messages, last_word), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: object) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # if it has died, the reader says so
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def receive(self) -> Any:
        """Raises queue.Empty after a moment, so that the caller can see whether to go on waiting."""
        return self._messages.get(timeout=0.05)


def confine(memory_mb: int, end: Callable[[], object] = lambda: os._exit(1)) -> None:
    """For a child: limits its memory, and has it `end` with its parent, which cannot stop it once it is killed."""
    if sys.platform != "win32":
        import resource

        (most, ceiling), wanted = resource.getrlimit(resource.RLIMIT_DATA), (memory_mb + _HEADROOM_MB) << 20
        if most == resource.RLIM_INFINITY or wanted < most:
            resource.setrlimit(resource.RLIMIT_DATA, (wanted, ceiling))  # ladybug adds the size of a file that it maps

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        end()

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def _read(stream: IO[bytes], messages: queue.SimpleQueue[Any], last_word: object) -> None:
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(stream))
    messages.put(last_word)


def _kill(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    if process.stdin:
        with suppress(OSError):
            process.stdin.close()
