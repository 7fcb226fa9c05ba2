import csv as csv_module
import io
import os
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reports import HOSTILE, parsed, texts
from support import compute, plan
from typer.testing import CliRunner

from groundplan import GroundplanError, Workspace
from groundplan.interfaces.cli import app, reporting
from groundplan.report import csv, html, markdown, notebook

PIECES = [*"\\`*_[]()<>|~#!&$-+=:.@ \n\t1a", "```", "    ", "www.a.invalid", "a@b.invalid", "https://", "&lt;", "---"]


def as_html(text):
    return parsed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def tags(page):
    return [node.tag for node in page.css("*")]


def read(text):
    return list(csv_module.reader(io.StringIO(text, newline="")))


def holding(run, text):
    """With `text` as its question, its query, a header and a cell."""
    evidence = run.evidence[0].model_copy(update={"columns": [text, "z"], "rows": [[text, 1]], "query": f"q\n{text}"})
    return run.model_copy(update={"question": text, "evidence": [evidence], "notices": [text, text]})


@pytest.fixture(scope="module")
def small(calculator):
    return calculator.run(plan(compute("SELECT 'a' AS a, 1 AS z")))


@pytest.fixture
def report(bank, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(
        app, ["report", *arguments, "--config", str(bank)], catch_exceptions=False
    )


@pytest.mark.parametrize("form", [html, notebook, markdown])
def test_hostile_text_makes_no_element(hostile, form):
    written = form(hostile)
    page = as_html(written) if form is markdown else parsed(written)
    assert not page.css("script, img, marquee, [onerror]")
    assert not {"\x1b", "\u202e"} & set(written)
    assert any(HOSTILE.partition("\n")[0] in cell for cell in texts(page, "td"))


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_any_text_stays_text_in_markdown(small, text):
    page, plain = as_html(markdown(holding(small, text))), as_html(markdown(holding(small, "a")))
    assert [tag for tag in tags(page) if tag != "code"] == [tag for tag in tags(plain) if tag != "code"]
    assert texts(page, "h1, th:nth-child(2), td:nth-child(2)") == [" ".join(text.split())] * 3


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "-1\n=1"])
def test_no_text_becomes_a_formula(small, text):
    assert read(csv(holding(small, text))) == [[f"'{text}", "z"], [f"'{text}", "1"]]


@pytest.mark.parametrize("text", ["x;=3+3", "x\t=3+3"])
def test_a_cell_that_another_delimiter_would_split_is_quoted(small, text):
    assert csv(holding(small, text)) == f'"{text}",z\r\n"{text}",1\r\n'


def test_a_row_of_one_null_is_kept(calculator):
    assert read(csv(calculator.run(plan(compute("SELECT NULL AS x"))))) == [["x"], [""]]


def test_csv_keeps_numbers_whole(calculator):
    cells = "-5, 1 / 3, -12345678901234567890.123::DECIMAL(38, 3), NULL, true, [1, 2], 'a,\"b\"' || chr(10) || 'é'"
    (_, row) = read(csv(calculator.run(plan(compute(f"SELECT {cells}")))))
    assert row == ["-5", "0.3333333333333333", "-12345678901234567890.123", "", "true", "[1, 2]", 'a,"b"\né']


def test_csv_is_of_the_last_plan_and_names_what_it_lacks(demo, calculator):
    assert len(read(csv(demo, "Audits"))) == 61
    with pytest.raises(GroundplanError, match=r"no finished step audit\. Did you mean audits\?"):
        csv(demo, "audit")
    with pytest.raises(GroundplanError, match=r"has no answer.* failed.*Choose from a\."):
        csv(calculator.run(plan(compute("SELECT 'x' AS x", "a"), compute("SELECT x::INT FROM a"))))


def test_the_command_takes_its_format_from_the_suffix(report, demo, tmp_path):
    assert report(demo.id[:6]).stdout == f"report-{demo.id}.html\n"
    assert (tmp_path / f"report-{demo.id}.html").read_text(encoding="utf-8") == html(demo)
    report(demo.id, "-o", "a.MD")
    report(demo.id, "-o", "b.txt", "--format", "csv", "--step", "alerts")
    assert (tmp_path / "a.MD").read_text(encoding="utf-8") == markdown(demo)
    assert (tmp_path / "b.txt").read_bytes() == csv(demo, "alerts").encode()
    assert report(demo.id, "-o", "-", "--format", "markdown").stdout == markdown(demo)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_csv_file_is_marked_for_excel_and_its_caveats_are_told(report, bank, tmp_path):
    with Workspace.load(bank) as workspace:
        workspace.run(plan(compute("SELECT '東京' AS city", expect={"min_rows": 2})))
    assert report("-o", "a.csv").stderr.startswith("Caveats")
    assert (tmp_path / "a.csv").read_bytes() == "\ufeffcity\r\n東京\r\n".encode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "a.pdf"], "Print the HTML report from a browser"),
        (["-o", "a.html", "--step", "alerts"], "--step chooses the rows of a CSV file"),
        (["-o", "absent/a.html"], "its folder does not exist"),
        (["-o", "."], "cannot be written"),
        (["--as", "north_analyst"], "There is no run"),
    ],
)
def test_the_command_says_what_is_wrong_and_writes_nothing(report, demo, tmp_path, arguments, message):
    with pytest.raises(GroundplanError, match=message):
        report(demo.id, *arguments)
    assert list(tmp_path.iterdir()) == []


def test_an_erased_run_has_no_report(report, bank, tmp_path):
    with Workspace.load(bank) as workspace:
        run = workspace.run(plan(compute("SELECT 1")))
        workspace.erase(run.id)
    with pytest.raises(GroundplanError, match="was erased on"):
        report(run.id)
    assert list(tmp_path.iterdir()) == []


def test_control_codes_reach_a_file_and_never_a_terminal(bank, capsys, monkeypatch):
    with Workspace.load(bank) as workspace:
        workspace.run(plan(compute("SELECT 'a' || chr(27) || '[2J' AS a")))
    for is_terminal, shown in ((False, "a\x1b[2J"), (True, "a\\x1b[2J")):
        monkeypatch.setattr(sys.stdout, "isatty", lambda answer=is_terminal: answer)
        reporting.report(output=Path("-"), format="csv", config=bank)
        assert capsys.readouterr().out.split() == ["a", shown]


def test_a_write_that_fails_leaves_the_old_file(report, demo, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    old = tmp_path / "a.html"
    old.write_text("old")
    old.chmod(0o600)
    with monkeypatch.context() as patch, pytest.raises(GroundplanError, match="No space left"):
        patch.setattr(os, "fsync", full)
        report(demo.id, "-o", "a.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    report(demo.id, "-o", "a.html")
    assert (old.read_text(encoding="utf-8"), old.stat().st_mode & 0o777) == (html(demo), 0o600)
