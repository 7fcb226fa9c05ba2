"""Sorts a question's phrases into what it shows, groups by, ranks by and requires. Any that is left over is refused."""

from dataclasses import dataclass, field
from typing import Any

from groundplan.planning.rules.intent import Condition, Misread
from groundplan.planning.rules.items import Item, Items, Rank, has
from groundplan.planning.rules.joins import reaches
from groundplan.planning.rules.schema import Entity, Field
from groundplan.planning.rules.vocabulary import among

_PREPOSITIONS = ("of", "in", "from", "to", "by", "between")
_GLUE = (*_PREPOSITIONS, "be", "comma", "owns", "each")
_UNFINISHED = ("rank", "sort", "COMPARE")
_ONCE = ("RANK", "SORT", "CHANGE", "PAIR", "SUCCESSIVE", "difference")


@dataclass
class Clause:
    """What some subject must have, or with `negation` must not."""

    subject: Item | None = None
    negation: Item | None = None
    test: tuple[Any, str, tuple[Any, ...]] | None = None
    things: Items = field(default_factory=list)
    conditions: Items = field(default_factory=list)
    has_verb: bool = False
    is_apart: bool = False
    """Whether "and" or "but" sets it off from what came before."""

    @property
    def where(self) -> list[Condition]:
        return [*(each.value for each in self.conditions), *(each for thing in self.things for each in thing.where)]

    @property
    def tables(self) -> list[Entity]:
        return [thing.value for thing in self.things if thing.tag == "THING"]

    @property
    def is_empty(self) -> bool:
        return not (self.things or self.conditions or self.test)


@dataclass
class Outline:
    shown: Items = field(default_factory=list)
    groups: Items = field(default_factory=list)
    main: Clause = field(default_factory=Clause)
    clauses: list[Clause] = field(default_factory=list)
    marks: dict[str, Item] = field(default_factory=dict)
    """The items of which a question has at most one, by tag."""
    rank: Rank | None = None
    take: int | None = None
    predicate: Items = field(default_factory=list)
    """The conditions that come after "are" or a verb, or before "share": those that a share is the share of."""
    nouns: Items = field(default_factory=list)
    has_predicate: bool = False


class Outliner:
    def __init__(self, items: Items) -> None:
        self._items, self._outline = items, Outline()
        self._clause = self._outline.main
        self._showing, self._joined, self._said, self._is_relative = True, False, False, False

    def outline(self) -> Outline:
        for at, item in enumerate(self._items):
            before = self._items[at - 1] if at else Item("stop")
            if item.tag in _ONCE:
                self._mark(item)
            if item.tag in _UNFINISHED:
                raise Misread
            if handler := getattr(self, f"_on_{item.tag.lower()}", None):
                handler(item, before, self._items[at + 1 :])
            elif item.tag not in (*_GLUE, *_ONCE):
                raise Misread
        if any(clause.negation and clause.is_empty for clause in self._outline.clauses):
            raise Misread
        return self._outline

    def _mark(self, item: Item, *_: object) -> None:
        if self._outline.marks.setdefault(item.tag, item) is not item and item.tag in _ONCE:
            raise Misread

    _on_share = _on_distinct = _on_both = _on_compare = _on_figure = _on_aside = _mark

    def _on_list(self, item: Item, before: Item, rest: Items) -> None:
        self._on_show(item, before, rest)
        self._mark(item)

    def _on_show(self, item: Item, before: Item, rest: Items) -> None:
        self._showing, self._clause = True, self._outline.main
        self._outline.marks.setdefault("show", item)

    def _on_which(self, item: Item, before: Item, rest: Items) -> None:
        if (
            before.tag not in ("stop", "comma", "show", "in", "from", "to", "and", "GROUP", "COND")
            or self._outline.shown
        ):
            raise Misread
        self._on_show(item, before, rest)
        self._mark(item)

    def _on_who(self, item: Item, before: Item, rest: Items) -> None:
        self._on_which(item.but(tag="which"), before, rest)
        self._mark(item)

    def _on_when(self, item: Item, before: Item, rest: Items) -> None:
        self._on_which(item, before, rest)

    def _on_their(self, item: Item, before: Item, rest: Items) -> None:
        if before.tag == "of" and "share" in self._outline.marks and not self._outline.shown:
            raise Misread  # "what share of its budget" is a share of some other figure
        if before.tag in ("verb", "THING") and self._said:
            raise Misread
        if item.words == ("including",) and not has(rest[:1], "FIELD", "name", "id", "MEASURE", "their"):
            raise Misread
        self._showing = True

    def _on_stop(self, item: Item, before: Item, rest: Items) -> None:
        self._clause, self._joined = self._outline.main, False

    def _on_be(self, item: Item, before: Item, rest: Items) -> None:
        self._said = (
            self._said
            or ("who" in self._outline.marks and item.tag == "verb")
            or bool(self._outline.nouns or self._outline.shown or self._outline.main.conditions)
        )
        self._outline.has_predicate |= (
            self._said and item.value != "verb" and bool(item.words) and not self._outline.groups
        )

    def _on_that(self, item: Item, before: Item, rest: Items) -> None:
        if before.tag == "stop":
            raise Misread
        self._is_relative |= item.tag == "that" or item.words[:1] == ("with",)
        self._on_be(item, before, rest)
        self._showing = self._showing and not (self._outline.shown or self._outline.nouns)

    def _on_have(self, item: Item, before: Item, rest: Items) -> None:
        self._on_that(item, before, rest)
        self._clause.has_verb |= item.value == "verb"

    def _on_verb(self, item: Item, before: Item, rest: Items) -> None:
        self._on_that(item, Item("be"), rest)
        self._clause.has_verb = True
        self._mark(item)
        whom = next((getattr(each.value, "cell", None) for each in rest if each.tag not in _GLUE + ("have",)), None)
        if (
            isinstance(whom, Field)
            and whom.identifies
            and any(e.value is whom.entity for e in self._outline.nouns[-1:])
        ):
            raise Misread  # "staff who work for Ann" are not Ann

    def _on_and(self, item: Item, before: Item, rest: Items) -> None:
        self._joined = before.tag in ("COND", "TEST") or self._clause is not self._outline.main or item.tag == "but"
        if self._clause is not self._outline.main and not (has(rest[:1], "COND") and self._clause.things):
            self._open(Clause())

    _on_but = _on_and

    def _on_comma(self, item: Item, before: Item, rest: Items) -> None:
        self._clause = self._outline.main

    def _on_not(self, item: Item, before: Item, rest: Items) -> None:
        if self._clause.negation and self._clause.is_empty:
            raise Misread
        if self._clause.negation and self._clause.negation.tag == "except":
            raise Misread
        self._open(Clause(negation=item, has_verb=item.words in (("never",), ("no",), ("without",))))

    _on_except = _on_not

    def _on_test(self, item: Item, before: Item, rest: Items) -> None:
        is_free = self._clause.negation is not None and self._clause.test is None
        verb = (
            self._clause.things.pop()
            if has(self._clause.things[-1:], "THING") and self._clause.things[-1].verb
            else None
        )
        if not is_free:
            self._open(Clause())
        self._clause.test = item.value
        own = getattr(item.value[0], "entity", None)
        if self._clause.subject and self._clause.subject.value is own:  # "customers with loans that total over 100"
            others = [each for each in self._outline.nouns if each.value is not own]
            self._clause.subject = others[-1] if others else self._clause.subject
        self._clause.things += [verb] if verb else []
        self._showing = False

    def _open(self, clause: Clause) -> None:
        nouns = self._outline.nouns
        clause.subject = (nouns[0] if self._joined else nouns[-1]) if nouns else None
        self._outline.clauses.append(clause)
        clause.is_apart = self._joined
        self._clause, self._said = clause, True

    def _on_cond(self, item: Item, before: Item, rest: Items) -> None:
        subject = self._outline.nouns[-1:] if before.tag != "that" or before.words != ("where",) else []
        if item.per and item.per.tag == "FIELD" and item.per.additive and subject and _has_many(subject[0], item):
            self._on_test(Item("TEST", (item.per, item.value.op, item.value.values)), before, rest)
            return
        self._clause.conditions.append(item)
        if self._clause is self._outline.main and (self._said or item.verb or has(rest[:2], "share")):
            self._outline.predicate.append(item)
        if self._clause.negation and not self._clause.things and not self._clause.has_verb:
            self._clause = self._outline.main

    def _on_thing(self, item: Item, before: Item, rest: Items) -> None:
        is_first = not self._outline.shown and before.tag != "COND" and not (self._said and before.tag == "in")
        if self._clause.negation and self._clause.negation.tag == "except" and self._clause.is_empty:
            self._clause.subject = item
        elif not item.verb and self._showing and (is_first or before.tag in ("and", "comma", "their", "show")):
            self._outline.shown.append(item)
        self._clause.things.append(item)
        if item.verb:
            self._on_verb(Item("have"), before, rest)
        else:
            self._outline.nouns.append(item)

    def _on_field(self, item: Item, before: Item, rest: Items) -> None:
        is_first = not self._outline.shown
        is_noun = (
            item.countable
            and (item.kind == "key" or among("lasting", item.value.head))
            and not item.is_spelt_out
            and not item.verb
        )
        if self._showing and not item.verb and (is_first or before.tag not in (*_PREPOSITIONS, "GROUP", "MEASURE")):
            self._outline.shown.append(item)
        elif (
            self._clause.negation and self._clause.negation.tag == "except" and self._clause.is_empty and item.countable
        ):
            self._clause.subject = item
            self._clause.conditions += [Item("COND", each) for each in item.where]
        elif (
            is_noun
            and not item.value.profile.nulls
            and (before.tag != "in" or not item.plural)
            and not has(rest[:1], "that")
        ):
            self._clause.things.append(item)
            self._clause.has_verb = True
        elif item.verb and item.kind == "number" and has(rest, "RANK"):
            self._outline.marks["by"] = item  # "who spent the most"
        else:
            raise Misread
        nouns = self._outline.nouns
        if isinstance(item.value, Field) and item.value.identifies:
            nouns.append(item.but(tag="THING", value=item.value.entity, where=()))
        elif (item.kind != "number" or (is_first and _is_a_category(item, rest))) and not (
            self._showing and nouns and nouns[-1].value is item.value.entity
        ):
            nouns.append(item)

    def _on_unit(self, item: Item, before: Item, rest: Items) -> None:
        if not self._showing or before.tag in ("MEASURE", "FIELD", "THING"):
            raise Misread
        self._outline.shown.append(item)
        self._outline.nouns.append(item)

    def _on_name(self, item: Item, before: Item, rest: Items) -> None:
        if not self._showing:
            raise Misread
        owners = [each for each in rest[:4] if each.tag in ("THING", "RANK", "GROUP")] if has(rest[:4], "of") else []
        self._outline.shown.append(item.but(per=owners[0] if has(owners[:1], "THING") else None))

    _on_everything = _on_id = _on_name

    def _on_count(self, item: Item, before: Item, rest: Items) -> None:
        if has(rest[:1], "MEASURE", "FIELD", "UNIT", "name", "everything", "not"):
            raise Misread
        self._outline.shown.append(item)

    def _on_times(self, item: Item, before: Item, rest: Items) -> None:
        if before.tag not in ("count", "RANK"):
            raise Misread

    def _on_measure(self, item: Item, before: Item, rest: Items) -> None:
        if self._clause.negation and self._clause.is_empty:
            raise Misread
        if has(self._outline.shown, "MEASURE") and before.tag not in ("and", "comma", "their", "show", "be"):
            raise Misread
        self._outline.shown.append(item)
        if item.per and item.per.countable:
            self._outline.nouns.append(item.per)

    def _on_group(self, item: Item, before: Item, rest: Items) -> None:
        if item.value.kind == "number" and (item.words == ("per",) or self._outline.rank or item.value.additive):
            raise Misread
        if item.value.kind == "date" and self._outline.rank and item.words == ("by",):
            raise Misread
        self._outline.groups.append(item.value.but(words=item.words + item.value.words))
        self._outline.main.conditions += [Item("COND", each) for each in item.value.where]
        self._clause = self._outline.main
        if not has(self._outline.shown, "MEASURE") or has(rest[:2], "TEST", "not"):
            self._outline.nouns.append(item.value.but(tag="GROUP", per=item.value))

    def _on_rank(self, item: Item, before: Item, rest: Items) -> None:
        rank, nouns = item.value, [each for each in self._outline.nouns if each.tag != "GROUP"]
        nouns = (
            nouns[:1]
            if before.tag in ("have", "verb") and "which" in self._outline.marks and not self._is_relative
            else nouns
        )
        if (self._clause.negation and self._clause.is_empty) or (before.tag == "their" and not self._outline.groups):
            raise Misread  # "their latest visit" is one for each of them
        if rank.subject:
            is_asked = not self._outline.shown or before.tag in ("be", "show")
            self._outline.shown += [rank.subject] if is_asked and rank.subject not in self._outline.shown else []
            self._outline.nouns.append(rank.subject)
        self._clause = self._outline.main
        subject = rank.subject or (nouns[-1] if nouns else None)
        self._outline.main.things += [rank.subject] if rank.subject and rank.subject.tag == "THING" else []
        self._outline.rank = Rank(rank.by, rank.descending, rank.take, subject, rank.word)

    def _on_number(self, item: Item, before: Item, rest: Items) -> None:
        is_count = isinstance(item.value, int) and item.value > 0 and not item.per and self._outline.take is None
        if not (is_count and has(rest[:1], "THING", "FIELD", "UNIT") and has(rest, "RANK")):
            raise Misread
        self._outline.take = item.value


def _is_a_category(column: Item, rest: Items) -> bool:
    """As the grade is in "which grade has the most pupils"."""
    tags = [item.tag for item in rest if item.tag not in ("that", "have")]
    return isinstance(column.value, Field) and not column.additive and tags[:1] in (["TEST"], ["RANK"])


def _has_many(noun: Item, test: Item) -> bool:
    """Whether "revenue over 100", said of this noun, is about a total over many rows."""
    table = test.value.cell.entity
    if noun.tag == "THING":
        return not reaches(noun.value, table)
    return noun.tag == "FIELD" and noun.countable and not (noun.value.unique and noun.value.entity is table)
