"""Phone numbers: with a country code, in a national spelling, or in any spelling after a cue."""

import re

from groundplan.text.personal import checksums
from groundplan.text.personal.context import END, Place, cue, digits_of

_CUE = cue(
    r"(?:tele|cell|home|work|mobile)?phone|tel|ph|mob|mobile?|cell|(?:tele)?fax|call(?:ed|ing|er)?|caller id"
    r"|dial(?:l?ed)?|ring|sms|text me|whats ?app|msisdn|hotline|helpline|landline|contact"
    r"|reach(?:ed)? (?:me|us|him|her|them|at|on)"
    r"|t[eé]l[eé](?:f|ph)oo?n[eo]?|tél|tlf|tfno|handy|portable|m[oó]vil|celular|cellulare|电话|手机号?|電話番?号?"
)
_RUN = re.compile(r"(?:\(\+?\d{1,5}\)|\+?\d{1,17}+)(?:(?: ?[-/] ?|[ .])?(?:\(\d{1,5}\)|\d{1,17}+)){0,8}")
_GROUP = re.compile(r"\d+\)?")
_END = re.compile(rf"(?i:,? ?(?:x|extn?\.?:?|extension|poste|ramal) ?\d{{1,6}})?{END}")
_DAY, _YEAR = r"[0-3]?\d", r"(?:19|20)\d\d"
_FIGURE = re.compile(
    rf"""{_DAY}(?P<a>[-/. ]){_DAY}(?P=a){_YEAR}(?!\d) | {_YEAR}(?P<b>[-/. ])[01]?\d(?P=b){_DAY}(?!\d)
      | {_DAY}(?P<c>[-/.]){_DAY}(?P=c)\d\d(?:$|\ |(?!(?P=c))\D)
      | {_YEAR}\ ?[-/]\ ?{_YEAR}$ | [01]\d[-/.]{_YEAR}\ ?-\ ?[01]\d[-/.]
      | [01]\d[0-3]\d{_YEAR}$ | {_YEAR}[01]\d[0-3]\d$
      | [012]?\d\.?[0-5][05]\ ?-\ ?[012]\d\.?[0-5][05](?!\d)     # opening hours
      | \+?\d+\.\d+(?:$|\ ?[-/ ]\ ?\d+\.) | 0\.\d
      | \d{{1,3}}(?:\.\d{{1,3}}){{3}}$                           # IP address""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"\+?\d{1,3}(?:[ .]\d{3})+")
_DISTINCT = re.compile(
    r"""(?:1[ .-]?)?\(\d{3}\)[ -]?\d{3}[ .-]?\d{4}                        # North America
      | \(\d\d\)\ ?(?:9\ ?\d{4}|(?!19|20)\d{4})[ -]?\d{4}                 # Brazil
      | \(0[1-9]\d{0,3}\)[ -]?\d(?:[ -]?\d){4,8}""",
    re.VERBOSE,
)
_NATIONAL = re.compile(
    r"""(?:1[.-]|1\ )?\d{3}(?:-\d{3}-|\.\d{3}\.|[ /]\d{3}-)\d{4}          # North America
      | \d\d\ 9\d{4}-\d{4}                                                # Brazil
      | 1[38]00\ (?!000)\d{3}\ (?!000)\d{3}                               # Australia""",
    re.VERBOSE,
)
# Two or three figures in a row can look like these, so the number must also exist in one of the countries.
_SPACED = (
    (re.compile(r"(?:1 )?[2-9]\d\d \d{3} \d{4}"), ("US", "IT")),
    (re.compile(r"[6-9]\d\d(?!00)\d\d[ -]\d{3}(?!00)\d\d"), ("IN",)),
    (re.compile(r"[6-9]\d\d \d\d \d\d \d\d|9\d \d{3} \d\d \d\d"), ("ES",)),
    (re.compile(r"1[3-9]\d[ -]\d{4}[ -]\d{4}"), ("CN",)),
    (re.compile(r"3\d\d \d{7}"), ("IT",)),
    (re.compile(r"0[1-9]\d{8,9}"), ("GB", "FR", "AU", "IN", "NL", "CH", "IT")),
)
_TRUNK = re.compile(r"07\d{9}|01[5-7]\d{8,9}|0[1-9]\d{0,4}(?:(?: ?[-/] ?|[ .])\d{2,8}){1,5}")
_NOT_TRUNK = re.compile(rf"\d{{5}}-\d{{4}}|\d{{3}}-\d\d-\d{{4}}|\d+[-/]{_YEAR}[-/]\d+|.*[-/]000\d+|\d+/{_YEAR}")


def phone_end(place: Place) -> int | None:
    run = place.match(_RUN)
    if not run or _FIGURE.match(run[0]):
        return None
    # A run may go on into the next figure, so it is also read without its last groups, longest first.
    readings = [
        (run[0][: group.end()], end.end())
        for group in reversed(list(_GROUP.finditer(run[0])))
        if 7 <= len(digits_of(run[0][: group.end()])) <= 17
        and (end := _END.match(run.string, place.start + group.end(), place.stop))
    ]
    for accepts in (_in_service, _spelt_as_one, _cued):
        for number, last in readings:
            if accepts(place, number, run[0][len(number) :]):
                return last
    return None


def _in_service(place: Place, number: str, rest: str) -> bool:
    abroad = _with_country_code(number)
    if not abroad or not _exists(abroad):
        return False
    if "+" in number:
        return len(digits_of(number)) > 9 or not (number[1:].isdigit() or _THOUSANDS.fullmatch(number))
    barcode = number.isdigit() and (len(number) < 13 or (checksums.ean(number) and len(number) == 13))
    return not barcode and not _continues(place, number, "") and not place.ordinary()


def _spelt_as_one(place: Place, number: str, rest: str) -> bool:
    digits = digits_of(number)
    if abroad := _with_country_code(number):
        # Reserved and newly opened ranges have the right length, though no carrier is known for them.
        spelt = "+" in number or not (number.isdigit() or _continues(place, number, rest) or place.ordinary())
        return spelt and len(digits) >= 10 and not _THOUSANDS.fullmatch(number) and _exists(abroad, by_length=True)
    if _DISTINCT.fullmatch(number):
        return True
    if _continues(place, number, rest):
        return False
    spelt = bool(
        _NATIONAL.fullmatch(number)
        or (_TRUNK.fullmatch(number) and 9 <= len(digits) <= 12 and not _NOT_TRUNK.fullmatch(number))
        or any(shape.fullmatch(number) and _exists(digits, regions) for shape, regions in _SPACED)
    )
    return spelt and not (_stray_group(number) or place.ordinary())


def _cued(place: Place, number: str, rest: str) -> bool:
    size = len(digits_of(number))
    if size > 15 or _stray_group(number) or _FIGURE.match(number) or re.fullmatch(r"[\d .]+0[ .]?000", number):
        return False
    return place.cued(_CUE)


def _stray_group(number: str) -> bool:
    """Whether a whole number is followed by a small figure, as in "020 7946 0958 24 hours a day"."""
    head, _, last = number.rpartition(" ")
    return len(last) <= 3 and len(digits_of(head)) >= 10 and head[-4:].isdigit()


def _continues(place: Place, number: str, rest: str) -> bool:
    """Whether it is only a part of a spaced amount or list, which small groups of digits may be."""
    if " " not in number or "-" in number:
        return False
    after_figure = re.search(r"(?<![\w:/-])\d+ $", place.before(8))
    if number[0] == "0" and re.search(r"\d{4}", number):
        return bool(re.fullmatch(r"\d{4}(?: \d{4})+", number) and (after_figure or rest))
    return bool(after_figure or re.match(r" [1-9]", rest))


def _with_country_code(number: str) -> str | None:
    found = re.match(r"\(?(?:\+|00 ?|011[ -](?=\d\d?\d?[ -]))(?=[1-9])", number)
    return "+" + digits_of(number[found.end() :].replace("(0)", "")) if found else None


def _exists(number: str, regions: tuple[str | None, ...] = (None,), by_length: bool = False) -> bool:
    import phonenumbers  # slow to load, and most texts never come this far

    for region in regions:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        possible = phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
        if possible and (by_length or phonenumbers.is_valid_number(parsed)):
            return True
    return False
