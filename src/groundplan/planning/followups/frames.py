"""Says a roundabout follow-up plainly, by the patterns of `frames.toml`: "two is enough" is "only two"."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from groundplan.planning.rules.english import phrases
from groundplan.text.terms import ENGLISH

_FILE = tomllib.loads((files(__package__) / "frames.toml").read_text(encoding="utf-8"))
_SHORTHAND = re.compile(rf"""(?<![^ ])(?:{"|".join(map(re.escape, _FILE["shorthand"]))})(?![^ ,])""")
_NUMBER = "|".join([r"\d{1,3}", *ENGLISH["numbers"]["small"].split(), *ENGLISH["numbers"]["tens"].split()])
_SLOT = re.compile(r"\b[XYN]\b")
_LONGEST = 160


def plainer(text: str) -> str:
    """The text itself if no frame fits it."""
    if len(text) > _LONGEST:
        return text
    said = _SHORTHAND.sub(lambda word: _FILE["shorthand"][word[0]], " ".join(text.replace("’", "'").split(" ")))
    for pattern, plain in _frames():
        if found := pattern.fullmatch(said):
            slots = {name[0]: words for name, words in found.groupdict().items() if words}
            if not any(words.count('"') % 2 for words in slots.values()):  # a quotation is never taken apart
                return _filled(found, plain, slots)
    return text if said == text.replace("’", "'") else said


def _filled(found: re.Match[str], plain: str, slots: dict[str, str]) -> str:
    return re.sub(rf"{_SLOT.pattern}|\\\d", lambda each: slots.get(each[0]) or found.expand(each[0]), plain)


@cache
def _frames() -> list[tuple[re.Pattern[str], str]]:
    def either(name: re.Match[str]) -> str:
        return f"(?:{'|'.join(sorted(phrases(_FILE['words'][name[1]]), key=len, reverse=True))})"

    def slot(name: re.Match[str]) -> str:
        return f"(?P<{name[0]}{name.start()}>{_NUMBER if name[0] == 'N' else '.+?'})"

    return [
        (re.compile(_SLOT.sub(slot, re.sub(r"<(\w+)>", either, pattern)), re.IGNORECASE), plain)
        for pattern, plain in _FILE["frames"].items()
    ]
