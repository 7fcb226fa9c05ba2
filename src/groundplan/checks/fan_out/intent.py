"""Whether a query means to repeat a row: a rate from a catalogue is meant to, and a total that a row owns is not."""

import re

from sqlglot import exp

from groundplan.checks.facts import columns_of
from groundplan.checks.grain import reached
from groundplan.checks.naming import vocabulary, words_in
from groundplan.checks.subject import Subject
from groundplan.core.words import name_parts
from groundplan.sql.clauses import is_total, outermost
from groundplan.sql.lineage import Source

OWNED = vocabulary(
    "total tot sum subtotal amount amt budget bdgt balance bal revenue sales income salary population capacity area "
    "limit quota target stock count cnt headcount paid spent spend"
)
PER_UNIT = vocabulary("unit per each rate tariff list")
PRICE = vocabulary("price prc")
LIKE_A_RATE = vocabulary(
    "fee cost charge fare credit credits points weight kg duration length minutes mins hours hrs km"
)
_MANY_USES = 6  # of each row, from which a table is more a catalogue than the heads of documents
HOW_MANY = re.compile(r"(?:how many|number of|count of|count the) ((?:\w+ ?){1,2})")


def is_intended(subject: Subject, function: exp.Expr, measured: list[Source], detail: Source) -> bool:
    lineage, facts = subject.lineage, subject.facts
    origins = lineage.inputs(function)
    words = {word for origin in origins for word in words_in(origin.column) if not isinstance(function, exp.Count)}
    if words & (PER_UNIT | OWNED) or not origins:
        return bool(words & PER_UNIT)
    if any(isinstance(part, exp.AggFunc) and part is not function for part in lineage.workings(function)):
        return False
    first = lineage.sources(detail.select)[0]
    is_looked_up = first not in measured and reached(subject, [first]).issuperset(measured)
    details = (each.table for _, targets in lineage.columns(detail) for t in targets for each in lineage.inputs(t))
    if max(map(facts.rows, details), default=0) >= _MANY_USES * max(facts.rows(each.table) for each in origins):
        return is_looked_up or bool(words & (PRICE | LIKE_A_RATE))
    is_dated = any(facts.kind(column) == "date" for origin in origins for column in columns_of(origin.table))
    return (is_looked_up and not is_total(function)) or bool(words & PRICE and not is_dated)


def named_source(subject: Subject, count: exp.Expr, sources: list[Source], detail: Source | None) -> Source | None:
    """The source whose rows the count's alias, or else the step's purpose, says are being counted."""
    alias = outermost(count, exp.Filter).parent
    asked = HOW_MANY.findall(subject.purpose) if count.parent_select is subject.query.tree else []
    for text in (alias.alias if isinstance(alias, exp.Alias) else "", *(asked if len(asked) == 1 else ())):
        words = set(map(singular, name_parts(text)))
        if named := [source for source in sources if singular((name_parts(str(source)) or [""])[-1]) in words]:
            others = set(map(singular, name_parts(str(detail)))) - set(map(singular, name_parts(str(named[0]))))
            return None if detail in named or words & others else named[0]
    return None


def singular(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])ies$", "y", re.sub(r"(?<=ch|sh|ss)es$|(?<![si])(?<!ie)s$", "", word))
