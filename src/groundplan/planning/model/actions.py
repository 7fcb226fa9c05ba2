"""Which calls with side effects a question asks for. Only the asker's own words count, so no source can add one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from groundplan.core.errors import PlanError, RunError, SourceError
from groundplan.core.flow import work_of
from groundplan.core.plan import Plan, ToolStep
from groundplan.core.tools import Tools, ToolSpec
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import content_stems, words

_VERBS = """
add alert apply approve archive assign block book call cancel change close create delete disable email enable escalate
file flag freeze hold invite issue lift lock log make mark message move notify open order pause pay place post publish
put raise record refund register reject release remove reopen reorder reserve reset restart resume revoke run save
schedule send set start stop submit suspend transfer trigger update use write
"""
_READING = "a all an check count describe each explain find get give how list look search show tell the what which"
_SENTENCE_END = re.compile(r"[.?!;](?:\s+|$)|\n")
_JOINT = re.compile(r"[,:]|\b(?:and|then)\b")
_PLAIN_JOINT = re.compile(r",\s*(?:and|then)\b|\bthen\b|\bplease\b")
_ASKS = re.compile(r"\W*(wh(at|ich|o|om|ose|en|ere|y)|how|is|are|was|were|did|does|has|have|should)\b")
_DENIES = re.compile(r"\b(do not|don['’]?t|never|without)\b.*")
_HEADING = re.compile(
    r"(open|order|close|pay|refund|transfer) \w+s (by|per|in|from)\b"
)  # as in "open tickets by depot"
_POLITE = re.compile(
    r"^((please|also|now|so|just|go ahead|(can|could|would|will) you|i (want|need|would like|like)( you)? to) )+"
)


def unasked(question: str, specs: Iterable[ToolSpec]) -> list[str]:
    """The tools with side effects for which the question holds no command."""
    acting, asked = [spec for spec in specs if spec.side_effects], set()
    for command in _commands(question):
        fits = {spec.name: _fit(command, spec) for spec in acting}
        asked |= {name for name, fit in fits.items() if fit == max(1, *fits.values())}
    return [spec.name for spec in acting if spec.name not in asked]


def within_what_was_asked(plan: Plan, closed: Collection[str]) -> Plan:
    for step in plan.steps:
        if isinstance(step, ToolStep) and step.tool.lower() in map(str.lower, closed):
            raise PlanError(f"The tool {step.tool} has side effects that the question does not ask for. Leave it out.")
    return plan


def check_acts_no_further(new: Plan, old: Plan, authored: bool, tools: Tools) -> None:
    """A model that re-plans has read results, in which anyone may have written."""
    now, before = _acting(new, tools), _acting(old, tools)
    if authored and [*map(work_of, now)] != [*map(work_of, before)]:
        raise PlanError("The calls with side effects must stay as the plan's author wrote them, and none be added.")
    for name in Counter(step.tool.lower() for step in now) - Counter(step.tool.lower() for step in before):
        raise PlanError(f"The tool {name} has side effects, and a corrected plan may not add a call of it.")


def _acting(plan: Plan, tools: Tools) -> list[ToolStep]:
    """A tool that cannot be asked may have side effects too."""

    def acts(name: str) -> bool:
        try:
            return tools.spec(name).side_effects
        except RunError as error:
            return isinstance(error, SourceError)

    return [step for step in plan.steps if isinstance(step, ToolStep) and acts(step.tool)]


def _commands(question: str) -> Iterator[list[str]]:
    """The words of each clause that may be one. In a sentence that asks, "and order" is only more of the question."""
    for sentence in _SENTENCE_END.split(question.lower()):
        joint = _PLAIN_JOINT if _ASKS.match(sentence) else _JOINT
        for clause in joint.split(_DENIES.sub("", sentence)):
            said = _POLITE.sub("", spoken := " ".join(words(clause)))
            if said and not (said == spoken and _HEADING.match(said)):
                yield said.split()


def _fit(command: list[str], spec: ToolSpec) -> int:
    """A point for beginning with the tool's own verb, and one for a word of the tool's after any verb of action."""
    name, summary = name_parts(spec.name), _SENTENCE_END.split(spec.description.strip())[0]
    verb, own = command[0], {*name[:1], *(form for w in words(summary)[:1] for form in (w, w.removesuffix("s")))}
    if verb in _READING.split() or verb not in (*own, *_VERBS.split()):
        return 0
    shared = content_stems(" ".join(command[1:])) & content_stems(" ".join([*name, summary]))
    return (verb in (*own, *name)) + bool(shared)
