"""What the server sends for each page, and to whom."""

import re

import pytest
from offices import NAMES, bearer, configure
from reports import texts
from selectolax.lexbor import LexborHTMLParser
from serving import served
from support import compute, plan

from groundplan.interfaces.web import runs

HTML = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with served(configure(tmp_path_factory.mktemp("office"), review=[{"user": "north"}])) as client:
        client.workspace = client.site.workspace
        client.headers.update(bearer(client.workspace.create_token(None)) | HTML)
        client.north = bearer(client.workspace.create_token("north"))
        yield client


def page_of(response):
    return LexborHTMLParser(response.text)


def test_every_page_forbids_inline_script_and_labels_its_fields(client):
    run = client.workspace.run(NAMES["plan"], user="north")
    for path in ("/", "/runs", f"/runs/{run.id}", "/reviews", "/playbooks", "/editor", "/sources", "/nowhere"):
        page, policy = page_of(response := client.get(path)), response.headers["content-security-policy"]
        assert "script-src 'self';" in policy
        assert "unsafe" not in policy
        assert len(page.css("h1")) == 1
        ids = [each.id for each in page.css("[id]")]
        assert len(ids) == len(set(ids))
        named = {each.attributes["for"] for each in page.css("label[for]")}
        fields = page.css(":is(input, textarea, select):not([hidden], [aria-label], label *)")
        assert {each.id for each in fields} <= named


def test_a_user_gets_no_page_or_part_of_anothers_run(client):
    run = client.workspace.run(NAMES["plan"] | {"question": "Secret?"}).id
    paths = [f"/runs/{run}", f"/editor?run={run}", f"/parts/runs/{run}", f"/parts/runs/{run}/rows?step=q&column=0"]
    for path in paths:
        assert ("Corby" in client.get(path).text) or "editor" in path
        assert client.get(path, headers=client.north).status_code == 404
        assert client.get(path, headers={"Authorization": ""}).status_code == 401
    assert client.post(f"/parts/runs/{run}/checked", json={"text": "x"}, headers=client.north).status_code == 404
    assert "Secret" not in client.get("/runs", headers=client.north).text
    assert texts(page_of(client.get("/reviews", headers=client.north)), "h1") == ["You may not see this"]
    assert not page_of(client.get("/sources", headers=client.north)).css("#files")
    assert texts(page_of(client.get("/parts/sources", headers=client.north)), "summary b") == ["depots"]


def test_sorting_takes_all_rows_and_puts_nulls_last(client):
    query = (
        "SELECT NULLIF(i, 7) AS n, CAST(i AS DECIMAL(38, 0)) * 1000000000000000000000 + 0.5 AS big FROM range(600) t(i)"
    )
    run = client.workspace.run(plan(compute(query, "many"), compute("SELECT * FROM (VALUES (9), (NULL), (10)) t(n)")))

    def rows(step, column, direction):
        asked = {"step": step, "column": column, "direction": direction}
        page = page_of(client.get(f"/parts/runs/{run.id}/rows", params=asked))
        return texts(page, "tbody th"), texts(page, ".gp-cut")

    assert rows("c", 0, "ascending") == (["0", "2", "1"], [])
    assert rows("c", 0, "descending") == (["2", "0", "1"], [])
    assert rows("c", 5, "descending") == (["0", "1", "2"], [])
    for column in (0, 1):
        numbers, (note,) = rows("many", column, "descending")
        assert numbers == [str(each) for each in range(599, 499, -1)]
        assert note.startswith("All 600 rows were sorted. Showing the first 100 of 600 rows.")


def test_the_history_is_searched_and_paged(client, monkeypatch):
    monkeypatch.setattr(runs, "_PAGE", 2)
    for number in range(3):
        client.workspace.run(NAMES["plan"] | {"question": f"R&D {number}"})
    first = page_of(client.get("/runs", params={"contains": "r&d"}))
    second = page_of(client.get(first.css_first("[rel=next]").attributes["href"]))
    assert (texts(first, ".list a"), texts(second, ".list a")) == (["R&D 2", "R&D 1"], ["R&D 0"])
    assert not second.css("[rel=next]")


def test_programs_still_get_errors_as_json(client):
    for response in (client.get("/v1/nowhere"), client.get("/nowhere", headers={"Accept": "*/*"})):
        assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")


def test_an_asset_is_kept_only_under_its_own_edition(client):
    address = re.search(r'src="([^"]*app\.js)"', client.get("/").text)[1]
    assert "immutable" in client.get(address, headers={"Authorization": ""}).headers["cache-control"]
    assert client.get("/static/old/app.js").headers["cache-control"] == "no-store"
    assert client.get("/static/old/assets.py").status_code == 404
