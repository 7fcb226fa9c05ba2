"""A real server on a free loopback port."""

import json
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2

from groundplan import Workspace
from groundplan.interfaces.http.serving import listen, server_for, url_of
from groundplan.interfaces.http.site import Site
from groundplan.workspace.hosting import FileHosting


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return found


@contextmanager
def served(what):
    """A client of a server on a workspace, a configuration file or a site. It has `url` and `site`."""
    if not isinstance(what, Site | Workspace):
        what = FileHosting(Path(what))
    site = what if isinstance(what, Site) else Site(what)
    with closing(site), listen("127.0.0.1", 0) as listener:
        server, url = server_for(site), url_of(listener)
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        until(lambda: server.started)
        try:
            with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.url, client.site = url, site
                yield client
        finally:
            server.should_exit = True
            thread.join()


def events(response):
    """The objects in a stream of server-sent events."""
    return (json.loads(line.removeprefix("data:")) for line in response.iter_lines() if line.startswith("data:"))
