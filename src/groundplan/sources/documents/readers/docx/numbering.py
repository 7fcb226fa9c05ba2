"""The numbers and bullets of lists and headings."""

import re
from xml.etree.ElementTree import Element

from groundplan.sources.documents.readers import office
from groundplan.sources.documents.readers.docx.styles import Styles, inherited
from groundplan.sources.documents.readers.office import attribute, is_on


class Numbering:
    """Word stores no list numbers: it counts them as it lays out the text."""

    def __init__(self, xml: Element, styles: Styles) -> None:
        self._lists = {num.get("numId"): num for num in xml.findall("num")}
        self._schemes = {scheme.get("abstractNumId"): scheme for scheme in xml.findall("abstractNum")}
        self._styles = styles
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def label(self, chain: list[Element]) -> str:
        """Counts the paragraph that heads `chain`."""
        num = self._lists.get(inherited(chain, "pPr/numPr/numId"))
        if num is None or (scheme := self._scheme(num)) is None:
            return ""
        levels = {int(level.attrib["ilvl"]): level for level in (*scheme.iter("lvl"), *num.iter("lvl"))}
        by_style = (n for style in chain[1:] for n in levels if attribute(levels[n], "pStyle") == style.get("styleId"))
        depth = int(inherited(chain[:1], "pPr/numPr/ilvl") or next(by_style, inherited(chain, "pPr/numPr/ilvl") or 0))
        if depth not in levels:
            return ""
        counts = self._count(num, scheme, levels, depth)
        if attribute(levels[depth], "numFmt") == "bullet":
            return office.BULLET
        legal = is_on(inherited([levels[depth]], "isLgl"))

        def number(match: re.Match[str]) -> str:
            n = int(match[1]) - 1
            style = attribute(levels.get(n, scheme), ".//numFmt")
            return "" if style == "none" else office.numeral(counts.get(n, 1), "" if legal else style)

        return re.sub(r"%(\d)", number, attribute(levels[depth], "lvlText"))

    def _scheme(self, num: Element) -> Element | None:
        scheme = self._schemes.get(attribute(num, "abstractNumId"))
        if scheme is not None and (link := attribute(scheme, "numStyleLink")):
            linked = self._lists.get(inherited(self._styles.chain(link), "pPr/numPr/numId"), num)
            return self._schemes.get(attribute(linked, "abstractNumId"))
        return scheme

    def _count(self, num: Element, scheme: Element, levels: dict[int, Element], depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(scheme, {})  # Lists of one scheme count on, unless they say to start anew.
        for n, level in levels.items():
            override = attribute(num, f"lvlOverride[@ilvl='{n}']/startOverride")
            start = int(override or attribute(level, "start") or 0)
            if n == depth:
                anew = n not in counts or (override and (num, n) not in self._begun)
                counts[n] = start if anew else counts[n] + 1
            elif n < depth:
                counts.setdefault(n, start)
            elif depth < int(attribute(level, "lvlRestart") or n):
                counts.pop(n, None)
        self._begun.add((num, depth))
        return counts
