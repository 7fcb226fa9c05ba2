"""The settings that a paragraph or a run has, itself or through its styles."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from groundplan.sources.documents.readers.office import attribute


class Styles:
    def __init__(self, xml: Element) -> None:
        self._by_id = {style.get("styleId"): style for style in xml.iter("style")}

    def chain(self, style_id: str) -> list[Element]:
        """The style, then those it is based on."""
        chain: list[Element] = []
        while (style := self._by_id.get(style_id)) is not None and style not in chain:
            chain.append(style)
            style_id = attribute(style, "basedOn")
        return chain


def inherited(chain: Iterable[Element], path: str) -> str:
    """The nearest setting. One that is there without a value is switched on."""
    return next((found.get("val", "1") for element in chain if (found := element.find(path)) is not None), "")


def outline_level(chain: list[Element]) -> int:
    """From 1, or 0 for body text. Built-in styles have their English names in the file, whatever Word's language."""
    for element in chain:
        if level := attribute(element, "pPr/outlineLvl"):
            return (int(level) + 1) % 10
        if named := re.fullmatch(r"(?i)heading ?(\d)", attribute(element, "name")):
            return int(named[1])
    return 0


def font_size(chain: list[Element]) -> int:
    return int(size) if (size := inherited(chain, "rPr/sz")).isdigit() else 22
