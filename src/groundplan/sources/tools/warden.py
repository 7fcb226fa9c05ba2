"""Runs an MCP server's command, and ends all its processes once it or Groundplan has ended.

A server that hangs does not notice that its input has closed, and a parent that is killed cannot stop it. This runs as
a plain script, at the head of a process group of its own.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def main(parent: int, command: list[str]) -> None:
    server = subprocess.Popen(command)
    os.close(0)
    os.close(1)
    while server.returncode is None and os.getppid() == parent:
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.5)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
