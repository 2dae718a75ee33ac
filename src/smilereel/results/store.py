"""Give each source a folder of its own, save its result there, and reuse what is finished."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from smilereel.errors import DamagedError
from smilereel.media.picture import check_file
from smilereel.media.sources import REPORT, Source
from smilereel.results.pictures import write_pictures
from smilereel.results.result import Result
from smilereel.results.table import write_csv
from smilereel.scoring.scorer import Progress, Scorer

TABLES = ("frames.csv", "faces.csv", "merit.csv", "timeline.png")
OUTPUTS = (*TABLES, "apex.jpg", "summary.jpg")


def finished(source: Source, out: Path) -> Result | None:
    """The whole, saved result of this very content, by any model."""
    folder = _folder_for(source, out)
    result = _saved(folder)
    if not result or not all(
        (folder / name).exists() for name in (OUTPUTS if result.apex else TABLES)
    ):
        return None
    stamp, digest = source.stamp(), result.report.source_digest
    if result.report.source_stamp != stamp:
        if digest != source.digest():
            return None
        # It was moved or touched. Noting that saves reading it all again next time.
        result = _placed(result, source, folder, digest, stamp)
        result.report.save(folder / REPORT)
    return result


def is_by(result: Result, scorer: Scorer) -> bool:
    report = result.report
    made_with = (report.model, report.model_digest, report.detector, report.settings)
    model = scorer.model
    return made_with == (
        model.name,
        model.digest,
        scorer.detector.name,
        scorer.settings.model_dump(),
    )


def score_into(
    out: Path, source: Source, scorer: Scorer, progress: Progress = lambda _: None
) -> tuple[Result, bool]:
    """The source's saved result, and whether it was already there."""
    if not source.path.is_dir():
        check_file(source.path)
    if (earlier := finished(source, out)) and is_by(earlier, scorer):
        return earlier, True
    out.mkdir(parents=True, exist_ok=True)
    stamp = source.stamp()
    result = scorer.score(source, progress)
    return _save(result, source, out, stamp), False


def _save(result: Result, source: Source, out: Path, stamp: str) -> Result:
    """result.json goes first and comes back last, so its presence means that the rest is whole."""
    digest, aside = source.digest(), out / f".partial-{stamp[:16]}"
    with FileLock(aside.with_suffix(".lock")):
        shutil.rmtree(aside, ignore_errors=True)  # left by a run that was killed
        aside.mkdir()
        try:
            for name, table in result.tables.items():
                write_csv(table, aside / f"{name}.csv")
            write_pictures(result, aside)
            with FileLock(out / ".lock"):  # two sources of one name may finish together
                folder = _folder_for(source, out)
                result = _placed(result, source, folder, digest, stamp)
                result.report.save(aside / REPORT)
                folder.mkdir(parents=True, exist_ok=True)
                (folder / REPORT).unlink(missing_ok=True)
                for name in (*OUTPUTS, REPORT):
                    if (aside / name).exists():
                        (aside / name).replace(folder / name)
                    else:
                        (folder / name).unlink(missing_ok=True)
        finally:
            shutil.rmtree(aside, ignore_errors=True)
    aside.with_suffix(".lock").unlink(missing_ok=True)
    return result


def _placed(result: Result, source: Source, folder: Path, digest: str, stamp: str) -> Result:
    path, relative = source.path.resolve(), None
    with suppress(ValueError):  # on Windows there is no path from one drive to another
        relative = Path(os.path.relpath(path, folder.resolve())).as_posix()
    where = {"source": str(path), "source_from_here": relative}
    report = result.report.model_copy(
        update=where | {"source_digest": digest, "source_stamp": stamp}
    )
    return Result(report, folder, result.tables)


def _folder_for(source: Source, out: Path) -> Path:
    """The folder that already holds this source's result; else the first that is free."""
    free = None
    for folder in _candidates(out / source.name):
        saved = _saved(folder)
        if saved is None:
            free = free or (folder if _is_free(folder) else None)
        elif saved.source.resolve() == source.path.resolve() or (
            not saved.source.exists() and saved.report.source_digest == source.digest()
        ):
            return folder
        if not folder.exists():
            break
    assert free
    return free


def _is_free(folder: Path) -> bool:
    """Not if it holds anybody's files, as when results are sent to the footage's own folder."""
    if not folder.is_dir():
        return not folder.exists()
    names = {
        path.name for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")
    }
    return not names or (OUTPUTS[0] in names and names <= {*OUTPUTS, REPORT})


def _candidates(first: Path) -> Iterator[Path]:
    yield first
    yield from (first.with_name(f"{first.name}-{number}") for number in count(2))


def _saved(folder: Path) -> Result | None:
    with suppress(DamagedError):
        return Result.load(folder) if (folder / REPORT).is_file() else None
    return None
