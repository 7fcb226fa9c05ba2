"""The intent of a question that asks for figures, overall or for groups."""

from dataclasses import replace

from groundplan.planning.rules.assembly.derived import applied, changes, is_percentage, share
from groundplan.planning.rules.assembly.frame import Frame
from groundplan.planning.rules.assembly.shown import all_cells, cut, keys_of, sorting
from groundplan.planning.rules.intent import (
    Cell,
    Compare,
    Condition,
    During,
    Formula,
    Has,
    Intent,
    Measure,
    Misread,
    Order,
    Part,
    Total,
    holds_of_none,
    negated,
    totals_in,
)
from groundplan.planning.rules.items import has
from groundplan.planning.rules.schema.joins import reaches
from groundplan.planning.rules.schema.tables import Entity, Field
from groundplan.planning.rules.scope import is_near, scoped

_MOST_OPTIONS = 10_000
"""A decision holds a row for every option. With more, the source does the ranking."""


class Summary:
    def __init__(self, frame: Frame, figures: list[Measure], by: Measure | None) -> None:
        self._frame, self._figures, self._by = frame, figures, by
        self._descending = frame.rank.descending if frame.rank else bool(frame.sort and frame.sort.direction == "down")
        self._tests: list[tuple[Measure, str]] = []
        self._fact = next(totals_in(figures[0] if figures else by)).entity
        outline = frame.outline
        step, units = outline.marks.get("SUCCESSIVE"), [e.period.unit for e in frame.where if isinstance(e, During)]
        if step and not (frame.says("PAIR") or has(outline.groups, "UNIT") or step.value in units):
            outline.groups.append(step.but(tag="UNIT"))
        if frame.says("CHANGE", "SUCCESSIVE") and has(outline.groups, "UNIT"):
            outline.marks["series"] = outline.groups[0]
        self._labels, self._groups = self._grouping()
        tables = [cell.entity for cell in self._groups]
        self._root = next((table for table in tables if reaches(table, *tables)), None)

    def intent(self) -> Intent:
        frame, rank = self._frame, self._frame.rank
        self._derive()
        can_decide = bool(rank and self._root and not frame.outline.groups and self._options() <= _MOST_OPTIONS)
        exclude = [each for each in frame.excluded if can_decide and self._is_of_group(each)]
        where = [*frame.where, *(negated(each) for each in frame.excluded if each not in exclude)]
        having = [each for each in where if isinstance(each, Has) and self._is_having(each)]
        where = [each for each in where if each not in having]
        about = [cell.entity for cell in self._groups]
        figures = [
            each if each in (t.measure for t in having) else applied(each, about, where, frame)
            for each in self._figures
        ]
        by = self._by and applied(self._by, about, where, frame)
        having += [Has(self._groups[0], applied(each, about, where, frame), op) for each, op in self._tests]
        if by and frame.wants_figure and by not in figures:
            figures.append(by)
        order = [Order(by, self._descending)] if by else sorting(frame, self._labels, figures, self._fact)
        if any(each.by not in (by, *figures, *self._groups) for each in order):
            raise Misread
        intent = Intent((*self._labels, *figures), groups=tuple(self._groups), having=tuple(having), order=tuple(order))
        intent = cut(self._rooted(intent, where, bool(exclude)), frame, self._fact)
        is_a_rate = isinstance(by, Formula) and by.op == "/"
        if by and can_decide and (exclude or is_a_rate or (frame.says("which") and (intent.take or 0) > 1)):
            telling = [each.cell for each in exclude if isinstance(each, Compare) and each.op == "in"]
            shown = tuple(dict.fromkeys((*intent.show, by, *telling)))
            groups = tuple(dict.fromkeys((*intent.groups, *telling)))
            return replace(intent, show=shown, groups=groups, decide=True, within=None, exclude=tuple(exclude))
        return intent

    def _grouping(self) -> tuple[list[Cell], list[Cell]]:
        """The cells that are shown for each group, and those with the keys that tell groups apart."""
        frame, outline, fact = self._frame, self._frame.outline, self._fact
        if frame.rank and not frame.rank.subject:
            raise Misread
        subjects = [*outline.groups, *outline.ranked]
        things = [item.value for item in (*subjects[::-1], *outline.nouns) if item.tag == "THING"]
        owner = things[0] if things and not has([*subjects, *outline.shown], "UNIT") else fact
        if not frame.rank and not any(isinstance(each, Formula) for each in self._figures):
            outline.shown = [item for item in outline.shown if item.value is not fact]
        labels = all_cells([*(outline.groups if outline.shown else subjects), *outline.shown], owner, frame)
        keys = keys_of(subjects, fact, frame)
        if not frame.rank:
            columns = [e for e in labels if isinstance(e, Field) and e.identifies and e not in keys]
            keys += [each.entity.key for each in columns if each.entity.key]
        identified = [each.entity for each in keys if isinstance(each, Field) and each.unique]
        loose = [each for each in labels if each not in keys and not any(reaches(e, each.entity) for e in identified)]
        totals = [total for each in (*self._figures, self._by) for total in totals_in(each)]
        if (loose and frame.rank) or any(e.fn == "count" and e.of is None and e.entity in identified for e in totals):
            raise Misread
        if any(isinstance(each, Total) and each.fn != "count" and each.of in labels for each in totals):
            raise Misread
        return labels, list(dict.fromkeys([*keys, *labels]))

    def _derive(self) -> None:
        frame, figures = self._frame, self._figures
        is_change = frame.says("CHANGE", "PAIR", "SUCCESSIVE", "difference")
        if not is_change and (not frame.says("share") or any(map(is_percentage, (*figures, self._by)))):
            return
        if len({*figures, *filter(None, [self._by])}) != 1:
            raise Misread
        figure = self._by or figures[0]
        if not is_change:
            made = share(figure, frame, bool(self._groups))
            self._figures, self._by = [made] * len(figures), self._by and made
            return
        self._figures = found = changes(figure, frame)
        direction = frame.outline.marks["CHANGE"].value if frame.says("CHANGE") else None
        if frame.says("series"):
            self._figures = found[1:]
        elif not frame.says("CHANGE", "difference", "share", "SUCCESSIVE"):
            self._figures = found[:2]
        if frame.rank:
            if direction not in ("up", "down"):
                raise Misread("Say whether that is the greatest rise or the greatest fall.")
            self._by, self._descending = found[3 if frame.says("share") else 2], self._descending == (direction == "up")
        elif direction in ("up", "down") and self._groups and not frame.outline.groups:
            self._tests.append((found[2], ">" if direction == "up" else "<"))

    def _is_having(self, test: Has) -> bool:
        """Whether it is a test of these very groups, on rows that are being aggregated anyway."""
        key = test.subject.key if isinstance(test.subject, Entity) else test.subject
        measures = (test.measure, *test.than, *self._figures, self._by)
        is_one_table = len({total.entity for each in measures for total in totals_in(each)}) == 1
        is_whole = all(
            e is key or (isinstance(key, Field) and key.unique and reaches(key.entity, e.entity)) for e in self._groups
        )
        return key in self._groups and is_whole and is_one_table and not holds_of_none(test)

    def _is_of_group(self, condition: Condition) -> bool:
        """Whether it holds for all of a group or for none of it."""
        if self._root and self._root.key in self._groups:
            return is_near(condition, self._root) and not isinstance(condition, During)
        return isinstance(condition, Compare) and condition.cell in self._groups

    def _options(self) -> int:
        return max(cell.profile.distinct if isinstance(cell, Field) else _MOST_OPTIONS + 1 for cell in self._groups)

    def _rooted(self, intent: Intent, where: list[Condition], excludes: bool) -> Intent:
        """Groups with no rows count if they may have the fewest, or have rows in another table."""
        totals = intent.totals
        first = next(totals_in(intent.order[0].by), None) if intent.order else None
        may_be_none = first is not None and first.is_a_tally and first.entity is not self._root
        is_needed = intent.needs_subqueries or (excludes and totals[0].entity is not self._root)
        if not self._groups or not (is_needed or (may_be_none and self._frame.rank and not self._descending)):
            return intent
        if self._root is None or intent.having or any(isinstance(cell, Part) for cell in self._groups):
            if is_needed:
                raise Misread
            return intent
        own = [each for each in where if is_near(each, self._root) and not isinstance(each, During)]
        return replace(intent, root=self._root, where=scoped(self._root, own, [], self._frame.via))
