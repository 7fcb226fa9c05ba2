"""A first configuration and playbook for someone's own sources."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from groundplan.config import name_sources
from groundplan.core.catalog import GRAPH_DIALECTS, SourceSummary
from groundplan.core.errors import GroundplanError
from groundplan.core.words import listing, name_parts
from groundplan.core.yamltext import as_yaml
from groundplan.cypher import pattern
from groundplan.sources.address import Address, is_address
from groundplan.sources.locate import kinds_of, sources_in
from groundplan.sources.settings import SourceSettings
from groundplan.sql.dialects import dialect_of, table_sql
from groundplan.workspace import Workspace

_MORE = """
# model: anthropic:claude-sonnet-4-5    # plans the questions that no playbook asks; or openai:, google:, ollama:
# limits: {rows: 100000, seconds: 30, replans: 3}
# roles:
#   regional:
#     SOURCE:
#       tables: [TABLE]
#       rows: {TABLE: "region = $user.region"}
# users:
#   north_analyst: {roles: [regional], attributes: {region: North}}
"""


def write_starter(config: Path, sources: Sequence[str], home: Path | None) -> str:
    """Write the files, overwriting nothing, and return what to tell the user."""
    if config.exists():
        raise GroundplanError(f"{config} already exists. Edit it, or move it away first.")
    folder = config.absolute().parent
    where = "" if config == Path("groundplan.yaml") else f" --config {shlex.quote(str(config))}"
    try:
        named = name_sources(sources or sources_in(folder))
        entries = {name: _entry(name, settings, folder) for name, settings in named.items()}
        (folder / "playbooks").mkdir(parents=True, exist_ok=True)
        config.write_text(as_yaml({"version": 1, "playbooks": "playbooks/", "sources": entries}) + _MORE, "utf-8")
        if not named:
            return f"Wrote {config}. There is no data or folder of documents here yet: add yours under `sources`."
        unset = [name for name in re.findall(r"\$\{(\w+)\}", str(entries)) if name not in os.environ]
        # What is given has the password that the file lacks.
        state = home or os.environ.get("GROUNDPLAN_HOME") or folder / ".groundplan"
        with Workspace(*sources, home=state) if unset else Workspace.load(config, home=home) as workspace:
            question = _write_playbook(folder / "playbooks" / "example.yaml", workspace.sources())
    except OSError as error:
        raise GroundplanError(f"{error.filename} cannot be used: {error.strerror}.") from None
    commands = ["sources", *([f"ask {shlex.quote(question)}"] if question else [])]
    wrote = f"Wrote {config} with {listing(list(named))}{', and playbooks/example.yaml' if question else ''}."
    wrote += f" It holds no password: set {listing(unset)}, then try:" if unset else " Try:"
    return "\n".join([wrote, *(f"  groundplan {command}{where}" for command in commands)])


def _entry(name: str, settings: SourceSettings, folder: Path) -> dict[str, object]:
    if is_address(settings.url[0]):
        return {"url": Address(settings.url[0]).with_secrets_as("_".join([*name_parts(name), "password"]).upper())}
    urls = [os.path.relpath(url, folder) for url in settings.url]
    is_mixed = any(kinds_of(Path(url)) != {settings.kind} for url in settings.url)
    return {"url": urls[0] if len(urls) == 1 else urls} | ({"kind": settings.kind} if is_mixed else {})


def _write_playbook(path: Path, sources: Sequence[SourceSummary]) -> str | None:
    """A playbook on the largest table, to copy from. Returns its question."""
    tables = [(s.profiles[t.name].rows, s, t) for s in sources for t in s.tables if t.name in s.profiles]
    if not tables or path.exists():
        return None
    _, source, table = max(tables, key=lambda entry: entry[0])
    if source.dialect in GRAPH_DIALECTS:
        members = "relationships" if table.ends else "nodes"
        kind, query = "cypher", f"MATCH {pattern(table, 'x')} RETURN count(*) AS n"
    else:
        name = table_sql(table) if table.namespace else dialect_of(table.dialect).quote(table.name)
        members, kind, query = "rows", "sql", f"SELECT COUNT(*) AS n FROM {name}"
    question, goal = (
        f"How many {members} are in {' '.join(name_parts(table.name))}?",
        f"{members.title()} in {table.name}",
    )
    step = {"id": "total", "goal": goal, "kind": kind, "source": source.name, "query": query}
    path.write_text(as_yaml({"name": "example", "asks": [question], "steps": [step]}), "utf-8")
    return question
