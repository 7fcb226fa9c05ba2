"""Adds, replaces or drops one condition of a question: a value, a period or a bound."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress

from groundplan.core.errors import LimitError, QueryError
from groundplan.planning.followups.english import appended, end_of, spliced
from groundplan.planning.followups.queries.facets import Filter, filters_in
from groundplan.planning.followups.queries.marks import BOUND, GROUP, PERIOD, VALUE, Phrase
from groundplan.planning.followups.queries.question import Question, Unclear
from groundplan.planning.rules.english.periods import Period
from groundplan.planning.rules.intent import Compare, Intent, Misread, Total, parts_of
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.sql import compile_sql
from groundplan.sql.dialects import dialect_of

_CORES = {"P": "P(?:[i&]+P)*", "N": "(?:ct?|S)N(?:[i&]N)?|NO", "V": "V(?:&i*V)*"}
_WHOLES = {"P": PERIOD, "N": BOUND, "V": VALUE}
_LAST_TO_GO = ("be", "verb", "and", "THING", "FIELD")
_PROBE_SECONDS = 5


def with_filter(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """One on the same column gives way to it. Any other stays."""
    kind = next(each for each in _CORES if each in new.marks)
    if "them" in cues and old.take:
        return None  # those of the top five that are in the North are not the North's top five
    if "also" in cues:  # a second bound on one column may mean both, or either
        return _added(old, new, kind, may_share=False) if kind == "N" else _widened(old, new, kind)
    excludes = "x" in new.marks and cues.isdisjoint({"about", "instead"})
    narrows = "them" in cues or excludes or (kind == "N" and "only" in cues)
    if replaced := _replaced(old, new, kind, same_column=True):
        (gone, *_), (come, *_) = _difference(old, replaced)
        is_bare = new.marks[0] == "V" or new.items[0].words == ("with",)
        if kind == "V" and is_bare and come.holds and not gone.holds and cues.isdisjoint({"only", "them"}):
            return None  # after "without web", "and phone?" or "with web" may be that alone, or may not
        is_stricter = kind == "N" and str(gone.test)[:3] == str(come.test)[:3]
        if not narrows or is_stricter or (gone.test == come.test and "them" not in cues):
            return _possible(replaced, new) if kind == "V" else replaced
    if "instead" in cues and kind == "V" and len(list(old.said.find(_CORES[kind]))) == 1:
        return _replaced(old, new, kind, same_column=False)
    added = _added(old, new, kind, may_share=narrows)
    return _possible(added, new) if added and kind == "V" and cues.isdisjoint({"only", "them"}) else added


def with_bound(old: Question, number: Phrase) -> Question | None:
    """For a number alone, in the place of the only one."""
    if len(numbers := list(old.said.find("N"))) != 1:
        return None

    def fits(new: Question) -> bool:
        return old.changes(new) == {"filters"} and {e.on for e in old.facets.filters} == {
            e.on for e in new.facets.filters
        }

    return old.reworded([old.renamed(numbers[0], number.bare)], fits)


def with_comparison(old: Question, new: Phrase, cues: Set[str]) -> Question | None:
    """For "compared with 2023"."""

    def fits(other: Question) -> bool:
        return old.facets.filters < other.facets.filters and old.changes(other) <= {"filters", "figures"}

    said = new.first("P")
    texts = (old.swapped(each, f"{each.text} vs {said.text}") for each in old.said.find("P") if said)
    return None if old.take or old.said.marks.count("P") != 1 else old.reworded(texts, fits)


def without_filter(old: Question, named: Phrase) -> Question | None:
    """`named` holds its column, table or value, a unit of time, or "all time"."""

    def is_meant(each: Filter) -> bool:
        if isinstance(each.test, Period):
            return any(e.tag in ("UNIT", "filler") or e.value in (each.on, each.test) for e in named.items)
        things = {each.on, *([each.on.entity] if isinstance(each.on, Field) and each.on.identifies else [])}
        values = (item.value for item in named.items if item.tag == "COND")
        return any(e.value in things for e in named.items) or any(each in filters_in(v, each.holds) for v in values)

    meant = {each for each in old.facets.filters if is_meant(each) or named.marks == "W"}
    if not meant or (named.marks == "W" and len(meant) > 1):
        return None
    return _dropped(old, meant)


def is_news(old: Question, named: Phrase) -> bool:
    """Whether it is a value or period that the question does not name, so that to drop it is to leave out its rows."""

    def stated(phrase: Phrase) -> set[object]:
        values = {value for e in phrase.items if isinstance(e.value, Compare) for value in e.value.values}
        return values | {e.value for e in phrase.items if e.tag == "PERIOD"}

    is_in_years = all(each.items[0].value.unit == "year" for each in old.said.find("P"))  # or it may be part of theirs
    is_a_condition = is_in_years if named.marks == "P" else re.fullmatch(f"(?!x){VALUE}", named.marks) is not None
    return is_a_condition and stated(named).isdisjoint(stated(old.said))


def with_value_back(old: Question, named: Phrase, cues: Set[str]) -> Question | None:
    """For "put the North back", where it was left out."""
    wanted = set(filters_in(named.items[0].value, False))
    return _dropped(old, wanted) if wanted <= old.facets.filters else None


def _dropped(old: Question, filters: Set[Filter]) -> Question | None:
    def fits(new: Question) -> bool:
        return new.facets.filters == old.facets.filters - filters and _is_otherwise_alike(old, new)

    return old.reworded((old.swapped(each) for kind in _CORES for each in _stretches(old, kind)), fits)


def _stretches(old: Question, kind: str) -> Iterator[Phrase]:
    """Each condition of one kind, with more or less of what stands round it."""
    for whole in old.said.find(f"&?{_WHOLES[kind]}"):
        core = re.search(_CORES[kind], whole.marks)
        assert core
        starts = sorted(range(core.start() + 1), key=lambda at: whole.items[at].tag in _LAST_TO_GO)
        ends = [len(whole.marks), core.end()][:: -1 if whole.marks[0] == "V" else 1]
        yield from (whole.part(start, end) for start in starts for end in dict.fromkeys(ends))


def _replaced(old: Question, new: Phrase, kind: str, *, same_column: bool) -> Question | None:
    def fits(other: Question) -> bool:
        gone, come = _difference(old, other)
        columns = {each.on for each in gone}
        is_alike = {each.on for each in come} == columns or not same_column
        is_left = any(each.on in columns for each in old.facets.filters & other.facets.filters)
        return len(columns) == 1 and bool(come) and is_alike and not is_left and _says(old, other, new)

    def texts() -> Iterator[str]:
        core = new.first(f"S?(?:{_CORES[kind]})O?")
        if core and re.fullmatch(f"i*{core.marks}", new.marks) and not (kind == "P" and core.marks != new.marks):
            yield from (old.renamed(each, core.bare) for each in old.said.find(f"({_CORES[kind]})[TF]"))
            yield from (old.swapped(each, core.text) for each in old.said.find(_CORES[kind]))
        for each in _stretches(old, kind):
            yield from (old.swapped(each, words) for words in _wordings(new, kind))
        for each in _stretches(old, kind):
            yield from (appended(old.swapped(each), w) for w in _wordings(new, kind))

    return old.reworded(texts(), fits)


def _added(old: Question, new: Phrase, kind: str, *, may_share: bool) -> Question | None:
    def fits(other: Question) -> bool:
        gone, come = _difference(old, other)
        is_shared = not {each.on for each in come}.isdisjoint(each.on for each in old.facets.filters)
        intent = other.candidate.intent
        narrowed = ({f for c in (*total.where, *intent.where) for f in filters_in(c)} for total in intent.totals)
        is_everywhere = intent.decide or intent.having or all(each >= {*come} for each in narrowed)
        return bool(come and not gone and is_everywhere) and (may_share or not is_shared) and _says(old, other, new)

    def is_outermost(other: Question) -> bool:
        columns = [each.on for each in _difference(old, other)[1] if not each.is_inner and isinstance(each.on, Field)]
        return fits(other) and any(reaches(table, each.entity) for table in old.facets.tables for each in columns)

    places = [end_of(old.text), *(each.start for each in old.said.find(f"&?x|&?s|{GROUP}"))]
    places += [each.end for each in old.said.find("T")] if kind != "P" else []
    texts = [spliced(old.text, at, at, words) for at in places for words in _wordings(new, kind)]
    texts += [old.renamed(each, f"{new.bare} {each.bare}") for each in old.said.find("T") if new.marks == "V"]
    return (kind != "P" and old.reworded(texts, is_outermost)) or old.reworded(texts, fits)


def _widened(old: Question, new: Phrase, kind: str) -> Question | None:
    """As "the South too" does to "in the North", and to "outside the South"."""
    if not (core := new.first(_CORES[kind])) or "x" in new.marks:
        return _added(old, new, kind, may_share=True)
    wanted = {each for item in core.items if item.tag == "COND" for each in filters_in(item.value, False)}
    if wanted and wanted <= old.facets.filters:
        return _dropped(old, wanted)

    def fits(other: Question) -> bool:
        gone, come = _difference(old, other)
        is_one = len(gone) == len(come) == 1 and gone[0].on == come[0].on
        return is_one and gone[0].holds and come[0].holds and _is_otherwise_alike(old, other)

    return old.reworded((old.swapped(e, f"{e.text} or {core.text}") for e in old.said.find(_CORES[kind])), fits)


def _wordings(new: Phrase, kind: str) -> Iterator[str]:
    """As it was said, and with each word that could join it to a question."""
    verbs = ("be", "that", "of", "have") if len(new.marks) > 1 else ()
    while new.items[0].tag in verbs and new.items[0].words != ("with",) and new.marks[1:2] != "F":
        new = new.part(1, len(new.marks))
    if new.marks[0] == "x" and new.items[0].tag == "except":
        yield f", {new.text}"
    if new.items[0].words == ("within",) and kind != "N":
        new = new.part(1, None)
    if new.marks[0] in "xiSc" or new.items[0].verb:
        yield new.text
    if new.marks[0] == "x" and kind != "N":
        yield f", excluding {re.sub('(?i)^(in|for|from) ', '', new.part(1, len(new.marks)).text)}"
    elif new.marks[0] != "i":
        is_a_place = kind == "P" or (new.bare[:1].isupper() and not new.marks.endswith("T"))
        joints = ("with", "for") if kind == "N" else ("in", "for") if is_a_place else ("for", "with", "that are")
        yield from (f"{joint} {new.text}" for joint in joints)
    if (
        core := new.first(f"(?<!x)i+({_CORES[kind]})$")
        if new.marks[0] == "i" and "F" not in new.marks and "T" not in new.marks
        else None
    ):
        yield from (f"{joint} {core.text}" for joint in ("in", "for"))


def _difference(old: Question, new: Question) -> tuple[list[Filter], list[Filter]]:
    return list(old.facets.filters - new.facets.filters), list(new.facets.filters - old.facets.filters)


def _says(old: Question, new: Question, said: Phrase) -> bool:
    """Whether what has come holds, or does not, as was said, and nothing but conditions has changed."""
    come = _difference(old, new)[1]
    is_ranked = new.take and any(e.holds and e.on in old.facets.groups and "V" in said.marks for e in come)
    is_turned = any(each.holds == ("x" in said.marks) for each in come if not each.is_inner)
    return not (is_ranked or is_turned) and _is_otherwise_alike(old, new)


def _is_otherwise_alike(old: Question, new: Question) -> bool:
    """There are no groups by a column that has one value."""
    single = (each for each in old.facets.filters ^ new.facets.filters if each.is_one_value)
    fixed = {each.on.entity for each in single if isinstance(each.on, Field)}
    regrouped = {each.entity for each in old.facets.groups ^ new.facets.groups}
    is_nested = old.facets.groups <= new.facets.groups or new.facets.groups <= old.facets.groups
    return old.changes(new) <= {"filters", "groups"} and regrouped <= fixed and is_nested


def _possible(question: Question, new: Phrase) -> Question:
    """Raises Unclear if the new value and an earlier one rule each other out, as Berlin and France do."""
    said = {value for item in new.items if isinstance(item.value, Compare) for value in item.value.values}
    wanted = {each.on for each in question.facets.filters if each.holds}
    parts = {each for each in parts_of(question.candidate.intent) if isinstance(each, Compare)}
    values = [each for each in parts if each.op == "in" and each.cell in wanted]
    view, via = question.candidate.source.view, question.candidate.intent.via
    for one, other in ((a, b) for a in values for b in values if a.cell != b.cell and said & {*a.values, *b.values}):
        table: Entity = one.cell.entity
        if table is other.cell.entity or reaches(table, other.cell.entity):
            with suppress(Misread, LimitError, QueryError):
                count = Intent(show=(Total("count", table, where=(one, other)),), via=via)
                if not view.query(compile_sql(count, dialect_of(view.dialect)), seconds=_PROBE_SECONDS).rows[0][0]:
                    earlier = other if said & {*one.values} else one
                    shorter = _dropped(question, set(filters_in(earlier)))
                    raise Unclear(question.text, *([shorter.text] if shorter else []))
    return question
