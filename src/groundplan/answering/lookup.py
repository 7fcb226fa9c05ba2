"""A model's answer from passages, in one call. Each sentence must cite a passage with its figures and quotes."""

import re
from collections.abc import Sequence
from importlib.resources import files

from groundplan.answering import begin_answer, finish_answer, write_reading
from groundplan.answering.figures import figures_in
from groundplan.answering.writer import Cited, Objection
from groundplan.core.chat import Chat, Prompt, Room
from groundplan.core.digest import passages_text, plan_text, sections
from groundplan.core.errors import ModelError, Unanswered
from groundplan.core.run import Answer, Passage, PassageCite, Run
from groundplan.core.words import clipped, listing, sentence
from groundplan.text.quantities import quantities_in
from groundplan.text.sentences import find_quote

_ESCALATION = (
    "If it can be found with more work, by a search in other words or for something that these passages name{tables}, "
    "reply instead with one line:\nPLAN: what else must be retrieved\n"
)
_VERDICT = re.compile(r"^\W*(NONE|PLAN)\b\W*(.*)", re.DOTALL)
_MARK = r"\[\d{1,3}(?:\s*[,;]\s*\d{1,3})*\]"
_SENTENCE = re.compile(rf"(.+?)((?:\s*{_MARK})+)([.!?。]+|$|(?<=[.!?。]\]))|(.+)")
_LEAD = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LONGEST_ANSWER = 4000


def write_from_passages(chat: Chat, run: Run, tables: Sequence[str] | None) -> Answer | Objection:
    """With `tables`, the model may ask for a plan. Raises Unanswered, or ModelError if its text does not hold."""
    searches = (each for each in reversed(run.latest_evidence) if each.passages)
    places = ((PassageCite(step=each.step, passage=at), p) for each in searches for at, p in enumerate(each.passages))
    shown = list({(p.source, p.document, p.text): (cite, p) for cite, p in places}.values())

    def compose(room: Room) -> Prompt:
        named = f" or from the organisation's tables ({listing(tables, most=60)})" if tables else ""
        instructions = (files(__package__) / "lookup.md").read_text(encoding="utf-8").strip()
        parts = {
            "Passages": passages_text([passage for _, passage in shown], room.characters) or "None were found.",
            "How a plan read the question, and searched": "" if run.planner == "rules" else plan_text(run.plans[-1]),
            "Caveats": "\n".join(f"- {finding.message}" for finding in run.findings if finding.is_open),
            "Question": f"Today is {run.as_of}.\n\n{run.question}",
        }
        escalation = "" if tables is None else _ESCALATION.format(tables=named)
        return Prompt(instructions.replace("{escalation}", escalation), (sections(parts),))

    text = chat.ask("answer", compose).replace("**", "").strip()
    if verdict := _VERDICT.match(text):
        why = sentence(verdict[2] or "The model gave no reason")
        if verdict[1] == "PLAN" and tables is not None:
            return Objection(f"The passages that were found do not answer the question: {why}")
        raise Unanswered(f"The passages that were found do not hold the answer. {why}")
    if not text or len(text) > _LONGEST_ANSWER:
        raise ModelError("The model's text was empty or far too long.")
    writer = begin_answer(run)
    for line in text.splitlines():
        lead = _LEAD.match(line)
        sentences = _SENTENCE.finditer(line[lead.end() if lead else 0 :].strip())
        writer.paragraph([[_checked(each, shown, run)] for each in sentences], "- " if lead else "")
    if not writer.claims:
        raise ModelError("The model's text cited no passage.")
    if all(each.lapsed for each in writer.passages):
        raise ModelError("The model's text rests on documents that are not in force.")
    write_reading(writer, run)
    return finish_answer(run, writer, "model")


def _checked(found: re.Match[str], shown: Sequence[tuple[PassageCite, Passage]], run: Run) -> Cited | str:
    """The sentence without its marks. One that only leads in to a list needs none."""
    text = re.sub(rf"\s*{_MARK}", "", found[0]).strip()
    quoted = f'The model\'s sentence "{clipped(text, 120)}"'
    numbers = dict.fromkeys(int(n) for mark in re.findall(_MARK, found[0]) for n in re.findall(r"\d+", mark))
    if not all(1 <= number <= len(shown) for number in numbers) or not (numbers or text.endswith(":")):
        raise ModelError(f"{quoted} cites no passage that it was shown.")
    cited = [shown[number - 1] for number in numbers]
    source = "\n".join(f"{p.document} {p.effective or ''} {p.lapsed or ''}\n{p.text}" for _, p in cited)
    known = figures_in(f"{source}\n{run.question}\n{run.as_of}") | {
        f"{float(q.value):g}" for q in quantities_in(source)
    }
    if invented := sorted(figures_in(text) - known):
        raise ModelError(f"{quoted} has {listing(invented)}, which its passage does not.")
    for words in re.findall(r'["“]([^"“”]{4,})["”]', text):
        if not find_quote(words.rstrip(".,;"), f"{source}\n{run.question}"):
            raise ModelError(f"{quoted} has a quote that is not in its passage.")
    return Cited(text, [cite for cite, _ in cited]) if cited else text
