"""Neo4j's scripts, run here with Neo4j's meaning. Only the nodes and relationships that they leave reach the engine."""

from collections.abc import Sequence
from pathlib import Path

from groundplan.core.decoding import detect_encoding
from groundplan.core.errors import QueryError, SourceError
from groundplan.core.events import Progress
from groundplan.core.watch import Watch
from groundplan.core.words import listing, sentence
from groundplan.cypher.parser import UnreadClause, parse_statement
from groundplan.cypher.tokens import Token, split
from groundplan.sources.graph.draft import Draft
from groundplan.sources.graph.script.clauses import run_query
from groundplan.sources.graph.script.commands import after_commands, run_schema
from groundplan.sources.graph.script.state import Script

MAX_MB = 200
_OF_APOC = "UNIQUE IMPORT LABEL", "UNIQUE IMPORT ID"
_INSTEAD = {
    "LOAD": "A script reads no other file: name the CSV files as a source with `kind: graph`.",
    "FOREACH": "Write it with UNWIND.",
}


def read_scripts(paths: Sequence[Path], watch: Watch) -> Draft:
    """One after another, into one graph."""
    draft = Draft()
    for path in paths:
        watch.emit(Progress(message=f"Loading {path.name}"))
        script = Script(path.name, _text(path, draft), draft, watch)
        try:
            for tokens in watch.over(split(script.text), f"Loading {path.name}", "statement"):
                _run(script, tokens)
        except QueryError as error:  # a syntax error, which names its line
            raise SourceError(f"{path.name}: {error}") from None
    label, key = _OF_APOC  # an export removes these at its end, but only from so many nodes
    draft.keys.pop((label, (key,)), None)
    for node in list(draft.candidates([label], {})):
        draft.relabel(node, (other for other in node.labels if other != label))
        draft.assign(node, key, None)
    if not draft.nodes:
        raise SourceError(f"There is no graph in {listing([path.name for path in paths], 3)}: no node is created.")
    return draft


def _run(script: Script, tokens: list[Token]) -> None:
    try:
        tokens = after_commands(script, tokens)
        script.move_to(tokens[0].start)
        if tokens[0].kind != "end" and not run_schema(script, tokens):
            run_query(script, parse_statement(script.text, tokens))
    except UnreadClause as error:
        instead = _INSTEAD.get(error.keyword, "Run the script in Neo4j, and name that server or an export of it.")
        raise script.refusal(f"{error.keyword} is not run in a script. {instead}") from None
    except QueryError as error:
        raise error if str(error).startswith("Syntax error") else script.refusal(str(error)) from None
    except (ArithmeticError, ValueError, TypeError, RecursionError) as error:  # where Neo4j too would refuse a value
        raise script.refusal(sentence(f"a value cannot be worked out: {error}")) from None


def _text(path: Path, draft: Draft) -> str:
    try:
        if path.stat().st_size > MAX_MB << 20:
            raise SourceError(f"{path.name} is larger than {MAX_MB} MB. Export the graph as CSV files instead.")
        data = path.read_bytes()
        text = data.decode(encoding := detect_encoding(data))
    except OSError as error:
        raise SourceError(f"{path.name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, errors="replace").count("\n") + 1
        raise SourceError(f"{path.name}, line {line}: the text is not valid {encoding}. Save it as UTF-8.") from None
    if not encoding.startswith("utf"):
        draft.notices[""].append(f"Read {path.name} as {encoding}. If letters look wrong, save it as UTF-8.")
    return text.rstrip("\x1a\0").replace("\r\n", "\n").replace("\r", "\n")
