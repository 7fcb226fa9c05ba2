"""The page in Chromium where things are empty, hostile, refused or cut off. The model is a scripted mock."""

import json
import threading

import providers
import pytest
from browsing import ask, is_narrow, press
from offices import BARE, configure
from playwright.sync_api import expect
from reports import HOSTILE
from serving import served, until
from support import FOREVER, compute, plan, reply, sql

LEDGER = "Team,Outlay,Headroom\nRed,5,1\nRed,7,2\nBlue,1,30\n"
MARKUP = "<img src=x onerror='window.ran=1'><marquee>\"&amp;"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector('#drop').dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With no source."""
    (folder := tmp_path_factory.mktemp("site") / "playbooks").mkdir()
    (path := folder.parent / "groundplan.yaml").write_text(json.dumps(BARE | {"playbooks": "playbooks"}))
    with served(path) as client:
        yield client


@pytest.fixture
def client(site):
    yield site
    for each in site.site.workspace.uploads():
        site.site.workspace.remove_upload(each.name)


def test_from_no_source_to_a_saved_playbook(visit, client):
    page = visit(client, refusals=[400, 409])
    page.get_by_role("link", name="Add files").click()
    expect(page.locator("#sources")).to_contain_text("There are no sources yet")
    with page.expect_file_chooser() as chooser:
        page.locator("#files").press("Enter")
    files = {"a.exe": b"MZ", "ledger.csv": b"Team\nRed\n"}
    chooser.value.set_files([{"name": name, "mimeType": "a/b", "buffer": data} for name, data in files.items()])
    expect(page.locator("#uploading")).to_contain_text("a.exe was not added")
    expect(page.locator("[aria-labelledby^=source] summary")).to_contain_text("1 row, 1 column")
    page.evaluate(DROP, ["ledger.csv", LEDGER])
    press(page, "Replace")
    expect(page.locator("[aria-labelledby^=source] summary")).to_contain_text("3 rows, 3 columns")
    press(page, "Sync")
    expect(page.locator("#toast")).to_contain_text("loaded and indexed")

    page.goto(client.url)
    ask(page, "total burn by team")
    draft = client.get(page.get_by_role("link", name="Open it in the editor").get_attribute("href"))
    assert "SUM(" in draft.text
    press(page, "ledger.Headroom")
    expect(page.locator(".gp-answer")).to_contain_text("sum of Headroom")
    press(page, "Save as playbook")
    page.keyboard.insert_text("burn")
    page.keyboard.press("Enter")
    expect(page.locator(".tool .good")).to_contain_text("Saved as burn, version 1.")

    page.goto(f"{client.url}/sources")
    press(page, "Remove ledger.csv")
    press(page.locator("#confirm"), "Remove")
    expect(page.locator("#sources")).to_contain_text("There are no sources yet")


def test_markup_stays_text_everywhere(visit, client):
    def is_inert():
        is_clean = page.locator("main :is(img, marquee, script), #inspector :is(img, marquee, script)").count() == 0
        return is_clean and page.evaluate("window.ran") is None and is_narrow(page)

    page, quoted = visit(client, "/sources"), MARKUP.replace('"', '""')
    page.evaluate(DROP, [f"{MARKUP}.csv", f'name,"{quoted}"\n"{quoted}",1\nb,2\n'])
    expect(page.locator("#uploads")).to_contain_text(MARKUP)
    expect(page.locator(".columns")).to_contain_text(MARKUP)
    assert is_inert()

    text = HOSTILE.replace("'", "''")
    given = plan(compute(f"SELECT '{text}' || i AS name, i AS \"{quoted}\" FROM range(2) t(i)", goal=HOSTILE))
    run = client.post("/v1/run", json={"plan": given | {"question": HOSTILE}}).json()
    page.goto(f"{client.url}/editor?run={run['id']}")
    page.evaluate("new MutationObserver(() => window.ran ||= live.querySelector('img') ?? undefined)"
                  ".observe(live, {subtree: true, childList: true})")  # fmt: skip
    press(page, "Run the plan")
    page.locator(".gp-answer a").first.click()
    expect(page.locator("#inspector .record")).to_contain_text("<script>window.ran = 1</script>")
    assert is_inert()
    again = client.get(f"/v1/runs/{page.locator('.run').get_attribute('data-run')}").json()
    assert again["plans"] == run["plans"]  # the editor altered no character

    page.goto(f"{client.url}/runs/{run['id']}")
    ask(page, MARKUP)
    assert is_inert()
    page.goto(f"{client.url}/runs")
    page.keyboard.press("/")
    page.keyboard.insert_text(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".list a")).to_have_text([MARKUP])
    assert is_inert()


def test_stop_cancels_the_query(visit, client):
    page = visit(client, "/editor")
    page.get_by_label("The plan, in YAML").fill(json.dumps(plan(compute(FOREVER))))
    press(page, "Run the plan")
    expect(page.locator(".steps .running")).to_be_visible()
    expect(page.get_by_role("button", name="Stop")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".live")).to_contain_text("Stopped.")
    link = page.get_by_role("link", name="Open the run").get_attribute("href")
    assert "cancelled" in client.get(f"/v1{link}").json()["reason"]
    until(lambda: client.site.work.running == 0)


def test_a_server_that_is_gone_busy_or_cut_off_loses_no_question(visit, client):
    page = visit(client, refusals=["ERR_FAILED", 429])
    draft = f"data: {json.dumps({'event': 'writing', 'text': 'Half an answer'})}\n\n"
    faults = {
        "cannot be reached": lambda route: route.abort(),
        "Wait for one to end.": lambda route: route.fulfill(
            status=429, json={"error": {"message": "Wait for one to end.", "code": "busy"}}
        ),
        "connection was lost": lambda route: route.fulfill(body=draft),
    }
    page.fill("#question", "Anything?")
    for said, fault in faults.items():
        page.route("**/v1/ask", fault, times=1)
        press(page, "Ask")
        expect(page.get_by_role("alert")).to_contain_text(said)
        expect(page.locator("#question")).to_have_value("Anything?")
    expect(page.locator(".draft")).to_have_count(0)
    press(page, "Try again")
    expect(page.locator(".standing")).to_contain_text("Why there is no answer")


def test_the_theme_follows_the_system_until_it_is_chosen(visit, client):
    def is_dark():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(17, 20, 24)"

    page = visit(client, "/nowhere", refusals=[404])
    expect(page.locator("h1")).to_have_text("Not found")
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    press(page, "Switch between light and dark")
    page.reload()
    assert not is_dark()


def test_signing_in_a_draft_a_restricted_view_and_signing_out(visit, tmp_path, monkeypatch):
    def unending(handler, wire, how, events, closing, error):
        """The model's answer stays open until its draft has been seen."""

        class Held(list):
            def __add__(self, rest):
                yield from events
                if len(model.requests) > 1:
                    was_seen.wait(60)
                yield from rest

        stream(handler, wire, how, Held(), closing, error)

    stream, was_seen = providers._Handler._stream, threading.Event()
    monkeypatch.setattr(providers._Handler, "_stream", unending)
    monkeypatch.setenv("TEST_KEY", "sk-test")
    script = reply(sql("SELECT name FROM depots ORDER BY name")), "The first depot is {{q.0.name}}.\nThen {{q.1.name}}."
    with providers.Provider("openai", *script) as model:
        entry = {"name": "openai:gpt-4o", "base_url": model.url, "api_key_env": "TEST_KEY"}
        with served(configure(tmp_path, model=entry)) as client:
            token = client.site.workspace.create_token("north").secret
            page = visit(client, "/#token=gp_wrong", refusals=[401])
            expect(page.get_by_role("alert")).to_contain_text("The link did not sign you in.")
            page.goto(f"{client.url}/#token={token}")
            expect(page.locator(".me")).to_contain_text("north")
            assert page.url == f"{client.url}/"

            expect(page.locator(".welcome .list")).to_be_visible()
            page.context.clear_cookies()
            page.fill("#question", "Where would you send the inspectors?")
            page.keyboard.press("Enter")
            page.get_by_label("Access token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator(".draft")).to_have_text("Draft: not yet verifiedThe first depot is Aston.")
            was_seen.set()
            expect(page.locator(".standing")).to_contain_text("the part of depots that north may see")
            expect(page.get_by_role("button", name="Save as playbook")).to_have_count(0)

            address = page.url
            press(page, "Sign out")
            expect(page.locator("h1")).to_have_text("Sign in")
            page.goto(address)
            page.get_by_label("Access token").fill(token)
            page.keyboard.press("Enter")
            expect(page.locator(".gp-answer")).to_contain_text("Then Brigg.")
            page.wait_for_load_state("networkidle")  # or its last request may find the server gone
