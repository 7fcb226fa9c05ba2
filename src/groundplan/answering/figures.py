"""The numbers and dates that a text states."""

import re
from decimal import Decimal

_FIGURE = re.compile(r"(\d{4})-\d\d-\d\d|\d+(?:,\d{3})*(?:\.\d+)?")
# "One" and "two" are left out: in "the two runners-up" they are grammar more than they are figures.
_SMALL = "three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_IN_WORDS = {word: 3 + place for place, word in enumerate(_SMALL.split())}
_IN_WORDS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
_IN_WORDS |= {"nineteen": 19, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}


def figures_in(text: str) -> set[str]:
    """Each in one spelling. A date stands for itself and its year, but not for its day or month."""
    found = {str(_IN_WORDS[word]) for word in re.findall(r"[a-z]+", text.lower()) if word in _IN_WORDS}
    for each in _FIGURE.finditer(text):
        found |= {each[0], each[1]} if each[1] else {f"{Decimal(each[0].replace(',', '')).normalize():f}"}
    return found
