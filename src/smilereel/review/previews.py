"""Small stand-ins for footage, made on demand and kept: exact frames and playable excerpts."""

from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from smilereel import files
from smilereel.errors import MediaError
from smilereel.media.clips import Excerpt, write_clip
from smilereel.media.photo import Photo
from smilereel.media.picture import jpeg, within
from smilereel.scoring.pictures import pictures_at
from smilereel.scoring.result import Moment, Result
from smilereel.scoring.sources import Source
from smilereel.workspace import Workspace

FRAME_SIDE, THUMBNAIL_SIDE, EXCERPT_SIDE = 1280, 480, 640
EXCERPT_SECONDS, EXCERPT_STEP = 25, 20  # they overlap, so that there is always something to play
EXCERPT_RATE = Fraction(25)
MOST_MEGABYTES = 2000


def preview_folder(workspace: Workspace, digest: str) -> Path:
    return workspace.state / "previews" / digest[:32]


def frames(workspace: Workspace, result: Result, moments: list[Moment]) -> list[Path]:
    """A JPEG for each moment, decoding the video once for all that are not there yet."""
    folder = preview_folder(workspace, result.report.source_digest)
    paths = {moment: folder / f"{moment.frame}.jpg" for moment in moments}
    if missing := [moment for moment, path in paths.items() if not path.exists()]:
        check_source(result)
        for moment, picture in pictures_at(result, missing):
            files.write(paths[moment], jpeg(picture.colour(within(picture.size, FRAME_SIDE)), 88))
    return [paths[moment] for moment in moments]


def thumbnail(workspace: Workspace, result: Result, chosen: Moment | None = None) -> Path:
    """Of the apex, which needs no footage, or of the moment that a reviewer chose."""
    moment = chosen or result.apex
    assert moment and result.folder
    path = preview_folder(workspace, result.report.source_digest) / f"{moment.frame}-small.jpg"
    if not path.exists():
        full = frames(workspace, result, [chosen])[0] if chosen else result.folder / "apex.jpg"
        photo = Photo.read(full, THUMBNAIL_SIDE)
        files.write(path, jpeg(photo.colour(within(photo.size, THUMBNAIL_SIDE)), 85))
    return path


def excerpt_at(workspace: Workspace, result: Result, time: float) -> tuple[Path, float]:
    """Where the excerpt around a time is kept, made or not, and when it starts."""
    last = max(result.report.duration - EXCERPT_SECONDS + EXCERPT_STEP - 1e-3, 0)
    start = int(min(time, last) // EXCERPT_STEP) * EXCERPT_STEP
    return preview_folder(workspace, result.report.source_digest) / f"from-{start}.mp4", start


def make_excerpt(workspace: Workspace, result: Result, time: float) -> None:
    path, start = excerpt_at(workspace, result, time)
    if not path.exists():
        check_source(result)
        assert result.report.size
        excerpt = Excerpt(
            result.source, start, min(EXCERPT_SECONDS, result.report.duration - start)
        )
        write_clip(
            path, [excerpt], within(result.report.size, EXCERPT_SIDE), EXCERPT_RATE, draft=True
        )
        _trim(workspace)


def check_source(result: Result) -> None:
    """Frames of other footage must never be shown, or labelled, under this result's scores."""
    if not result.source.exists():
        raise MediaError(
            f"{result.source}: the footage has been moved or deleted since it was scored"
        )
    if result.report.kind == "video":
        source = Source.of_file(result.source)
        stamp = source.stamp()
        if (
            stamp != result.report.source_stamp
            and _digest(source, stamp) != result.report.source_digest
        ):
            raise MediaError(f"{result.source}: the footage has changed since it was scored")


@lru_cache(maxsize=1024)
def _digest(source: Source, _stamp: str) -> str:
    return source.digest()


def _trim(workspace: Workspace) -> None:
    kept = sorted(
        (workspace.state / "previews").glob("*/from-*.mp4"), key=lambda p: -p.stat().st_mtime
    )
    total = 0
    for path in kept:
        total += path.stat().st_size
        if total > MOST_MEGABYTES * 1e6:
            path.unlink(missing_ok=True)
