"""A step's rows as CSV, in which no text can become a formula."""

import json
import re
from typing import Any

from groundplan.core.errors import GroundplanError
from groundplan.core.run import Evidence, Run
from groundplan.core.words import did_you_mean, whole_characters

_FORMULA = re.compile(r"[\t\r\n]|[\s\0\ufeff]*[=+\-@＝＋－＠]")
_EMPTY = '""'  # a blank line would be no row
_NEGATIVE = re.compile(r"-\d+(\.\d+)?", re.ASCII)  # a decimal with more digits than a float holds is text in a run


def evidence_of(run: Run, step: str | None) -> Evidence:
    """That of `step` under the last plan: by default the answer's."""
    finished = {each.step.lower(): each for each in run.latest_evidence}
    names = [each.step for each in finished.values()]
    if step is None and run.answer is None:
        others = f" For a step that finished, name it.{did_you_mean('', names)}" if names else ""
        raise GroundplanError(f"The run {run.id} has no answer, and so no rows: its status is {run.status}.{others}")
    name = run.plans[-1].answer_step.id if step is None else step
    if name.lower() not in finished:
        raise GroundplanError(f"The run {run.id} has no finished step {name}.{did_you_mean(name, names)}")
    return finished[name.lower()]


def write(evidence: Evidence) -> str:
    lines = (",".join(_quoted(_field(value)) for value in row) for row in (evidence.columns, *evidence.rows))
    return whole_characters("".join(f"{line or _EMPTY}\r\n" for line in lines))


def _quoted(value: Any) -> str:
    """Also for a semicolon or a tab, at which a spreadsheet may split a line. The csv module knows one delimiter."""
    text = "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _field(value: Any) -> Any:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and _FORMULA.match(value) and not _NEGATIVE.fullmatch(value):
        return f"'{value}"
    return value
