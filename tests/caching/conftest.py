import ssl
from contextlib import ExitStack
from datetime import timedelta
from functools import cache
from types import SimpleNamespace

import pytest
from providers import Provider
from support import DEPOTS, database

from groundplan.workspace.caching import ledger

TLS_CONTEXT = cache(ssl.create_default_context)  # or every request's client reads all the certificates again


@pytest.fixture
def ops(tmp_path):
    return database(tmp_path / "ops.sqlite", DEPOTS)


@pytest.fixture
def serve(monkeypatch):
    """Starts a mock provider. Its `entry` is the configuration that reaches it."""
    monkeypatch.setenv("TEST_KEY", "sk-test-0123456789")
    monkeypatch.setattr(ssl, "create_default_context", TLS_CONTEXT)
    with ExitStack() as stack:

        def start(*script, **settings):
            provider = stack.enter_context(Provider("openai", *script))
            provider.entry = {"name": "openai:gpt-4o", "base_url": provider.url, "api_key_env": "TEST_KEY", **settings}
            return provider

        yield start


@pytest.fixture
def later(monkeypatch):
    """Sets the cache's clock this far from the true one."""
    true = ledger.time.time

    def move(**amount):
        monkeypatch.setattr(ledger, "time", SimpleNamespace(time=lambda: true() + timedelta(**amount).total_seconds()))

    return move
