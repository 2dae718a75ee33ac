"""annotated.mp4: every frame of a video with its faces marked and the group's curve, with sound."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from smilereel.arrays import Image
from smilereel.expressions import TOP_GRADE
from smilereel.media.clips import write_video
from smilereel.media.frame import Frame
from smilereel.media.picture import Size
from smilereel.media.video import Video
from smilereel.moments.smoothing import unbroken
from smilereel.results import marks
from smilereel.results.result import Result
from smilereel.results.table import Table
from smilereel.storage.outputs import ANNOTATED

NEAREST_SECONDS = 0.55  # a frame that was not scored shows the marks of one this near
CURVE_SHARE = 0.12  # of the picture's height


def annotate(result: Result) -> None:
    """Write the video into its result's folder, unless it is there already."""
    assert result.folder
    if result.report.kind == "album" or (result.folder / ANNOTATED).exists():
        return
    result.check_source()
    with Video(result.source) as video:
        write_video(result.folder / ANNOTATED, _annotated(video.frames(), result), video)


def _annotated(frames: Iterable[Frame], result: Result) -> Iterator[tuple[float, Image]]:
    assert result.report.size
    tables = result.tables or result.read_tables()
    scored, duration = tables["frames"], result.report.duration
    width, height = result.report.size
    curve = _curve(scored, duration, (width, math.ceil(CURVE_SHARE * height)))
    middles = (scored["time"][1:] + scored["time"][:-1]) / 2
    for frame in frames:
        image = frame.colour().copy()
        strip = image[-len(curve) :]
        strip[:] = cv2.add(strip // 3, curve)
        now = round(frame.time / duration * width)
        cv2.line(strip, (now, 0), (now, len(strip)), marks.WHITE, max(width // 640, 1))
        row = np.searchsorted(middles, frame.time)
        if abs(scored["time"][row] - frame.time) < NEAREST_SECONDS:
            marks.mark_faces(image, marks.faces_of_frame(tables["faces"], scored["frame"][row]))
            _write_score(strip, scored["group"][row])
        yield frame.time, image


def _curve(frames: Table, duration: float, size: Size) -> Image:
    """Draw the group score over the whole video, on black, with gaps where nobody was scored."""
    width, height = size
    strip = np.zeros((height, width, 3), np.uint8)
    x = frames["time"] / duration * width
    y = (0.92 - 0.84 * np.nan_to_num(frames["group"]) / TOP_GRADE) * height
    points = np.rint(16 * np.c_[x, y]).astype(np.int32)  # OpenCV draws in sixteenths of a pixel
    thickness = max(width // 500, 1)
    for rows in unbroken(~np.isnan(frames["group"])):
        cv2.polylines(strip, [points[rows]], False, marks.SCORED, thickness, cv2.LINE_AA, 4)
    return strip


def _write_score(strip: Image, group: float) -> None:
    if not np.isnan(group):
        size = max(len(strip) / 150, 0.35)
        corner = round(10 * size), round(32 * size)
        text = f"group {group:.1f} of {TOP_GRADE}"
        cv2.putText(strip, text, corner, marks.FONT, size, marks.WHITE, 1, cv2.LINE_AA)
