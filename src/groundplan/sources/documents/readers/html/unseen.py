"""Removes what a visitor does not see, and the menus and footers that every page of a site repeats."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

_ALWAYS = (
    "script, style, template, noscript, title, iframe, noembed, noframes, svg, canvas, audio, video, select, datalist,"
    "rp, rt, dialog:not([open]), [hidden]:not([hidden=until-found]), a.headerlink,"
    "nav, [role=navigation], [role=search], [role=contentinfo],"
    ":is(footer, #footer, div.footer):not(:is(article, section, main, blockquote, figure) *)"
)
_MENUS = ", ".join(
    f"[{attribute}*={word} i]" for attribute in ("class", "id") for word in ("nav", "menu", "breadcrumb", "sidebar")
)
_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.I)
_CLASS_OR_ID = re.compile(r"[.#][A-Za-z_][\w-]*", re.A)
_DECORATION_CHARACTERS = 80


def remove_unseen(page: LexborHTMLParser) -> None:
    unseen = [
        *page.css(", ".join([_ALWAYS, *_hidden_by_style_sheets(page)])),
        *(node for node in page.css("[style]") if _HIDING.search(node.attrs.sget("style"))),
        # A page saved with a dialog open has this attribute on all of its content.
        *(node for node in page.css("[aria-hidden=true]") if _length(node) <= _DECORATION_CHARACTERS),
        *filter(_is_menu, page.css(_MENUS)),
    ]
    for node in dict.fromkeys(unseen):
        if node.tag not in ("html", "body"):  # Hidden only until a script has run.
            node.decompose(recursive=False)


def _hidden_by_style_sheets(page: LexborHTMLParser) -> set[str]:
    """Classes and ids that one rule hides and no other shows again, as it would the open one of several tabs."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for sheet in page.css("style:not([media*=print])"):
        for selectors, declarations, conditional in _rules(sheet.text()):
            if _HIDING.search(declarations):
                if not conditional:
                    hidden.update(filter(_CLASS_OR_ID.fullmatch, map(str.strip, selectors.split(","))))
            elif "display" in declarations or "visibility" in declarations:
                shown.update(_CLASS_OR_ID.findall(selectors))
    return hidden - shown


def _rules(sheet: str) -> Iterator[tuple[str, str, bool]]:
    """Selectors, declarations, and whether the rule is inside another, such as `@media`."""
    depth = 0
    for piece in re.sub(r"/\*.*?(?:\*/|\Z)", "", sheet, flags=re.S).split("}"):
        *opened, declarations = piece.split("{")
        depth += len(opened) - 1
        if opened:
            yield opened[-1], declarations, depth > 0


def _is_menu(node: LexborNode) -> bool:
    """The name alone is not enough: a canteen has a menu too."""
    links = node.css("a[href]")
    return len(links) > 1 and sum(map(_length, links)) >= 0.8 * _length(node)


def _length(node: LexborNode) -> int:
    return len("".join(node.text().split()))
