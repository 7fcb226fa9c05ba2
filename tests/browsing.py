"""The system's Chromium, and what the tests of the web app do in it."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    """Hold it for a module at most: while it is open, its thread has a running event loop."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def ask(page, question):
    """Types it, and waits for its run."""
    page.fill("#question", question)
    page.keyboard.press("Enter")
    page.locator(".run h1").filter(has_text=question).wait_for()


def is_narrow(page):
    """Whether it fits a small phone."""
    page.set_viewport_size({"width": 340, "height": 700})
    return page.evaluate("document.documentElement.scrollWidth") == 340
