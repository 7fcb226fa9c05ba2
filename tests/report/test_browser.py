"""The page in a real browser: the system's Chromium, on local files."""

import re

import pytest
from browsing import chromium
from pdf_oxide import PdfDocument
from support import compute, plan

from groundplan.report import html, notebook

IS_UNCOVERED = """cell => {
    const box = cell.getBoundingClientRect();
    return cell.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page, which must ask for nothing but itself and give the browser nothing to complain of."""
    path, pages, requests, messages = tmp_path / "report.html", [], set(), []

    def open_page(text, width=1000, **settings):
        path.write_text(text, encoding="utf-8")
        pages.append(page := browser.new_page(viewport={"width": width, "height": 700}, offline=True, **settings))
        page.on("request", lambda request: requests.add(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert (requests, messages) == ({path.as_uri()}, [])


def test_a_click_on_a_number_lands_on_its_cell(show, demo):
    page = show(html(demo), java_script_enabled=False)
    for width, number in ((1000, "2024-01-10"), (360, "375"), (360, "111.89")):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        page.locator(".gp-answer a", has_text=number).first.click()
        cell = page.locator("td:target")
        assert cell.inner_text() == number
        assert cell.evaluate(IS_UNCOVERED)
        assert cell.evaluate("cell => getComputedStyle(cell).outlineStyle") == "solid"


def test_hostile_text_runs_nothing_even_with_no_policy(show, hostile):
    page = show(html(hostile) + notebook(hostile), bypass_csp=True)
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img, marquee").count() == 0
    assert "<script>window.ran = 1</script>" in page.locator(".gp-label").first.inner_text()


def test_the_policy_stops_a_script_that_got_in(browser, hostile, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(html(hostile).replace("<main>", "<main><script>window.ran = 1</script>"), encoding="utf-8")
    with browser.new_page(offline=True) as page:
        page.goto(path.as_uri())
        assert (page.locator("script").count(), page.evaluate("window.ran")) == (1, None)


def test_paper_has_every_cell_and_the_review_on_each_page(show, calculator, tmp_path):
    columns = ", ".join(f"'r' || i || 'c{n}x' AS a_long_header_{n}" for n in range(14))
    steps = compute(f"SELECT {columns} FROM range(30) t(i)", "wide"), compute("SELECT COUNT(*) AS n FROM wide")
    run = calculator.run(plan(*steps, review="required"))
    page = show(html(run), 680)  # the width of A4 between its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 680
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    document = PdfDocument(str(tmp_path / "report.pdf"))
    sheets = [document.extract_text(number) for number in range(document.page_count())]
    assert len(set(re.findall(r"r\d+c\d+x", " ".join(sheets)))) == 30 * 14
    assert all("Pending review" in sheet and run.id in sheet for sheet in sheets)
