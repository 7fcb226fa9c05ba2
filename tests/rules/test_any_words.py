"""Whatever the words and their order, the rules decline or give a query that runs."""

import os
import random
from datetime import date

import pytest
from shop import QUESTIONS, SHEET, TODAY
from support import write

from groundplan import Workspace
from groundplan.planning.rules.english import phrases, read
from groundplan.planning.rules.english.tokens import tokenise
from groundplan.planning.rules.plan import plan_of
from groundplan.planning.rules.reader import Reader, Source

EXAMPLES = int(os.environ.get("GROUNDPLAN_TEST_EXAMPLES", "120"))
GRAMMAR = read("grammar")
LISTS = [*GRAMMAR["words"].values(), *(text for each in GRAMMAR["values"].values() for text in each.values())]
OTHERS = [
    "3",
    "2024",
    "March",
    "last year",
    '"a%"',
    "oldest",
    "sold",
    "hired",
    "spent",
    "weekends",
    "'",
    "\0",
    "é",
    "1e9",
]


def questions(source, seed):
    """Real ones, with a few words put in, taken out or changed."""
    draw = random.Random(seed)
    names = [" ".join(each.words) for entity in source.entities for each in (entity, *entity.fields)]
    values = [str(each.values[0]) for entity in source.entities for each in entity.fields if each.values]
    for _ in range(EXAMPLES):
        words = draw.choice(list(QUESTIONS)).rstrip("?.").split()
        for _ in range(draw.randint(1, 3)):
            new = draw.choice(draw.choice([names, names, values, OTHERS, *[phrases(draw.choice(LISTS))[:3]] * 4, [""]]))
            at = draw.randint(0, len(words))
            words[at : at + draw.randint(0, 2)] = [new]
        yield " ".join(words)


@pytest.mark.parametrize("kind", ["database", "sheet"])
def test_no_question_crashes_and_every_query_runs(shop_file, tmp_path, kind):
    path = shop_file if kind == "database" else write(tmp_path, {"orders.csv": SHEET}) / "orders.csv"
    compiled = 0
    with Workspace(path, home=tmp_path / "home") as workspace, workspace._door(None, None) as door:
        view = door.source(None)
        source = Source(view, view.catalog().names, tokenise(""))
        for question in questions(source, kind):
            for each in Reader(source, question, date.fromisoformat(TODAY), {}).candidates():
                assert plan_of(each, question).description
                assert len(view.query(each.query, {"as_of": TODAY}).columns) == len(
                    each.intent.show + tuple(each.intent.flags)
                )
                compiled += 1
    assert compiled > EXAMPLES / 50
