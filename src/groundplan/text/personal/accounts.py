"""Payment cards and IBANs."""

import re

from groundplan.text.personal import checksums
from groundplan.text.personal.context import END, Place, cue, digits_of

_CARD_CUE = cue("card|creditcard|cc|pan|visa|mastercard|amex|maestro|kreditkarte|carte|tarjeta")
# Nineteen digits are tried after sixteen, because three more digits are usually the security code.
_CARD_SHAPES = tuple(
    re.compile(f"(?:{shape}){END}")
    for shape in (
        r"\d{13,19}|\d{4}(?P<gap>[ .-]|  | - )(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{1,4}|\d{6}(?P=gap)\d{4,5})",
        r"\d{4}(?:[ -]\d{4}){3}[ -]\d{3}",
    )
)
_ISSUED = re.compile(
    r"""4\d{15}(?:\d{3})?                                          # Visa
      | (?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}  # Mastercard
      | 3[47]\d{13}                                                # American Express
      | 3(?:0[0-5]|[689]\d)\d{11}(?:\d\d)?                         # Diners Club
      | 35(?:2[89]|[3-8]\d)\d{12}                                  # JCB
      | (?:6[02-57]|50|5[6-8]|8[12])\d{14} | 62\d{15,17}           # Discover, UnionPay, Maestro, RuPay, Elo
      | 220[0-4]\d{12}                                             # Mir""",
    re.VERBOSE,
)
_NOT_ITS_START = re.compile(r"(?:(?:^|\s)0,|\s\d{1,3},|(?<![A-Za-z.])\.|(?<![\d-])\d{4} )$")

_IBAN_LENGTHS = {
    country: length
    for length, countries in {
        15: "NO",
        16: "BE",
        18: "DK FI FK FO GL NL SD",
        19: "MK SI",
        20: "AT BA EE KZ LT LU MN XK",
        21: "CH HR LI LV",
        22: "BG BH CR DE GB GE IE ME RS VA",
        23: "AE GI IL IQ OM SO TL",
        24: "AD CZ ES MD PK RO SA SE SK TN VG",
        25: "LY PT ST",
        26: "IS TR",
        27: "BI DJ FR GR IT MC MR SM",
        28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
        29: "BR EG PS QA UA",
        30: "JO KW MU YE",
        31: "MT SC",
        32: "LC",
        33: "RU",
    }.items()
    for country in countries.split()
}
_IBAN_START = re.compile(r"([A-Za-z]{2}) ?\d\d")


def card_end(place: Place) -> int | None:
    for shape in _CARD_SHAPES:
        found = place.match(shape)
        if not found:
            return None
        number = digits_of(found[0])
        if not checksums.luhn(number) or number[0] in "01" or _NOT_ITS_START.search(place.before(6)):
            continue
        # People group the digits of a card, and seldom those of an order.
        marked = place.ordinary() if number == found[0] else place.in_code()
        if (_ISSUED.fullmatch(number) and not marked) or place.cued(_CARD_CUE):
            return found.end()
    return None


def iban_end(place: Place) -> int | None:
    start = place.match(_IBAN_START)
    length = _IBAN_LENGTHS.get(start[1].upper()) if start else None
    found = length and place.match(re.compile(rf"(?:(?:[ -]|  )?[A-Za-z\d]){{{length}}}(?![A-Za-z\d])"))
    return found.end() if found and checksums.iban(re.sub("[ -]", "", found[0])) else None
