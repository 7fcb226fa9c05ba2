import pytest

from groundplan.sources.documents.readers import read
from groundplan.sources.documents.readers.html import from_text


def texts(markup):
    return [block.text for block in from_text(markup).blocks]


def test_a_page_has_a_title_fields_and_blocks():
    reading = from_text(
        """<title> Travel  policy </title><meta name=Author content="Ann"><h1>Travel</h1>
        <p>Book <b>ear</b>ly,
        see <a href="rates.html#uk">rates</a>.<br>Thanks<h2><div>Code</div></h2><pre>if x:\n    <i>y</i></pre>"""
    )
    assert (reading.title, reading.fields) == ("Travel policy", {"author": "Ann"})
    assert [(block.kind, block.text, block.level, block.links) for block in reading.blocks] == [
        ("heading", "Travel", 1, ()),
        ("text", "Book early, see rates.\nThanks", 0, ("rates.html#uk",)),
        ("heading", "Code", 2, ()),
        ("code", "if x:\n    y", 0, ()),
    ]


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>x</script><style>p {}</style><template>x</template><!-- x -->",
        "<p hidden>x<b hidden>x</b></p>",
        '<div style="color: red; DISPLAY : none"><p>x</p></div>',
        '<span style="visibility:hidden">x</span><i aria-hidden="true">x</i>',
        "<style>.off, .gone {display: none}</style><p class=gone>x</p>",
        "<nav>x</nav><footer>x</footer>",
        '<div class="top-menu"><a href=a>x</a> <a href=b>x</a></div>',
        '<script src="a.js"/>',
    ],
)
def test_what_a_visitor_does_not_read_is_dropped(unseen):
    assert texts(f"<p>Before</p>{unseen}<p>After</p>") == ["Before", "After"]


@pytest.mark.parametrize(
    "markup",
    [
        "<article><footer>Kept</footer></article>",
        "<div class=menu>Kept</div>",
        "<body style='display:none'>Kept",
        "<style>@media print {.a {color: red} .b {display: none}}</style><p class=b>Kept",
        "<style>.tab {display: none} .tab.open {display: block}</style><p class='tab open'>Kept",
    ],
)
def test_content_that_only_resembles_boilerplate_is_kept(markup):
    assert texts(markup) == ["Kept"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<ol start=3><li><p>a</p><ul><li>b</ul><li value=9>c<li>d</ol>", ["3. a", "  - b", "9. c", "10. d"]),
        ("<ol type=i start=4><li>a</ol><ol type=A><li>b</ol>", ["iv. a", "A. b"]),
        ("<dl><dt>Trip<dd>A night away<dt>Alone</dl>", ["Trip: A night away", "Alone"]),
        ("<p>$50<sup>1</sup> on the 2<sup>nd</sup>", ["$50^1 on the 2nd"]),
        ("<table><tr><td>(a)<td>Book early</table>", ["(a) Book early"]),
        ("<table><tr><td><h1>News</h1><td>a<tr><td>b<td>c</table>", ["News", "a", "b", "c"]),
        ("<table><tr><td>x<td><table><tr><td>a<td>b<tr><td>1<td>2</table></table>", ["x", "a | b\n1 | 2"]),
        ("", []),
    ],
)
def test_lists_and_layout_tables_read_as_text(markup, expected):
    assert texts(markup) == expected


def test_spanning_cells_are_said_where_they_apply():
    (table,) = from_text(
        """<table><caption>Rates</caption><thead><tr><th rowspan=2>Land<th colspan=2>Limit<tr><th>Hotel<th>Meals
        <tbody><tr><td rowspan=2><a href=uk>UK</a><td>250<td>80<tr><td><td><p>60</p><p>net</p></table>"""
    ).blocks
    assert table.text == "Rates\nLand | Limit | Limit\nLand | Hotel | Meals\nUK | 250 | 80\nUK |  | 60 net"
    assert (table.kind, table.level, table.links) == ("table", 3, ("uk",))


def test_a_financial_statement_loses_its_spacers_and_keeps_its_signs():
    assert texts(
        """<table><tr><td>Item<td>&nbsp;<td colspan=3>2024<tr><td>Sales<td><td>$<td>1,200<td>
        <tr><td>Loss<td><td>$<td>(12<td>)<tr><td>Other<td><td colspan=2>7<td></table>"""
    ) == ["Item | 2024\nSales | $1,200\nLoss | $(12)\nOther | 7"]


def test_huge_spans_and_deep_nesting_are_read():
    assert texts("<table><tr><th>a<th>b<tr><td>1<td colspan=99999999 rowspan=99999999>2</table>") == ["a | b\n1 | 2"]
    assert texts("<div><span>" * 3000 + "deep") == ["deep"]
    assert texts("<table><tr><th>a<tr><td>" * 1200 + "deep")[0].endswith("deep")


@pytest.mark.parametrize(
    ("declared", "encoding", "words"),
    [
        ("<meta charset=koi8-r>", "koi8-r", "Да"),
        ('<meta http-equiv=Content-Type content="text/html; charset=iso-8859-1">', "cp1252", "“5 €”"),
        ("<meta charset=windows-1252>", "utf-8", "Zürich"),
        ("<meta charset=utf-8>", "cp1252", "Zürich café"),
        ("<meta charset=nonsense>", "cp1252", "Zürich café"),
        ("", "utf-16", "Zürich"),
    ],
)
def test_the_charset_is_the_declared_one_unless_the_bytes_show_otherwise(declared, encoding, words):
    assert read(f"{declared}<p>{words}".encode(encoding), "a.html").blocks[0].text == words
