"""The pictures of a result: the happiest frame, the summary strip and the curve."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from smilereel.arrays import Floats, Image
from smilereel.expressions import TOP_GRADE, scale_names
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, jpeg, scaled
from smilereel.media.video import Video
from smilereel.models.grader import Z90
from smilereel.results.result import Moment, Result
from smilereel.results.table import Table
from smilereel.wording import clock

Label = tuple[tuple[float, float], str, str]  # where, what, and how it is anchored

# Blue, green, red.
INK, GRID, LINE, BAND, PEAK = (
    (70, 60, 55),
    (232, 229, 226),
    (20, 110, 225),
    (190, 222, 253),
    (90, 60, 30),
)
TILE_HEIGHT, CAPTION_HEIGHT, GAP, TILES_ACROSS = 240, 34, 6, 8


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
    tiles = []
    for moment, picture in pictures_at(result, list({result.apex, *result.summary})):
        if moment == result.apex:
            (folder / "apex.jpg").write_bytes(jpeg(picture.colour()))
        if moment in result.summary:
            tiles.append(_tile(picture, moment))
    (folder / "summary.jpg").write_bytes(jpeg(_strip(tiles)))


def _tile(picture: Picture, moment: Moment) -> Image:
    width, height = picture.size
    image = picture.colour(scaled(picture.size, min(TILE_HEIGHT / height, 3 * TILE_HEIGHT / width)))
    below = TILE_HEIGHT + CAPTION_HEIGHT - len(image)
    image = cv2.copyMakeBorder(image, 0, below, 0, GAP, cv2.BORDER_CONSTANT, value=(255,) * 3)
    where = f"#{moment.frame + 1}" if moment.photo else clock(moment.time)
    middle = (image.shape[1] - GAP) / 2, TILE_HEIGHT + CAPTION_HEIGHT / 2
    return _lettered(image, [(middle, f"{where}    {moment.group:.1f} / {TOP_GRADE}", "mm")])


def _strip(tiles: list[Image]) -> Image:
    rows = [np.hstack(tiles[i : i + TILES_ACROSS]) for i in range(0, len(tiles), TILES_ACROSS)]
    width = max(row.shape[1] for row in rows)
    padded = [
        np.pad(r, ((0, 0), (0, width - r.shape[1]), (0, 0)), constant_values=255) for r in rows
    ]
    return np.vstack(padded)[:, :-GAP]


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

    labels: list[Label] = []
    for grade, stage in enumerate(scale_names(result.report.expression)):
        y = round(place(0, grade)[1])
        cv2.line(image, (left, y), (right, y), GRID)
        labels.append(((left - 12, y), f"{stage}  {grade}", "rm"))
    for time in np.unique(np.linspace(0, end, 7).round(0 if album else 3)):
        label = f"#{time + 1:.0f}" if album else clock(time)
        labels.append(((place(time, 0)[0], bottom + 22), label, "mm"))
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
    return _lettered(image, labels)


def _stretches(frames: Table, most: int) -> Iterator[Floats]:
    """Time, band bottom, score and band top for each unbroken stretch, in at most `most` points."""
    time, score, reach = frames["time"], frames["group"], Z90 * frames["group_std"]
    curves = np.stack([time, score - reach, score, score + reach])
    starts = np.arange(0, len(time), -(-len(time) // most))
    known = np.add.reduceat(~np.isnan(score), starts)
    points = np.add.reduceat(np.where(np.isnan(score), 0, curves), starts, 1) / np.maximum(known, 1)
    for stretch in np.split(np.arange(len(known)), np.flatnonzero(np.diff(known > 0)) + 1):
        if known[stretch[0]]:
            yield points[:, stretch]


def _lettered(image: Image, labels: Sequence[Label]) -> Image:
    canvas = PIL.Image.fromarray(image)
    for position, text, anchor in labels:
        ImageDraw.Draw(canvas).text(position, text, INK, _font(), anchor)
    return np.asarray(canvas)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(16)
