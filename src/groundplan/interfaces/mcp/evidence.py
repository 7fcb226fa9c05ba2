"""A step's rows or passages within a given room. A text is redacted before it is cut, or half a name would get out."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from groundplan.core.errors import GroundplanError
from groundplan.core.paging import page, shown
from groundplan.core.plan import SEARCH_COLUMNS
from groundplan.core.run import Evidence, Passage
from groundplan.core.words import clipped, counted, did_you_mean, listing
from groundplan.interfaces.mcp.results import Quote, StepResult

if TYPE_CHECKING:
    from groundplan.workspace.agent import Agent

_MOST_COLUMNS = 50


@dataclass(frozen=True)
class Window:
    rows: int
    characters: int
    longest: int
    """Of one cell or passage."""
    offset: int = 0
    columns: Sequence[str] = ()


def step_result(agent: "Agent", evidence: Evidence, window: Window, query: str | None) -> StepResult:
    caveats = ["It was cut off at the row limit, so it is no basis for a count or a total."] * evidence.truncated
    if evidence.partial:
        caveats.append(f"It covers only the part of {listing(evidence.partial, 10)} that this user may see.")
    if evidence.masked:
        caveats.append(f"Masked for this user: {listing(evidence.masked, 10)}.")
    caveats += _of_its_origin(evidence)
    about = StepResult(step=evidence.step, caveats=caveats, query=query and text_of(agent, query, window.characters))
    more = f"read_run with step={evidence.step} and "
    if tuple(evidence.columns) == SEARCH_COLUMNS and evidence.passages:
        passages = quotes(agent, page(evidence.passages, window.offset, window.rows, "passage"), window)
        cut = shown(window.offset, len(passages), len(evidence.passages), "passage", more)
        return about.model_copy(update={"shown": cut, "passages": passages})
    places = _places(evidence, window.columns)
    whole = _within(window, _rows(agent, evidence, places, page(evidence.rows, window.offset, window.rows, "row")))
    rows = [[_short(cell, window.longest) for cell in row] for row in whole]
    cuts = [shown(window.offset, len(rows), len(evidence.rows), "row", more)]
    if len(places) < len(evidence.columns):
        others = [name for at, name in enumerate(evidence.columns) if at not in places]
        cuts.append(f"{len(places)} of {len(evidence.columns):,} columns; read_run's `columns` can name ")
        cuts[-1] = f"{cuts[-1]}{listing(others, _MOST_COLUMNS, 'or')}"
    cuts += [f"Cells that end in ... are cut at {window.longest:,} characters"] * (rows != whole)
    columns = [evidence.columns[at] for at in places]
    return about.model_copy(update={"shown": ". ".join(filter(None, cuts)) or None, "columns": columns, "rows": rows})


def quotes(agent: "Agent", passages: Sequence[Passage], window: Window) -> list[Quote]:
    found, room = list[Quote](), window.characters
    for each in passages:
        text = agent.veil.hide(each.text)
        if (room := room - min(len(text), window.longest) - 100) < 0 and found:
            break
        quote = Quote(
            source=each.source,
            document=each.document,
            locator=each.locator,
            not_in_force=each.lapsed,
            effective=each.effective,
            match=each.match,
            shown=f"{window.longest:,} of {counted(len(text), 'character')}" if len(text) > window.longest else None,
            text=clipped(text, window.longest),
        )
        found.append(quote)
    return found


def text_of(agent: "Agent", text: str, most: int) -> str:
    """Any text that may quote a run's cells."""
    hidden = agent.veil.hide_quoted(text)
    return hidden if len(hidden) <= most else f"{hidden[:most]}... (cut: {most:,} of {len(hidden):,} characters)"


def _of_its_origin(evidence: Evidence) -> Iterator[str]:
    if evidence.call and evidence.call.side_effects:
        yield "This is the call that was proposed, not its result."
    elif evidence.call:
        yield f"The tool {evidence.call.tool} gave these rows."
    if evidence.cached and evidence.cached.unchanged:
        yield "It came from a cache. Its source has not changed since."
    elif evidence.cached:
        when = evidence.cached.at.isoformat(" ", "minutes")
        yield f"It came from a cache: it was read at {when}, and may have changed."
    if evidence.fallback:
        yield "Its source could not be reached, so this came from the fallback."


def _places(evidence: Evidence, names: Sequence[str]) -> list[int]:
    known = [name.lower() for name in evidence.columns]
    for name in (name for name in names if name.lower() not in known):
        raise GroundplanError(f"The step {evidence.step} has no column {name}.{did_you_mean(name, evidence.columns)}")
    return list(map(evidence.position, names) if names else range(len(known)))[:_MOST_COLUMNS]


def _rows(agent: "Agent", evidence: Evidence, places: list[int], rows: Sequence[list[Any]]) -> Iterator[list[Any]]:
    names = {at: evidence.columns[at] for at in places}
    for row in rows:
        cells = (agent.veil.cell(names[at], row[at], is_personal=names[at] in evidence.personal) for at in places)
        # Without a float's noise, which a model would copy. Twelve digits keep the cents of any such amount.
        yield [float(f"{cell:.12g}") if isinstance(cell, float) and abs(cell) < 1e9 else cell for cell in cells]


def _within(window: Window, rows: Iterator[list[Any]]) -> list[list[Any]]:
    taken, room = list[list[Any]](), window.characters
    for row in rows:
        if (room := room - sum(min(len(str(cell)), window.longest) + 2 for cell in row)) < 0 and taken:
            break
        taken.append(row)
    return taken


def _short(cell: Any, longest: int) -> Any:
    text = json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell
    return clipped(text, longest) if isinstance(text, str) and len(text) > longest else cell
