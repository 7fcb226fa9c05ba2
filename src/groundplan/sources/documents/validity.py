"""What a document says of its own life: when it takes effect, when it ends, and what it replaces."""

import re
from calendar import monthrange
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import PurePath
from typing import Literal

from groundplan.core.model import Model
from groundplan.sources.documents.blocks import Block, Reading
from groundplan.text.dates import dates_in, years_in
from groundplan.text.terms import name_key

_KIND = (
    r"(?:policy|policies|document|procedures?|standard|handbook|manual|guidelines?|guidance|version|edition|revision"
    r"|agreement|contract|terms|rules|code|directive|circular|memo|notice|schedule)"
)
_ITSELF = rf"\b(?:(?:this|these) (?:\w+ ){{0,3}}{_KIND}|^it)\b"
_STARTS = (
    r"effective(?: date| from| on| as of| since)?|date effective|valid(?: from)?|in (?:force|effect)(?: from| since)?"
    r"|applies(?: to [^.\n]{0,60})? from"
)
_ENDS = r"expires(?: on)?|expir(?:y|ation)(?: date)?|(?:valid|effective) (?:until|to|through)|in force until"
_LABEL = r"(?:^|[|;·•–—(]|[.,] |  )[\s>#-]*(?:{})\s*[:|]?\s*"
_SAID = r"[^.\n]{{0,80}}?\b(?:{})(?: (?:on|from|as of|as from|since|starting|beginning))? (?:the )?"
_RUNS_OUT = r"expires?|(?:valid|effective|force|applies) (?:until|through)"
_TAKES_EFFECT = r"effective|takes? effect|took effect|(?:in|into) (?:force|effect)|appl(?:ies|y) from|valid from"
_REPLACES = r"(?:super[sc]edes?|replaces?)"
_REPLACED = r"(?:super[sc]eded|replaced) by"
_IN_PART = re.compile(
    r"\b(section|clause|paragraph|article|chapter|appendix|in part|only|conflict|inconsisten\w+|extent|if|where)s?\b|§"
    r"|\b(not|no|nothing|neither|never)\b.*\b(super[sc]ede|replace)",
    re.IGNORECASE,
)
_DRAFT = r"draft|proposed|pending(?: approval)?|unapproved|not (?:yet )?approved|for (?:review|approval)"
_PARTICULARS = re.compile(r"status|document|control|version|revision|approval", re.IGNORECASE)
_RETIRED = r"super[sc]eded|obsolete|withdrawn|retired|archived|deprecated|repealed|rescinded|expired"
_OPENING = 2000  # characters


class Validity(Model):
    effective: date | None = None
    expires: date | None = None
    """Its last day."""
    status: Literal["draft", "retired"] | None = None
    replaces: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    """Both in the document's own words."""
    number: tuple[int, ...] = ()
    archived: bool = False
    """Both by its path, as in `travel_v2.md` and `old/travel.md`. They count only beside another version of it."""


def validity(name: str, title: str, reading: Reading) -> tuple[Validity, list[str]]:
    """With notices. Front matter outranks the text, and the text a year in the name of a policy."""
    fields = reading.fields.items()
    stated = [f"{re.sub('[-_]', ' ', key)}: {line}" for key, value in fields for line in value.splitlines()]
    blocks = [block for block in reading.blocks if block.kind != "code"]
    text, front = ("\n".join([*stated, title, *map(_prose, some)]) for some in (blocks, _particulars(blocks)))
    notices: list[str] = []
    effective, until = _day(text, _STARTS, _TAKES_EFFECT, notices, ending=False)
    expires, _ = _day(text, _ENDS, _RUNS_OUT, notices, ending=True)
    years = years_in(f"{name} {title}")
    if effective is None and len(years) == 1 and re.search(r"polic(y|ies)|handbook|procedure", name + title, re.I):
        effective = date(years.pop(), 1, 1)
    *folders, stem = (name_key(part) for part in (*PurePath(name).parent.parts, PurePath(name).stem))
    number = re.search(r"\b(?:v|version|rev) ?(\d{1,4}(?: \d{1,3})*)\b", stem)
    found = Validity(
        effective=effective,
        expires=expires or until,
        status=_status(title, text[:_OPENING], front) or ("draft" if _is_called("drafts?", folders, stem) else None),
        replaces=tuple(_named(text, _REPLACES)),
        replaced_by=tuple(_named(text, _REPLACED)),
        number=tuple(map(int, number[1].split())) if number else (),
        archived=_is_called("old|previous|archives?|" + _RETIRED, folders, stem),
    )
    return found, notices


def _prose(block: Block) -> str:
    """A table of one row is read as its header's labels, each with its value."""
    rows = [line.split(" | ") for line in block.text.splitlines() if " | " in line]
    is_record = block.kind == "table" and len(rows) == 2 and len(rows[0]) == len(rows[1])
    pairs = [f"{label}: {value}" for label, value in zip(*rows, strict=True)] if is_record else []
    return re.sub(r"\*|\b_|_\b", "", "\n".join([*pairs, block.text]))


def _particulars(blocks: Sequence[Block]) -> Iterator[Block]:
    """What comes before the first section, what is under a heading such as "Document control", and any stamp."""
    is_about_itself, has_text = True, False
    for block in blocks:
        if block.kind == "heading" and (has_text or block.level > 1):
            is_about_itself = bool(_PARTICULARS.search(block.text))
        has_text = has_text or block.text.endswith(".")
        if is_about_itself or (block.text.isupper() and len(block.text.split()) == 1):
            yield block


def _is_called(words: str, folders: Sequence[str], stem: str) -> bool:
    """By a whole folder's name or the end of the file's: `draft-beer-prices.md` is no draft."""
    ending = rf"\w (?:{words})(?: (?:v|rev)?\d+)*$"
    return any(re.fullmatch(rf"(?:{words})(?: versions)?", each) for each in folders) or bool(re.search(ending, stem))


def _day(text: str, label: str, verb: str, notices: list[str], *, ending: bool) -> tuple[date | None, date | None]:
    """The date, and the end of a range that it begins. "Effective 1 May, fares rise" is about one rule alone."""
    for pattern, is_label in ((_LABEL.format(label), True), (_ITSELF + _SAID.format(verb), False)):
        found: list[tuple[int, date, date | None]] = []
        for lead in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
            rest = text[lead.end() : lead.end() + 80].partition("\n")[0]
            first, second, *_ = *dates_in(rest), None, None
            if first is None or first.start:
                continue
            if not first.readings:
                notices.append(f"The date {rest[: first.end]} has no year or does not exist, and was left out.")
                continue
            is_range = second and re.fullmatch(r",? ?(to|until|through|[-–—]) ?", rest[first.end : second.start])
            if is_label and not (is_range or ":" in lead[0]) and re.match(r",? ?\w", rest[first.end :]):
                continue
            if len(first.readings) > 1:
                notices.append(
                    f"The date {rest[: first.end]} can be read two ways, and was taken as {first.readings[-1]}."
                )
            day, last = first.readings[-1], max(second.readings, default=None) if second and is_range else None
            day = _month_end(day) if ending and not first.whole else day
            found.append((lead.start(), day, _month_end(last) if last and second and not second.whole else last))
        if found and (found[0][0] < _OPENING or len({day for _, day, _ in found}) == 1):
            return found[0][1:]
    return None, None


def _month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _status(title: str, opening: str, particulars: str) -> Literal["draft", "retired"] | None:
    def is_marked(words: str) -> bool:
        label = _LABEL.format("status") + rf"(?:{words})\b|^[\s>#]*(?:{words})\s*(?:$|: (?:true|yes)\b|[-–—:.] )"
        said = rf"{_ITSELF} (?:is|was|has been) (?:an? |now )?(?:{words})\b(?! (?:when|if|after|once|by the end))"
        titled = rf"[(\[](?:{words})[)\]]|[-–—:] (?:{words})$|\b(?-i:{words.partition('|')[0].upper()})\b"
        places = ((label, particulars), (said, opening), (titled, title))
        return any(re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for pattern, text in places)

    return "retired" if is_marked(_RETIRED) else "draft" if is_marked(_DRAFT) else None


def _named(text: str, verb: str) -> Iterator[str]:
    """Nothing where only a part is replaced, or only in a conflict: both then stay in force."""
    lead = rf"(?:(?P<label>{_LABEL.format(verb)})(?<=[:| ])|{_ITSELF}[^.\n]{{0,80}}?\b{verb} )"
    for found in re.finditer(lead + r"(?P<what>(?:[^.\n]|\.(?=\w)){3,200})", text, re.IGNORECASE | re.MULTILINE):
        is_prose = found["label"] and not re.search(r"[:|]|super[sc]ede", found["label"], re.IGNORECASE)
        before = re.split(r"[.\n]", text[max(0, found.start() - 200) : found.start()])[-1]
        if not (is_prose or _IN_PART.search(before + found[0])):
            yield found["what"].strip()
