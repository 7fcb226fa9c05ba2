"""Approving a call in Chromium, from a plan that reads a graph."""

import json

from bookings import Office, booking, cypher
from browsing import is_narrow, press
from playwright.sync_api import expect
from serving import served
from support import plan

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_owner_approves_a_call(visit, tmp_path):
    with Office(tmp_path) as office, served(office.workspace) as client:
        page = visit(client, "/sources")
        expect(page.locator("#sources")).to_contain_text("Manager → Depot")
        expect(page.locator("#sources summary", has_text="Books an inspection")).to_contain_text("Waits for approval")

        page.goto(f"{client.url}/editor")
        managed = cypher("MATCH (:Manager)-[:RUNS]->(d:Depot) RETURN d.name AS name")
        page.fill("#editor textarea", json.dumps(plan(managed, booking(f"$g.name {MARKUP}"))))
        press(page, "Run the plan")
        expect(page.locator("form.review pre")).to_contain_text(f'"depot": "Aston {MARKUP}"')
        expect(page.locator(".gp-keyword").first).to_have_text("MATCH")
        assert office.made == []

        page.get_by_label("Comment A verdict is final").fill("It is overdue.")
        press(page, "Approve and make 1 call")
        expect(page.locator(".gp-call")).to_contain_text(f"TICKET-Aston {MARKUP}")
        assert (office.made, is_narrow(page)) == ([f"Aston {MARKUP}"], True)
