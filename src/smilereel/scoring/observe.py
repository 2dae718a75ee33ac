"""Find and align the faces in each frame of a video, or each photo of an album."""

import math
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice, repeat, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smilereel.arrays import Bools, Image
from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.faces.fitters import Fitter
from smilereel.faces.found import Faces, Landmarks
from smilereel.faces.liveness import Liveness
from smilereel.faces.still import PHOTO_SIDE, find_faces
from smilereel.faces.tracker import Tracker
from smilereel.features.chips import Chips
from smilereel.media.frame import Frame
from smilereel.media.index import intervals
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, Size, within
from smilereel.media.shots import ShotFrame
from smilereel.moments import palette
from smilereel.moments.likeness import sketch
from smilereel.threads import mapped


@dataclass(frozen=True)
class Observation:
    """What is kept of a frame once its pixels are let go."""

    frame: int
    time: float
    shot: int
    size: Size
    faces: Faces
    landmarks: Landmarks
    chips: Chips
    moved: Bools  # which faces have shown that they are not pictures
    zoom: float = 1  # the source's pixels for each one here
    sketch: str = ""  # of a photo, to tell its near copies by
    palette: str = ""  # of a photo, or of a frame a second


class Glance(NamedTuple):
    """What can be learnt of a frame without knowing the tracks."""

    frame: Frame
    shot: int
    is_flash: bool = False
    found: Detections | None = None
    colours: Image | None = None


def observe_video(
    frames: Iterator[ShotFrame],
    sample_of: Callable[[Frame], int],
    detector: Detector,
    fitter: Fitter,
    settings: ScoreSettings,
) -> Generator[Observation, None, None]:
    """Track the faces in the first frame of each sample.

    Decoding and detection run a little ahead, on another thread.
    """
    glances = _glance(frames, sample_of, detector, settings)
    tracker = Tracker(fitter)
    liveness = Liveness()
    current_shot = 0
    with closing(mapped(_some, repeat(glances), 1, 3)) as chunks:
        for chunk in takewhile(len, chunks):
            for frame, shot, is_flash, found, colours in chunk:
                if shot != current_shot:
                    tracker.end_shot()
                    current_shot = shot
                faces = fitter.none() if is_flash else tracker.update(frame.grey, frame.time, found)
                landmarks = fitter.landmarks(frame.grey, faces)
                chips = Chips.of(frame.grey, faces, landmarks)
                moved = liveness.update(frame.time, faces, chips.crops)
                yield Observation(
                    frame.index,
                    frame.time,
                    shot,
                    frame.size,
                    faces,
                    landmarks,
                    chips,
                    moved,
                    palette=_palette(colours, frame, faces),
                )


def _some(glances: Iterator[Glance]) -> list[Glance]:
    """Take enough frames to be worth handing to another thread, and few enough to hold."""
    some = list(islice(glances, 1))
    pixels = math.prod(some[0].frame.size) if some else 1
    return [*some, *islice(glances, min(max(4_000_000 // pixels, 1), 8) - 1)]


def _glance(
    frames: Iterator[ShotFrame],
    sample_of: Callable[[Frame], int],
    detector: Detector,
    settings: ScoreSettings,
) -> Iterator[Glance]:
    """Pick the frames to be scored, and run the detector on some of them.

    Once a second, and at cuts, it looks for any face. In between it looks only for faces as large
    as those it last found, which is several times quicker. A skim does both less often.
    """
    searches_per_second = 1 / 5 if settings.skim else 1
    looks_per_second = settings.detections_per_second / (3 if settings.skim else 1)
    last_sample = last_look = last_search = None
    smallest = math.inf
    for frame, shot, is_flash in frames:
        if is_flash:
            yield Glance(frame, shot, is_flash)
            continue
        sample = sample_of(frame)
        if sample == last_sample:
            continue
        look = (shot, int(intervals(frame.time, looks_per_second)))
        search = (shot, int(intervals(frame.time, searches_per_second)))
        found = None
        colours = _colours(frame) if search != last_search else None
        if look != last_look:
            found = detector(frame, smallest if search == last_search else None)
            if len(found):
                smallest = float(boxes.sizes(found.boxes).min())
            last_search = search
        yield Glance(frame, shot, is_flash, found, colours)
        last_sample = sample
        last_look = look


def _colours(picture: Picture) -> Image:
    return picture.colour(within(picture.size, palette.SIDE))


def _palette(colours: Image | None, picture: Picture, faces: Faces) -> str:
    if colours is None:
        return ""
    return palette.palette(colours, faces.boxes[faces.fitted] * len(colours) / picture.size[1])


def observe_album(
    photos: Sequence[Path | bytes | Photo],
    detector: Detector,
    fitter: Fitter,
    unreadable: Callable[[MediaError], None],
    threads: int | None = None,
) -> Generator[Observation, None, None]:
    """Find each photo's faces. A photo is a shot of its own, one second after the last."""

    def observe(index: int) -> Observation | MediaError:
        try:
            photo = _decoded(photos[index], f"image {index + 1}")
        except MediaError as error:
            return error
        faces = find_faces(photo, detector, fitter)
        landmarks = fitter.landmarks(photo.grey, faces)
        chips = Chips.of(photo.grey, faces, landmarks)
        return Observation(
            frame=index,
            time=float(index),
            shot=index,
            size=photo.size,
            faces=faces,
            landmarks=landmarks,
            chips=chips,
            moved=np.zeros(len(faces), bool),
            zoom=photo.zoom,
            sketch=sketch(photo.grey, chips.crops[faces.fitted]),
            palette=_palette(_colours(photo), photo, faces),
        )

    threads = threads or min(os.cpu_count() or 1, 8)
    next_id = 0
    with closing(mapped(observe, range(len(photos)), threads, 8 * threads)) as outcomes:
        for seen in outcomes:
            if isinstance(seen, MediaError):
                unreadable(seen)
            else:
                yield replace(seen, faces=replace(seen.faces, ids=seen.faces.ids + next_id))
                next_id += len(seen.faces)


def _decoded(photo: Path | bytes | Photo, name: str) -> Photo:
    if isinstance(photo, Path):
        return Photo.read(photo, PHOTO_SIDE)
    return Photo.decode(photo, name, PHOTO_SIDE) if isinstance(photo, bytes) else photo
