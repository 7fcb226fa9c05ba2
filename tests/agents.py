"""The official MCP client, for tests that block."""

import json
import os
import re
import sysconfig
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from pathlib import Path

import httpx2
import yaml
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

NO_ENCODERS = {"embedder": None, "reranker": None, "reader": None}


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client, self.heard = portal, client, []
        """`heard` is all that the server has said."""

    def start(self, tool, **arguments):
        async def hear(count, total, message):
            self.heard.append(message)

        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments, progress_callback=hear))

    def call(self, tool, **arguments):
        result = self.start(tool, **arguments).result(120)
        self.heard.append(result.content[0].text)
        if result.structured_content:
            assert yaml.safe_load(result.content[0].text) == result.structured_content
        return result

    def __call__(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def refused(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text


@contextmanager
def _connected(client):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as connected:
        yield Agent(portal, connected)


def over_stdio(command, args, cwd, **environment):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, **environment}
    return _connected(Client(StdioServerParameters(command=command, args=list(map(str, args)), cwd=cwd, env=env)))


def over_http(url, headers=None, mode="auto"):
    @asynccontextmanager
    async def client():
        async with (
            httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as connected,
        ):
            yield connected

    return _connected(client())


def documented(number, replacements):
    """An entry of a client's configuration, from the manual."""
    manual = (Path(__file__).parents[1] / "docs/mcp.md").read_text()
    text = re.findall(r"```json\n(.*?)```", manual, re.DOTALL)[number]
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, json.dumps(str(new))[1:-1])
    return json.loads(text)["mcpServers"]["groundplan"]


def configure(folder, **fields):
    (path := folder / "groundplan.yaml").write_text(yaml.safe_dump(NO_ENCODERS | fields))
    return path


def rows_of(result):
    return result["evidence"][0]["rows"]
