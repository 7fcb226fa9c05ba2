"""What each column of a list of nodes or edges is for, by Neo4j's import headers or else by plain names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from groundplan.core.words import is_identifier, name_parts

ROLES = ("id", "label", "start_id", "end_id", "type", "ignore")
_TYPES = "int|long|short|byte|float|double|boolean|char|string|date|(?:local)?(?:date)?time|duration|point"
_FIELD = re.compile(rf"(.*?) ?: ?({'|'.join(ROLES)}|{_TYPES})(\[\])? ?(?:\((.*)\))? ?(?:\{{(.*)\}})?", re.IGNORECASE)
_OF_EXPORTS = {"_id": "id", "_labels": "label", "_start": "start_id", "_end": "end_id", "_type": "type"}
_OF_EXPORTS |= {"~id": "id", "~label": "label", "~from": "start_id", "~to": "end_id"}
_SURE_ENDS = (("source", "target"), ("src", "dst"), ("source", "destination"), ("src", "dest"))
_LIKELY_ENDS = (("from", "to"), ("start", "end"))
_GENERAL = re.compile(r"(?i)(?:^|[-_. ])(nodes?|vertices|vertex|edges?|rels?|relationships?|links?)(?:$|[-_. ])")


@dataclass(frozen=True, eq=False)
class Field:
    column: str
    key: str
    """The property that it gives, if any."""
    kind: str | None = None
    """One of ROLES, or a declared type."""
    is_list: bool = False
    space: str | None = None
    """Of ids, within which each is unique."""
    label: str | None = None
    is_guessed: bool = False


def fields_of(columns: Sequence[str], headers: Sequence[str], stem: str) -> list[Field]:
    fields = [_field(column, header) for column, header in zip(columns, headers, strict=True)]
    if not any(field.kind in ("id", "start_id", "end_id") for field in fields):
        fields = _with_ids(fields, stem)
    kinds = {field.kind for field in fields}
    if {"label", "type"} & kinds or any(field.kind == "id" and not field.is_guessed for field in fields):
        return fields
    if "start_id" not in kinds:
        return _with(fields, "label", ("label", "labels", "nodelabel", "nodetype", *["type"] * (not name_in(stem))))
    if all(field.is_guessed for field in fields if field.kind == "start_id"):
        return _with(
            fields, "type", ("reltype", "relationshiptype", "edgetype", "relationship", "relation", "type", "label")
        )
    return fields


def name_in(stem: str) -> str:
    """The label or type in a file's name: Person in `nodes_Person`, and none in `nodes`."""
    return _GENERAL.sub("_", re.sub(r"(?i)[-_. ]part[-_ ]?\d+$", "", stem)).strip("_")


def has_likely_ends(fields: Sequence[Field]) -> bool:
    return _ends(fields, _LIKELY_ENDS, ("",)) is not None


def _field(column: str, header: str) -> Field:
    if header in _OF_EXPORTS:
        return Field(column, "", _OF_EXPORTS[header])
    if not (found := _FIELD.fullmatch(header)):
        return Field(column, header)
    kind, label = found[2].lower(), re.search(r"label ?: ?['\"]?([^,'\"]+)", found[5] or "")
    key = found[1] if kind == "id" or kind not in ROLES else ""
    return Field(column, key, kind, bool(found[3]), found[4], label[1].strip() if label else None)


def _with_ids(fields: list[Field], stem: str) -> list[Field]:
    """Nodes too may have a `from` and a `to`, as emails do, or a `start` and an `end`."""
    words = {_word(field) for field in fields}
    ends = _ends(fields, (*_SURE_ENDS, *_LIKELY_ENDS), ("id", "nodeid", "node")) or _ends(fields, _SURE_ENDS, ("",))
    if not ends and ("id" not in words or re.search(r"(?i)edge|rel|link", stem)):
        ends = _ends(fields, _LIKELY_ENDS, ("",))
    if ends:
        return _with(_with(fields, "start_id", ends[:1]), "end_id", ends[1:])
    identifiers = [_word(field) for field in fields if is_identifier(field.key)]
    own = "".join(name_parts(name_in(stem)))
    only = identifiers if identifiers == [_word(fields[0])] else []
    return _with(fields, "id", ("id", "nodeid", f"{own}id", f"{own.removesuffix('s')}id", *only, "name"))


def _ends(fields: Sequence[Field], pairs: Sequence[tuple[str, str]], endings: Sequence[str]) -> list[str] | None:
    words = {_word(field) for field in fields}
    named = ([f"{start}{ending}", f"{end}{ending}"] for ending in endings for start, end in pairs)
    return next((pair for pair in named if words.issuperset(pair)), None)


def _with(fields: list[Field], role: str, words: Sequence[str]) -> list[Field]:
    """With the role given to the column that has the first of these names."""
    chosen = next((field for word in words for field in fields if _word(field) == word and not field.kind), None)
    return [replace(field, kind=role, is_guessed=True) if field is chosen else field for field in fields]


def _word(field: Field) -> str:
    return "".join(name_parts(field.key))
