import io
import zipfile

import docx
import pptx
import pytest

from groundplan.core.errors import SourceError
from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.docx import read

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = f'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{RELATIONS}"'
OLE = bytes.fromhex("d0cf11e0a1b11ae1")


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def package(body, **parts):
    """For what python-docx cannot write."""
    relation = f'<Relationship Id="{{0}}" Type="{RELATIONS}/{{0}}" Target="{{1}}"/>'.format
    link = '<Relationship Id="link" Type="hyperlink" Target="https://example.org/a" TargetMode="External"/>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", f"<all>{relation('officeDocument', '/word/main.xml')}</all>")
        archive.writestr("word/main.xml", f"<document {NAMESPACES}><body>{body}</body></document>")
        relations = "".join(relation(kind, f"{kind}.xml") for kind in parts)
        archive.writestr("word/_rels/main.xml.rels", f"<all>{relations}{link}</all>")
        for kind, xml in parts.items():
            archive.writestr(f"word/{kind}.xml", f"<{kind} {NAMESPACES}>{xml}</{kind}>")
    return file.getvalue()


def r(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def p(text, properties=""):
    return f"<p><pPr>{properties}</pPr>{text if text.startswith('<') else r(text)}</p>"


def field(code, result):
    mark = '<r><fldChar fldCharType="{}"/></r>'.format
    return f"{mark('begin')}<r><instrText>{code}</instrText></r>{mark('separate')}{result}{mark('end')}"


def texts(data):
    return [block.text for block in read(data, "a.docx").blocks]


def outline(data):
    return [(block.level, block.text) for block in read(data, "a.docx").blocks]


def test_headings_under_a_title_and_margins_once():
    document = docx.Document()
    for level, text in enumerate(["Handbook", "Leave", "Sickness"]):
        document.add_heading(text, level)
    document.add_paragraph("Call in.", "List Number")
    document.add_section().header.is_linked_to_previous = False
    for section in document.sections:
        section.header.paragraphs[0].text = "Effective 1 May"
    assert outline(saved(document)) == [
        (0, "Effective 1 May"),
        (1, "Handbook"),
        (2, "Leave"),
        (3, "Sickness"),
        (0, "1. Call in."),
    ]


def test_localised_and_derived_styles():
    styles = '<style styleId="Titre2"><name val="heading 2"/></style><style styleId="X"><basedOn val="Titre2"/></style>'
    clause = "Staff must keep every receipt and hand it in. " * 2 + "Always."
    body = p("A", '<pStyle val="X"/>') + p("B", '<outlineLvl val="0"/>') + p(clause, '<pStyle val="X"/>')
    assert outline(package(body + p(r("C", "<b/>")) + p("d"), styles=styles)) == [
        (2, "A"),
        (1, "B"),
        (0, clause),
        (0, "C"),
        (0, "d"),
    ]


def test_bold_and_capitals_where_there_are_no_heading_styles():
    body = p(r("Guide", '<b/><sz val="40"/>')) + p(r("Leave", "<b/>")) + p(r("Never.", "<b/>")) + p("SICKNESS") + p("x")
    assert outline(package(body)) == [(1, "Guide"), (2, "Leave"), (0, "Never."), (3, "SICKNESS"), (0, "x")]


def test_numbering():
    levels = [(4, "decimal", "%1."), (1, "decimal", "%1.%2"), (1, "lowerLetter", "%3)"), (9, "upperRoman", "(%4)")]
    scheme = "".join(
        f'<lvl ilvl="{n}"><start val="{start}"/><numFmt val="{style}"/><lvlText val="{label}"/></lvl>'
        for n, (start, style, label) in enumerate([*levels, (1, "bullet", "o")])
    )
    numbering = (
        f'<abstractNum abstractNumId="0">{scheme}</abstractNum><num numId="1"><abstractNumId val="0"/></num>'
        '<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>'
    )
    items = [(1, 0), (1, 1), (1, 1), (1, 2), (1, 3), (1, 4), (1, 0), (1, 1), (2, 0), (2, 0)]
    deleted = p(f"<del>{r('x')}</del>", '<numPr><numId val="1"/></numPr><rPr><del/></rPr>')
    body = deleted + "".join(p("x", f'<numPr><ilvl val="{n}"/><numId val="{num}"/></numPr>') for num, n in items)
    labels = [text.removesuffix(" x") for text in texts(package(body, numbering=numbering))]
    assert labels == ["4.", "4.1", "4.2", "a)", "(IX)", "•", "5.", "5.1", "1.", "2."]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (f"<del>{r('20')}</del><moveFrom>{r('1')}</moveFrom><ins>{r('25')}</ins>", "25"),
        (r("draft", "<vanish/>") + r("final", '<vanish val="0"/>'), "final"),
        (field("REF x", r("4.2")) + f'<fldSimple instr="DATE">{r(" May")}</fldSimple>', "4.2 May"),
        (r("Rev 2 Page ") + field("PAGE", r("1")) + r(" of ") + field("NUMPAGES", r("9")), "Rev 2"),
        (f"<sdt><sdtContent>{r('Yes')}</sdtContent></sdt><sdt><sdtPr><showingPlcHdr/></sdtPr>{r('Pick')}</sdt>", "Yes"),
        (r("10") + r("6", '<vertAlign val="superscript"/>'), "10⁶"),
        (r("3", "<strike/>") + r("0", "<strike/>") + r(" 25"), "~~30~~ 25"),
        (f"<oMath><f><fPr/><num>{r('1')}</num><den>{r('2')}</den></f></oMath>", "(1)/(2)"),
    ],
)
def test_what_a_reader_sees(runs, expected):
    assert texts(package(p(runs))) == [expected]


def test_links():
    body = p(f'<hyperlink r:id="link">{r("One")}</hyperlink>' + field('HYPERLINK "b.docx"', r(" two")))
    [block] = read(package(body), "a.docx").blocks
    assert (block.text, block.links) == ("One two", ("https://example.org/a", "b.docx"))


def test_notes_and_text_boxes_follow_their_paragraph():
    box = f"<txbxContent>{p('Aside')}</txbxContent>"
    drawing = f"<r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></r>"
    body = p(r("Fee") + '<r><footnoteReference id="7"/></r>' + drawing) + p("Next")
    notes = f'<footnote id="7">{p("Net of tax.")}</footnote>'
    assert texts(package(body, footnotes=notes)) == ["Fee[1]", "[1] Net of tax.", "Aside", "Next"]


def test_table_of_contents_is_dropped():
    assert texts(package(p(field("TOC", f"{r('Leave 1')}</p><p>{r('Pay 2')}")) + p("Text"))) == ["Text"]


def test_merged_and_nested_cells():
    document = docx.Document()
    table = document.add_table(4, 3)
    table.cell(0, 0).merge(table.cell(1, 0)).text = "Zone"
    table.cell(0, 1).merge(table.cell(0, 2)).text = "Fee"
    table.cell(2, 0).merge(table.cell(3, 0)).text = "North"
    table.cell(3, 1).merge(table.cell(3, 2)).text = "Free"
    table.cell(1, 1).text, table.cell(1, 2).text, table.cell(2, 1).text = "Day", "Night", "5"
    inner = table.cell(2, 2).add_table(1, 2)
    inner.cell(0, 0).text, inner.cell(0, 1).text = "Sat", "9"
    expected = "Zone | Fee | Fee\nZone | Day | Night\nNorth | 5 | (Sat, 9)\nNorth | Free | "
    assert outline(saved(document)) == [(2, expected)]


@pytest.mark.parametrize("order", ["{0}{2}{1}{2}", "{2}{0}{2}{1}"])
def test_captions_above_or_below(order):
    table = f"<tbl>{f'''<tr><tc>{p('a')}</tc><tc>{p('b')}</tc></tr>''' * 2}</tbl>"
    body = p("Table 1 shows the fees.") + order.format(p("Table 1: Fees"), p("Table 2. Rates"), table)
    assert outline(package(body))[1:] == [(2, "Table 1: Fees\na | b\na | b"), (2, "Table 2. Rates\na | b\na | b")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (OLE, "old Office format"),
        (package("")[:-30], "corrupt"),
        (package("<p>"), "corrupt"),
        (saved(pptx.Presentation()), "not a Word file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, cause):
    with pytest.raises(SourceError, match=cause):
        read(data, "a.docx")


def test_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(office, "MAX_UNPACKED_MB", 1)
    with pytest.raises(SourceError, match="more than 1 MB"):
        read(package(" " * 2**20), "a.docx")
