"""What a document says of its own life: when it takes effect, when it ends, and what it replaces."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Literal

from groundplan.core.model import Model
from groundplan.text.dates import dates_in

_KIND = (
    r"(?:policy|policies|document|procedures?|standard|handbook|manual|guidelines?|guidance|version|edition|revision"
    r"|agreement|contract|terms|rules|code|directive|circular|memo|notice|schedule)"
)
_ITSELF = rf"\b(?:(?:this|these) (?:\w+ ){{0,3}}{_KIND}|^it)\b"
_STARTS = r"effective(?: date| from| on| as of| since)?|date effective|valid from|in (?:force|effect)(?: from| since)?"
_ENDS = r"expires(?: on)?|expir(?:y|ation)(?: date)?|(?:valid|effective) (?:until|to|through)|in force until"
_LABEL = r"(?:^|[|;·•–—(]|[.,] |  )[\s>#-]*(?:{})\s*[:|]?\s*"
_SAID = r"[^.\n]{{0,80}}?\b(?:{})(?: (?:on|from|as of|as from|since|starting|beginning))? (?:the )?"
_TAKES_EFFECT = r"effective|takes? effect|took effect|(?:in|into) (?:force|effect)|appl(?:ies|y) from|valid from"
_REPLACES = r"(?:super[sc]edes?|replaces?)"
_REPLACED = r"(?:super[sc]eded|replaced) by"
_IN_PART = re.compile(r"\b(section|clause|paragraph|article|chapter|appendix|in part|only)s?\b|§", re.IGNORECASE)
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


def validity(name: str, title: str, fields: Mapping[str, str], text: str) -> tuple[Validity, list[str]]:
    """With notices. Front matter outranks the text, and the text a year in the name of a policy."""
    stated = (f"{re.sub('[-_]', ' ', key)}: {line}" for key, value in fields.items() for line in value.splitlines())
    text = "\n".join([*stated, title, re.sub(r"\*|\b_|_\b", "", text)])
    notices: list[str] = []
    effective, until = _day(text, _STARTS, _TAKES_EFFECT, notices, ending=False)
    expires = _day(text, _ENDS, r"expires?|(?:valid|effective|force|applies) (?:until|through)", notices, ending=True)[
        0
    ]
    years = set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", f"{name} {title}"))
    if effective is None and len(years) == 1 and re.search(r"polic(y|ies)|handbook|procedure", name + title, re.I):
        effective = date(int(years.pop()), 1, 1)
    found = Validity(
        effective=effective,
        expires=expires or until,
        status=_status(title, text[:_OPENING]),
        replaces=tuple(_named(text, _REPLACES)),
        replaced_by=tuple(_named(text, _REPLACED)),
    )
    return found, notices


def _day(text: str, label: str, verb: str, notices: list[str], *, ending: bool) -> tuple[date | None, date | None]:
    """The date, and the end of a range that it begins. "Effective 1 May, fares rise" is about one rule alone."""
    for pattern, is_label in ((_LABEL.format(label), True), (_ITSELF + _SAID.format(verb), False)):
        found: list[tuple[int, date, date | None]] = []
        for lead in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE):
            rest = text[lead.end() : lead.end() + 80].partition("\n")[0]
            first, second, *_ = *dates_in(rest), None, None
            if first is None or first.start or not first.readings:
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


def _status(title: str, opening: str) -> Literal["draft", "retired"] | None:
    def is_marked(words: str) -> bool:
        marks = (
            _LABEL.format("status") + rf"(?:{words})\b",
            rf"^[\s>#]*(?:{words})\s*(?:$|: (?:true|yes)\b|[-–—:.] )",
            rf"{_ITSELF} (?:is|was|has been) (?:an? |now )?(?:{words})\b(?! (?:when|if|after|once|by the end))",
        )
        in_title = re.search(rf"[(\[](?:{words})[)\]]|[-–—:] (?:{words})$", title, re.IGNORECASE)
        return bool(in_title or re.search("|".join(marks), opening, re.IGNORECASE | re.MULTILINE))

    return "retired" if is_marked(_RETIRED) else "draft" if is_marked("draft") else None


def _named(text: str, verb: str) -> Iterator[str]:
    """Nothing where only a part is replaced: both documents then stay in force, and a conflict is reported."""
    lead = rf"(?:{_LABEL.format(verb)}(?<=[:| ])|{_ITSELF}[^.\n]{{0,80}}?\b{verb} )"
    for found in re.finditer(lead + r"((?:[^.\n]|\.(?=\w)){3,200})", text, re.IGNORECASE | re.MULTILINE):
        is_label = not re.match(_ITSELF, found[0], re.IGNORECASE)
        is_prose = is_label and not re.search(r"[:|]|super[sc]ede", found[0].removesuffix(found[1]), re.IGNORECASE)
        if not (is_prose or _IN_PART.search(found[0]) or re.search(r"\bnot\b", found[0].removesuffix(found[1]))):
            yield found[1].strip()
