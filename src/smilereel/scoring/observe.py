"""Find and align the faces in each frame of a video, or each photo of an album."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice, repeat, takewhile
from pathlib import Path
from typing import NamedTuple

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.faces.landmarks import Landmarker
from smilereel.faces.still import PHOTO_SIDE, find_faces
from smilereel.faces.tracker import Tracker
from smilereel.media.frame import Frame
from smilereel.media.photo import Photo
from smilereel.media.shots import CutDetector
from smilereel.media.video import Video
from smilereel.moments.likeness import sketch
from smilereel.scoring.measure import Observation
from smilereel.storage import files
from smilereel.threads import mapped


class Glance(NamedTuple):
    """What can be learnt of a frame without knowing the tracks."""

    frame: Frame
    shot: int
    found: Detections | None


def observe_video(
    video: Video, detector: Detector, landmarker: Landmarker, settings: ScoreSettings
) -> Generator[Observation, None, None]:
    """Decoding and detection run a little ahead on another thread, while this one tracks."""
    glances = _glance(video, detector, settings)
    at_once = min(max(4_000_000 // max(video.stream.width * video.stream.height, 1), 1), 8)
    tracker, current_shot = Tracker(landmarker), 0
    with closing(mapped(lambda n: list(islice(glances, n)), repeat(at_once), 1, 3)) as chunks:
        for chunk in takewhile(len, chunks):
            for frame, shot, found in chunk:
                if shot != current_shot:
                    tracker.end_shot()
                    current_shot = shot
                faces = tracker.update(frame.grey, frame.time, found)
                yield Observation.of(frame, faces, frame.index, frame.time, shot)


def _glance(video: Video, detector: Detector, settings: ScoreSettings) -> Iterator[Glance]:
    """Once a second, and at cuts, the detector looks for any face. In between it looks only for
    faces as large as those it last found, which is several times quicker."""
    cuts, shot = CutDetector(), 0
    last_sample = last_look = last_search = smallest = None
    for frame in video.frames():
        shot += cuts.is_cut(frame.grey)
        time = frame.time + 1e-3  # so that rounding cannot put a frame in the interval before
        sample = int(time * settings.fps) if settings.fps else frame.index
        if sample == last_sample:
            continue
        look, search, found = (
            (shot, int(time * settings.detections_per_second)),
            (shot, int(time)),
            None,
        )
        if look != last_look:
            found = detector(frame, smallest if search == last_search else None)
            smallest = float(boxes.sizes(found.boxes).min()) if len(found) else None
            last_search = search
        yield Glance(frame, shot, found)
        last_sample, last_look = sample, look


def observe_album(
    photos: Sequence[Path | bytes],
    detector: Detector,
    landmarker: Landmarker,
    unreadable: Callable[[MediaError], None],
) -> Generator[Observation, None, None]:
    """Each photo is a shot of its own, one second after the last."""

    def observe(index: int) -> Observation | MediaError:
        try:
            if isinstance(source := photos[index], Path):
                photo = Photo.read(source, PHOTO_SIDE)
            else:
                photo = Photo.decode(source, f"image {index + 1}", PHOTO_SIDE)
        except MediaError as error:
            return error
        faces = find_faces(photo, detector, landmarker)
        seen = Observation.of(photo, faces, index, float(index), index, photo.zoom)
        digest = files.sha256(source) if isinstance(source, Path) else ""
        return replace(
            seen, notes={"sha256": digest, "sketch": sketch(photo.grey, seen.chips.pixels)}
        )

    threads, next_id = min(os.cpu_count() or 1, 8), 0
    with closing(mapped(observe, range(len(photos)), threads, 8 * threads)) as outcomes:
        for seen in outcomes:
            if isinstance(seen, MediaError):
                unreadable(seen)
            else:
                yield replace(seen, faces=replace(seen.faces, ids=seen.faces.ids + next_id))
                next_id += len(seen.faces)
