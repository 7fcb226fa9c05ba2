import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml
from agents import NO_ENCODERS
from providers import Provider

from groundplan import Workspace

EXAMPLE = Path(__file__).parents[2] / "examples" / "supply-risk"


class Firm:
    """A copy of the example. Its workspaces share one state folder, so that the graph is loaded once."""

    def __init__(self, folder, stack):
        self.folder, self._stack = shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns(".*")), stack
        self.config = yaml.safe_load((EXAMPLE / "groundplan.yaml").read_text()) | NO_ENCODERS

    def written(self, **fields):
        (path := self.folder / "groundplan.yaml").write_text(yaml.safe_dump(self.config | fields))
        return path

    def open(self, **fields):
        return self._stack.enter_context(Workspace.load(self.written(**fields)))

    def with_model(self, *script, simple=False, **fields):
        """A workspace with no playbook, and the mock that stands behind its model."""
        provider = self._stack.enter_context(Provider("openai", *script))
        model = {"name": "mock", "base_url": provider.url, "simple": simple}
        return self.open(**{"model": model, "answer_model": "none", "playbooks": None} | fields), provider


@pytest.fixture(scope="package")
def firm(tmp_path_factory):
    with ExitStack() as stack:
        yield Firm(tmp_path_factory.mktemp("firm") / "firm", stack)
