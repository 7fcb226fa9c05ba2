import ssl
from functools import cache

import pytest
import yaml
from marked import FILES, SCRIPT
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from support import database, write

from groundplan.interfaces import telemetry

TLS_CONTEXT = cache(ssl.create_default_context)


@pytest.fixture(scope="module")
def _exporter():
    """A process can set its provider only once, so the setting is undone by hand for the other modules."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trace, "_TRACER_PROVIDER", provider)
        patch.setattr(ssl, "create_default_context", TLS_CONTEXT)
        telemetry.tracer.cache_clear()
        yield exporter
    telemetry.tracer.cache_clear()
    provider.shutdown()


@pytest.fixture
def spans(_exporter):
    """Gives the spans that have ended in this test, of any library, in the order of their starts."""
    _exporter.clear()
    return lambda: sorted(_exporter.get_finished_spans(), key=lambda span: span.start_time)


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """Writes a configuration in which every name and value is marked."""
    folder = write(tmp_path_factory.mktemp("zq"), FILES)
    database(folder / "zqfile.sqlite", SCRIPT)

    def write_configuration(name="groundplan", **fields):
        usual = {
            **dict.fromkeys(("embedder", "reranker", "reader")),
            "sources": {"zqsource": "zqfile.sqlite", "zqdocs": "zqfolder"},
            "roles": {"zqrole": {"zqsource": {"tables": ["zqsales"]}}},
            "users": {"zquser": {"roles": ["zqrole"]}},
        }
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(usual | fields))
        return folder / f"{name}.yaml"

    return write_configuration
