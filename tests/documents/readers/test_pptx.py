import io
from datetime import date

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from groundplan.core.errors import SourceError
from groundplan.sources.documents.readers import pptx as reader

CONTENT, COMPARISON, BLANK = 1, 4, 6


@pytest.fixture
def deck():
    return pptx.Presentation()


def add(deck, layout=BLANK):
    return deck.slides.add_slide(deck.slide_layouts[layout])


def box(shapes, text, x=0, y=0, width=100):
    shape = shapes.add_textbox(x, y, width, 50)
    shape.text = text
    return shape


def blocks(deck):
    deck.save(file := io.BytesIO())
    return reader.read(file.getvalue(), "a.pptx").blocks


def texts(deck):
    return [block.text for block in blocks(deck) if block.text]


def test_titles_notes_and_hidden_slides(deck):
    first, second = add(deck, CONTENT), add(deck)
    first.shapes.title.text, first.placeholders[1].text = "Third\vquarter", "Sales rose."
    first.notes_slide.notes_text_frame.text = "Unaudited."
    for placeholder in first.slide_layout.placeholders:
        if placeholder.placeholder_format.idx > 1:
            first.shapes.clone_placeholder(placeholder)
            first.shapes[-1].text = "7"
    box(second.shapes, "Spare.")
    second.element.set("show", "0")
    assert [(block.kind, block.text, block.place.part) for block in blocks(deck)] == [
        ("heading", "Third quarter", "slide 1"),
        ("text", "Sales rose.", "slide 1"),
        ("text", "Unaudited.", "slide 1, notes"),
        ("heading", "", "slide 2 (hidden)"),
        ("text", "Spare.", "slide 2 (hidden)"),
    ]


def test_columns_are_read_down_where_the_layout_puts_them(deck):
    slide = add(deck, COMPARISON)
    for index, text in enumerate(["Options", "Buy", "Dear", "Rent", "Cheap"]):
        slide.placeholders[index].text = text
    slide.shapes.element.append(slide.placeholders[1].element)
    box(slide.shapes, "Source", y=deck.slide_height - 50, width=deck.slide_width)
    assert texts(deck) == ["Options", "Buy", "Dear", "Rent", "Cheap", "Source"]


def test_grouped_labels_and_values_are_read_across(deck):
    shapes = add(deck).shapes.add_group_shape().shapes
    for row in (2, 0, 1):
        box(shapes, f"value {row}", 200, row * 100 - 3)
        box(shapes, f"label {row}", 0, row * 100)
    assert texts(deck) == [f"{kind} {row}" for row in range(3) for kind in ("label", "value")]


def test_numbers_and_links(deck):
    paragraphs = box(add(deck).shapes, "Ask\nWait").text_frame.paragraphs
    for paragraph in paragraphs:
        number = parse_xml(f'<a:buAutoNum {nsdecls("a")} type="alphaLcParenR" startAt="2"/>')
        paragraph._p.get_or_add_pPr().append(number)
    paragraphs[0].runs[0].hyperlink.address = "https://example.org/ask"
    assert (blocks(deck)[1].text, blocks(deck)[1].links) == ("b) Ask\nc) Wait", ("https://example.org/ask",))


def test_merged_table(deck):
    table = add(deck).shapes.add_table(3, 2, 0, 0, 100, 100).table
    for cell, text in zip(table.iter_cells(), ["Zone", "Fee", "North", "1", "", "2"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    assert texts(deck) == ["Zone | Fee\nNorth | 1\nNorth | 2"]


@pytest.mark.parametrize("categories", [["North", "South"], [date(2025, 1, 31), date(2025, 2, 28)]])
def test_chart(deck, categories):
    data = CategoryChartData()
    data.categories = categories
    data.add_series("Units", [None, 1200])
    data.add_series("Share", [0.07, 0.5], "0%")
    chart = add(deck).shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 100, 100, data).chart
    chart.chart_title.text_frame.text = "Sales"
    assert texts(deck) == [
        f"Chart: Sales\nCategory | Units | Share\n{categories[0]} |  | 7%\n{categories[1]} | 1200 | 50%"
    ]


def test_smart_art(deck):
    slide = add(deck)
    points = "".join(f"<pt><t><p><r><t>{text}</t></r></p></t></pt>" for text in ("Plan", "Do"))
    part = Part(PackURI("/ppt/diagrams/data1.xml"), "application/xml", deck.part.package, f"<m>{points}</m>".encode())
    ids = f'<relIds r:dm="{slide.part.relate_to(part, "diagramData")}"/>'
    frame = f"<p:graphicFrame {nsdecls('p', 'a', 'r')}><a:graphic><a:graphicData>{ids}</a:graphicData></a:graphic>"
    slide.shapes.element.append(parse_xml(f"{frame}</p:graphicFrame>"))
    assert texts(deck) == ["Plan\nDo"]


def test_too_many_slides(deck, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 1)
    add(deck), add(deck)
    with pytest.raises(SourceError, match="2 slides, and the limit is 1"):
        blocks(deck)
