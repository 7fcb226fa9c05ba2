"""Files that the owner adds, and what a source's summary says of its age."""

import io
import os
from datetime import UTC, date, datetime

import pytest
import yaml
from support import DEPOTS, database, plan, rows, sql, write

from groundplan import GroundplanError, Workspace

TARGETS = b"depot,target\nAston,10\nBrigg,32\n"
TOTAL = plan(sql("SELECT SUM(target) FROM targets", source="uploads"))


def add(workspace, name, content, **options):
    return workspace.upload(name, io.BytesIO(content), **options)


@pytest.fixture
def opened(configured, tmp_path):
    database(tmp_path / "ops.sqlite", DEPOTS)
    policy = {"roles": {"all": {"ops": {"tables": "*"}}}, "users": {"clerk": {"roles": ["all"]}}}
    return lambda **fields: configured(**{"sources": {"ops": "ops.sqlite"}, **policy, **fields})


def test_each_kind_can_be_asked_at_once_and_after_reopening_by_the_owner_alone(opened, tmp_path):
    workspace = opened()
    other = database(tmp_path / "other.sqlite", "CREATE TABLE bins (n INTEGER); INSERT INTO bins VALUES (7);")
    add(workspace, "targets.csv", TARGETS)
    add(workspace, "README.md", b"Forklifts are serviced every nine weeks.")
    add(workspace, "ops.sqlite", other.read_bytes())
    for each in (workspace, opened()):
        named = {upload.name: upload.source for upload in each.uploads()}
        assert named == {"ops.sqlite": "ops_1", "README.md": "uploaded_documents", "targets.csv": "uploads"}
        assert rows(each.ask("What is the total target?")) == [[42]]
        assert "nine weeks" in each.search("forklift service")[0].text
        assert rows(each.run(plan(sql("SELECT n FROM bins", source="ops_1")))) == [[7]]
        assert rows(each.run(plan(sql("SELECT COUNT(*) FROM depots")))) == [[4]]  # it names no source
        assert [source.name for source in each.sources("clerk")] == ["ops"]
        assert each.run(TOTAL, user="clerk").status == "denied"
    for name in named:
        workspace.remove_upload(name)
    assert ([source.name for source in workspace.sources()], workspace.uploads()) == (["ops"], [])


def test_a_file_is_replaced_only_when_told_and_only_by_one_that_can_be_read(opened):
    add(workspace := opened(), "targets.csv", TARGETS)
    run = workspace.run(TOTAL)
    with pytest.raises(GroundplanError, match=r"targets\.csv was added before"):
        add(workspace, "Targets.CSV", b"target\n1\n2\n")
    with pytest.raises(GroundplanError, match="is empty"):
        add(workspace, "targets.csv", b"", replace=True)
    assert rows(workspace.run(TOTAL)) == [[42]]
    add(workspace, "Targets.CSV", b"target\n1\n2\n", replace=True)
    assert rows(workspace.run(TOTAL)) == [[3]]
    assert [upload.name for upload in workspace.uploads()] == ["targets.csv"]
    assert workspace.replay(run.id).changed


def test_what_cannot_be_used_is_refused_and_leaves_nothing(opened, tmp_path):
    workspace = opened()
    for name, cause in {
        "book.xlsx": "book.xlsx was not added",
        "scan.pdf": "scan.pdf was not added",
        "data.parquet": "data.parquet was not added",
        "data.sqlite": "data.sqlite was not added",
        "settings.json": "holds no table",
        "old.xls": "Save it as XLSX",
        "photo.heic": "not a kind of file",
        **dict.fromkeys(
            ["", "../a.csv", "a\\b.csv", ".a.csv", "a\n.csv", "\ud800.csv", "é" * 99 + ".csv"], "name must"
        ),
    }.items():
        with pytest.raises(GroundplanError, match=cause) as refusal:
            add(workspace, name, b'{"not": "what its name says"}')
        assert str(tmp_path) not in str(refusal.value)
    assert workspace.uploads() == []
    assert not list((tmp_path / ".groundplan").glob("*upload*"))


def test_naming_their_folder_as_a_source_lets_a_role_have_them(opened):
    add(opened(), "targets.csv", TARGETS)
    workspace = opened(sources={"uploads": ".groundplan/uploads/tables"}, roles={"all": {"uploads": {"tables": "*"}}})
    assert rows(workspace.run(TOTAL, user="clerk")) == [[42]]
    assert [source.name for source in workspace.sources()] == ["uploads"]


def test_they_never_slip_into_another_source_or_another_command(tmp_path):
    data = write(tmp_path / "data", {"a.csv": "x\n1\n2\n"})
    with Workspace(data, home=data / "state") as workspace:
        add(workspace, "targets.csv", TARGETS)
        assert [[table.name for table in each.tables] for each in workspace.sources()] == [["a"], ["targets"]]
        run = workspace.run(TOTAL)
    with Workspace(data / "a.csv", home=data / "state") as workspace:
        assert workspace.uploads() == []
    with Workspace(home=data / "state") as workspace:
        assert workspace.replay(run.id).confirmed


@pytest.mark.parametrize(
    ("as_of", "saved", "stale"),
    [("2024-04-05", "2024-04-02", False), ("2024-04-05", "2024-01-01", True), ("2024-06-01", "2024-05-31", True)],
)
def test_a_summary_and_the_check_agree_on_what_is_stale(opened, tmp_path, as_of, saved, stale):
    moment = datetime.fromisoformat(saved).replace(tzinfo=UTC)
    for path in (tmp_path / "ops.sqlite", write(tmp_path / "docs", {"a.md": "Text."}) / "a.md"):
        os.utime(path, (moment.timestamp(),) * 2)
    workspace = opened(
        roles={}, users={}, sources={"ops": {"url": "ops.sqlite", "max_age": "7d"}, "docs": "docs"}, as_of=as_of
    )
    docs, ops = workspace.sources()
    assert (ops.modified, ops.newest, ops.stale, docs.modified) == (moment, date(2024, 4, 1), stale, moment)
    run = workspace.run(plan(sql("SELECT COUNT(*) FROM shipments")))
    assert any(finding.check == "stale_source" for finding in run.findings) == stale


@pytest.mark.parametrize("named", ["uploads", "uploads/tables", "uploads/tables/targets.csv"])
def test_a_file_that_the_configuration_names_is_in_no_other_source(opened, tmp_path, monkeypatch, named):
    add(first := opened(), "targets.csv", TARGETS)
    add(first, "bins.csv", b"bin\n1\n2\n")
    opened(sources={"ops": "ops.sqlite", "pay": {"url": f".groundplan/{named}", "remote_models": False}})
    monkeypatch.chdir(write(tmp_path / "inner", {"note": ""}))
    with Workspace.load("../groundplan.yaml") as workspace:
        tables = [(source.name, table.name) for source in workspace.sources() for table in source.tables]
        assert [source for source, table in tables if table == "targets"] == ["pay"]
        assert {upload.source for upload in workspace.uploads()} == {
            s for s, table in tables if table in ("targets", "bins")
        }


def test_a_database_never_takes_the_name_of_another_added_source(opened, tmp_path):
    add(workspace := opened(), "sales.sqlite", content := (tmp_path / "ops.sqlite").read_bytes())
    for name in ("Sales.db", "uploads.sqlite"):
        with pytest.raises(GroundplanError, match="which is taken"):
            add(workspace, name, content)
    assert add(workspace, "sales.sqlite", content, replace=True).source == "sales"


def test_other_workspaces_notice_and_work_under_way_survives_a_removal(opened):
    one, other = opened(), opened()
    add(one, "targets.csv", TARGETS)
    add(one, "notes.md", b"Forklifts are serviced.")
    assert rows(other.run(TOTAL)) == [[42]]
    found = other.sources(on_event=lambda _: other.uploads()[1:] and other.remove_upload("notes.md"))
    assert [source.name for source in found] == ["ops", "uploads", "uploaded_documents"]
    assert [source.name for source in one.sources()] == ["ops", "uploads"]


def test_they_keep_a_reviewer_only_from_runs_that_read_them(opened):
    add(workspace := opened(roles={"all": {"ops": {"tables": "*"}, "may_review": True}}), "targets.csv", TARGETS)
    plain, theirs = (
        workspace.run({**each, "review": "required"}) for each in (plan(sql("SELECT 1 FROM depots")), TOTAL)
    )
    assert [run.id for run in workspace.review_queue("clerk")] == [plain.id]
    assert "No reviewer may see the added files" in theirs.held_because[-1]


def test_the_advice_on_an_ambiguous_file_gets_it_in(opened):
    visits = b"day,n\n01/02/2024,1\n01/03/2024,2\n"
    with pytest.raises(GroundplanError, match="more than one way") as refusal:
        add(opened(), "visits.csv", visits)
    advice = yaml.safe_load(str(refusal.value).partition(":\n")[2])
    add(workspace := opened(sources={"ops": "ops.sqlite", **advice["sources"]}), "visits.csv", visits)
    assert rows(workspace.run(plan(sql("SELECT MAX(day) FROM visits", source="uploads")))) == [["2024-03-01"]]
