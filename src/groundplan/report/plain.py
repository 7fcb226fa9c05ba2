"""Sets a report's contents as Markdown. Every text goes through `_text` or `_fenced`, and so stays text."""

import re
from collections.abc import Iterable, Iterator

from groundplan.core.run import ROWS_IN_TEXT
from groundplan.core.words import clipped
from groundplan.report.calls import Call
from groundplan.report.contents import Contents, visible
from groundplan.report.graph import Box
from groundplan.report.grids import Grid
from groundplan.report.links import Facts, Line, Working, facts, shown
from groundplan.report.prose import Block
from groundplan.report.record import Sent
from groundplan.report.standing import Banner
from groundplan.report.steps import Exhibit
from groundplan.report.tables import Table

_ROWS_IN_REPLY = 50
_WORD = re.compile(r"([\w/](?:[.+\-@:%?=]{0,3}[\w/])*)")
_ADDRESS = re.compile(r"(?i)://|www\.|\w@\w")
_MARKUP = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=](?![\d.])))")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def write(report: Contents) -> str:
    return visible("\n\n".join(filter(None, _document(report))) + "\n")


def write_reply(report: Contents) -> str:
    """For a chat: the answer, and all that a reader must know beside it."""
    return visible("\n\n".join(filter(None, _reply(report))))


def _reply(report: Contents) -> Iterator[str]:
    run = report.run
    yield f"**Understood as:** {_text(run.read_as)}" if run.read_as else ""
    yield from map(_banner, report.banners)
    yield from (part for each in report.calls for part in _call(each))
    yield from _with_rows(report)
    yield _facts(report.ways_on)
    unchecked = [each for each in run.checks if each.plan == len(run.plans) and each.outcome == "not_run"]
    places = [each.place for each in run.answer.passages] if run.answer else []
    read = (each for each in run.latest_evidence if run.answer and not (each.call and each.call.side_effects))
    sources = [name for each in read if (name := each.call.tool if each.call else each.source)]
    yield _facts(
        facts(
            ("Sources", ", ".join(dict.fromkeys([*sources, *places]))),
            ("Notices", run.notices),
            ("Checks that could not run", list(dict.fromkeys(f"{each.check}: {each.reason}" for each in unchecked))),
            ("Confidence", report.reasons),
        )
    )
    yield _text(". ".join([*(f"{each.name}: {each.value}" for each in report.badges), f"As of {run.as_of}."]))


def _with_rows(report: Contents) -> list[str]:
    """The answer and, unless its text has them all, its rows."""
    run, parts = report.run, [*map(_block, report.answer)]
    if not run.answer or (step := run.plans[-1].answer_step).kind == "search":
        return parts
    evidence = next(each for each in run.latest_evidence if each.step == step.id)
    count, columns = len(evidence.rows), range(len(evidence.columns))
    if count <= (1 if run.answer.writer == "model" else ROWS_IN_TEXT):
        return parts
    numeric = [any(isinstance(row[at], int | float) for row in evidence.rows) for at in columns]
    rows = range(min(count, _ROWS_IN_REPLY))
    cells = ([_text(clipped(shown(evidence, row, at), 200)) for at in columns] for row in rows)
    some = f", the first {len(rows)} shown" if count > len(rows) else ""
    heading = _text(f"{(step.goal or 'The result').strip().rstrip('.:')} ({count:,} rows{some}):")
    table = [heading, _piped([*map(_text, evidence.columns)], numeric, cells)]
    parts = [each for each in parts if not each.startswith("See the result's ")]
    is_listed = run.answer.writer == "engine" and step.kind != "decide"  # it begins with a heading and the first rows
    return [*table, *parts[2:]] if is_listed else [*parts, *table]


def _banner(banner: Banner) -> str:
    return f"> **{banner.title}**\n>\n" + "\n".join(f"> - {_text(each)}" for each in banner.lines)


def _call(call: Call) -> list[str]:
    rows = _grid(call.rows) if call.rows else ""
    return [f"**{_text(call.title)}**", *map(_text, call.lines), _fenced(call.arguments, "json"), rows]


def _document(report: Contents) -> Iterator[str]:
    yield f"# {_text(report.title)}"
    yield _text(report.byline)
    yield "\n".join(f"- **{each.name}: {each.value}.** {_text(each.detail)}".rstrip() for each in report.badges)
    yield from map(_banner, report.banners)
    yield from _section("Calls with side effects", (part for each in report.calls for part in _call(each)))
    yield from _section(report.heading, map(_block, report.answer))
    yield from _section("What would help", [_facts(report.ways_on)])
    yield from _section("Confidence", ["\n".join(f"- {_text(each)}" for each in report.reasons)])
    for told in report.accounts:
        tipping = [_grid(told.tipping)] if told.tipping else []
        yield from _section(f"The decision in detail: {_text(told.step)}", [_facts(told.facts), *tipping])
    yield from _section("Plan", [_facts(report.origin), _graph(report.boxes)])
    for change in report.changes:
        yield from _section(_text(change.title), [_facts(change.facts), _fenced("\n".join(change.diff), "diff")], 3)
    findings = (f"- **{each.state}**, {_text(each.place)}: {_text(each.text)}" for each in report.findings)
    yield from _section("Findings", ["\n".join(findings)])
    passed = "\n".join(f"- {_text(f'{fault} ({name})' if fault else name)}" for fault, name in report.passed)
    yield from _section("Checks", [_facts(report.gaps), passed and f"Passed. Looked for, and not found:\n\n{passed}"])
    yield from _section("Provenance", [_facts(report.provenance)])
    yield from _section("Queries and evidence", (part for each in report.exhibits for part in _exhibit(each)))
    yield from _section("Workings", ["\n".join(map(_working, report.workings))])
    yield from _section("What was sent to a model", (part for each in report.exchanges for part in _sent(each)))


def _section(title: str, parts: Iterable[str], level: int = 2) -> list[str]:
    body = list(filter(None, parts))
    return [f"{'#' * level} {title}", *body] if body else []


def _text(text: str) -> str:
    """On one line. An address is set as code, since many readers would make a link of it whatever is escaped."""
    parts = _WORD.split(" ".join(text.split()))
    escaped = (
        f"`{part}`" if at % 2 and _ADDRESS.search(part) else _MARKUP.sub(r"\\\g<0>", part).translate(_ENTITIES)
        for at, part in enumerate(parts)
    )
    return _BLOCK_MARK.sub(r"\1\\", "".join(escaped))


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}" if text else ""


def _line(spans: Line) -> str:
    parts, words = [], ""
    for span in spans:
        if span.kind in ("", "doubted"):
            words += span.text
        else:
            note = f"**({_text(span.text)})**" if span.kind == "problem" else f"({_text(span.text)})"
            parts += [_text(words), note]
            words = ""
    return " ".join(filter(None, [*parts, _text(words)]))


def _block(block: Block) -> str:
    if block.grid:
        return _grid(block.grid)
    lines = list(map(_line, block.lines))
    if block.kind == "numbers":
        return "\n".join(f"{number}. {each}" for number, each in enumerate(lines, 1))
    if block.kind == "bullets":
        return "\n".join(f"- {each}" for each in lines)
    return _quote(lines) if block.kind == "quote" else "\n\n".join(lines)


def _quote(lines: Iterable[str]) -> str:
    return "\n".join(f"> {each}  " if each else ">" for each in lines)


def _facts(facts: Facts) -> str:
    return "\n".join(
        (" " if len(lines) == 1 else "\n  - ").join([f"- **{_text(term)}**:", *map(_line, lines)])
        for term, lines in facts
    )


def _graph(boxes: list[Box]) -> str:
    """A step's name is only letters, digits and underscores, so it is safe in Mermaid's quotes."""
    number = {box.name: at for at, box in enumerate(boxes)}
    nodes = [f'  s{number[box.name]}["{box.name}{f" ({box.mark})" if box.mark else ""}"]' for box in boxes]
    arrows = [f"  s{number[name]} --> s{number[box.name]}" for box in boxes for name in box.needs]
    return _fenced("\n".join(["flowchart TD", *nodes, *arrows]), "mermaid") if arrows else ""


def _exhibit(exhibit: Exhibit) -> Iterator[str]:
    yield f"### {_text(exhibit.name)}{f': {_text(exhibit.goal)}' if exhibit.goal else ''}"
    yield _line(exhibit.about)
    yield _text(exhibit.problem or "")
    yield _fenced(exhibit.query, "cypher" if exhibit.is_cypher else "text")
    if exhibit.table:
        yield _table(exhibit.table)
        yield from map(_text, exhibit.table.notes)
    for each in exhibit.passages:
        yield _text(f"Passage {each.number}{' (cited)' * each.is_cited}: {each.passage.place}; {each.about}")
        yield _quote(map(_text, each.passage.text.splitlines()))
    yield from map(_text, exhibit.notes)


def _working(working: Working) -> str:
    said = [_text(working.arithmetic or ""), f"from {_line(working.operands)}" if working.operands else ""]
    return f"- **{_text(working.figure) or '(empty)'}**: {'; '.join(filter(None, said))}"


def _sent(sent: Sent) -> list[str]:
    return _section(_text(sent.title), (f"{name}:\n\n{_fenced(text)}" for name, text in sent.messages), 3)


def _table(table: Table) -> str:
    headers = ["row", *(_text(each.name) + " (masked)" * each.is_masked for each in table.columns)]
    rows = ([str(row.number), *(_text(cell.text) for cell in row.cells)] for row in table.rows)
    return _piped(headers, [True, *(each.is_numeric for each in table.columns)], rows)


def _grid(grid: Grid) -> str:
    extra = ["evidence"] if grid.sources else []
    numeric = [*map(grid.is_numeric, range(len(grid.headers))), *(False for _ in extra)]
    rows = (list(map(_line, [*row, *grid.sources[at : at + 1]])) for at, row in enumerate(grid.rows))
    return _piped([*map(_text, grid.headers), *extra], numeric, rows)


def _piped(headers: list[str], numeric: list[bool], body: Iterable[list[str]]) -> str:
    rows = [headers, ["---:" if each else "---" for each in numeric], *body]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
