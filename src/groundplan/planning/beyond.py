"""Tells a question about a graph or a tool. The rules can ask neither, and must not answer it from something else."""

import re
from collections.abc import Iterable

from groundplan.core.catalog import Table
from groundplan.core.protocols import Door, GraphView, graphs_behind, tables_behind
from groundplan.core.tools import PYTHON
from groundplan.core.words import is_identifier, listing, name_parts
from groundplan.planning.actions import commanded
from groundplan.planning.lookup import home_of, is_about_rules
from groundplan.planning.playbooks.english import UNITS, content_stems, stem, words

_MOST_NAMED, _MOST_SAMPLED = 3, 30
_PICKING = re.compile(r"\b(?:which|how many)((?: (?!of\b|in\b|for\b|to\b)\w+){1,3})")


def beyond_the_rules(question: str, door: Door) -> str | None:
    """Why it takes a playbook or a model, if it does."""
    if not (door.graphs or door.tools.listed):
        return None
    graphs, tools = _graphs_asked(question, door), _tools_asked(question, door)
    if not (graphs or tools or door.names or door.documents.names):
        graphs, tools = door.graphs, [] if door.graphs else door.tools.listed
    if not (graphs or tools):
        return None
    what = [*(f"the graph {name}" for name in graphs), *(f"the tool {name}" for name in tools)]
    cannot = "write no Cypher" if graphs else "call no tool"
    search = " `groundplan search` looks in the documents alone." if door.documents.names else ""
    return f"The question seems to need {listing(what, _MOST_NAMED)}, and the rules {cannot}.{search}"


def also_in_a_graph(question: str, door: Door) -> str | None:
    """For an answer from tables about things of which a graph keeps its own record."""
    asked = content_stems(question)
    both = [name for name, parts in graphs_behind(door).items() if asked & _stems(each.name for each in parts)]
    said = f"The rules read only tables, and not the graph {listing(both, _MOST_NAMED)}, which has such things too."
    return said if both else None


def _graphs_asked(question: str, door: Door) -> list[str]:
    """By a word that the tables do not have. What looks like a look-up takes more than one."""
    if not (graphs := graphs_behind(door)):
        return []
    said, home = {*map(stem, words(question))}, home_of(question, door)
    own = said - _held_by_tables(said, tables_behind(door))
    content = own & content_stems(question) - UNITS
    picked = {stem(word) for ending in _PICKING.findall(" ".join(words(question))) for word in ending.split()}

    def is_asked(name: str, parts: tuple[Table, ...]) -> bool:
        labels, types = (_stems(each.name for each in parts if bool(each.ends) == ends) for ends in (False, True))
        if home != "documents" and ("graph" in own or content & (_words_of(parts) | _stems([name]))):
            return True
        if home == "tables" or picked & labels or is_about_rules(question):
            return home != "tables" and bool(picked & labels)
        return bool(content & types) or len(said & labels | _stored(door.graph(name), parts, question)) > 1

    return [name for name, parts in graphs.items() if is_asked(name, parts)]


def _stored(view: GraphView, parts: tuple[Table, ...], question: str) -> set[str]:
    """The question's words that make up a value of a node."""
    from groundplan.planning.model.entry import Entry  # slow to import, and most workspaces have no graph
    from groundplan.planning.model.linking.values import stored_in

    labels = [each for each in parts if not each.ends][:_MOST_SAMPLED]
    return {word for label in labels for word in stored_in(Entry(view, label), question)}


def _tools_asked(question: str, door: Door) -> list[str]:
    """By a command, or by most of the words of its name, of which the tables lack one."""
    if actions := commanded(question, door.tools):
        return actions
    if door.documents.names and is_about_rules(question):
        return []
    said, known = {*map(stem, words(question))}, _words_of(tables_behind(door))
    names = {name: content_stems(" ".join(name_parts(name))) for name in door.tools.listed if name != PYTHON}
    return [name for name, parts in names.items() if 2 * len(parts & said) > len(parts) and parts & said - known]


def _held_by_tables(said: set[str], tables: list[Table]) -> set[str]:
    """A `supplier_id` only points to suppliers, so it counts in a table that the question names, and in no other."""
    named = [table for table in tables if said & _stems([table.name, *table.meaning.synonyms])]
    return _words_of(named) | _stems(name for table in tables for name in table.column_names if not _points(name))


def _points(column: str) -> bool:
    return is_identifier(column) and len(name_parts(column)) > 1


def _words_of(tables: Iterable[Table]) -> set[str]:
    return _stems(name for table in tables for name in (table.name, *table.meaning.synonyms, *table.column_names))


def _stems(names: Iterable[str]) -> set[str]:
    return {stem(part) for name in names for part in name_parts(name)}
