"""An album's tables as a view of its photos, whose rows each depend on one photo alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from smilereel.arrays import Column, Ints
from smilereel.config.score import ScoreSettings
from smilereel.media.identity import Item
from smilereel.results.findings import findings
from smilereel.results.result import Result
from smilereel.results.table import Table

Tables = Mapping[str, Table]


def view(result: Result, folder: Path, photos: Sequence[Item]) -> Result:
    """A saved album's result for some of its photos, under their present names. None is scored."""
    tables = arrange([result.read_tables()], photos)
    if not can_be_extended(result):
        del tables["merit"]["stamp"]
    settings = ScoreSettings.model_validate(result.report.settings)
    changes = findings(tables, settings, []) | {
        "source": str(folder),
        "duration": float(len(photos)),
    }
    return Result(result.report.model_copy(update=changes), None, tables)


def can_be_extended(result: Result) -> bool:
    """Format 1's albums, which have no stamps, ranked each photo against the album's others."""
    return all(photo.stamp for photo in result.items.values())


def arrange(parts: Sequence[Tables], photos: Sequence[Item]) -> dict[str, Table]:
    """Put each photo's rows, from whichever part has them, in the order of `photos`.

    A photo that no part has is left out, and keeps its number.
    """
    frames, faces, merit = (
        _stack([part[name] for part in parts]) for name in ("frames", "faces", "merit")
    )
    row_of = {sha256: row for row, sha256 in enumerate(merit["sha256"])}
    places = np.array([n for n, photo in enumerate(photos) if photo.sha256 in row_of], np.int32)
    shown = [photos[place] for place in places]
    rows = np.array([row_of[photo.sha256] for photo in shown], int)
    names = np.array([photo.path.name for photo in shown], object)

    counts = np.concatenate([_faces_in_each_photo(part) for part in parts])
    owner = np.arange(len(rows)).repeat(counts[rows])
    face_rows = _ranges((counts.cumsum() - counts)[rows], counts[rows])

    place = {"frame": places, "time": places.astype(float), "photo": names}
    face_place = {name: values[owner] for name, values in place.items()}
    stamps = np.array([photo.stamp for photo in shown], object)
    return {
        "frames": _take(frames, rows) | place | {"shot": places},
        "faces": _take(faces, face_rows) | face_place | {"face_id": np.arange(len(owner))},
        "merit": _take(merit, rows) | {"frame": places, "stamp": stamps},
    }


def _faces_in_each_photo(part: Tables) -> Ints:
    numbers = part["frames"]["frame"]
    return np.bincount(np.searchsorted(numbers, part["faces"]["frame"]), minlength=len(numbers))


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, end to end."""
    before = lengths.cumsum() - lengths
    return np.asarray(np.arange(lengths.sum()) + (starts - before).repeat(lengths))


def _take(table: Table, rows: Ints) -> Table:
    return {name: values[rows] for name, values in table.items()}


def _stack(tables: list[Table]) -> Table:
    """The rows of all the tables, in the columns that they share."""
    shared = [name for name in tables[0] if all(name in table for table in tables)]
    return {name: _join([table[name] for table in tables]) for name in shared}


def _join(columns: list[Column]) -> Column:
    joined = np.concatenate([column for column in columns if len(column)] or columns)
    if joined.dtype == object:  # an empty cell of text is read back as NaN
        joined[joined != joined] = None
    return joined
