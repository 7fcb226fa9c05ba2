"""What a script holds beside queries: the shell's commands, constraints and indexes."""

import re

from groundplan.cypher.parser import parse_expression
from groundplan.cypher.tokens import Token
from groundplan.sources.graph.script.expressions import evaluate
from groundplan.sources.graph.script.state import Script

_OLD_COMMANDS = ("BEGIN", "COMMIT", "SCHEMA")
_HARMLESS = re.compile(r"(: )?(BEGIN|COMMIT)|SCHEMA AWAIT|: (CLEAR|SCHEMA)")
_NO_DATA = re.compile(
    r"(CREATE|DROP) (\w+ )?INDEX |SHOW |CREATE DATABASE |CALL DB \. (AWAITINDEX(ES)?|CLEARQUERYCACHES)\b"
)
_CONSTRAINT = re.compile(r"(CREATE|DROP) CONSTRAINT ")


def after_commands(script: Script, tokens: list[Token]) -> list[Token]:
    """The shell's commands end with their line, and so stand in front of the next statement."""
    while tokens[0].key in (":", *_OLD_COMMANDS):
        script.move_to(tokens[0].start)
        length = _length(script.text, tokens)
        _run_command(script, [*tokens[:length], tokens[-1]])
        tokens = tokens[length:]
    return tokens


def _length(text: str, tokens: list[Token]) -> int:
    depth = 0
    for at, token in enumerate(tokens[:-1]):
        depth += (token.key in ("(", "[", "{")) - (token.key in (")", "]", "}"))
        if depth <= 0 and "\n" in text[token.end : tokens[at + 1].start]:
            return at + 1
    return len(tokens) - 1


def _run_command(script: Script, tokens: list[Token]) -> None:
    keys = [token.key for token in tokens[:-1]]
    match keys:
        case [":", "PARAM" | "PARAMS", "{", *_]:
            script.parameters |= evaluate(script, parse_expression(script.text, tokens[2:]), {})
        case [":", "PARAM", _, "=", ">", *_]:
            script.parameters[tokens[2].text] = evaluate(script, parse_expression(script.text, tokens[5:]), {})
        case [":", "USE", "SYSTEM"]:
            pass
        case [":", "USE", *_]:
            name = "".join(token.text for token in tokens[2:])
            if script.database not in (None, name):
                raise script.refusal("the script fills more than one database. Split it into a file for each.")
            script.database = name
        case _ if not _HARMLESS.fullmatch(" ".join(keys)):
            command = "".join(token.text for token in tokens[:2])
            raise script.refusal(f"{command} is not run in a script. Take it out, with whatever it would undo.")


def run_schema(script: Script, tokens: list[Token]) -> bool:
    """Whether the statement is about the schema. Of that, only what is unique among a label's nodes matters here."""
    start = " ".join(token.key or "_" for token in tokens[:6]) + " "
    if len(tokens) > 2 and tokens[2].key == "=":  # a path that is called `index`
        return False
    if _CONSTRAINT.match(start):
        if key := _unique(tokens):
            if tokens[0].key == "CREATE":
                script.draft.keys[key] = script.place
            else:
                script.draft.keys.pop(key, None)
            script.constraints[tokens[2].text] = key
        elif tokens[0].key == "DROP" and tokens[2].text in script.constraints:
            script.draft.keys.pop(script.constraints[tokens[2].text], None)
    elif not _NO_DATA.match(start):
        return False
    # With no semicolon after it, the statement that follows would be passed over as well.
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.key in ("CREATE", "MERGE", "MATCH", "UNWIND") and before.key not in (".", ":") and after.key != ":":
            script.move_to(before.start)
            raise script.refusal("a semicolon is missing at the end of this statement.")
    return True


def _unique(tokens: list[Token]) -> tuple[str, tuple[str, ...]] | None:
    """`FOR (n:Label) REQUIRE (n.a, n.b) IS UNIQUE`, or the older `ON ... ASSERT`."""
    keys = [token.key for token in tokens]
    if "[" in keys[: keys.index("OPTIONS") if "OPTIONS" in keys else None] or not {":", "IS"} <= set(keys):
        return None
    label, test = keys.index(":") + 1, len(keys) - 1 - keys[::-1].index("IS")
    names = tuple(tokens[at + 1].text for at in range(label, test) if keys[at] == ".")
    return (tokens[label].text, names) if names and {"UNIQUE", "KEY"} & set(keys[test : test + 3]) else None
