"""What the tests of reports share."""

from selectolax.lexbor import LexborHTMLParser

HOSTILE = (
    "\"'></title></style></svg></pre></td><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    "<marquee>{{ 7 * 7 }} &amp; | a | ![i](x.png) [l](javascript:ran=1) https://a.invalid/b **b** `c`\n"
    "```\n# h\n<!-- \x1b[2J \u202e"
)


def parsed(html):
    """The page, once it is known that its ids are unique and that each link has its target."""
    page = LexborHTMLParser(html)
    ids = [node.id for node in page.css("[id]")]
    assert len(ids) == len(set(ids))
    assert {node.attributes["href"] for node in page.css("[href]")} <= {f"#{each}" for each in ids}
    return page


def target(page, link):
    return page.css_first(f'[id="{link.attributes["href"][1:]}"]')


def texts(node, selector):
    return [" ".join(each.text().split()) for each in node.css(selector)]


def facts(page):
    return {each.css_first("dt").text(): " ".join(texts(each, "dd")) for each in page.css(".gp-facts > div")}
