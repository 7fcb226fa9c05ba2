"""Reads what a JSON Schema says of a value's shape. Where it cannot tell, anything may stand there."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

_MOST_STEPS = 200  # references may go round in a circle


@dataclass(frozen=True)
class Shape:
    root: Mapping[str, Any]
    schemas: tuple[Any, ...]
    """The value fits one of these."""

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> "Shape":
        return cls(schema, (schema,))

    @property
    def types(self) -> set[str | None]:
        """Other than null. None stands for any."""
        stated = (each.get("type") for each in self._choices())
        return {name for each in stated for name in (each if isinstance(each, list) else [each])} - {"null"}

    @property
    def item(self) -> "Shape":
        return Shape(self.root, tuple(each.get("items", {}) for each in self._choices("array")))

    @property
    def fields(self) -> tuple[str, ...] | None:
        """Of an object, if it has just one set of them."""
        objects = list(self._choices("object"))
        if self.types != {"object"} or len(objects) != 1 or objects[0].get("additionalProperties"):
            return None
        return tuple(objects[0].get("properties", ())) or None

    def field(self, name: str) -> "Shape":
        found = (each.get("properties", {}).get(name, each.get("additionalProperties")) for each in self._choices())
        return Shape(self.root, tuple(filter(None, found)))

    def _choices(self, kind: str | None = None) -> Iterator[Mapping[str, Any]]:
        waiting = list(self.schemas)
        for _ in range(_MOST_STEPS):
            if not waiting:
                return
            schema = each if isinstance(each := waiting.pop(), Mapping) else {}
            if isinstance(reference := schema.get("$ref"), str):
                waiting.append(self._at(reference))
            elif choices := [*schema.get("anyOf", ()), *schema.get("oneOf", ())]:
                waiting += choices
            elif kind is None or kind in schema.get("type", ()):
                yield schema

    def _at(self, reference: str) -> Any:
        found: Any = self.root
        for name in reference.split("/")[1:]:
            found = found.get(name) if isinstance(found, Mapping) else None
        return found
