import ssl
from contextlib import ExitStack
from functools import cache

import pytest
from providers import Provider
from support import DEPOTS, database

from groundplan.models import session

NAMES = {"openai": "openai:gpt-4o", "anthropic": "anthropic:claude-haiku-4-5", "google": "google:gemini-3.5-flash"}
KEY = "sk-test-0123456789"
TLS_CONTEXT = cache(ssl.create_default_context)  # or every request's client reads all the certificates again


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """No real key is in reach, and retries that name no delay come at once."""
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "OLLAMA_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TEST_KEY", KEY)
    monkeypatch.setattr(session, "_BACKOFF_SECONDS", (0.01, 0.02))
    monkeypatch.setattr(ssl, "create_default_context", TLS_CONTEXT)


@pytest.fixture
def serve():
    """Starts a mock provider. Its `entry` is the configuration that reaches it."""
    with ExitStack() as stack:

        def start(*script, wire="openai", **settings):
            provider = stack.enter_context(Provider(wire, *script))
            provider.entry = {"name": NAMES[wire], "base_url": provider.url, "api_key_env": "TEST_KEY", **settings}
            return provider

        yield start


@pytest.fixture
def ops(tmp_path):
    return database(tmp_path / "ops.sqlite", DEPOTS)


@pytest.fixture
def with_model(configured, ops):
    """A workspace on the depots, with these providers as its model and fallbacks."""

    def open_workspace(*providers, **fields):
        return configured(**{"sources": {"ops": str(ops)}, "model": [each.entry for each in providers], **fields})

    return open_workspace
