"""The number formats that change what a number means."""

import re

_CODE = re.compile(r'(?:0|[- ]|\\.|"[^"0]*")+')


def is_code_format(code: str) -> bool:
    """Such as 00000 for a postcode, 000-00-0000 or "INV-"0000."""
    shown = _first_section(code)
    return _CODE.fullmatch(shown) is not None and shown.count("0") > 1


def as_code(number: int, code: str) -> str:
    """The number as the sheet shows it."""
    first, *rest = re.sub(r'\\(.)|"', r"\1", _first_section(code)).split("0")
    digits = str(number).zfill(len(rest))
    extra = len(digits) - len(rest)
    return first + digits[:extra] + "".join(digit + after for digit, after in zip(digits[extra:], rest, strict=True))


def currency_of(code: str) -> str | None:
    """`[$€-407]` holds a sign and a locale; `[$-409]` only a locale."""
    found = re.search(r"\[\$([^\]-]*)|([$€£¥₹₩₽₺₪])|\"\s*([A-Z]{3})\s*\"", code)
    return (found[1] or found[2] or found[3]) if found else None


def _first_section(code: str) -> str:
    return re.sub(r"\[[^\]]*\]", "", code).split(";")[0]
