"""The picture that each row is about, as a file's bytes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.labels import values
from smilereel.labels.rows import Row
from smilereel.media.kinds import is_photo, is_video
from smilereel.media.picture import check_file, jpeg
from smilereel.media.video import Video

FRAME_QUALITY = 95


def is_frame(row: Row) -> bool:
    path = row.picture
    return isinstance(path, Path) and (
        is_video(path) or not (is_photo(path) or "image" in row.cells)
    )


def load_pictures(rows: Iterable[Row]) -> Iterator[tuple[Row, bytes]]:
    """Each video is opened once. A row whose picture cannot be had is given its `problem`."""
    frames: dict[Path, list[tuple[float, Row]]] = defaultdict(list)
    for row in rows:
        try:
            if isinstance(row.picture, bytes):
                yield row, row.picture
            elif row.picture is None:
                raise ValueError("names no image or video")
            elif is_frame(row):
                frames[row.picture].append((values.seconds(row.cells.get("time", "")), row))
            else:
                check_file(row.picture)
                yield row, row.picture.read_bytes()
        except (MediaError, ValueError, OSError) as error:
            row.problem = _as_written(error, row)
    for video, wanted in frames.items():
        yield from _load_frames(video, sorted(wanted, key=lambda pair: pair[0]))


def _load_frames(path: Path, wanted: list[tuple[float, Row]]) -> Iterator[tuple[Row, bytes]]:
    try:
        with Video(path) as video:
            step = 1 / float(video.rate)
            frames = video.frames_at((time for time, _ in wanted), within=step / 2)
            for (time, row), frame in zip(wanted, frames, strict=True):
                if time > frame.time + 1.5 * step:
                    row.problem = f"time {time:g} s is past the video's end, at {frame.time:.1f} s"
                else:
                    yield row, jpeg(frame.colour(), FRAME_QUALITY)
    except MediaError as error:
        for _, row in wanted:
            row.problem = _as_written(error, row)


def _as_written(error: Exception, row: Row) -> str:
    """With the row's own words for the file, so that reports match on every machine."""
    return str(error).replace(
        str(row.picture), row.cells.get("image") or row.cells.get("video", "")
    )
