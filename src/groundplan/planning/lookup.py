"""Tells a look-up, which needs one search and no planning, from a question about the tables."""

import re
from typing import Literal

from groundplan.core.flow import Draft, Request
from groundplan.core.plan import Plan, SearchStep
from groundplan.core.protocols import Door
from groundplan.planning.playbooks import data_words
from groundplan.planning.playbooks.english import UNITS, stem, terms, words
from groundplan.sql.steps import as_prose

Home = Literal["documents", "tables", "either"]
_PASSAGES = 8
_ABOUT_RULES = re.compile(
    r"\b(polic(y|ies)|rules?|procedures?|guidelines?|handbook|manual|contract|allowed|permitted|must|may|required"
    r"|deadline|entitled|eligible|defined?|definition|counts as|supposed to|have to)\b"
    r"|\b(can|should|do|am) i\b|\bhow (do|does|can|should|to|are|is|long|often|soon|quickly)\b|\bwhat happens\b"
)
_ABOUT_FIGURES = re.compile(
    r"\b(total|sum|average|avg|mean|median|count|top|bottom|rank\w*|trend|breakdown|grew|growth|rose|fell|most|least"
    r"|fewest|best|worst|(high|low|larg|small|bigg|great)est|list|prioriti[sz]e|recommend)\b(?<!at least)(?<!at most)"
)
_ABOUT_RECORDS = re.compile(
    r"\b(how many|how much|number of|was|were|did|(last|this) (week|month|quarter|year)|20\d\d)\b"
)
_PERHAPS_TABLES = (
    "The question may be about the tables, which were not consulted: that takes a playbook, a plan or a model."
)


def home_of(question: str, door: Door) -> Home:
    """Where the answer is likely to be, by whether the question uses the tables' names and asks for figures."""
    if not door.documents.names:
        return "tables"
    tables, columns = data_words(door)
    if not tables:
        return "documents"
    said = " ".join(words(question))
    content = {term.stem for term in terms(question) if term.role == "content"} - UNITS
    named, about_rules = content & (tables | columns), _ABOUT_RULES.search(said)
    picked = {
        stem(word) for ending in re.findall(r"\b(?:which|how many)((?: \w+){1,2})", said) for word in ending.split()
    }
    if not picked & UNITS and picked & tables:
        return "either" if about_rules and "which" not in said else "tables"
    if _ABOUT_FIGURES.search(said):
        return "tables" if named and not about_rules else "either"
    if about_rules:
        return "documents"
    if _ABOUT_RECORDS.search(said) and named:
        return "either" if picked & UNITS else "tables"
    return "either" if named and named == content else "documents"


def lookup(request: Request, home: Home) -> Draft:
    step = SearchStep(
        id="passages", kind="search", goal="Passages on the question", query=as_prose(request.question), k=_PASSAGES
    )
    doubts = () if home == "documents" else (_PERHAPS_TABLES,)
    return Draft(Plan(question=request.question, steps=(step,)), "rules", request.as_of, doubts=doubts)
