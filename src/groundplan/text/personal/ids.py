"""National identity numbers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from groundplan.text.personal import checksums as sums
from groundplan.text.personal.context import END, Place, cue

_ANY_ID = "national id|national identity|identity card|identity|id card|tax id|taxpayer id|personal id|government id"


@dataclass(frozen=True)
class _Scheme:
    shape: re.Pattern[str]
    check: Callable[[str], bool]
    cue: re.Pattern[str]
    alone: re.Pattern[str]


def _scheme(shape: str, check: Callable[[str], bool], cues: str, alone: str = "(?!)") -> _Scheme:
    """In `shape`, ~ is an optional separator. A spelling that begins as `alone` does needs no cue."""
    pattern = re.compile(f"(?:{shape.replace('~', '[ .-]?')}){END}", re.IGNORECASE | re.ASCII)
    return _Scheme(pattern, check, cue(f"{cues}|{_ANY_ID}"), re.compile(alone))


def _divides(modulus: int, weights: Iterable[int]) -> Callable[[str], bool]:
    return lambda number: sums.weighted(number, weights) % modulus == 0


_MONTH_DAY = r"(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])"
_NINO_ALONE = r"(?!BG|GB|KN|NK|NT|TN|ZZ)[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z]|.. .. .. .. "
_FISCAL = r"[A-Z]{6} ?[\dL-V]{2}[A-EHLMPRST][\dL-V]{2} ?[A-Z][\dL-V]{3} ?[A-Z]"

# Where a scheme has no check digit, its check is `bool`.
# fmt: off
_SCHEMES = {
    "US SSN, ITIN": _scheme(r"(?!000|666)\d{3}~(?!00)\d\d~(?!0000)\d{4}", bool,
                            "ssn|ss|itin|tin|social security|social", r"\d{3}-\d\d-"),
    "UK NINO": _scheme(r"[A-Z]{2}~\d\d~\d\d~\d\d~[A-D]", bool, "nino|ni|national insurance", _NINO_ALONE),
    "UK NHS": _scheme(r"\d{3}~\d{3}~\d{4}", _divides(11, range(10, 0, -1)), "nhs"),
    "Canadian SIN": _scheme(r"\d{3}~\d{3}~\d{3}", sums.luhn, "sin|nas|social insurance", r"\d{3}-\d{3}-"),
    "Indian Aadhaar": _scheme(r"[2-9]\d{3}~\d{4}~\d{4}", sums.verhoeff, "aadhaa?r|uid|uidai",
                              r"(?!20\d\d.20|..00)\d{4} \d{4} "),
    "Indian PAN": _scheme(r"[A-Z]{5}\d{4}[A-Z]", bool, "pan|pan card|permanent account", "[A-Z]{3}[ABCFGHJLPT]"),
    "Spanish DNI, NIE": _scheme(r"(?:\d\d|[XYZ]~\d)~\d{3}~\d{3}~[A-Z]", sums.dni, "dni|nie|nif", r"\S+[A-Z]$"),
    "Italian codice fiscale": _scheme(_FISCAL, sums.codice_fiscale, "codice fiscale", ""),
    "French NIR": _scheme(r"[12]~\d\d~\d\d~(?:\d\d|2[AB])~\d{3}~\d{3}~\d\d", sums.nir,
                          "nir|insee|s[ée]curit[ée] sociale|s[ée]cu|social security|ssn", r"\d \d\d |\d{13} "),
    "German tax id": _scheme(r"[1-9]\d~\d{3}~\d{3}~\d{3}", sums.steuer_id, r"steuer\w*|id ?nr|identifikations|tin"),
    "Dutch BSN": _scheme(r"\d(?:~\d){8}", _divides(11, (9, 8, 7, 6, 5, 4, 3, 2, -1)), "bsn|burgerservice|sofi"),
    "Belgian national number": _scheme(r"\d\d~\d\d~\d\d~\d{3}~\d\d", sums.belgian,
                                       "rijksregister|registre national|national|niss|insz", r"..\...\...-"),
    "Swedish personnummer": _scheme(r"(?:19|20)?\d\d(?:0[1-9]|1[0-2])[0-36-9]\d[ +-]?\d{4}",
                                    lambda number: sums.luhn(number[-10:]), "personn?ummer|pnr", r"\d{6}[+-]|19\d{6}-"),
    "Finnish HETU": _scheme(r"[0-3]\d[01]\d{3}[-+A-FU-Y]\d{3}[\dA-Y]", sums.hetu, "hetu|henkilötunnus", ""),
    "Polish PESEL": _scheme(r"\d{4}[0-3]\d{6}", _divides(10, (1, 3, 7, 9, 1, 3, 7, 9, 1, 3, 1)), "pesel"),
    "Swiss AHV": _scheme(r"756~\d{4}~\d{4}~\d\d", sums.ean, "ahv|avs", r"756\."),
    "Brazilian CPF": _scheme(r"\d{3}~\d{3}~\d{3}~\d\d", sums.cpf, "cpf", r".*\d{3}-\d\d$"),
    "Mexican CURP": _scheme(rf"[A-Z]{{4}}\d\d{_MONTH_DAY}[HMX][A-Z]{{5}}[A-Z\d]\d", sums.curp, "curp", ""),
    "Chinese resident id": _scheme(rf"[1-8]\d{{5}}(?:19|20)\d\d{_MONTH_DAY}\d{{3}}[\dX]", sums.resident_id,
                                   "resident id|id number|id no|身份证号?码?", ""),
    "Singapore NRIC": _scheme(r"[STFGM]\d{7}[A-Z]", sums.nric, "nric|fin", "[A-Z]"),
    "South African id": _scheme(rf"\d\d{_MONTH_DAY}~\d{{4}}~[012]~\d~\d", sums.luhn,
                                "id number|id no|r?sa id|african id", r"\d{6} \d{4} "),
    "Australian TFN": _scheme(r"\d{3}~\d{3}~\d{3}", _divides(11, (1, 4, 3, 7, 5, 8, 6, 9, 10)), "tfn|tax file"),
    "Passport": _scheme(r"(?=(?:[A-Z]{0,4} ?\d){2})(?:(?-i:[A-Z]{1,2} )\d{6,8}|(?![A-Z]{5})[A-Z\d]{7,10})", bool,
                        "passport|passeport|pasaporte|passaporto?e?|reisepass|paspoort"),
}
# fmt: on
_DIGIT_NEXT = re.compile(r" \d{3}")


def id_end(place: Place) -> int | None:
    for scheme in _SCHEMES.values():
        found = place.match(scheme.shape)
        if not found:
            continue
        alone = scheme.alone.match(found[0]) and not _among_numbers(place, found) and not place.ordinary()
        if (alone or place.cued(scheme.cue)) and scheme.check("".join(filter(str.isalnum, found[0])).upper()):
            return found.end()
    return None


def _among_numbers(place: Place, found: re.Match[str]) -> bool:
    """Twelve digits of a spaced card number pass for an Aadhaar one time in ten."""
    return " " in found[0] and bool(place.before(2)[:1].isdigit() or _DIGIT_NEXT.match(found.string, found.end()))
