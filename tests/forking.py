"""Starts the tests' worker processes by forking one that has done their imports, which are most of their cost.

Each is still a new child of the test's process, with its own state, limits and environment, and runs the real program.
The usual start is kept for the commands that tests run, for a memory limit other than the default, and off Linux.
"""

import ctypes
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from groundplan.sources import worker

_SET_CHILD_SUBREAPER = 36
_IMPORTED_LATER = (
    *("psycopg", "pymysql", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.mysql"),
    *(f"groundplan.sources.documents.readers.{each}" for each in ("markdown", "text")),
)


class Forking:
    """Takes the place of the `subprocess` module."""

    PIPE, DEVNULL = subprocess.PIPE, subprocess.DEVNULL

    def __init__(self, usual_mb):
        self._usual, self._lock = [worker.__name__, str(usual_mb)], threading.Lock()
        self._line = self._template = None

    def Popen(self, arguments, **options):
        if arguments[-2:] != self._usual:
            return subprocess.Popen(arguments, **options)
        with self._lock:
            if self._template is None:
                self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    self._template = subprocess.Popen(
                        [sys.executable, "-P", __file__], stdin=theirs, env=options["env"]
                    )
            (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
            # For this moment we adopt orphans. The template forks twice, so the worker becomes our own child.
            ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            try:
                order = pickle.dumps((int(arguments[-1]), options["env"], os.getcwd()))  # noqa: PTH109
                socket.send_fds(self._line, [order], [their_input, their_output])
                return _Adopted(int(self._line.recv(32)), requests, replies)
            finally:
                ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
                os.close(their_input)
                os.close(their_output)

    def close(self):
        if self._template:
            self._line.close()
            self._template.wait()


class _Adopted:
    """As much of a `Popen` as `Child` uses."""

    def __init__(self, pid, requests, replies):
        self.pid, self.stdin, self.stdout = pid, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self.returncode, self._lock = None, threading.Lock()

    def poll(self, how=os.WNOHANG):
        with self._lock:
            if self.returncode is None and (ended := os.waitpid(self.pid, how))[0]:
                self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode

    def wait(self):
        return self.poll(0)

    def kill(self):
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)


def _serve_as_template():
    for name in (*(f"groundplan.sources.{each}" for each in worker._ENGINES.values()), *_IMPORTED_LATER):
        with suppress(ImportError):
            import_module(name)
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    line = socket.socket(fileno=os.dup(0))
    while (received := socket.recv_fds(line, 1 << 20, 2))[0]:
        order, pipes, *_ = received
        told, tell = os.pipe()
        if (between := os.fork()) == 0:
            between = os.getpid()
            if pid := os.fork():
                os.write(tell, b"%d" % pid)
            else:
                _work(between, pipes, (line.detach(), told, tell), *pickle.loads(order))
            os._exit(0)
        os.waitpid(between, 0)
        line.send(os.read(told, 32))
        for each in (*pipes, told, tell):
            os.close(each)


def _work(between, pipes, inherited, memory_mb, environment, folder):
    os.setsid()
    for number, each in enumerate(streams := (*pipes, os.open(os.devnull, os.O_WRONLY))):
        os.dup2(each, number)
    for each in (*streams, *inherited):
        os.close(each)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    time.tzset()
    while os.getppid() == between:  # or the worker would take its adoption for its parent's end
        time.sleep(0.001)
    worker.main(memory_mb)


if __name__ == "__main__":
    _serve_as_template()
