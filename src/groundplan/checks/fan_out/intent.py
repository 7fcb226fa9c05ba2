"""Whether a query means to repeat a row: a rate from a catalogue is meant to, and a total that a row owns is not."""

import re

from sqlglot import exp

from groundplan.checks.facts import columns_of
from groundplan.checks.grain import reached
from groundplan.checks.subject import Subject
from groundplan.core.words import name_parts
from groundplan.sql.clauses import outermost
from groundplan.sql.lineage import Source

_OWNED = re.compile(
    r"total|tot|sum|subtotal|amount|amt|budget|bdgt|balance|bal|revenue|sales|income|salary|population|capacity|area|"
    r"limit|quota|target|stock|count|cnt|headcount|paid|spent|spend"
)
_PER_UNIT = re.compile(r"unit|per|each|rate|tariff|list")
_PRICE = re.compile(r"price|prc")
_LIKE_A_RATE = re.compile(r"fee|cost|charge|fare|credits?|points?|weight|kg|duration|length|minutes|mins?|hours|hrs|km")
_MANY_USES = 6  # of each row, from which a table is more a catalogue than the heads of documents
_HOW_MANY = re.compile(r"(?:how many|number of|count of|count the) ((?:\w+ ?){1,2})")


def is_intended(subject: Subject, function: exp.Expr, measured: list[Source], detail: Source) -> bool:
    lineage, facts = subject.lineage, subject.facts
    origins = lineage.inputs(function)
    words = [word for origin in origins for word in name_parts(origin.column)]

    def says(pattern: re.Pattern[str]) -> bool:
        return not isinstance(function, exp.Count) and any(map(pattern.fullmatch, words))

    first = lineage.sources(detail.select)[0]
    looked_up = first not in measured and reached(subject, [first]).issuperset(measured)
    if says(_PER_UNIT) or says(_OWNED) or not origins:
        return says(_PER_UNIT)
    if any(isinstance(part, exp.AggFunc) and part is not function for part in lineage.workings(function)):
        return False
    details = (
        facts.rows(each.table) for _, targets in lineage.columns(detail) for t in targets for each in lineage.inputs(t)
    )
    if max(details, default=0) >= _MANY_USES * max(facts.rows(origin.table) for origin in origins):
        return looked_up or says(_PRICE) or says(_LIKE_A_RATE)
    is_dated = any(facts[column].kind == "date" for origin in origins for column in columns_of(origin.table))
    return (
        (looked_up and isinstance(function, exp.Avg | exp.Count))
        if is_dated
        else says(_PRICE) or (looked_up and not isinstance(function, exp.Sum))
    )


def named_source(subject: Subject, count: exp.Expr, sources: list[Source], detail: Source | None) -> Source | None:
    """The source whose rows the count's alias, or else the step's purpose, says are being counted."""
    alias = outermost(count, exp.Filter).parent
    asked = _HOW_MANY.findall(subject.purpose) if count.parent_select is subject.query.tree else []
    for text in (alias.alias if isinstance(alias, exp.Alias) else "", *(asked if len(asked) == 1 else ())):
        words = set(map(_singular, name_parts(text)))
        if named := [source for source in sources if _singular((name_parts(str(source)) or [""])[-1]) in words]:
            others = set(map(_singular, name_parts(str(detail)))) - set(map(_singular, name_parts(str(named[0]))))
            return None if detail in named or words & others else named[0]
    return None


def _singular(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])ies$", "y", re.sub(r"(?<=ch|sh|ss)es$|(?<![si])(?<!ie)s$", "", word))
