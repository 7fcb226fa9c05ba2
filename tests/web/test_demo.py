"""The demo, driven through the page in Chromium against the real server. A playbook and the rules plan."""

from pathlib import Path

import pytest
from browsing import ask, is_narrow, press
from playwright.sync_api import expect
from serving import served

from groundplan.demo import QUESTION, create

# Keeps what the live view ever said, since it is gone when the answer comes.
WATCH = """() => {
    window.seen = new Set();
    const note = () => document.querySelectorAll('.live summary, .live li, .live .notice').forEach(
        each => seen.add(`${each.className}: ${each.textContent}`));
    new MutationObserver(note).observe(document.querySelector('#live'), {subtree: true, childList: true});
}"""


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    path = create(tmp_path_factory.mktemp("demo"))
    more = "embedder: null\nreranker: null\nreader: null\nreview: [{user: external_reviewer}]\n"
    path.write_text(path.read_text() + more)
    with served(path) as client:
        client.folder = path.parent
        yield client


@pytest.fixture(scope="module")
def run(bank):
    return bank.post("/v1/ask", json={"question": QUESTION}).json()["id"]


def lead(page):
    return page.locator(".gp-answer p").first


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return Path(download.value.path()).read_text()


def test_an_example_is_planned_replanned_and_answered_in_view(visit, bank):
    page = visit(bank)
    expect(page.locator(".welcome .list")).to_contain_text("audits_archive")
    assert "audit-policy.md" in bank.get("/parts/sources").text
    page.evaluate(WATCH)
    page.get_by_role("button", name=QUESTION).click()
    expect(lead(page)).to_contain_text("Hazelbrook, Maplehaven, Elmdale, Willowgate and Fernfield")
    seen = page.evaluate("[...seen]")
    stages = ["Plan 1", "done: audits", "audits has nothing for 40", "Re-planned. audits_archive has", "Plan 2"]
    assert [stage for stage in stages if not any(stage in each for each in seen)] == []
    expect(page.locator(".run h1")).to_be_focused()
    assert page.url == f"{bank.url}/runs/{bank.get('/v1/runs').json()[0]['id']}"
    page.get_by_role("link", name="See what changed").click()
    expect(page.locator(".gp-change ins", has_text="audits_archive")).to_be_in_viewport()
    assert is_narrow(page)
    page.go_back()
    expect(page.locator("h1")).to_have_text("What do you need to know?")


def test_a_figure_leads_to_its_working_cell_and_query_and_a_quote_to_its_passage(visit, bank, run):
    page = visit(bank, f"/runs/{run}")
    panel, margin = page.locator("#inspector"), page.locator(".gp-answer a", has_text="9.07")
    margin.press("Enter")
    expect(panel).to_contain_text("78.95 − 69.88")
    panel.get_by_role("link", name="69.88").click()
    expect(panel.locator(".record .chosen")).to_have_text("alerts_per_1000_accounts69.88")
    expect(panel).to_contain_text("Rowanbrook")
    expect(panel.locator("pre")).to_contain_text("LEFT JOIN alerts")
    page.keyboard.press("Escape")
    expect(panel).to_be_hidden()
    expect(margin).to_be_focused()

    page.locator(".gp-answer a", has_text="At least six months").click()
    expect(panel).to_contain_text("audit-policy.md (Interval between audits")
    expect(panel.locator("mark")).to_contain_text("At least six months must pass")
    page.locator(".gp-answer a", has_text="375").click()
    press(panel, "Show it in the table")
    expect(page.locator("td:focus")).to_have_text("375")
    expect(page.locator("td:focus")).to_be_in_viewport()


def test_evidence_is_sorted_and_downloaded(visit, bank, run):
    page = visit(bank, f"/runs/{run}")
    step = page.locator("[data-step=candidates]")
    first = step.locator("tbody tr").first
    for direction in ("ascending", "descending"):
        press(step, "alerts_per_1000_accounts")
        expect(step.locator("[aria-sort]")).to_have_attribute("aria-sort", direction)
    expect(first).to_contain_text("157.33")
    page.keyboard.press("Enter")
    expect(first.locator("th")).to_have_text("0")
    lines = downloaded(page, step.get_by_role("link", name="as CSV")).splitlines()
    assert (lines[0].split(",")[0], len(lines)) == ("branch", 61)
    press(page, "Download")
    assert "Hazelbrook" in downloaded(page, page.get_by_role("link", name="Report (HTML)"))
    page.get_by_role("tab", name="Evidence").press("ArrowRight")
    expect(page.locator(".gp-graph")).to_be_visible()


def test_a_draft_is_checked_the_run_replayed_and_rated(visit, bank, run):
    page = visit(bank, f"/runs/{run}")
    press(page, "Check a draft")
    page.keyboard.insert_text("Hazelbrook had 59 alerts. Maplehaven had 14 alerts.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".tool .gp-problem")).to_contain_text("41, not 14")
    page.locator(".tool .gp-answer a", has_text="59").click()
    expect(page.locator("#inspector .chosen")).to_have_text("alerts59")

    policy = bank.folder / "policies/audit-policy.md"
    text = policy.read_text()
    try:
        policy.write_text(text.replace("six months", "three months"))
        press(page, "Replay")
        press(page, "Replay now")
        expect(page.locator(".tool", has_text="Recommendation: changed")).to_contain_text("Birchwick entered")
    finally:
        policy.write_text(text)

    press(page, "No")
    page.get_by_label("Comment on the answer").fill("Too few.")
    page.keyboard.press("Enter")
    expect(page.locator(".feedback")).to_contain_text("Your comment is recorded.")
    page.reload()
    expect(page.locator(".feedback [aria-pressed=true]")).to_have_text("No")
    expect(page.get_by_label("Comment on the answer")).to_have_value("Too few.")


def test_a_plan_is_edited_and_its_text_outlives_errors_and_a_reload(visit, bank, run):
    page = visit(bank, f"/editor?run={run}")
    field, outcome = page.get_by_label("The plan, in YAML"), page.locator("#plan-outcome")
    text = field.input_value()
    assert "asks:" not in text
    for wrong, said in (("kind: comput\n", "'comput' is not one of"), ("kind: sql\n", "Step quarters")):
        field.fill(edited := text.replace("kind: compute\n", wrong, 1))
        press(page, "Run the plan")
        expect(outcome).to_contain_text(said)
        outcome.get_by_role("button", name="Go to line").click()
        assert field.evaluate("it => it.value.slice(it.selectionStart, it.selectionEnd)") == "- id: quarters"
    page.reload()
    expect(field).to_have_value(edited)
    field.fill(text.replace("default: 5", "default: 2"))
    field.press("Control+Enter")
    expect(lead(page)).to_contain_text("Recommended, best first: Hazelbrook and Maplehaven.")
    assert is_narrow(page)


def test_a_follow_up_makes_a_thread_that_survives_a_reload(visit, bank):
    page = visit(bank)
    press(page, "Options")
    page.get_by_label("As of").fill("2024-03-01")
    ask(page, "How many branches per region?")
    ask(page, "and only the North?")
    page.reload()
    expect(page.locator("main > .run .read-as")).to_contain_text("North")
    expect(page.locator("main > .run > header")).to_contain_text("As of 2024-03-01")
    expect(page.locator(".gp-answer")).not_to_contain_text("South")
    page.locator(".thread summary", has_text="How many branches per region?").click()
    expect(page.locator(".thread .gp-answer")).to_contain_text("South")
    report = bank.get(f"/v1{page.url.removeprefix(bank.url)}/report").text
    assert "North" in report.partition("</title>")[0]
    assert "was put as “and only the North?”" in report


def test_a_held_run_is_marked_and_reviewed(visit, bank):
    held = bank.site.workspace.ask(QUESTION, user="external_reviewer")
    page = visit(bank, "/reviews")
    expect(page.locator("#waiting")).to_have_text("1")
    page.locator("main").get_by_role("link", name=QUESTION).click()
    expect(page.locator(".standing")).to_contain_text("Pending review: do not act on this yet")
    expect(page.locator(".standing")).to_contain_text("audits has nothing for 40")
    page.wait_for_load_state()
    page.locator(".review textarea").fill("It misses the archive.")
    press(page, "Reject")
    expect(page.locator(".gp-banner", has_text="Rejected in review")).to_be_in_viewport()
    assert bank.get(f"/v1/runs/{held.id}").json()["verdict"]["comment"] == "It misses the archive."


def test_a_playbook_is_restored_and_run_with_a_parameter(visit, bank, run):
    path = bank.folder / "playbooks/aml-audit.yaml"
    path.write_text((text := path.read_text()).replace("default: 5", "default: 4"))
    page = visit(bank, "/playbooks/aml-audit-priority")
    page.locator("summary", has_text="Version 1").click()
    press(page, "Restore version 1")
    press(page, "Restore")
    expect(page.locator("summary", has_text="Current")).to_contain_text("Version 3")
    assert path.read_text() == text
    assert is_narrow(page)
    page.get_by_label("how many branches").fill("2")
    press(page, "Run the playbook")
    expect(page.locator(".run > header")).to_contain_text("Playbook aml-audit-priority")
    expect(lead(page)).to_contain_text("Recommended, best first: Hazelbrook and Maplehaven.")
