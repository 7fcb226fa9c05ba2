"""Tells a look-up, which needs one search and no planning, from a question about the tables."""

import re
from itertools import chain
from typing import Literal

from groundplan.core.flow import Draft, Request
from groundplan.core.plan import Plan, SearchStep
from groundplan.core.protocols import Door, graphs_behind, tables_behind
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import UNITS, stem, terms, words
from groundplan.sql.steps import as_prose

Home = Literal["documents", "tables", "either"]
_PASSAGES = 8
_ABOUT_RULES = re.compile(
    r"\b(polic(y|ies)|rules?|procedures?|guidelines?|handbook|manual|contract|allowed|permitted|must|may|required"
    r"|approval|deadline|entitled|eligible|defined?|definition|counts as|supposed to|have to)\b"
    r"|\b(can|should|do|am) i\b|\bhow (do|does|can|should|to|are|is|long|often|soon|quickly)\b|\bwhat happens\b"
)
_ABOUT_FIGURES = re.compile(
    r"\b(total|sum|average|avg|mean|median|count|top|bottom|rank\w*|trend|breakdown|grew|growth|rose|fell|most|least"
    r"|fewest|best|worst|(high|low|larg|small|bigg|great)est|list|prioriti[sz]e|recommend)\b(?<!at least)(?<!at most)"
)
_ABOUT_THE_PAST = r"\b(was|were|did|(last|this) (week|month|quarter|year)|20\d\d)\b"
_ABOUT_RECORDS = re.compile(rf"\b(how many|how much|number of)\b|{_ABOUT_THE_PAST}")
_PICKING = re.compile(r"\b(?:which|how many)((?: \w+){1,2})")
_NAMES_A_RECORD = re.compile(r"\d|(?<=[a-z] )[A-Z][a-z]|\b[Hh]a(s|ve) .* been\b")
_PERHAPS_TABLES = (
    "The question may be about the tables, of which the rules could not ask it: that takes other words or a model."
)


def is_about_rules(question: str) -> bool:
    return bool(_ABOUT_RULES.search(" ".join(words(question))))


def home_of(question: str, door: Door) -> Home:
    """Where the answer is likely to be, by whether the question uses the tables' names and asks for figures.

    A graph's labels and types count as tables.
    """
    if not door.documents.names:
        return "tables"
    if not (known := [*tables_behind(door), *chain(*graphs_behind(door).values())]):
        return "documents"
    tables = {stem(part) for table in known for part in name_parts(table.name)[-1:]}
    names = {stem(part) for table in known for name in (table.name, *table.column_names) for part in name_parts(name)}
    said = " ".join(words(question))
    content = {term.stem for term in terms(question) if term.role == "content"} - UNITS
    named, about_rules = content & names, _ABOUT_RULES.search(said)
    picked = {stem(word) for ending in _PICKING.findall(said) for word in ending.split()}
    if _ABOUT_FIGURES.search(said):
        return "tables" if (named and not about_rules) or picked & tables else "either"
    if picked & tables and not picked & UNITS:
        return "either" if about_rules else "tables"
    if about_rules:
        return "documents"
    if not named:
        return "either" if re.search(_ABOUT_THE_PAST, said) else "documents"
    if _ABOUT_RECORDS.search(said) and not picked & UNITS:
        return "tables"
    return "either" if named == content or picked or _NAMES_A_RECORD.search(question) else "documents"


def lookup(request: Request, home: Home) -> Draft:
    step = SearchStep(
        id="passages",
        kind="search",
        goal="Passages on the question",
        query=as_prose(request.question),
        k=_PASSAGES,
        join=True,
    )
    doubts = () if home == "documents" else (_PERHAPS_TABLES,)
    return Draft(Plan(question=request.question, steps=(step,)), "rules", request.as_of, doubts=doubts)
