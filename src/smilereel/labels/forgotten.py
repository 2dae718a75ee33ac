"""Which labels `smilereel forget` has barred."""

from pathlib import Path

from smilereel.labels.origins import rater_of, source_of, table_of
from smilereel.labels.pinning import FACE, FOOTAGE, PLACE, as_written
from smilereel.labels.rows import Row
from smilereel.storage.forgotten import Forgotten

ENTRY = "import_entry"  # the column that ties a dashboard's label to its entry in the journal


def is_forgotten(row: Row, labels: Path, forgotten: Forgotten) -> bool:
    """Whether a row in data/labels is barred, judging by its cells."""
    if not forgotten:
        return False
    subject = row.cells.get("subject", "")
    footage = row.cells.get(FOOTAGE, "")
    if ENTRY in row.cells:  # nobody says whose face it is, so it goes with its footage's results
        return footage in forgotten
    names = (subject, row.cells.get("video", ""), row.video, Path(row.video).stem)
    return (
        forgotten.bars("subject", subject)
        or forgotten.bars("frames", footage)
        or forgotten.bars("row", row_key(row, labels))
        or any(forgotten.bars("name", name) for name in names)
    )


def is_forgotten_picture(row: Row, sha256: str, labels: Path, forgotten: Forgotten) -> bool:
    """Whether a row's picture is barred, or its rater's labels of that picture are."""
    if not forgotten:
        return False
    return sha256 in forgotten or forgotten.bars("rating", rating_key(row, sha256, labels))


def row_key(row: Row, labels: Path) -> str:
    """Name a row by what it says, so that it is not pinned to whatever next takes its path."""
    cells = as_written(row.cells)
    said = [cells.get(name, "") for name in (*PLACE, *FACE, "subject", "smile", "emotion")]
    return ascii([source_of(row, labels), table_of(row, labels), *said])


def rating_key(row: Row, sha256: str, labels: Path) -> str:
    return f"{sha256} {rater_of(row, labels)}"
