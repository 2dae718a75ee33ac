"""The pictures of a result: the happiest frame, the summary and the curve."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from smilereel.arrays import Floats, Image
from smilereel.expressions import SMILE, TOP_GRADE, scale_names
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, jpeg
from smilereel.media.video import Video
from smilereel.models.grader import Z90
from smilereel.moments.smoothing import unbroken
from smilereel.results import sheet
from smilereel.results.result import Moment, Result
from smilereel.results.table import Table
from smilereel.wording import clock

# Blue, green, red.
GRID, LINE, BAND, PEAK = (232, 229, 226), (20, 110, 225), (190, 222, 253), (90, 60, 30)
MOST_TICKS = 10
# Steps between ticks, in seconds and in photos.
TIME_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, *(60 * n for n in (1, 2, 5, 10, 15, 30, 60)))
COUNT_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def pictures_at(result: Result, moments: Sequence[Moment]) -> Iterator[tuple[Moment, Picture]]:
    """Each moment with its picture from the source, in time order."""
    moments = sorted(moments, key=lambda moment: moment.time)
    if result.report.kind == "album":
        yield from ((m, Photo.read(result.photo_path(m.photo or ""))) for m in moments)
    elif moments:
        with Video(result.source) as video:
            yield from zip(moments, video.frames_at(m.time for m in moments), strict=True)


def write_timeline(result: Result, folder: Path) -> None:
    (folder / "timeline.png").write_bytes(cv2.imencode(".png", draw_timeline(result))[1].tobytes())


def write_pictures(result: Result, folder: Path) -> None:
    write_timeline(result, folder)
    if result.apex is None:
        return
    width, height = result.report.size or (1, 1)
    tile_height = sheet.TALL_HEIGHT if height > width else sheet.WIDE_HEIGHT
    tiles = []
    for moment, picture in pictures_at(result, list({result.apex, *result.summary})):
        if moment == result.apex:
            (folder / "apex.jpg").write_bytes(jpeg(picture.colour()))
        if moment in result.summary:
            tiles.append(sheet.tile(picture, _caption(result, moment), tile_height))
    (folder / "summary.jpg").write_bytes(jpeg(sheet.sheet(tiles), 88))


def _caption(result: Result, moment: Moment) -> str:
    where = f"#{moment.frame + 1}" if moment.photo else clock(moment.time)
    is_happiest = moment == result.apex and result.report.expression == SMILE and moment.group >= 1
    return f"{where}    {moment.group:.1f} / {TOP_GRADE}{'    happiest' if is_happiest else ''}"


def ticks(end: float, album: bool) -> dict[float, str]:
    """Choose round times, or round numbers of photos, with their labels."""
    steps = COUNT_STEPS if album else TIME_STEPS
    longest = steps[-1] * math.ceil(end / steps[-1] / MOST_TICKS)
    step = next((step for step in steps if end / step <= MOST_TICKS), longest)
    if album:
        numbers = {1, *range(int(step), int(end) + 2, int(step))}
        return {number - 1: f"#{number}" for number in sorted(numbers)}
    times = step * np.arange(int(end / step + 1e-6) + 1)
    return {time: clock(time).removesuffix(".0" if step >= 1 else "") for time in times.tolist()}


def draw_timeline(result: Result) -> Image:
    """The group score with its 90% band, the cuts, the summary frames and the apex."""
    frames, album = result.tables["frames"], result.report.kind == "album"
    image = np.full((400, 1200, 3), 255, np.uint8)
    left, right, top, bottom = 140, 1160, 40, 350
    end = max(float(frames["time"][-1]), 1e-3)

    def place(time: Floats | float, score: Floats | float) -> Floats:
        x = left + np.divide(time, end) * (right - left)
        y = bottom - np.clip(score, 0, TOP_GRADE) / TOP_GRADE * (bottom - top)
        return np.stack(np.broadcast_arrays(x, y), axis=-1)

    def fixed(points: Floats) -> Floats:  # OpenCV draws between pixels in sixteenths
        return np.asarray(np.rint(16 * points), np.int32)

    labels: list[sheet.Label] = []
    for grade, stage in enumerate(scale_names(result.report.expression)):
        y = round(place(0, grade)[1])
        cv2.line(image, (left, y), (right, y), GRID)
        labels.append(((left - 12, y), f"{stage}  {grade}", "rm"))
    for time, label in ticks(end, album).items():
        x = round(place(time, 0)[0])
        cv2.line(image, (x, bottom), (x, bottom + 6), sheet.INK)
        labels.append(((x, bottom + 22), label, "mm"))
    cuts = frames["time"][1:][np.diff(frames["shot"]) > 0]
    for x in place(cuts, 0)[:, 0].astype(int) if len(cuts) < 200 and not album else ():
        cv2.line(image, (x, top), (x, bottom), GRID)

    for time, low, score, high in _stretches(frames, right - left):
        outline = np.concatenate([place(time, high), place(time, low)[::-1]])
        cv2.fillPoly(image, [fixed(outline)], BAND, cv2.LINE_AA, 4)
        cv2.polylines(
            image, [fixed(place(time, score)).repeat(2, 0)], False, LINE, 2, cv2.LINE_AA, 4
        )
    for moment in result.summary:
        cv2.circle(
            image, fixed(place(moment.time, moment.group)).tolist(), 64, LINE, -1, cv2.LINE_AA, 4
        )
    if apex := result.apex:
        x, y = peak = place(apex.time, apex.group)
        cv2.circle(image, fixed(peak).tolist(), 112, PEAK, -1, cv2.LINE_AA, 4)
        labels.append(
            ((min(max(x, left + 40), right - 10), y - 22), f"apex {apex.group:.1f}", "mm")
        )
    else:
        labels.append((((left + right) / 2, (top + bottom) / 2), "No face was scored", "mm"))
    return sheet.lettered(image, labels)


def _stretches(frames: Table, most: int) -> Iterator[Floats]:
    """Time, band bottom, score and band top for each unbroken stretch, in at most `most` points."""
    time, score, reach = frames["time"], frames["group"], Z90 * frames["group_std"]
    curves = np.stack([time, score - reach, score, score + reach])
    starts = np.arange(0, len(time), -(-len(time) // most))
    known = np.add.reduceat(~np.isnan(score), starts)
    points = np.add.reduceat(np.where(np.isnan(score), 0, curves), starts, 1) / np.maximum(known, 1)
    for stretch in unbroken(known > 0):
        yield points[:, stretch]
