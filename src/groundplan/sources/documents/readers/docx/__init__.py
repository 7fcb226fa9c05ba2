"""Word documents, as they read with their tracked changes accepted."""

from groundplan.sources.documents.blocks import Block, Place, Reading
from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.docx.numbering import Numbering
from groundplan.sources.documents.readers.docx.story import Story
from groundplan.sources.documents.readers.docx.structure import with_headings
from groundplan.sources.documents.readers.docx.styles import Styles


def read(data: bytes, name: str) -> Reading:
    with office.opened(data, "Word", "document") as main:
        styles = Styles(main.related_xml("styles"))
        story = Story(main, styles, Numbering(main.related_xml("numbering"), styles))
        body = with_headings(story.items(main.xml))
        margins = dict.fromkeys(
            item.block.text
            for reference in (*main.xml.iter("headerReference"), *main.xml.iter("footerReference"))
            if (part := main.related(reference.get("r:id", "")))
            for item in story.of(part).items(part.xml)
            if any(map(str.isalnum, item.block.text))
        )
        embedded = main.xml.find(".//altChunk") is not None
    return Reading(
        [*(Block("text", text, Place("header or footer")) for text in margins), *body],
        notices=["It embeds another document, which was not read. Saving it in Word merges the two."] * embedded,
    )
