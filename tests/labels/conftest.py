import pytest

from helpers.labels import CLEAN, ingest, save_photo


@pytest.fixture
def source(tmp_path, smile_frames):
    for name, index in zip("abcdef", (0, 25, 50, 10, 35, 65), strict=True):
        save_photo(tmp_path / f"source/photos/{name}.png", smile_frames[index])
    return tmp_path / "source"


@pytest.fixture
def table(source, tmp_path):
    """Ingest some text as a table."""

    def go(text, name="table.csv", into="workspace", **options):
        (source / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ingest(tmp_path / into, source / name, **options)

    return go


@pytest.fixture
def clean(table):
    grades = table(CLEAN, into="clean").grades()
    assert sorted(grades.values()) == [0, 2.5, 3]
    return grades
