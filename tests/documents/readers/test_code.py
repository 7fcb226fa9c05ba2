import pytest

from groundplan.core.errors import SourceError
from groundplan.sources.documents.readers.code import read


def sections(source, name):
    """Also checks that each line is given once, at its place."""
    lines, found, seen, path = source.split("\n"), [], [], []
    for block in read(source.encode(), name).blocks:
        if block.kind == "heading":
            path = [*path[: block.level - 1], block.text]
            continue
        first, last = block.place.lines
        assert block.text == "\n".join(lines[first - 1 : last])
        seen += block.text.split("\n")
        found.append((".".join(filter(None, path)), first, last))
    assert list(filter(None, seen)) == list(filter(None, lines))
    return found


def test_comments_and_decorators_stay_with_their_definition():
    source = (
        'import os\n\n# Why.\n@cache(\n    size=1,\n)\ndef fee(\n    x,\n):\n    return """\ndef no():\n"""\n\nRATE = 2'
    )
    assert sections(source, "a.py") == [("", 1, 1), ("fee", 3, 12), ("", 14, 14)]


def test_only_a_long_class_is_cut_at_its_methods():
    def source(n):
        body = "    total += 1;\n" * n
        return f"public class Cart {{\n  /** Adds. */\n  @Override\n  void add() {{\n{body}  }}\n  int size() {{ }}\n}}"

    assert sections(source(1), "a.java") == [("Cart", 1, 8)]
    assert sections(source(100), "a.java")[:3] == [("Cart", 1, 1), ("Cart.add", 2, 105), ("Cart.size", 106, 106)]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.c", "/*\n * Why.\n */\nstatic int *fee(int x)\n{\n\treturn x;\n}"),
        ("a.go", "// Why.\nfunc (c *Cart) fee(x int) int {\n\treturn x\n}"),
        ("a.rs", "#[inline]\npub(crate) fn fee<T>(x: T) -> T\nwhere\n    T: Copy,\n{\n    x\n}"),
        ("a.ts", "export const fee = async (x: number) => {\n  return x;\n};"),
        ("a.js", "export default function fee(x) {\n  return x;\n}"),
        ("a.rb", "def fee(x)\n  x\nend"),
        ("a.sh", "fee() {\n  echo 1\n}"),
        ("a.R", "fee <- function(x) {\n  x\n}"),
        ("a.sql", "-- Why.\nCREATE OR REPLACE VIEW fee AS\nSELECT 1\nFROM t;"),
        ("a.tf", 'variable "fee" {\n  default = 1\n}'),
    ],
)
def test_languages(name, source):
    n = source.count("\n") + 1
    assert sections(f"{source}\n\n{source}\n", name) == [("fee", 1, n), ("fee", n + 2, 2 * n + 1)]


def test_calls_and_branches_are_not_definitions():
    assert sections("if (ready(x)) {\n  run(x);\n}\nstart(function () {\n});", "a.js") == [("", 1, 5)]
    assert sections("from enum import Enum", "a.py") == [("", 1, 1)]


@pytest.mark.parametrize(("data", "cause"), [(b"x = 1\n" * 200_000, "1 MB"), (b"a=1;" * 999, "minified")], ids=["", ""])
def test_refusals(data, cause):
    with pytest.raises(SourceError, match=cause):
        read(data, "a.js")
