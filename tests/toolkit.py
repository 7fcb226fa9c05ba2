"""What the tests of tools share."""

import threading
import time
from contextlib import suppress

import psutil
import yaml
from support import DEPOTS, database

from groundplan import Workspace
from groundplan.policy.door import ScopedDoor


def tool(tool, id="t", /, **args):
    return {"id": id, "kind": "tool", "tool": tool, "args": args}


def opened(folder, tools, **fields):
    """A workspace with these tools, and the depots as `ops`."""
    if not (folder / "ops.sqlite").exists():
        database(folder / "ops.sqlite", DEPOTS)
    settings = {"embedder": None, "reranker": None, "reader": None, "sources": {"ops": "ops.sqlite"}, "tools": tools}
    (folder / "groundplan.yaml").write_text(yaml.safe_dump(settings | fields))
    return Workspace.load(folder)


def tools_of(workspace, user=None):
    return ScopedDoor(workspace._parts.estate, user, print, threading.Event()).tools


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
