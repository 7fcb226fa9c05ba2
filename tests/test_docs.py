"""The manual's examples run, and it names every setting and command."""

import re
from pathlib import Path
from typing import get_args

import pytest
import yaml
from support import database, extraction, plan, rows, sql, write
from typer.main import get_command

from groundplan import Workspace
from groundplan.config import Config
from groundplan.core.plan import Acceptable
from groundplan.demo import QUESTION, create
from groundplan.interfaces.cli import app
from groundplan.yamlfile import read_plan

ROOT = Path(__file__).parents[1]


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.fixture
def demo(tmp_path):
    return create(tmp_path / "groundplan-demo").parent


def test_the_plan_and_the_playbook_run(demo):
    (demo / "plan.yaml").write_text(block("docs/plans.md", "yaml"))
    (demo / "playbooks" / "busiest.yaml").write_text(block("docs/playbooks.md", "yaml"))
    with Workspace.load(demo) as workspace:
        assert len(rows(workspace.run(demo / "plan.yaml"))) == 3
        assert len(rows(workspace.ask("Which two branches in the South had the most alerts since March 2024?"))) == 2


@pytest.mark.parametrize(
    ("page", "folder"), [("README.md", ".."), ("docs/usage.md", "."), ("docs/conversations.md", ".")]
)
def test_the_python_examples_run(demo, monkeypatch, capsys, page, folder):
    monkeypatch.chdir(demo / folder)
    exec(block(page, "python"), {})
    assert capsys.readouterr().out.startswith("answered")


def test_the_example_of_verifying_runs(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo)
    exec(block("docs/claims.md", "python"), {})
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["True", "False"]


def test_the_readme_quotes_the_demo_truly(demo):
    with Workspace.load(demo) as workspace:
        run = workspace.ask(QUESTION)
    quoted = re.findall(r"^  (?:error +expectation +)?(.*?)(?: \[.*)?$", block("README.md", "text"), re.MULTILINE)
    assert len(quoted) == 5
    assert all(line in run.answer.text + run.findings[0].message for line in quoted)


@pytest.mark.parametrize("page", ["docs/access.md", "docs/findings.md", "docs/meaning.md", "docs/privacy.md"])
def test_the_configuration_examples_are_valid(page):
    assert Config.model_validate(yaml.safe_load(block(page, "yaml"))).sources


EXAMPLES = re.findall(
    r"^## `(\w+)`.*?```sql\n(.*?);\n\n(.*?)```\n\n(.*?)\n\n",
    (ROOT / "docs/checks.md").read_text(),
    re.DOTALL | re.MULTILINE,
)


ON_PASSAGES = ("conflicting_passages", "weak_match")


@pytest.mark.parametrize("check", ON_PASSAGES)
def test_each_check_on_passages_says_what_the_manual_quotes(configured, tmp_path, encoder, check):
    section = (ROOT / "docs/checks.md").read_text().partition(f"## `{check}`")[2]
    texts, question, quoted = re.search(r"```text\n(.*?)\n\n(.*?)\n```\n\n(.*?)\n\n", section, re.DOTALL).groups()
    folder = write(tmp_path / "docs", dict(line.split(": ") for line in texts.splitlines()))
    (finding,) = configured(sources={"docs": str(folder)}, embedder=encoder).run(extraction(question)).findings
    assert (finding.check, quoted.replace("\n> ", " ")) == (check, f"> {finding.message}")


def test_the_extraction_runs(demo):
    with Workspace.load(demo) as workspace:
        assert rows(workspace.run(yaml.safe_load(block("docs/search.md", "yaml"))))[0][0] == 6


@pytest.mark.parametrize("check", [name for name in get_args(Acceptable) if name not in (*ON_PASSAGES, "misread_file")])
def test_each_check_says_of_its_example_what_the_manual_quotes(configured, tmp_path, check):
    ((script, query, quoted),) = [example[1:] for example in EXAMPLES if example[0] == check]
    database(tmp_path / "db.sqlite", script)
    age = {"max_age": "7 days"} if check == "stale_source" else {}
    run = configured(sources={"db": {"url": "db.sqlite", **age}}).run(plan(sql(query)), as_of="2024-06-01")
    (finding,) = run.findings
    assert (finding.check, finding.severity) == (check, "warning")
    assert quoted.replace("\n> ", " ") == "> " + "Repaired. " * bool(run.replans) + finding.message


def test_the_check_on_files_says_what_the_manual_quotes(configured, tmp_path):
    section = (ROOT / "docs/checks.md").read_text().partition("## `misread_file`")[2]
    content, query, quoted = re.search(r"```csv\n(.*?)```\n\n`(.*?)` gets:\n\n(.*?)\n\n", section, re.DOTALL).groups()
    (tmp_path / "sales.csv").write_text(content)
    (finding,) = configured(sources={"files": "sales.csv"}).run(plan(sql(query))).findings
    assert (finding.check, quoted.replace("\n> ", " ")) == ("misread_file", f"> {finding.message}")


def test_every_setting_and_command_is_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    schema = Config.model_json_schema()
    names = {name for part in (schema, *schema["$defs"].values()) for name in part.get("properties", ())}
    names |= set(get_command(app).commands)
    assert [name for name in names if not re.search(rf"`{name}\b|\b{name}:", manual)] == []


@pytest.mark.parametrize(
    "path",
    sorted(path for path in ROOT.glob("examples/**/*.yaml") if path.name != "groundplan.yaml"),
    ids=lambda path: path.name,
)
def test_the_example_plans_are_well_formed(path):
    assert read_plan(path).answer_step.kind == "decide"


def test_the_rules_answer_their_examples(demo):
    table = (ROOT / "docs/rules.md").read_text().partition("## What they read")[2].partition("##")[0]
    questions = re.findall(r"\| `(.+)` \|", table)
    with Workspace.load(demo) as workspace:
        unanswered = [each for each in questions if not workspace.ask(each, planner="rules").answer]
    assert (len(questions), unanswered) == (9, [])
