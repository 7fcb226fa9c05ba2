"""One sentence's figures and mentions, and which mentions each figure is said of."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TypeVar

from groundplan.answering.claims.language.figures import Figure, figures_in, unit_of
from groundplan.answering.claims.language.mentions import HEADING, PERIOD, Mention
from groundplan.answering.claims.language.periods import periods_in
from groundplan.answering.claims.language.words import Span, Word, blanked, cue, listed, pattern, words_of

S = TypeVar("S", bound=Span)
_LISTED = re.compile(
    r"(?:,|,? ?(?:and|or|&|to|through|[-–/]|vs\.?|versus|(?:and )?then|followed by)) ?(?:(?:the|in|for|fiscal|year|of) )*"
)
_PHRASE = r"(?:[ ¶§¤)'’-]|\b(?!(?:and|or|to|than|against|versus|vs|while|but|with|which|compared|up|down)\b)[^\W\d]+\b)"
_LEADS_TO = re.compile(rf"{_PHRASE}*?(?:\b(?:for|in|at|on|of|from|during|by)\b|\()[ ¶§¤]*(?:[^\W\d]+ ){{0,3}}?[ ¶§¤]*")
_BREAK = re.compile(
    r";|\b(?:while|whereas|but|although|though|however|(?<!not )yet)\b"
    r"|,(?: and)?(?: then)?(?= (?:rose|fell|grew|peaked|dropped|climbed|recovered|dipped)\b)"
    r"|(?<![§¤])(?<![§¤],)(?:, and|,| and)(?= (?:the |followed by |then )?§+(?:['’]s)?(?![§,]| and §| or §)[^;]*[#\w])"
)
_OWNS = re.compile(r"(?:['’]s?)?(?:[ :(¶§¤]|\b(?:at|with|of)\b|,(?= at| with))*")


class Sentence:
    def __init__(self, text: str, mentions: Sequence[Mention], known: Collection[str], decimal_comma: bool) -> None:
        self.text, self.mentions, self.whole = text, list(mentions), Span(0, len(text))
        self.figures = figures_in(blanked(text, tuple(self._with_digits()), "_"), decimal_comma)
        self.mentions = [
            each for each in self.mentions if each.is_whole or not any(f.holds(each) for f in self.figures)
        ]
        self.carried: list[Mention] = []
        """What earlier sentences were about, for one that names nothing of that kind."""
        bare = text
        for kinds, mark in (({HEADING}, "¶"), (None, "§"), ({PERIOD}, "¤")):
            chosen = (each for each in self.mentions if (each.kind in kinds if kinds else each.is_entity))
            bare = blanked(bare, tuple(each for each in chosen if self._hides_cues(each)), mark)
        bounds = tuple(Span(each.bound_start, each.start) for each in self.figures if each.bound_start is not None)
        self.bare = blanked(bare, (*bounds, *self.figures), "#")
        """With § over names, ¶ over headings, ¤ over periods and # over figures, so that only its grammar is left."""
        self._unnamed = blanked(text, tuple(each for each in self.mentions if each.is_entity and each.is_whole), "§")
        self._known = known

    def said(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def before(self, span: Span) -> str:
        return self.bare[: span.start]

    def after(self, span: Span) -> str:
        return self.bare[span.end :]

    def between(self, one: Span, other: Span) -> str:
        return self.bare[min(one.end, other.end) : max(one.start, other.start)]

    def of_kind(self, kind: int) -> list[Mention]:
        return [each for each in self.mentions if each.kind == kind]

    @property
    def kinds(self) -> list[int]:
        return list(dict.fromkeys(each.kind for each in (*self.mentions, *self.carried)))

    @property
    def is_of_outgoings(self) -> bool:
        """Of a loss or a cost, which accounts print as negative and prose does not."""
        return bool(cue("negative").search(self.text))

    @property
    def topics(self) -> list[Mention]:
        """What a later sentence may go on about: of each kind, the first thing or list that this one names."""
        firsts = {each.kind: each for each in reversed(self.mentions) if each.is_whole}
        own = [each for first in firsts.values() for each in self.listed_with(first)]
        kept = [each for each in self.carried if each.kind not in firsts]
        return [*(replace(each, start=-1, end=-1) for each in own), *kept]

    @property
    def capitalised(self) -> list[Word]:
        """Those that do not open the sentence."""
        return [each for each in words_of(self.bare) if each.start and self.text[each.start].isupper() and each.matters]

    @cached_property
    def strangers(self) -> list[Span]:
        """Words with a capital, which may name something, that the evidence does not have."""
        words = (each for each in words_of(self.bare) if self.text[each.start].isupper() and each.matters)
        unknown = (
            each
            for each in words
            if each.stem not in self._known and each.stem not in listed("common") and not unit_of(each.text)
        )
        return [
            each
            for each in unknown
            if not self.text.isupper()
            and (each.start or not (re.search(r"(ly|ing|ed)$", each.text) or self.text[each.end :].startswith(",")))
        ]

    def clause(self, span: Span) -> Span:
        breaks = [each for each in _BREAK.finditer(self.bare) if re.search(r"[#\w]", self.bare[: each.start()])]
        start = max((each.end() for each in breaks if each.end() <= span.start), default=0)
        return Span(start, min((each.start() for each in breaks if each.start() >= span.end), default=len(self.text)))

    def has(self, span: Span, *cues: str) -> bool:
        """Whether the span has such a word, inside a heading too."""
        return bool(cue(*cues).search(self._unnamed, span.start, span.end))

    def cues(self, span: Span, *names: str) -> list[Span]:
        """Such words in the span, outside its names."""
        return [Span(*each.span()) for each in cue(*names).finditer(self.bare) if span.holds(Span(*each.span()))]

    def follows(self, span: Span, name: str) -> bool:
        """Whether such a word leads to it."""
        return bool(
            re.search(
                rf"{pattern(name)}(?: (?:the|that|those|a|an|only|just|in|at|of|for))* #*$",
                self.bare[: span.start],
                re.I,
            )
        )

    def is_denied(self, span: Span) -> bool:
        start = max(
            self.clause(span).start, *(each.end() for each in re.finditer(r"^|,| and ", self.bare[: span.start]))
        )
        return bool(self.cues(Span(start, span.start), "denial"))

    def negates(self, figure: Span) -> bool:
        """As in "does not have 40", but not in "was not chosen, despite 40"."""
        return bool(
            re.search(
                r"(?:\bnot|\bnever|n['’]t)(?: (?!with|at|despite|for|in|by|only|just)[a-z]+)? #*$",
                self.bare[: figure.start],
            )
        )

    def listed_with(self, item: S) -> list[S]:
        """The list that it is part of, which may be itself alone."""
        items: Sequence[Span] = self.of_kind(item.kind) if isinstance(item, Mention) else self.figures
        run: list[S] = []
        for each in items:
            between = self.bare[run[-1].end : each.start] if run else ""
            if isinstance(each, Figure):
                between = re.sub(r"^[ ¶]*(?:[^\W\d]+(?<!and)(?<!to)(?<!or)(?=[ ,]))?|#+$", "", between)
            if run and not _LISTED.fullmatch(between.removeprefix("’s").removeprefix("'s").lstrip() or "?"):
                if item in run:
                    break
                run = []
            run.append(each)  # type: ignore[arg-type]
        return run if item in run else [item]

    def own(self, figure: Span, kind: int) -> list[Mention]:
        """The mentions that belong to this figure and to no other."""
        if isinstance(figure, Figure) and (paired := self._respective(figure, kind)):
            return paired
        if after := self._after(figure, kind):
            return after
        earlier = [each for each in self.figures if each.end <= figure.start]
        since = earlier[-1].end if earlier else 0
        taken = self._after(earlier[-1], kind) if earlier else []
        fresh = [each for each in self.of_kind(kind) if since <= each.start < figure.start and each not in taken]
        return self._subjects(fresh, figure)

    def attached(self, figure: Span, kind: int) -> list[Mention]:
        """The mentions of this kind that the figure may be said of."""
        if own := self.own(figure, kind):
            return own
        mentions, clause = self.of_kind(kind), self.clause(figure)
        earlier = [each for each in self.figures if each.end <= figure.start]
        later = [each for each in mentions if each.start >= figure.end and not self.follows(each, "aside")]
        opens = bool(re.fullmatch(r"(?:At|With) #*", self.bare[: figure.start]))
        later = [each for each in later if opens or (clause.holds(each) and not self._is_another_figures(each, figure))]
        for other in reversed(earlier):
            if theirs := self.own(other, kind):
                if kind == HEADING:  # "40 kg, or 53%" changes the measure. "A has 40 kg, and B 30" keeps it.
                    has_subject = any(self.own(figure, each) for each in self.kinds if each != HEADING)
                    return theirs if has_subject or other in self.listed_with(figure) else []  # type: ignore[comparison-overlap]
                lead = self._subjects([each for each in mentions if each.end <= earlier[0].start], earlier[0])
                return [
                    *theirs,
                    *(each for each in lead if theirs[0].start > other.start),
                    *later[:1] * (kind == PERIOD),
                ]
        if later:
            return self.listed_with(later[0]) if kind != HEADING else []
        return [each for each in self.carried if each.kind == kind] if not mentions else []

    def _respective(self, figure: Figure, kind: int) -> list[Mention]:
        """In "A and B have 1 and 2", each has its own."""
        if len(figures := self.listed_with(figure)) > 1:
            lists = (self.listed_with(each) for each in self.of_kind(kind))
            alike = [each for each in lists if len(each) == len(figures)]
            if nearest := min(alike, key=lambda each: Span(each[0].start, each[-1].end).distance(figure), default=None):
                return [nearest[figures.index(figure)]]
        return []

    def _after(self, figure: Span, kind: int) -> list[Mention]:
        """As in "40 for A in 2024", or "40 alerts"."""
        mention = next((each for each in self.of_kind(kind) if each.start >= figure.end), None)
        if mention is None or len(between := self.bare[figure.end : mention.start]) > 80:
            return []
        is_next = bool(re.fullmatch(r"[ )-]*(?:[a-z]+ )?", between)) and not re.search(
            r"\b(and|to|or|than|vs|with|while|whereas|but|yet)\b", between
        )
        if kind == HEADING:
            is_led = is_next or bool(
                re.fullmatch(r"[ )]*(?:[a-z]+ )?(?:in|of|on) (?:[a-z]+ |¤+(?:['’]s)? ){0,2}", between)
            )
        else:
            is_led = bool(_LEADS_TO.fullmatch(between)) or (is_next and not between.strip())
        is_claimed = re.match(r"(?:['’]s|:| \(| of| was| were| is)? ?#", self.bare[mention.end :]) and (
            kind != PERIOD or "(" in between
        )
        if not is_led or (is_claimed and (between.strip() or kind != HEADING)):
            return []
        together = self.listed_with(mention)
        goes_on = re.match(r"(?:['’]s| [a-z]+){0,2}[ (:]*#", self.bare[together[-1].end :])
        return [mention] if goes_on or kind == HEADING else together

    def _subjects(self, fresh: list[Mention], figure: Span) -> list[Mention]:
        clause = self.clause(figure)
        fresh = [each for each in fresh if clause.holds(each)] or fresh
        if not fresh:
            return []
        between = re.sub("#+$", "", self.bare[fresh[-1].end : figure.start])
        if fresh[-1].is_whole and fresh[-1].is_entity and _OWNS.fullmatch(between) and "with" not in between:
            nearest = self.listed_with(fresh[-1])
            joined = [each for each in fresh if not self.bare[each.end : fresh[-1].start].strip("§ ,-–:/")]
            return list(dict.fromkeys([*joined, *nearest]))
        aside = [
            each
            for each in fresh
            if each.is_entity and self._is_aside(each) and not (each is fresh[-1] and _OWNS.fullmatch(between))
        ]
        return [each for each in fresh if each not in aside]

    def _is_aside(self, mention: Mention) -> bool:
        first = self.listed_with(mention)[0]
        return self.follows(first, "aside") and not re.search(
            r"\b(of|from|over) (the )?$", self.bare[: first.start].replace("ahead of", "than")
        )

    def _is_another_figures(self, mention: Mention, figure: Span) -> bool:
        others = (each for each in self.figures if each.start > figure.start)
        return any(
            mention in self.own(each, mention.kind) and (mention.start < each.start or mention.kind == PERIOD)
            for each in others
        )

    def _with_digits(self) -> list[Mention]:
        return [each for each in self.mentions if each.is_entity or re.search(r"\d", self.said(each))]

    def _hides_cues(self, mention: Mention) -> bool:
        """A column called "rise" does not stop "rose" from saying which way."""
        return (
            mention.is_entity
            and mention.is_whole
            or not cue("rising", "falling", "more", "less", "highest", "lowest").search(self.said(mention))
        )


@lru_cache(maxsize=2000)
def plain_sentence(text: str, decimal_comma: bool = False) -> Sentence:
    """Read with no table in mind."""
    dated = [Mention(each.start, each.end, PERIOD, periods=each.readings) for each in periods_in(text)]
    return Sentence(text, dated, (), decimal_comma)
