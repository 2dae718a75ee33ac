"""Find and align the faces in each frame of a video, or each photo of an album."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from smilereel.arrays import Bools, Image
from smilereel.errors import MediaError
from smilereel.faces.detections import Detector
from smilereel.faces.fitters import Fitter
from smilereel.faces.found import Faces, Landmarks
from smilereel.faces.liveness import Liveness
from smilereel.faces.still import PHOTO_SIDE, find_faces
from smilereel.faces.tracker import Tracker
from smilereel.features.chips import Chips
from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, Size
from smilereel.moments import palette
from smilereel.moments.likeness import sketch
from smilereel.scoring.glance import Glance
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


def observe_video(
    glances: Iterable[Glance], fitter: Fitter, may_rest: bool
) -> Generator[Observation]:
    """Track the faces from frame to frame."""
    tracker = Tracker(fitter, may_rest)
    liveness = Liveness()
    current_shot = 0
    for frame, shot, is_flash, found, colours in glances:
        if shot != current_shot:
            tracker.end_shot()
            current_shot = shot
        faces = fitter.none() if is_flash else tracker.update(frame.grey, frame.time, found)
        landmarks = fitter.landmarks(frame.grey, faces)
        chips = Chips.of(frame.grey, faces, landmarks)
        yield Observation(
            frame.index,
            frame.time,
            shot,
            frame.size,
            faces,
            landmarks,
            chips,
            liveness.update(frame.time, faces, frame.grey),
            palette=_palette(colours, frame, faces),
        )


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
) -> Generator[Observation]:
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
            palette=_palette(palette.small_picture(photo), photo, faces),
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
