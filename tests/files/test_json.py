import json
from datetime import date

import pytest

from groundplan.core.errors import SourceError
from groundplan.sources.files.json import stream

RECORDS = [
    {"zip": "01067", "day": "2024-04-03", "n": 2, "price": 1.234},
    {"zip": "Köln", "day": "2024-03-04", "n": None, "price": 20},
]
TYPES = {"zip": "VARCHAR", "day": "DATE", "n": "BIGINT", "price": "DOUBLE"}
ROWS = [("01067", date(2024, 4, 3), 2, 1.234), ("Köln", date(2024, 3, 4), None, 20)]
ARRAYS = [list(record.values()) for record in RECORDS]


def lines(values, **options):
    return "\n".join(json.dumps(value, ensure_ascii=False, **options) for value in values)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=2).encode("utf-16")),
        ("a.json", lines(RECORDS)),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a.ndjson", lines(RECORDS, indent=1).replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.jsonl", lines([list(TYPES), *ARRAYS])),
        ("a.json", json.dumps({"columns": list(TYPES), "data": ARRAYS})),
        ("a.json", json.dumps({name: [record[name] for record in RECORDS] for name in TYPES})),
        ("a.json", json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in TYPES})),
    ],
    ids=range(9),
)
def test_reads_like_the_clean_csv(load, monkeypatch, name, content):
    monkeypatch.setattr(stream, "_BLOCK", 7)  # so that values are cut everywhere
    assert load(content, name) == (TYPES, ROWS, [])


def test_records_inside_an_object(load, load_all, tmp_path):
    wrapped = json.dumps({"count": 2, "result": {"orders": RECORDS}})
    assert load(wrapped, "a.json") == (TYPES, ROWS, ["Read the records under 'result.orders'."])
    (path := tmp_path / "a.json").write_text(json.dumps({"orders": RECORDS, "staff": [{"id": 1}]}))
    assert {name: table.rows for name, table in load_all(path).items()} == {"book_orders": ROWS, "book_staff": [(1,)]}
    assert load('{"a": {"n": 1}, "b": {"n": 2}}', "a.json").rows == [("a", 1), ("b", 2)]


def test_nested_objects_become_columns_and_any_record_may_add_one(load):
    records = [{"id": 2**63, "to": None}, {"id": 1, "to": {"city": "Rome"}, "tags": ["a", 1.5]}, {"late": True}]
    types, rows, notices = load(lines(records), "a.jsonl")
    assert types == {"id": "VARCHAR", "to_city": "VARCHAR", "tags": "VARCHAR", "late": "BOOLEAN"}
    assert rows == [(str(2**63), None, None, None), ("1", "Rome", '["a", 1.5]', None), (None, None, None, True)]
    assert notices == ["Kept the lists in 'tags' as JSON text."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 2\n', "line 2 is not valid JSON"),
        ('[{"a": 1},\n{"a": 2}', "line 2 .*ends too soon"),
        ('[{"a": 1}\n{"a": 2}]', "line 2 .*expecting ','"),
        ('[{"a": 1, "a": 2}]', "the key 'a' twice"),
        ('[{"a": 1}, 2]', "record 2 is not of the same kind"),
        ('[{"day": "03/04/2024"}]', "at record 1 .*read.date_order"),
        ("[]", "no records"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_refuses_with_the_cause(load, content, message):
    with pytest.raises(SourceError, match=f"^a.json: .*{message}"):
        load(content, "a.json")
