"""A model's answer from passages, in one call. Each sentence must cite a passage with its figures and quotes."""

import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain

from groundplan.answering import begin_answer, finish_answer, write_reading
from groundplan.answering.writer import Cited, Objection
from groundplan.core.chat import Chat, Prompt, Room
from groundplan.core.digest import passages_text, plan_text, sections
from groundplan.core.errors import ModelError, Unanswered
from groundplan.core.run import Answer, Passage, PassageCite, Run
from groundplan.core.words import clipped, listing, sentence
from groundplan.text.quantities import Quantity, quantities_in
from groundplan.text.sentences import find_quote, sentences
from groundplan.text.terms import language_of

_ESCALATION = (
    "If it can be found with more work, by a search in other words or for something that these passages name{tables}, "
    "reply instead with one line:\nPLAN: what else must be retrieved\n"
)
_VERDICT = re.compile(r"^\W*(NONE|PLAN)\s*(?::\s*(.*)|\W*$)", re.DOTALL)
_MARK = r"\[\d{1,3}(?:\s*[,;]\s*\d{1,3})*\]"
_MARKS = re.compile(rf"(\s*\({_MARK}(?:[\s,;]*{_MARK})*\)|\s*{_MARK}(?:[\s,;]*{_MARK})*)")
_LEAD = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")
_LONGEST_ANSWER = 4000
_LONGEST_LEAD_IN = 100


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
        said = re.sub(rf"([.!?。]+[\"”]?){_MARKS.pattern}", r"\2\1", line[lead.end() if lead else 0 :])
        writer.paragraph([[_checked(said[slice(*each)], shown)] for each in sentences(said)], "- " if lead else "")
    if not writer.claims:
        raise ModelError("The model's text cited no passage.")
    if any(each.lapsed for each in writer.passages):
        raise ModelError("The model's text rests on a document that is not in force.")
    write_reading(writer, run)
    return finish_answer(run, writer, "model")


def _checked(said: str, shown: Sequence[tuple[PassageCite, Passage]]) -> Cited | str:
    """The sentence without its marks, each of which must bear out the words before it. A short lead-in needs none."""
    pieces = _MARKS.split(said)
    text, marks = "".join(pieces[::2]).strip(), [[int(n) for n in re.findall(r"\d+", each)] for each in pieces[1::2]]
    quoted, numbers = f'The model\'s sentence "{clipped(text, 120)}"', list(dict.fromkeys(chain(*marks)))
    is_lead_in = text.endswith(":") and len(text) <= _LONGEST_LEAD_IN
    if not all(1 <= number <= len(shown) for number in numbers) or not (numbers or is_lead_in):
        raise ModelError(f"{quoted} cites no passage that it was shown.")

    def source(cited: Sequence[int]) -> str:
        return "\n".join(f"{p.document} {p.effective or ''}\n{p.text}" for p in (shown[n - 1][1] for n in cited))

    for words, cited in zip(pieces[::2], [*marks, numbers], strict=True):
        if invented := _unsupported(words, source(cited)):
            raise ModelError(f"{quoted} has {listing(invented)}, which its passage does not.")
    for words in re.findall(r'["“]([^"“”]{4,})["”]', text):
        if not find_quote(words.rstrip(".,;"), source(numbers)):
            raise ModelError(f"{quoted} has a quote that is not in its passage.")
    return Cited(text, [shown[number - 1][0] for number in numbers]) if numbers else text


def _unsupported(text: str, source: str) -> list[str]:
    """The amounts that the source does not have, and any other digits, as of a date or a time, that it lacks."""
    ours, theirs = (list(quantities_in(each, language_of(each) != "english")) for each in (text, source))
    digits = {int(each) for each in re.findall(r"\d{1,18}", source)}

    def is_there(amount: Quantity) -> bool:
        is_grammar = not amount.unit and amount.value <= 2 and text[amount.start].isalpha()  # as in "no one"
        is_bare = not amount.unit and amount.value in digits
        return is_grammar or is_bare or any(each.measured_in(amount.unit) == amount.value for each in theirs)

    others = (each for each in re.finditer(r"\d{1,18}", text) if not any(a.start <= each.start() < a.end for a in ours))
    return [
        *(text[a.start : a.end] for a in ours if not is_there(a)),
        *(n[0] for n in others if int(n[0]) not in digits),
    ]
