"""Reads descriptions and relationships from a dbt `manifest.json`."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from groundplan.core.decoding import decode
from groundplan.core.errors import ConfigError
from groundplan.core.joins import Join
from groundplan.core.meaning import ColumnMeaning, Imported, Meaning

MAX_BYTES = 200 << 20
_RELATIONS = ("model", "seed", "snapshot", "source")
_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")


class _Column(BaseModel):
    description: str | None = None


class _Test(BaseModel):
    name: str | None = None
    arguments: dict[str, Any] = Field({}, validation_alias=AliasPath("kwargs"))


class _Needs(BaseModel):
    nodes: list[str] = []


class _Node(BaseModel):
    """The few fields that we read, of the many that dbt writes."""

    resource_type: str
    name: str = ""
    schema_name: str | None = Field(None, alias="schema")
    alias: str | None = None
    identifier: str | None = None
    source_name: str | None = None
    description: str | None = None
    columns: dict[str, _Column] | None = None
    config: dict[str, Any] | None = None
    depends_on: _Needs | None = None
    test_metadata: _Test | None = None
    attached_node: str | None = None
    column_name: str | None = None

    @property
    def place(self) -> str:
        return f"{_bare(self.schema_name or '')}.{_bare(self.identifier or self.alias or self.name)}".lower()

    @property
    def is_stored(self) -> bool:
        return self.resource_type in _RELATIONS and (self.config or {}).get("materialized") != "ephemeral"


class _Manifest(BaseModel):
    nodes: dict[str, _Node]
    sources: dict[str, _Node] = {}


def read_manifest(path: Path) -> Imported:
    manifest = _parsed(path)
    # A source may be another name for a model's table, and then the model has the last word.
    stored = {key: node for key, node in (manifest.sources | manifest.nodes).items() if node.is_stored}
    tables: dict[str, Meaning] = {}
    for node in stored.values():
        earlier = tables.get(node.place, Meaning())
        said = {_bare(name).lower(): (each.description or "").strip() for name, each in (node.columns or {}).items()}
        tables[node.place] = Meaning(
            description=(node.description or "").strip() or earlier.description,
            columns=earlier.columns | {name: ColumnMeaning(description=text) for name, text in said.items() if text},
        )
    joins = (_join(node, stored) for node in manifest.nodes.values())
    return Imported(tables, tuple(dict.fromkeys(filter(None, joins))))


def _parsed(path: Path) -> _Manifest:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(
            f"The dbt manifest {path} cannot be read: {error.strerror}. `dbt parse` writes it, as target/manifest.json."
        ) from None
    if len(data) > MAX_BYTES:
        raise ConfigError(f"The dbt manifest {path} is larger than {MAX_BYTES >> 20} MB.")
    try:
        return _Manifest.model_validate(json.loads(decode(data).removesuffix("\x1a")))
    except json.JSONDecodeError as error:
        raise ConfigError(f"The dbt manifest {path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "the top level"
        raise ConfigError(f"{path} is not a dbt manifest.json. At {where}: {fault['msg']}.") from None
    except (RecursionError, ValueError):
        raise ConfigError(f"The dbt manifest {path} is nested too deeply, or holds too long a number.") from None


def _join(node: _Node, stored: Mapping[str, _Node]) -> Join | None:
    """A test with a `where` holds for some rows only, so is no key."""
    test = node.test_metadata
    if test is None or test.name != "relationships" or (node.config or {}).get("where"):
        return None
    tested = [stored[key] for key in (node.depends_on.nodes if node.depends_on else ()) if key in stored]
    # Only a test on a model says what it is attached to, and only in newer manifests.
    child = stored.get(node.attached_node or "") or _called(test.arguments.get("model"), tested)
    parent = _called(test.arguments.get("to"), tested)
    column, field = node.column_name or test.arguments.get("column_name"), test.arguments.get("field")
    if not (child and parent and isinstance(column, str) and isinstance(field, str)):
        return None
    return Join(child.place, (_bare(column),), parent.place, (_bare(field),))


def _called(call: object, nodes: list[_Node]) -> _Node | None:
    """The node that `ref('orders')`, `ref('package', 'orders', v=2)` or `source('shop', 'orders')` stands for."""
    if not (found := _CALL.search(str(call))):
        return None
    names = re.findall(r"""(?:^|,)\s*['"]([^'"]+)['"]""", found[2])
    wanted = (names[0] if found[1] == "source" else None, names[-1]) if names else None
    matching = [node for node in nodes if (node.source_name, node.name) == wanted]
    return matching[0] if len({node.place for node in matching}) == 1 else None


def _bare(name: str) -> str:
    return name.strip().strip('"`')
