"""Lists of nodes and of edges, in CSV files or any others that hold tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from groundplan.core.errors import SourceError
from groundplan.core.watch import Watch
from groundplan.core.words import counted, listing
from groundplan.sources.files.loading import FileLoader
from groundplan.sources.files.rows import excerpt
from groundplan.sources.graph.draft import Draft, Node, Place, where
from groundplan.sources.graph.lists.cells import as_ids, as_text, value_of, whole_number
from groundplan.sources.graph.lists.header import Field, has_likely_ends, name_in
from groundplan.sources.graph.lists.sheets import Sheet, sheets

_Ids = dict[str, dict[str | None, Node]]
"""By id, the node that has it in each space."""
_Record = tuple[Place, dict[Field, Any]]


def read_lists(loader: FileLoader, folder: Path, watch: Watch) -> Draft:
    draft, found = Draft(), list(sheets(loader, folder, watch))
    ids: _Ids = defaultdict(dict)
    for sheet in found:
        if len(sheet.of("id")) > 1 or len(sheet.of("start_id")) > 1:
            raise SourceError(f"{sheet.file} has an id of several columns. Join them into one.")
        if len(sheet.of("start_id")) != len(sheet.of("end_id")) or not (sheet.of("id") or sheet.of("start_id")):
            raise SourceError(
                f"{sheet.file} has no column of ids. Nodes need one called id (or name:ID), "
                "and edges two called source and target (or :START_ID and :END_ID)."
            )
        _keep_what_is_no_label(sheet)
        if not any(sheet.columns.values()):
            sheet.notices.append(f"{sheet.file} has no rows.")
        if sheet.of("id") and (not sheet.of("start_id") or (sheet.of("label") and sheet.of("type"))):
            _add_nodes(draft, sheet, ids, watch)
    if not draft.nodes:
        raise SourceError(f"There is no node in {listing([each.file for each in found], 3)}. Add a file of nodes.")
    for sheet in (sheet for sheet in found if sheet.of("start_id")):
        _add_edges(draft, sheet, ids, watch)
    return draft


def _keep_what_is_no_label(sheet: Sheet) -> None:
    """Drawing programs put a node's caption under Label, and whether an edge has a direction under Type."""
    for field in (field for field in (*sheet.of("label"), *sheet.of("type")) if field.is_guessed):
        cells = [as_text(cell).lower() for cell in sheet.columns[field] if cell is not None]
        is_caption = field.kind == "label" and len(cells) >= 5 and len(set(cells)) > 0.8 * len(cells)
        if is_caption or set(cells) <= {"directed", "undirected"}:
            sheet.fields[sheet.fields.index(field)] = plain = Field(field.column, field.key)
            sheet.columns[plain] = sheet.columns.pop(field)
            cause = "nearly every row has its own" if is_caption else f"it names no {field.kind}"
            sheet.notices.append(f"{sheet.file}: {field.key} is a property, since {cause}.")


def _add_nodes(draft: Draft, sheet: Sheet, ids: _Ids, watch: Watch) -> None:
    (key,), made = sheet.of("id"), dict[str, None]()
    sheet.columns[key] = as_ids(sheet.columns[key])
    usual = key.label or key.space or name_in(sheet.stem) or "Node"
    if key.is_guessed and has_likely_ends(sheet.fields):
        sheet.notices.append(
            f"{sheet.file} has ids, and is read as nodes. If it is edges, call their ends source and target."
        )
    for place, cells in _records(sheet, watch):
        if any(cells[field] is not None for field in sheet.of("start_id")):
            continue  # an export in one file
        if cells[key] is None:
            raise SourceError(f"The node in {place} has no id. Give it one, or remove the row.")
        written = ";".join(as_text(cells[field]) for field in sheet.of("label") if cells[field] is not None)
        labels = [label for each in re.split(r"[;:]", written) if (label := each.strip())]
        if not (labels := list(dict.fromkeys([*filter(None, [key.label]), *labels]))):
            labels = [usual]
            draft.note(labels * bool(sheet.of("label")), f"Nodes with no label ({{}}) have the label {usual}.", place)
        # A file for each label numbers its nodes by itself.
        space = usual if key.is_guessed and not sheet.of("label") else key.space
        properties, rivals = _properties(cells, place), ids[as_text(cells[key])]
        if (first := rivals.get(space)) is None:
            rivals[space] = draft.add_node(labels, properties, place)
            made |= dict.fromkeys(labels)
        elif (first.labels, first.properties) == (tuple(labels), properties):
            draft.note(labels, "A node that is listed again ({}) is loaded once.", place)
        else:
            raise SourceError(
                f"Two nodes have the id {excerpt(as_text(cells[key]))} ({where([first.place, place])}). Remove one, "
                "or give each kind of node a file and ids of its own, with a header such as id:ID(Person)."
            )
    for label in made or [""]:
        draft.notices[label] += sheet.notices
        if key.key and made:
            draft.ids.append((label, key.key))


def _add_edges(draft: Draft, sheet: Sheet, ids: _Ids, watch: Watch) -> None:
    ends, usual = (*sheet.of("start_id"), *sheet.of("end_id")), name_in(sheet.stem) or "Edge"
    typing = (*sheet.of("type"), *sheet.of("label"))
    loose: dict[str, list[Place]] = defaultdict(list)
    made: dict[str, None] = {}
    for place, cells in _records(sheet, watch):
        if sheet.of("id") and sheet.of("type") and all(cells[field] is None for field in ends):
            continue
        kind = next((as_text(cells[field]) for field in typing if cells[field] is not None), "") or usual
        if typing and all(cells[field] is None for field in typing):
            draft.note([kind], f"Edges with no type ({{}}) have the type {usual}.", place)
        start, end = (_node_at(field, cells[field], ids, place) for field in ends)
        if start and end:
            made[draft.add_edge(kind, start, end, _properties(cells, place), place).type] = None
        else:
            loose[kind].append(place)
    if loose and not made:
        raise SourceError(
            f"No row of {sheet.file} joins two nodes: {listing([field.column for field in ends])} must hold the ids "
            "that the files of nodes give."
        )
    for kind, places in loose.items():
        draft.notices[kind].append(
            f"Left out {counted(len(places), 'edge')} with an end that is no node's id ({where(places)})."
        )
    for kind in made or [""]:
        draft.notices[kind] += sheet.notices


def _node_at(field: Field, cell: Any, ids: _Ids, place: Place) -> Node | None:
    if cell is None:
        return None
    if (text := as_text(cell)) not in ids and (number := whole_number(cell)) is not None:
        text = str(number)
    found = ids.get(text, {})
    if field.space:
        return found.get(field.space) or next((n for n in found.values() if field.space in n.labels), None)
    if len(found) > 1 and (field.is_guessed or None not in found):
        labels = [node.labels[0] for node in found.values()]
        raise SourceError(
            f"In {place}, {excerpt(text)} is the id of more than one node ({listing(labels, 3)}). "
            f"Say which in the header, as in :{(field.kind or '').upper()}({labels[0]})."
        )
    return found.get(None) or next(iter(found.values()), None)


def _records(sheet: Sheet, watch: Watch) -> Iterator[_Record]:
    rows = watch.over(enumerate(zip(*sheet.columns.values(), strict=True), 1), f"Loading {sheet.file}", "row")
    return ((Place(sheet.file, at, "data row"), dict(zip(sheet.columns, row, strict=True))) for at, row in rows)


def _properties(cells: dict[Field, Any], place: Place) -> dict[str, Any]:
    properties = {}
    for field, cell in cells.items():
        if cell is None or not field.key or field.kind in ("label", "type", "start_id", "end_id"):
            continue
        if field.key in properties:
            raise SourceError(f"In {place}, two columns give {field.key}. Rename one.")
        try:
            properties[field.key] = value_of(field, cell)
        except ValueError:
            raise SourceError(
                f"In {place}, {excerpt(as_text(cell))} is not the {field.kind} that {field.key} must be. "
                "Correct it, or declare the column a string."
            ) from None
    return properties
