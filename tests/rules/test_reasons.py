"""A refusal names its real cause."""

import pytest
from support import write

FILES = {
    "tickets.csv": "id,hours\n1,2\n2,3\n",
    "tickets (1).csv": "id,hours\n1,2\n2,4\n",
    "fees.csv": "client,fee\nA,1.5k\nB,TBC\n",
    "jobs.csv": "job,minutes,days\na,3,1\nb,4m,2d\nc,TBC,TBC\n",
    "sales.csv": "Region,Amount\nNorth,10\nnorth ,5\nSouth,7\nNorth,1\n",
    "leave.md": "# Leave\n\nStaff book their holidays with a manager.\n",
}


@pytest.fixture
def workspace(configured, tmp_path):
    return configured(sources={"office": str(write(tmp_path / "office", FILES))})


def test_with_documents_present_the_tables_still_give_their_reason(workspace):
    run = workspace.ask("total hours")
    assert (run.status, "have the same columns" in run.reason) == ("unanswered", True)
    assert sorted(run.unsettled.choices["hours"]) == ["tickets (1).hours", "tickets.hours"]
    for question, cause in {
        "sum of fee": "fees.fee holds text, such as '1.5k'",
        "total minutes": "jobs.minutes holds text",  # and is not a count of its values
        "average days": "jobs.days holds text",
    }.items():
        run = workspace.ask(question)
        assert (run.status, cause in run.reason) == ("unanswered", True), run.reason


def test_spellings_that_a_filter_finds_together_are_one_group(workspace):
    run = workspace.ask("total amount in the North by region")
    assert (run.status, run.answer.rows) == ("answered", [["North", 16]])
