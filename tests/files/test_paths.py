from decimal import Decimal

import pytest

from groundplan.core.errors import SourceError


@pytest.mark.parametrize("suffix", ["csv", "PARQUET"])
@pytest.mark.parametrize("name", ["a[1]", "a*", "a?", "it's {a,b}"])
def test_reads_that_one_file_and_writes_nothing_beside_it(load, connection, tmp_path, name, suffix):
    folder = tmp_path / "year=2024"
    folder.mkdir()
    for stem, value in ((name, 1), ("a1", 2)):
        connection.execute(f"COPY (SELECT {value} AS n) TO ? (FORMAT {suffix})", [str(folder / f"{stem}.{suffix}")])
    assert load(folder / f"{name}.{suffix}").rows == [(1,)]
    assert len(list(folder.iterdir())) == 2


def test_parquet_keeps_its_types(load, connection, tmp_path):
    path = tmp_path / "typed.parquet"
    connection.execute("COPY (SELECT 1.50 AS price, '007' AS code) TO ?", [str(path)])
    assert load(path) == ({"price": "DECIMAL(3,2)", "code": "VARCHAR"}, [(Decimal("1.50"), "007")], [])
    with pytest.raises(SourceError, match=r"read\.decimal does not apply"):
        load(path, decimal=",")


@pytest.mark.parametrize(
    ("name", "content"), [("a.parquet", b"a,b"), ("a.parquet", b"PAR1 cut short"), ("a.csv", None), ("a.xls", b"")]
)
def test_unreadable_files_are_named_without_their_folder(load, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"^{name}: ") as error:
        load(tmp_path / name)
    assert str(tmp_path) not in str(error.value)
