"""Small tables of linked text, such as the options that were chosen."""

import re
from dataclasses import dataclass

from groundplan.report.links import Line, label, line

_MOST_COLUMNS = 8
_LABEL = re.compile(r"[:,] (.+) ")
_NUMBER = re.compile(r"-?\d[\d,.]*(e[+-]?\d+)?|none")


@dataclass(frozen=True)
class Grid:
    headers: list[str]
    rows: list[list[Line]]
    sources: list[Line]
    """For each row, if any has one, the footnote that stands in for its links on paper."""

    def is_numeric(self, column: int) -> bool:
        return all(_NUMBER.fullmatch("".join(span.text for span in row[column])) for row in self.rows)


def tabulated(lines: list[Line], is_ranked: bool) -> Grid | None:
    """The engine's lines of the form `name: label value, label value.`, where all have the same labels."""
    bodies = [[span for span in spans if span.kind != "footnote"] for spans in lines]
    forms = {tuple((span.kind, span.column or span.text, bool(span.column)) for span in spans) for spans in bodies}
    cells, joints = bodies[0][::2], bodies[0][1::2]
    if len(lines) < 2 or len(forms) > 1 or not 2 <= len(cells) == len(joints) <= _MOST_COLUMNS:
        return None
    labels = [found[1] for joint in joints[:-1] if not joint.target and (found := _LABEL.fullmatch(joint.text))]
    if len(labels) < len(cells) - 1 or joints[-1].text != "." or any(each.kind or not each.column for each in cells):
        return None
    return Grid(
        ["rank"] * is_ranked + [label(cells[0].column or ""), *labels],
        [[line(str(rank))] * is_ranked + [[span] for span in spans[::2]] for rank, spans in enumerate(bodies, 1)],
        [[span for span in spans if span.kind == "footnote"] for spans in lines],
    )
