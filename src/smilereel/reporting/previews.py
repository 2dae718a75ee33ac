"""Small stand-ins for footage, made on demand and kept: exact frames and playable excerpts."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from smilereel.media.clips import Excerpt, write_clip
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, jpeg, letterboxed, within
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

FRAME_SIDE, EXCERPT_SIDE, THUMBNAIL = 1280, 640, (480, 270)
EXCERPT_SECONDS, EXCERPT_STEP = 25, 20  # they overlap, so that there is always something to play
EXCERPT_RATE = Fraction(25)
MOST_MEGABYTES = 2000


def previews_folder(workspace: Workspace) -> Path:
    return workspace.state / "previews"


def preview_folder(workspace: Workspace, content: str) -> Path:
    """Where the previews of one video or photo are kept."""
    return previews_folder(workspace) / content[:32]


def _place(workspace: Workspace, result: Result, moment: Moment, ending: str) -> Path:
    folder = preview_folder(workspace, result.item_at(moment).sha256)
    return folder / f"{0 if moment.photo else moment.frame}{ending}"


def frames(workspace: Workspace, result: Result, moments: list[Moment]) -> list[Path]:
    """A JPEG for each moment, decoding the video once for all that are not there yet."""
    paths = {moment: _place(workspace, result, moment, ".jpg") for moment in moments}
    missing = [moment for moment, path in paths.items() if not path.exists()]
    if result.apex in missing and result.apex and result.folder:  # this one needs no footage
        missing.remove(result.apex)
        _save(Photo.read(result.folder / "apex.jpg", FRAME_SIDE), paths[result.apex])
    for moment in missing:
        result.check_source(moment)
    for moment, picture in pictures_at(result, missing):
        _save(picture, paths[moment])
    return [paths[moment] for moment in moments]


def thumbnails(workspace: Workspace, result: Result, moments: list[Moment]) -> list[Path]:
    """All of one shape, so that they line up whatever the footage's."""
    paths = {moment: _place(workspace, result, moment, "-small.jpg") for moment in moments}
    missing = [moment for moment, path in paths.items() if not path.exists()]
    for moment, frame in zip(missing, frames(workspace, result, missing), strict=True):
        files.write(paths[moment], jpeg(letterboxed(Photo.read(frame), THUMBNAIL), 85))
    return [paths[moment] for moment in moments]


def thumbnail(workspace: Workspace, result: Result, moment: Moment | None) -> Path | bytes:
    if moment is None:
        return jpeg(np.full((*THUMBNAIL[::-1], 3), 235, np.uint8))
    return thumbnails(workspace, result, [moment])[0]


def _save(picture: Picture, path: Path) -> None:
    files.write(path, jpeg(picture.colour(within(picture.size, FRAME_SIDE)), 88))


def excerpt_at(workspace: Workspace, result: Result, time: float) -> tuple[Path, float]:
    """Where the excerpt around a time is kept, made or not, and when it starts."""
    last = max(result.report.duration - EXCERPT_SECONDS + EXCERPT_STEP - 1e-3, 0)
    start = int(min(time, last) // EXCERPT_STEP) * EXCERPT_STEP
    return preview_folder(workspace, result.report.source_digest) / f"from-{start}.mp4", start


def make_excerpt(workspace: Workspace, result: Result, time: float) -> None:
    path, start = excerpt_at(workspace, result, time)
    if not path.exists():
        result.check_source()
        assert result.report.size
        excerpt = Excerpt(
            result.source, start, min(EXCERPT_SECONDS, result.report.duration - start)
        )
        write_clip(
            path, [excerpt], within(result.report.size, EXCERPT_SIDE), EXCERPT_RATE, draft=True
        )
        _trim(workspace)


def _trim(workspace: Workspace) -> None:
    kept = sorted(previews_folder(workspace).glob("*/from-*.mp4"), key=lambda p: -p.stat().st_mtime)
    total = 0
    for path in kept:
        total += path.stat().st_size
        if total > MOST_MEGABYTES * 1e6:
            path.unlink(missing_ok=True)
