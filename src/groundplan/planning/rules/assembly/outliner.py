"""Goes through a question's phrases once, and gives each its place in the outline. One that has none is refused."""

from dataclasses import replace

from groundplan.planning.rules.assembly.outline import Clause, Outline
from groundplan.planning.rules.english import among
from groundplan.planning.rules.figures import implied
from groundplan.planning.rules.intent import Misread, Total
from groundplan.planning.rules.items import MOST_TAKEN, Item, Items, Test, has
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Field

_PREPOSITIONS = ("of", "in", "from", "to", "by", "between")
_GLUE = (*_PREPOSITIONS, "owns", "each")
_ONCE = ("RANK", "SORT", "CHANGE", "PAIR", "SUCCESSIVE", "difference")
_MARKS = (*_ONCE, "share", "distinct", "both", "compare", "FIGURE", "ASIDE", "list", "which", "who", "when", "verb")


def outline_of(items: Items) -> Outline:
    return _Outliner(items).outline()


class _Outliner:
    def __init__(self, items: Items) -> None:
        self._items, self._outline = items, Outline()
        self._before, self._rest = Item("stop"), items
        self._clause, self._take = self._outline.main, None
        self._showing = True
        """Whether a column here is one to show, as it is until "that" or "with"."""
        self._joined = False
        """Whether the next clause is about the first noun, as it is after "but"."""
        self._said = self._is_relative = self._acts = False

    def outline(self) -> Outline:
        handlers = {
            "show": self._show, "list": self._show, "which": self._which, "who": self._which, "when": self._which,
            "their": self._their, "stop": self._stop, "comma": self._and, "and": self._and, "but": self._and,
            "be": self._be, "that": self._that, "have": self._that, "verb": self._verb, "not": self._not,
            "except": self._not, "name": self._name, "id": self._name, "everything": self._name, "count": self._count,
            "times": self._times, "THING": self._thing, "FIELD": self._field, "UNIT": self._unit, "COND": self._cond,
            "TEST": self._test, "MEASURE": self._measure, "GROUP": self._group, "RANK": self._rank,
            "NUMBER": self._number,
        }  # fmt: skip
        outline = self._outline
        for at, item in enumerate(self._items):
            self._rest = self._items[at + 1 :]
            _refuse(item.tag not in (*handlers, *_GLUE, *_MARKS) or (item.tag in _ONCE and item.tag in outline.marks))
            # One total would not answer "in each of the last three months".
            _refuse(item.tag == "each" and item.joint == "of" and has(self._rest[:1], "COND"))
            if item.tag in _MARKS:
                outline.marks.setdefault(item.tag, item)
            if item.tag in handlers:
                handlers[item.tag](item)
            self._before = item
        _refuse(any(clause.is_waiting for clause in outline.clauses))
        if outline.rank and self._take:
            _refuse(outline.rank.take is not None)
            outline.rank = replace(outline.rank, take=self._take)
        return outline

    def _show(self, item: Item) -> None:
        self._showing, self._clause = True, self._outline.main
        self._outline.marks.setdefault("show", item)

    def _which(self, item: Item) -> None:
        opens = ("stop", "comma", "show", "in", "from", "to", "and", "GROUP", "COND")
        _refuse(self._before.tag not in opens or bool(self._outline.shown))
        _refuse(item.words == ("what",) and has(self._rest[:1], "be"))
        self._show(item)
        if item.tag == "who":
            self._acts = not has(self._rest[:1], "be")
            self._outline.marks["which"] = item

    def _their(self, item: Item) -> None:
        # "What share of its budget" is a share of some other figure.
        _refuse(self._before.tag == "of" and "share" in self._outline.marks and not self._outline.shown)
        _refuse(self._before.tag in ("verb", "THING") and self._said)
        _refuse(item.words == ("including",) and not has(self._rest[:1], "FIELD", "name", "id", "MEASURE", "their"))
        self._showing = True

    def _stop(self, _: Item) -> None:
        self._clause, self._joined = self._outline.main, False

    def _be(self, item: Item) -> None:
        outline = self._outline
        self._clause.has_verb |= item.value == "verb"
        is_of_who = "who" in outline.marks and item.tag == "verb"
        self._said |= is_of_who or bool(outline.nouns or outline.shown or outline.main.conditions)
        outline.is_a_sentence |= self._said and item.value != "verb" and bool(item.words) and not outline.groups

    def _that(self, item: Item) -> None:
        _refuse(self._before.tag == "stop" and item.tag != "verb" and bool(item.words))
        self._is_relative |= item.tag == "that" or item.words[:1] == ("with",)
        self._be(item)
        self._showing &= not (self._outline.shown or self._outline.nouns)

    def _verb(self, item: Item) -> None:
        self._that(item)
        self._clause.has_verb = True
        whom = next((each.tested for each in self._rest if each.tag not in (*_GLUE, "be", "have")), None)
        # Staff who work for Ann are not Ann.
        _refuse(bool(whom and whom.identifies and any(e.value is whom.entity for e in self._outline.nouns[-1:])))

    def _and(self, item: Item) -> None:
        outline, following = self._outline, self._rest[:1]
        last = outline.clauses[-1] if outline.clauses else outline.main
        if last.excludes and self._before in (*last.conditions, *last.things) and has(following, "COND", "THING"):
            _refuse(item.tag != "and")  # "excluding refunds, in Oslo" may or may not go on excluding
            self._open(Clause(negation=last.negation))
        elif item.tag == "comma":
            self._clause = outline.main
        else:
            self._joined = self._before.tag in ("COND", "TEST") or self._clause is not outline.main or item.tag == "but"
            if self._clause is not outline.main and not (has(following, "COND") and self._clause.things):
                self._open(Clause())

    def _not(self, item: Item) -> None:
        _refuse(self._clause.is_waiting or self._clause.excludes)
        self._open(Clause(negation=item, has_verb=item.words in (("never",), ("no",), ("without",))))

    def _open(self, clause: Clause) -> None:
        nouns = self._outline.nouns
        clause.subject, clause.is_apart = nouns[0 if self._joined else -1] if nouns else None, self._joined
        self._outline.clauses.append(clause)
        self._clause, self._said = clause, True

    def _test(self, item: Item) -> None:
        things = self._clause.things
        verbs = [things.pop()] if things and things[-1].verb else []  # the "ordered" of "ordered three times"
        if not self._clause.negation or self._clause.test:
            self._open(Clause())
        clause, figure = self._clause, item.value.figure
        clause.test, clause.things, self._showing = item.value, clause.things + verbs, False
        if isinstance(figure, Total) and clause.subject and _has_just_one(clause.subject, figure):
            others = [each for each in self._outline.nouns if not _has_just_one(each, figure)]
            clause.subject = others[-1] if others else clause.subject  # "customers with loans that total over 100"

    def _cond(self, item: Item) -> None:
        outline, column = self._outline, item.about
        if column and self._before.words != ("where",) and item.value.op != "in" and _is_a_total(column, outline.nouns):
            _refuse(column.tag == "OVERALL")
            self._test(Item("TEST", Test(implied(column), item.value.op, item.value.values)))
            return
        self._clause.conditions.append(item)
        if self._clause is outline.main and (self._said or item.verb or has(self._rest[:2], "share")):
            outline.predicate.append(item)
        if self._clause.negation and not self._clause.things and not self._clause.has_verb:
            self._clause = outline.main

    def _thing(self, item: Item) -> None:
        outline, before = self._outline, self._before.tag
        is_first = not outline.shown and before != "COND" and not (self._said and before == "in")
        if self._clause.excludes and self._clause.is_waiting:
            self._clause.subject = item
        elif not item.verb and self._showing and (is_first or before in ("and", "comma", "their", "show")):
            outline.shown.append(item)
        self._clause.things.append(item)
        outline.predicate += [item] * (self._clause is outline.main and before == "be" and self._said)
        if item.verb:
            self._verb(Item("have"))
        else:
            outline.nouns.append(item)

    def _field(self, item: Item) -> None:
        outline, is_first = self._outline, not self._outline.shown
        if self._clause.excludes and self._clause.is_waiting and item.countable:
            self._clause.subject = item
            self._clause.conditions += [Item("COND", each) for each in item.where]
        elif (
            self._showing
            and not item.verb
            and (is_first or self._before.tag not in (*_PREPOSITIONS, "GROUP", "MEASURE"))
        ):
            outline.shown.append(item)
        elif self._stands_for_rows(item):
            self._clause.things.append(item)
            self._clause.has_verb = True
        else:  # "who spent the most"
            _refuse(not (item.verb and item.kind == "number" and has(self._rest, "RANK")))
            outline.marks["by"] = item
        is_an_attribute = self._showing and outline.nouns and outline.nouns[-1].value is item.value.entity
        if isinstance(item.value, Field) and item.value.identifies:
            outline.nouns.append(item.but(tag="THING", value=item.value.entity, where=()))
        elif not is_an_attribute and (item.kind != "number" or (is_first and _is_a_category(item, self._rest))):
            outline.nouns.append(item)

    def _stands_for_rows(self, column: Item) -> bool:
        """As "orders" does in a lone table that has an order number on each of its rows."""
        if not column.countable or column.is_spelt_out or column.verb or column.value.profile.nulls:
            return False
        is_a_thing = column.kind == "key" or among("lasting", column.value.head)
        return is_a_thing and not (self._before.tag == "in" and column.plural) and not has(self._rest[:1], "that")

    def _unit(self, item: Item) -> None:
        _refuse(not self._showing or self._before.tag in ("MEASURE", "FIELD", "THING"))
        self._outline.shown.append(item)
        self._outline.nouns.append(item)

    def _name(self, item: Item) -> None:
        _refuse(not self._showing)
        near = self._rest[:4] if has(self._rest[:4], "of") else []
        owners = [each for each in near if each.tag in ("THING", "RANK", "GROUP")][:1]
        self._outline.shown.append(item.but(about=owners[0] if has(owners, "THING") else None))

    def _count(self, item: Item) -> None:
        _refuse(has(self._rest[:1], "MEASURE", "FIELD", "UNIT", "name", "everything", "not"))
        self._outline.shown.append(item)

    def _times(self, _: Item) -> None:
        _refuse(self._before.tag not in ("count", "RANK"))

    def _measure(self, item: Item) -> None:
        is_listed = self._before.tag in ("and", "comma", "their", "show", "be")
        _refuse(self._clause.is_waiting or (has(self._outline.shown, "MEASURE") and not is_listed))
        self._outline.shown.append(item)
        if item.about and item.about.countable:
            self._outline.nouns.append(item.about)

    def _group(self, item: Item) -> None:
        outline, noun = self._outline, item.value
        _refuse(noun.kind == "number" and (noun.joint == "per" or bool(outline.rank) or noun.additive))
        _refuse(noun.kind == "date" and noun.joint == "by" and bool(outline.rank))
        has_figures = has([*outline.shown, *self._rest], "MEASURE", "RANK", "count") or bool(outline.rank)
        _refuse(self._said and "which" in outline.marks and not has_figures)  # "bought every tea"
        _refuse(self._is_relative and not has_figures and not any(each.kind == "number" for each in outline.shown))
        outline.groups.append(noun)
        outline.main.conditions += [Item("COND", each) for each in noun.where]
        self._clause = outline.main
        is_narrowed = any(each.tag in ("that", "TEST") or each.words[:1] == ("with",) for each in self._rest[:1])
        if not has(outline.shown, "MEASURE") or (is_narrowed and has(self._rest[:2], "TEST", "not")):
            outline.nouns.append(item)

    def _rank(self, item: Item) -> None:
        outline, rank, before = self._outline, item.value, self._before.tag
        # "Their latest visit" is one for each of them.
        _refuse(
            self._clause.is_waiting
            or (
                (before == "their" or self._before.words == ("whose",))
                and bool(rank.subject or before == "their")
                and not outline.groups
            )
        )
        nouns = [each for each in outline.nouns if each.tag != "GROUP"]
        if before in ("have", "verb", "THING") and "which" in outline.marks and not self._is_relative:
            nouns = nouns[:1]
        if subject := rank.subject:
            _refuse(self._acts and not outline.shown)  # who runs the largest store is not a store
            is_asked = (not outline.shown or before in ("be", "show")) and subject not in outline.shown
            outline.shown += [subject] * is_asked
            outline.nouns.append(subject)
            outline.main.things += [subject] * (subject.tag == "THING")
        self._clause, outline.rank = outline.main, replace(rank, subject=subject or (nouns[-1] if nouns else None))

    def _number(self, item: Item) -> None:
        """The five of "which five stores"."""
        _refuse(
            not isinstance(item.value, int)
            or not 0 < item.value < MOST_TAKEN
            or bool(item.about)
            or self._take is not None
        )
        _refuse(not (has(self._rest[:1], "THING", "FIELD", "UNIT") and has(self._rest, "RANK")))
        self._take = item.value


def _refuse(is_wrong: bool) -> None:
    if is_wrong:
        raise Misread


def _has_just_one(noun: Item, figure: Total) -> bool:
    return noun.tag == "THING" and reaches(noun.value, figure.entity)


def _is_a_category(column: Item, rest: Items) -> bool:
    """As the grade is in "which grade has the most pupils"."""
    tags = [item.tag for item in rest if item.tag not in ("that", "have")]
    return not column.additive and tags[:1] in (["TEST"], ["RANK"])


def _is_a_total(column: Item, nouns: Items) -> bool:
    """Whether "revenue over 100", said of the last noun, is about many rows together."""
    if not (column.additive and nouns):
        return False
    noun, table = nouns[-1], column.value.entity
    if noun.tag == "THING":
        return not reaches(noun.value, table)
    return noun.tag == "FIELD" and noun.countable and not (noun.value.unique and noun.value.entity is table)
