"""Which calls with side effects a question asks for. Only the asker's own words count, so no source can add one."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from groundplan.core.errors import PlanError, RunError, SourceError
from groundplan.core.flow import work_of
from groundplan.core.plan import Plan, ToolStep
from groundplan.core.tools import Tools, ToolSpec
from groundplan.core.words import name_parts
from groundplan.planning.playbooks.english import content_stems, words

_ANY_ACTION = {"apply", "call", "make", "put", "run", "trigger", "use"}
_ALIKE = [
    set(line.split())
    for line in (
        "add book create file issue log open order place post raise record register reserve save schedule submit",
        "alert email escalate invite message notify post publish send write",
        "archive cancel close delete reject remove revoke",
        "block disable flag freeze hold lock pause place stop suspend",
        "assign change flag mark move reset set update",
        "approve enable lift release reopen restart resume start",
        "issue pay refund send transfer",
    )
]
_VERBS = _ANY_ACTION.union(*_ALIKE)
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


def commanded(question: str, tools: Tools) -> list[str]:
    """Those that it does command. No tool is opened for a question that has no verb of action."""
    verbs = {*_VERBS, *(part for name in tools.listed for part in name_parts(name)[:1])}
    if verbs.isdisjoint(command[0] for command in _commands(question)):
        return []
    specs = []
    for name in tools.listed:
        with suppress(SourceError):
            specs.append(tools.spec(name))
    closed = unasked(question, specs)
    return [spec.name for spec in specs if spec.side_effects and spec.name not in closed]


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
    """A point for beginning with the tool's own verb, and one for a word of the tool's after that or a like verb."""
    name, summary = name_parts(spec.name), _SENTENCE_END.split(spec.description.strip())[0]
    opening = {form for word in words(summary)[:1] for form in (word, word.removesuffix("s"))}
    verb, own = command[0], {*name[:1], *opening, *_VERBS.intersection(name)}
    alike = [verbs for verbs in _ALIKE if verbs & own] or _ALIKE
    if verb in _READING.split() or verb not in own.union(_ANY_ACTION, *alike):
        return 0
    shared = content_stems(" ".join(command[1:])) & content_stems(" ".join([*name, summary]))
    return (verb in own) + bool(shared)
