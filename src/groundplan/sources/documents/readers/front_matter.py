"""The fields above a Markdown file's text: YAML between `---` lines, or TOML between `+++` lines."""

import re
from collections.abc import Iterator

import yaml

from groundplan.core.words import whole_characters
from groundplan.sources.documents.labels import LABEL_FIELDS, fields_of

_FRONT_MATTER = re.compile(
    r"\A\s*(?:---[ \t]*\n(?P<yaml>.{0,20000}?)\n(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*\n(?P<toml>.{0,20000}?)\n\+\+\+)[ \t]*(?=\n|\Z)",
    re.DOTALL,
)
_FIELD = re.compile(r"^(\w[\w -]*?)(?::(?!\S)| *=)(.*(?:\n[ \t-].*)*)", re.MULTILINE)


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields, and the text with blank lines in their place."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        pairs = list(_loosely(found["toml"]) if found["yaml"] is None else _from_yaml(found["yaml"]))
    except (yaml.YAMLError, RecursionError):  # such as a title with a colon, which must not cost a draft its status
        pairs = list(_loosely(found["yaml"]))
    fields = fields_of((name, whole_characters(value)) for name, value in pairs)
    return fields, "\n" * found[0].count("\n") + text[found.end() :] if fields else text


def _from_yaml(text: str) -> Iterator[tuple[str, str]]:
    """Every value as the text it is."""
    root = yaml.compose(text, yaml.BaseLoader)
    for name, value in root.value if isinstance(root, yaml.MappingNode) else ():
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        texts = [item.value for item in items if isinstance(item, yaml.ScalarNode)]
        if len(texts) < len(items) and str(name.value).lower() in LABEL_FIELDS:
            texts.append("unreadable")  # which keeps it from every grant by label
        yield str(name.value), "\n".join(texts)


def _loosely(text: str) -> Iterator[tuple[str, str]]:
    for name, value in _FIELD.findall(text):
        yield name, "\n".join(filter(None, (line.lstrip(" \t-").strip(" \"'") for line in value.split("\n"))))
