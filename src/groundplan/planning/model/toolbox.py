"""The caller's tools as a model is shown them: each as JSON on one line, the nearest to the question first."""

import json
from collections.abc import Collection
from copy import copy
from typing import Any, Self

from groundplan.core.digest import as_data
from groundplan.core.errors import SourceError
from groundplan.core.tools import Tools, ToolSpec
from groundplan.core.words import clipped, listing
from groundplan.planning.actions import unasked
from groundplan.planning.model.linking.names import stems

_LONGEST_DESCRIPTION, _LONGEST_REMARK = 1500, 200
_MOST_NAMED, _MOST_MATCHES, _DEEPEST = 40, 5, 12


class Toolbox:
    def __init__(self, tools: Tools) -> None:
        self.unasked: list[str] = []
        self.specs: dict[str, ToolSpec] = {}
        self.dead: dict[str, SourceError] = {}
        for name in tools.listed:
            try:
                self.specs[name] = tools.spec(name)
            except SourceError as error:
                self.dead[name] = error

    def for_question(self, question: str, in_use: Collection[str] = ()) -> Self:
        """Those with side effects that it does not ask for are only named, so they cannot speak for themselves."""
        box = copy(self)
        box.unasked = [name for name in unasked(question, self.specs.values()) if name not in in_use]
        box.specs = {name: spec for name, spec in self.specs.items() if name not in box.unasked}
        return box

    def lines(self, about: str, characters: int, finder: str) -> list[str]:
        """`finder` is what shows those for which there is no room."""
        lines, left_out = [], []
        for spec in self._nearest(about):
            if len(line := tool_text(spec)) < characters:
                lines.append(line)
                characters -= len(line) + 1
            else:
                left_out.append(spec.name)
        rest = {
            f"Further tools, which `{finder}` shows by name or by words": left_out,
            "Closed, since they have side effects and the question gives no plain command to use them": self.unasked,
            "These cannot be reached now": list(self.dead),
        }
        lines += [f"{what}: {listing([*map(as_data, names)], _MOST_NAMED)}." for what, names in rest.items() if names]
        return lines

    def find(self, name: str) -> ToolSpec | None:
        return next((spec for spec in self.specs.values() if spec.name.lower() == name.strip().lower()), None)

    def matching(self, text: str) -> list[ToolSpec]:
        return [spec for spec in self._nearest(text) if _fit(spec, stems(text))][:_MOST_MATCHES]

    def _nearest(self, text: str) -> list[ToolSpec]:
        asked = stems(text)
        return sorted(self.specs.values(), key=lambda spec: -_fit(spec, asked))


def tool_text(spec: ToolSpec) -> str:
    fields = {
        "tool": spec.name,
        "side_effects": spec.side_effects,
        "description": clipped(spec.description.strip(), _LONGEST_DESCRIPTION),
        "parameters": _in_short(spec.parameters),
        "columns": spec.columns,
    }
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False, default=str)


def _fit(spec: ToolSpec, asked: frozenset[str]) -> int:
    return 3 * len(asked & stems(spec.name)) + len(asked & stems(spec.description[:_LONGEST_DESCRIPTION]))


def _in_short(schema: Any, depth: int = 0) -> Any:
    """Without titles, which only repeat names. A parameter that is called `title` holds no text, and stays."""
    if depth > _DEEPEST:
        return {}
    if isinstance(schema, list):
        return [_in_short(item, depth + 1) for item in schema]
    if not isinstance(schema, dict):
        return clipped(schema, _LONGEST_REMARK) if isinstance(schema, str) else schema
    kept = ((key, value) for key, value in schema.items() if not (key in ("title", "$schema") and type(value) is str))
    return {key: _in_short(value, depth + 1) for key, value in kept}
