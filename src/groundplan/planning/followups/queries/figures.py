"""Changes what a question measures, counts or lists, and leaves the rest of it."""

import re
from collections.abc import Iterator, Set

from groundplan.planning.followups.english import end_of, plural
from groundplan.planning.followups.queries.marks import FIGURE, Phrase
from groundplan.planning.followups.queries.question import Question, Unclear
from groundplan.planning.rules.intent import Total

_ASKING = re.compile(
    r"(?i)^(?:(?:what|which|who)(?:'s| is| are| was| were)?|list|show(?: me)?|give me|tell me|find)"
    r"(?: all)?(?: the| our)? "
)
_COUNTING = re.compile(r"(?i)^(?:how many|(?:total )?number of|count of|count) ")
_IDLE = re.compile(r"(?i) (?:(?:are|were|is|was) there|(?:do|did) we have|(?:are|were)(?= (?:in|from|on|at) ))\b")


def subject_of(question: str) -> str:
    """As a noun: "number of orders in May" for "How many orders were there in May?"."""
    text = _IDLE.sub("", _ASKING.sub("", question[: end_of(question)]))
    text = _COUNTING.sub("number of ", _in_a_sentence(text))
    return re.sub(r"^(number of \w+) (?=(have|had|are|were)\b)", r"\1 that ", text)


def _in_a_sentence(start: str) -> str:
    return start[:1].lower() + start[1:] if start[1:2].islower() else start


def _rows_of(old: Question) -> str:
    """What it lists or counts."""
    return subject_of(old.text).removeprefix("number of ")


def as_count(old: Question, cues: Set[str]) -> Question | None:
    """For "how many", with no noun."""
    if _counts(old):
        return None if old.take or old.candidate.intent.having else old

    def fits(new: Question) -> bool:
        is_of_those = old.facets.listed is not None and old.facets.tables == new.facets.tables
        return _counts(new) and is_of_those and old.changes(new) <= {"figures", "listed", "order", "descending"}

    def is_counted(new: Question) -> bool:
        return _counts(new) and old.changes(new) == {"figures"} and old.facets.tables == new.facets.tables

    if "instead" in cues and len(totals := old.facets.totals) == 1 and not old.take:
        rows = plural(" ".join(totals[0].entity.words))
        return old.reworded((old.renamed(each, f"number of {rows}") for each in old.said.find(FIGURE)), is_counted)
    return old.reworded([f"What is the number of {_rows_of(old)}?"], fits)


def as_listing(old: Question, cues: Set[str]) -> Question | None:
    """For "which ones"."""
    if old.facets.listed:
        return old

    def fits(new: Question) -> bool:
        return new.facets.tables == old.facets.tables and old.changes(new) == {"figures", "listed"}

    return old.reworded([f"List the {_rows_of(old)}"], fits) if _counts(old) else None


def with_figure(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """`new` is a function such as "average", a noun, or both. A noun alone may also be what is grouped by.

    Some cues are the caller's: `groups` or `measure` says which it is, and `whole` that it is in a whole sentence.
    """
    is_a_noun = re.fullmatch("[TFMU]+", new.marks) is not None
    if is_a_noun and old.names(new) and cues.isdisjoint({"them", "only", "measure"}):
        return old
    if "them" in cues and old.take:
        return None
    if "also" in cues:
        return _beside(old, new)

    def is_measured(other: Question) -> bool:
        is_moved = other.facets.tables != old.facets.tables
        is_loose = is_moved and cues.isdisjoint({"them", "whole"}) and other.facets.tests == old.facets.tests
        changes = old.changes(other) - ({"filters"} if is_loose else set())
        if "them" in cues and is_moved:
            return False
        if other.facets.groups != old.facets.groups or (old.take and "listed" in changes):
            return False
        if old.take and "order" not in changes and ("measure" in cues or _is_a_number(new)):
            return False  # it has taken the place of what is shown, and not of what ranks
        if not re.search("[TFMU]", new.marks) and _operands(other) != _operands(old):
            return False
        is_new = other.candidate.query != old.candidate.query
        return is_new and changes <= {"figures", "listed", "order"} and _has_left_nothing(old, other)

    def is_regrouped(other: Question) -> bool:
        ours, theirs = old.facets.groups, other.facets.groups
        return old.changes(other) == {"groups"} and not (ours <= theirs or theirs <= ours)

    def is_relisted(other: Question) -> bool:
        return old.take is not None and old.changes(other) <= {"listed", "order"} and "listed" in old.changes(other)

    measured = None if "groups" in cues else old.reworded(_wordings(old, new, cues), is_measured)
    nouns = list(_renamings(old, new)) if is_a_noun and cues.isdisjoint({"them", "measure"}) else []
    regrouped = old.reworded(nouns, lambda other: is_regrouped(other) or is_relisted(other))
    if measured and regrouped and not _is_a_number(new):
        if new.items[-1].tag != "THING":
            return regrouped
        raise Unclear(measured.text, regrouped.text)
    return measured or (None if _is_a_number(new) else regrouped)


def _is_a_number(new: Phrase) -> bool:
    return new.items[-1].kind == "number" or new.marks[-1] == "M"


def _wordings(old: Question, new: Phrase, cues: Set[str]) -> Iterator[str]:
    words = re.sub("(?i)^how many", "number of", new.bare)
    if not re.search("[TFMU]", new.marks):
        yield from (old.renamed(each, words) for each in old.said.find("[AR]"))
        yield from (old.renamed(each, f"{words} {_in_a_sentence(each.bare)}") for each in old.said.find("T?[FM]+"))
        return
    if re.fullmatch("[TFMU]+", new.marks) and not ("them" in cues and (_counts(old) or old.facets.listed)):
        yield from _renamings(old, new)
    if new.marks[0] == "C" and (noun := new.first("[TF]+")):
        yield from (old.renamed(each, noun.bare) for each in old.said.find("C([TF]+)"))
    for each in old.said.find(FIGURE):
        if each.bare.lower().startswith("how many") or old.facets.listed:
            continue
        yield old.renamed(each, words)
    if old.take:
        yield from (
            old.renamed(each, f"highest {words}") for each in old.said.find("RT") if each.items[0].value == "many"
        )
        yield from (
            old.renamed(each, f"lowest {words}") for each in old.said.find("RT") if each.items[0].value == "few"
        )
        yield from (old.renamed(each, words) for each in old.said.find(FIGURE))
    elif _counts(old) or old.facets.listed:
        rows = _rows_of(old)
        verb = "are" if new.items[-1].plural and new.marks[0] not in "AC" else "is"
        yield f"What {verb} the {words} of {rows}?" if new.marks[0] != "C" and new.marks[-1] != "T" else ""
        if (noun := old.said.first("T")) and rows.lower().startswith(noun.bare.lower()):
            yield f"What {verb} the {words}{rows[len(noun.bare) :]}?"


def _renamings(old: Question, new: Phrase) -> Iterator[str]:
    """With the noun in the place of each of the question's own."""
    for each in (*old.said.find("[TFMU]"), *old.said.find("[TFMU]{2,}")):
        is_several = (
            each.items[-1].plural and not new.items[-1].plural and "T" in each.marks and new.items[-1].kind != "number"
        )
        yield old.renamed(each, plural(new.bare) if is_several else new.bare)


def _beside(old: Question, new: Phrase) -> Question | None:
    """For "and the average too"."""

    def fits(other: Question) -> bool:
        is_wider = len(other.candidate.intent.show) > len(old.candidate.intent.show)
        return is_wider and old.facets.figures <= other.facets.figures and old.changes(other) <= {"figures"}

    def texts() -> Iterator[str]:
        for each in old.said.find(FIGURE):
            noun = "" if re.search("[TFM]", new.marks) else getattr(each.first("[TFM]+"), "bare", "")
            yield old.renamed(each, f"{each.bare} and {new.bare} {noun}".strip())

    return old.reworded(texts(), fits)


def _has_left_nothing(old: Question, new: Question) -> bool:
    """Whether a figure has become a figure, since a column in the place of a count's noun can make a listing of it."""
    return (
        bool(new.facets.figures) or not old.facets.figures or (_counts(old) and old.facets.tables == new.facets.tables)
    )


def _counts(question: Question) -> bool:
    figures = question.facets.figures
    return bool(figures) and all(isinstance(each, Total) and each.fn in ("count", "distinct") for each in figures)


def _operands(question: Question) -> set[object]:
    shown = () if question.facets.figures else question.candidate.intent.show
    return {total.of for total in question.facets.totals} or {*shown}
