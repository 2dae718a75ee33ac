"""The picture that each row is about, as a file's bytes."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.labels import values
from smilereel.labels.rows import Rejection, Row
from smilereel.media.kinds import is_photo, is_video
from smilereel.media.picture import check_file, jpeg
from smilereel.media.video import Video

FRAME_QUALITY = 95


@dataclass(frozen=True)
class Picture:
    """A row's photo as its file holds it, or its frame as a JPEG."""

    row: Row
    content: bytes

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def is_frame(row: Row) -> bool:
    path = row.picture
    return isinstance(path, Path) and (
        is_video(path) or not (is_photo(path) or "image" in row.cells)
    )


def load_pictures(rows: Iterable[Row]) -> Iterator[Picture | Rejection]:
    """Load each row's picture or reject the row, in any order. Each video is opened once."""
    frames: dict[Path, list[tuple[float, Row]]] = defaultdict(list)
    for row in rows:
        try:
            if isinstance(row.picture, bytes):
                yield Picture(row, row.picture)
            elif row.picture is None:
                yield Rejection(row, "names no image or video")
            elif is_frame(row):
                frames[row.picture].append((values.seconds(row.cells.get("time", "")), row))
            else:
                check_file(row.picture)
                yield Picture(row, row.picture.read_bytes())
        except (MediaError, ValueError, OSError) as error:
            yield Rejection(row, _as_written(error, row))
    for video, wanted in frames.items():
        yield from _load_frames(video, sorted(wanted, key=lambda pair: pair[0]))


def readable_pictures(rows: Iterable[Row]) -> Iterator[Picture]:
    """Load the pictures that can be had, for callers that report no rejections."""
    return (picture for picture in load_pictures(rows) if isinstance(picture, Picture))


def _load_frames(path: Path, wanted: list[tuple[float, Row]]) -> Iterator[Picture | Rejection]:
    done = 0
    try:
        with Video(path) as video:
            step = 1 / float(video.rate)
            frames = video.frames_at((time for time, _ in wanted), within=step / 2)
            for (time, row), frame in zip(wanted, frames, strict=True):
                if time > frame.time + 1.5 * step:
                    reason = f"time {time:g} s is past the video's end, at {frame.time:.1f} s"
                    yield Rejection(row, reason)
                else:
                    yield Picture(row, jpeg(frame.colour(), FRAME_QUALITY))
                done += 1
    except MediaError as error:
        for _, row in wanted[done:]:
            yield Rejection(row, _as_written(error, row))


def _as_written(error: Exception, row: Row) -> str:
    """With the row's own words for the file, so that reports match on every machine."""
    return str(error).replace(
        str(row.picture), row.cells.get("image") or row.cells.get("video", "")
    )
