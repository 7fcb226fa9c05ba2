"""Tells a question about a graph or a tool. The rules can ask neither, and must not answer it from something else."""

from collections.abc import Iterable

from groundplan.core.catalog import Table
from groundplan.core.protocols import Door, graphs_behind, tables_behind
from groundplan.core.tools import PYTHON
from groundplan.core.words import listing, name_parts
from groundplan.planning.lookup import home_of, is_about_rules
from groundplan.planning.playbooks.english import UNITS, content_stems, stem, words

_MOST_NAMED = 3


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
    """By a word that the tables do not have. In what looks like a look-up, only a relationship's name is enough."""
    if not (graphs := graphs_behind(door)):
        return []
    own = {*map(stem, words(question))} - _words_of(tables_behind(door))
    content, is_a_lookup = own & content_stems(question) - UNITS, home_of(question, door) == "documents"
    if is_a_lookup and is_about_rules(question):
        return []

    def is_asked(name: str, parts: tuple[Table, ...]) -> bool:
        known = _stems(each.name for each in parts if each.ends) if is_a_lookup else _words_of(parts) | _stems([name])
        return "graph" in own or bool(content & known)

    return [name for name, parts in graphs.items() if is_asked(name, parts)]


def _tools_asked(question: str, door: Door) -> list[str]:
    """By most of the words of its name, of which the tables lack one. A description may say anything."""
    if door.documents.names and is_about_rules(question):
        return []
    said, known = {*map(stem, words(question))}, _words_of(tables_behind(door))
    names = {name: content_stems(" ".join(name_parts(name))) for name in door.tools.listed if name != PYTHON}
    return [name for name, parts in names.items() if 2 * len(parts & said) > len(parts) and parts & said - known]


def _words_of(tables: Iterable[Table]) -> set[str]:
    return _stems(name for table in tables for name in (table.name, *table.meaning.synonyms, *table.column_names))


def _stems(names: Iterable[str]) -> set[str]:
    return {stem(part) for name in names for part in name_parts(name)}
