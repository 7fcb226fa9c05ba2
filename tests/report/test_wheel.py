from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_the_templates_and_every_other_data_file(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = (path for path in (ROOT / "src/groundplan").rglob("*.*") if path.suffix not in (".py", ".pyc"))
    data = {path.relative_to(ROOT / "src").as_posix() for path in files}
    assert {Path(name).suffix for name in data} >= {".html", ".css", ".js", ".svg", ".toml"}
    with ZipFile(wheel) as built:
        assert data - set(built.namelist()) == set()
