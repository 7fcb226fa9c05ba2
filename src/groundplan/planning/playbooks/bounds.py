"""How a question compares with a value that it states: "after", "on or after", "up to", "or more", "not in"."""

import re

from groundplan.planning.playbooks.english import BOUNDS, terms, words

_WITHIN_A_PHRASE = {"the", "our", "of", "start", "beginning", "year"}
_ENDS_A_DENIAL = re.compile(r"[,;.?]|\b(?:and|but)\b", re.IGNORECASE)


def bound_of(head: str, tail: str, is_time: bool) -> str | None:
    """The comparison that the words before and after a value make, by its name in `english.toml`."""
    before = "-".join(["", *(word for word in words(head) if word not in _WITHIN_A_PHRASE)])
    after = words(re.sub(r"\{\w+\}", " 0 ", re.sub(r"^\+", " or more ", tail)))
    known = BOUNDS["any"] | BOUNDS["time" if is_time else "amount"]
    for skipped in range(1 if is_time else 3):  # "63 open alerts or more"
        rest = "-".join([*after[skipped:], ""])
        for phrase in (each for each in BOUNDS["behind"] if rest.startswith(f"{each}-")):
            if not re.match(r"than|\d", rest[len(phrase) + 1 :]):  # or it is about the next value
                return BOUNDS["behind"][phrase]
    if before.endswith("-and") and "between" in words(head):
        return "at_most"
    longest = max((each for each in known if before.endswith(f"-{each}")), key=len, default="")
    return known.get(longest, "at_least" if is_time and after[:1] == ["to"] else None)


def is_denied(head: str) -> bool:
    """Whether a negation is in force at the end of the text."""
    return any(term.role == "pole:not" for term in terms(_ENDS_A_DENIAL.split(head)[-1]))
