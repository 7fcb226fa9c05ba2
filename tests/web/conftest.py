import re

import pytest
from browsing import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def context(browser):
    """Shared, so that the scripts are fetched once. What they store is cleared for each test."""
    with browser.new_context(viewport={"width": 1400, "height": 900}) as opened:
        yield opened


@pytest.fixture
def visit(context):
    """Opens a page. It must ask nothing of any other site, and log nothing but the `refusals` that are expected."""
    pages, strays, logged, expected = [], [], [], set()

    def open_page(client, path="/", refusals=()):
        expected.update(map(str, refusals))
        pages.append(page := context.new_page())
        page.on("request", lambda each: each.url.startswith(f"{client.url}/") or strays.append(each.url))
        page.on("console", lambda message: logged.append(message.text))
        page.on("pageerror", lambda error: logged.append(str(error)))
        page.goto(client.url + path)
        return page

    yield open_page
    for page in pages:
        page.evaluate("localStorage.clear()")
        page.close()
    context.clear_cookies()
    said = {re.sub(r"Failed to load resource: \D*?(\d{3}|ERR_\w+).*", r"\1", each) for each in logged}
    assert (strays, said) == ([], expected)
