"""Score pictures that a program holds: an array, a PIL image, a list of photos, or timed frames."""

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from numbers import Real
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import PIL.Image
from av.video.reformatter import VideoReformatter

from smilereel.errors import InputError
from smilereel.media.frame import Display, Frame
from smilereel.media.identity import Item
from smilereel.media.photo import MAX_MEGAPIXELS, Photo
from smilereel.media.picture import Size, check_pixels
from smilereel.results.result import Result
from smilereel.scoring.measurer import MeasuredVideo
from smilereel.scoring.scorer import Scorer
from smilereel.workers import Progress

ACCEPTED = (
    "smilereel.score takes the path of a video, a photo or a folder of photos; an RGB array of "
    "uint8; a PIL image; a list of such photos; or a video's frames, as (seconds, frame) pairs or "
    "with `times=`"
)
IN_MEMORY = "<memory>"
TO_BGR = {1: cv2.COLOR_GRAY2BGR, 3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGR}  # by channels


def score_in_memory(
    given: object, times: Iterable[float] | None, scorer: Scorer, progress: Progress
) -> Result:
    is_one_picture = isinstance(given, PIL.Image.Image | bytes) or (
        isinstance(given, np.ndarray) and given.ndim < 4
    )
    if is_one_picture:
        given = [given]
    if not isinstance(given, Iterable) or isinstance(given, Mapping | io.IOBase):
        raise InputError(f"{ACCEPTED}. It was given {_kind_of(given)}.")
    rest = iter(given)
    first = next(rest, None)
    if first is None:
        raise InputError(f"{ACCEPTED}. It was given no pictures.")
    items = chain([first], rest)
    if times is None and not _is_timed(first):
        return _score_photos(list(items), scorer, progress)
    timed = items if times is None else zip_longest(times, items)
    result = _score_frames(timed, scorer, progress)
    if result.apex and isinstance(given, Sequence | np.ndarray):
        frame = given[result.apex.frame]
        result.apex_picture = _photo(_time_and_frame(frame)[1] if times is None else frame, "")
    return result


def _score_photos(given: list[Any], scorer: Scorer, progress: Progress) -> Result:
    photos: list[Path | bytes | Photo] = []
    items = []
    for number, each in enumerate(given, 1):
        is_file = isinstance(each, str | os.PathLike)
        name = Path(each).name if is_file else f"image {number}"
        photos.append(Path(each) if is_file else _photo(each, name))
        items.append(Item(Path(name), "", str(number)))
    measured, errors = scorer.measurer.photos(photos, progress)
    if errors or not measured:
        raise errors[0]
    result = scorer.album_result(IN_MEMORY, [scorer.photo_tables(measured, items)], items, [])
    if result.apex:
        apex = photos[result.apex.frame]
        result.apex_picture = apex if isinstance(apex, Photo) else Photo.decode(apex, "the apex")
    return result


def _score_frames(timed: Iterable[Any], scorer: Scorer, progress: Progress) -> Result:
    """The frames are read once, in order, so they need not all be in memory."""
    times: list[float] = []
    sizes: list[Size] = []

    def frames() -> Iterator[Frame]:
        converter = VideoReformatter()
        for number, pair in enumerate(timed):
            time, picture = _time_and_frame(pair)
            if not math.isfinite(time) or time < 0 or (times and time <= times[-1]):
                raise InputError(f"Frame {number} is at {time} s, but times must rise from 0 on.")
            photo = _photo(picture, f"frame {number}")
            if sizes and photo.size != sizes[0]:
                raise InputError(f"Frame {number} is {photo.size}, and the first is {sizes[0]}.")
            times.append(time)
            sizes[:] = [photo.size]
            stored = av.VideoFrame.from_ndarray(photo.colour(), "bgr24")
            yield Frame(number, time, stored, Display.of(stored, 1), converter, photo.size)

    piece = scorer.measurer.frames(frames(), 0, progress, scorer.settings.fps)
    step = float(np.median(np.diff(times))) if len(times) > 1 else 1
    return scorer.video_result(IN_MEMORY, MeasuredVideo(piece, sizes[0], times[-1] + step))


def _is_timed(item: object) -> bool:
    is_pair = isinstance(item, tuple | list) and len(item) == 2
    return is_pair and sum(isinstance(part, Real) for part in item) == 1  # type: ignore[attr-defined]


def _time_and_frame(pair: Any) -> tuple[float, object]:
    if not _is_timed(pair) or any(part is None for part in pair):
        raise InputError(f"{ACCEPTED}. Each frame needs one time, and each time one frame.")
    time, frame = pair if isinstance(pair[0], Real) else pair[::-1]
    return float(time), frame


def _photo(picture: object, name: str) -> Photo:
    if isinstance(picture, PIL.Image.Image):
        return Photo.of_image(picture, name)
    if isinstance(picture, bytes):
        return Photo.decode(picture, name)
    if isinstance(picture, str | os.PathLike):
        return Photo.read(Path(picture))
    if not isinstance(picture, np.ndarray):
        raise InputError(f"{ACCEPTED}. Its {name} is {_kind_of(picture)}.")
    channels = 1 if picture.ndim == 2 else picture.shape[-1] if picture.ndim == 3 else 0
    if picture.dtype != np.uint8 or channels not in TO_BGR or not picture.size:
        raise InputError(
            f"{ACCEPTED}. Its {name} is {picture.dtype} of shape {picture.shape}, and should be "
            "uint8 of shape (height, width, 3), with values from 0 to 255."
        )
    check_pixels(name, (picture.shape[1], picture.shape[0]), MAX_MEGAPIXELS)
    return Photo(cv2.cvtColor(np.ascontiguousarray(picture), TO_BGR[channels]))


def _kind_of(thing: object) -> str:
    return "None" if thing is None else f"a value of type {type(thing).__name__}"
