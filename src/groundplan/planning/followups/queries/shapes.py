"""Changes how a question groups, ranks or sorts."""

import re
from collections.abc import Iterator, Set

from groundplan.planning.followups.english import WORDS, appended, end_of, listed, plural, spliced
from groundplan.planning.followups.queries.figures import subject_of, with_figure
from groundplan.planning.followups.queries.filters import with_bound
from groundplan.planning.followups.queries.marks import FIGURE, GROUP, Phrase
from groundplan.planning.followups.queries.question import Question, Unclear
from groundplan.planning.rules.items import Rank

_OPPOSITES: dict[str, str] = {b: a for a, b in reversed(WORDS["opposites"].items())} | WORDS["opposites"]


def with_group(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """In the place of the earlier grouping, or with "also" beside it. In a ranking, "by" may give the measure."""
    noun = new.first("[TFU].*")
    name = noun.bare if noun else str(new.items[-1].value)
    if old.take:
        is_a_measure = new.items[0].tag == "by" and (new.items[-1].kind == "number" or new.items[-1].plural)
        measured = with_figure(old, noun, {"measure"}) if noun and is_a_measure else None
        return measured or (None if "them" in cues else _within(old, name))
    return _grouped(old, name, new.text if noun else f"by {name}", keeps=not cues.isdisjoint({"also", "further"}))


def with_leader(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """For "which region had the most?"."""
    noun, most = new.first("[TFU]+"), new.first("R")
    assert noun
    assert most
    if old.take or (old.facets.groups and old.names(noun)):
        grouped = with_figure(old, noun, {"groups"})
    else:
        grouped = _grouped(old, noun.bare, f"by {noun.bare}", keeps=False)
    return grouped and with_rank(grouped, new, cues)


def _within(old: Question, name: str) -> Question | None:
    """The same ranking within each group."""

    def fits(other: Question) -> bool:
        return other.facets.take == (old.take, True) and old.changes(other) <= {"take", "groups"}

    return None if old.facets.take[1] else old.reworded([appended(old.text, f"in each {name}")], fits)


def _grouped(old: Question, name: str, words: str, *, keeps: bool) -> Question | None:
    def fits(other: Question) -> bool:
        is_wider = old.facets.groups < other.facets.groups
        return old.changes(other) == {"groups"} and bool(other.facets.groups) and (is_wider or not keeps)

    groups = list(old.said.find(GROUP))
    if groups and not keeps:
        return old.reworded(
            (t for e in groups for t in (old.swapped(e, words), appended(old.renamed(e, ""), words))), fits
        )
    places = [*(each.start for each in old.said.find("&[xs]")), end_of(old.text)]
    texts = [old.swapped(each, f"{each.text} and {name}") for each in groups]
    return old.reworded([*texts, *(spliced(old.text, at, at, words) for at in places)], fits)


def without_group(old: Question, named: Phrase | None = None) -> Question | None:
    def fits(other: Question) -> bool:
        gone = old.facets.groups - other.facets.groups
        return old.changes(other) == {"groups"} and bool(gone) and bool(named or not other.facets.groups)

    def is_named(part: Phrase) -> bool:
        said = {item.value for each in part.find("[TFUE]") for item in each.items}
        return named is None or said == {item.value for item in named.items}

    parts = [*old.said.find(GROUP), *old.said.find("(?<=[TFU])&b*[TFU]+"), *old.said.find("b([TFU]+&)")]
    return old.reworded((old.renamed(each, "") for each in filter(is_named, parts)), fits)


def with_rank(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """Another number of results, the other end, or the top of what was only grouped."""
    number, most = new.first("N"), new.first("R")
    take = number.items[0].value if number else old.take or 1
    if not isinstance(take, int) or take < 1 or ("them" in cues and old.take):
        return None
    if not old.take:
        if most and new.marks == "R" and "instead" in cues and most.bare.lower() in listed("functions"):
            return with_figure(old, most, set())
        if most:
            return _ranked(old, new, take, most)
        return with_bound(old, new) if cues.isdisjoint({"only", "also"}) else None
    if not (word := old.said.first("R")):
        return None
    was = old.facets.descending[0]
    descending = Rank(None, most.items[0].value).descending if most else was
    is_turned = descending != was
    if most and most.items[0].value in ("top", "early") and word.items[0].value not in ("top", "bottom", "late"):
        if is_turned and most.items[0].value == "top":  # the top of the cheapest, or the dearest?
            raise Unclear(f"just {take}", f"the highest {take}")
        descending, is_turned = was, False

    def fits(other: Question) -> bool:
        is_alike = old.changes(other) <= {"take", "descending"} and other.facets.take[1] == old.facets.take[1]
        return is_alike and (other.take, other.facets.descending[0]) == (take, descending)

    words = [_OPPOSITES.get(word.bare.lower()), most and most.bare, "highest" if descending else "lowest"]
    turned = [old.renamed(word, each) for each in words if each] if is_turned else [old.text]
    if take == old.take:
        return old.reworded(turned, fits)
    either = old.reworded(turned, lambda other: other.facets.descending[:1] == (descending,))
    return either and either.reworded(_with_take(either, take), fits)


def with_extreme(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """For "the most expensive" after "the cheapest": another end, and perhaps of another measure."""
    if not old.take or "them" in cues:
        return with_figure(old, new, cues)

    def fits(other: Question) -> bool:
        return {"descending", "order", "figures"} >= old.changes(other) != set()

    if found := old.reworded((old.renamed(each, new.bare) for each in old.said.find("R[AC]*[TFM]")), fits):
        return found
    if len(new.marks) > 2 or old.facets.order != (new.items[-1].value,):
        return None
    descending = Rank(None, new.items[0].value).descending  # as for "the cheapest" after "the top 3 by price"
    turned = (old.renamed(each, _OPPOSITES.get(each.bare.lower(), each.bare)) for each in old.said.find("R"))
    return old.reworded(
        [old.text, *turned], lambda e: old.changes(e) <= {"descending"} and e.facets.descending == (descending,)
    )


def with_order(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    key, direction = new.first("[TFMAC]+"), new.first("D")
    if old.take:  # to sort a ranking, or to rank "them", keeps its rows
        is_anew = new.items[0].words in (("rank",), ("ranked", "by")) and not direction and "them" not in cues
        return with_figure(old, key, {"measure"}) if key and is_anew else None
    sorting = old.said.first("&?s.*|&?i?D")
    key = key or (sorting and sorting.first("[TFMAC]+")) or (old.said.first(FIGURE) if old.facets.groups else None)
    words = f"sorted by {subject_of(key.bare)}" if key else ""
    words = f"{words} {direction.bare}".strip() if direction else words
    text = old.swapped(sorting) if sorting else old.text

    def fits(other: Question) -> bool:
        return {"order", "descending"} >= old.changes(other) != set()

    return old.reworded([appended(text, f", {words}")], fits) if words else None


def _with_take(old: Question, take: int) -> Iterator[str]:
    yield from (old.renamed(each, str(take)) for each in old.said.find("N"))
    for noun in old.said.find("[TFU]"):
        text = spliced(old.text, noun.places[0][0], noun.end, f"{take} {plural(noun.bare)}")
        yield re.sub(r"\b(has|is|was)\b", lambda verb: {"has": "have", "is": "are"}.get(verb[0], "were"), text, count=1)
    yield from (spliced(old.text, e.end, e.end, str(take)) for e in old.said.find("R"))


def _ranked(old: Question, new: Phrase, take: int, most: Phrase) -> Question | None:
    descending = Rank(None, most.items[0].value).descending
    functions = {total.fn for total in old.facets.totals}
    if new.marks == "R" and (not old.facets.groups or functions <= {"min", "max"}):
        return with_figure(old, most, set())
    if len(groups := list(old.said.find(GROUP))) != 1 or len(old.facets.figures) != 1:
        return None
    noun = groups[0].first("[TFU]+")
    name = noun.bare if noun else str(groups[0].items[-1].value)
    figure = subject_of(old.renamed(groups[0], ""))
    asked = f"Which {name} has" if take == 1 else f"Which {take} {plural(name)} have"
    text = f"{asked} the {'highest' if descending else 'lowest'} {figure}?"

    def fits(other: Question) -> bool:
        is_alike = old.changes(other) <= {"take", "order", "descending"}
        return is_alike and (other.facets.take, other.facets.descending) == ((take, False), (descending,))

    found = old.reworded([text], fits)
    if found and new.marks == "R" and functions <= {"avg", "median"}:
        raise Unclear(found.text, f"the {most.bare} of each {name}")
    return found
