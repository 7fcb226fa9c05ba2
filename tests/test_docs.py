"""The manual's examples run, and it names every setting and command."""

import re
from pathlib import Path

import pytest
import yaml
from support import rows

from groundplan import Workspace
from groundplan.config import Config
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


@pytest.mark.parametrize(("page", "folder"), [("README.md", ".."), ("docs/usage.md", ".")])
def test_the_python_examples_run(demo, monkeypatch, capsys, page, folder):
    monkeypatch.chdir(demo / folder)
    exec(block(page, "python"), {})
    assert capsys.readouterr().out.startswith("answered")


def test_the_readme_quotes_the_demo_truly(demo):
    with Workspace.load(demo) as workspace:
        run = workspace.ask(QUESTION)
    quoted = re.findall(r"^  (?:error +expectation +)?(.*?)(?: \[.*)?$", block("README.md", "text"), re.MULTILINE)
    assert len(quoted) == 4
    assert all(line in run.answer.text + run.findings[0].message for line in quoted)


@pytest.mark.parametrize("page", ["docs/access.md", "docs/checks.md"])
def test_the_configuration_examples_are_valid(page):
    assert Config.model_validate(yaml.safe_load(block(page, "yaml"))).sources


def test_every_setting_and_command_is_documented():
    manual = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    schema = Config.model_json_schema()
    names = {name for part in (schema, *schema["$defs"].values()) for name in part.get("properties", ())}
    names |= {command.callback.__name__ for command in app.registered_commands}
    assert [name for name in names if not re.search(rf"`{name}\b|\b{name}:", manual)] == []


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*/*.yaml")), ids=lambda path: path.name)
def test_the_example_plans_are_well_formed(path):
    assert read_plan(path).answer_step.kind == "decide"
