"""How well each frame shows its people, from 0 to 1, whatever their expressions."""

from typing import NamedTuple

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.faces import boxes
from smilereel.moments.presence import GroupScores, Sightings
from smilereel.moments.smoothing import distance_to_nearest, rolling, runs

BLURRED = 0.04  # the sharpness at which a photo's face counts as half blurred
SMEAR_SECONDS = 0.4  # a face is seldom sharp this soon after it is found, or before it is lost
SMEARING_SPEED = 4  # face sizes a second, which a usual shutter smears over a twelfth of the face
BLINK_SECONDS = 0.5  # eyes are half shut just before and after a blink
CLEAR_CONTRAST = 20  # grey levels; a face with less is lost in the dark or in glare
CLEAR_SIZE = 30  # pixels between the eyes


class Looks(NamedTuple):
    """A value for each frame."""

    blur: Floats
    blink: Floats
    overall: Floats


def looks_of(group: GroupScores, faces: Sightings, times: Floats | None) -> Looks:
    """Rate a video's frames, or with no `times` an album's photos, each by itself."""
    faces = faces[faces.scored]
    blurs, blinks = _blur(faces, times), _blink(faces, times)
    each = (1 - 0.6 * blurs) * (1 - 0.8 * blinks) * faces.clarity
    each *= 1 - 0.2 * faces.eyes_shut  # among open eyes, the more surely open
    each *= np.sqrt(np.minimum(faces.size / CLEAR_SIZE, 1))
    blur, blink, shown = (per_frame(faces, of, len(group.score)) for of in (blurs, blinks, each))
    return Looks(blur, blink, group.heard * shown)


def clarity(contrast: Floats, hidden: Floats) -> Floats:
    """Rate faces by their light, and by how little is in the way."""
    return np.asarray(np.minimum(contrast / CLEAR_CONTRAST, 1) * (1 - hidden))


def steadiness(tracks: Ints, times: Floats, outlines: Floats) -> Floats:
    """From 1 to 0 as a face moves faster. In a small face, noise hides the smear from sharpness."""
    speeds = np.zeros(len(tracks))
    for rows in runs(tracks):
        if len(rows) > 1:
            velocities = np.gradient(boxes.centres(outlines[rows]), times[rows], axis=0)
            speeds[rows] = np.linalg.norm(velocities, axis=1) / boxes.sizes(outlines[rows])
    return 1 / (1 + (speeds / SMEARING_SPEED) ** 2)


def _blur(faces: Sightings, times: Floats | None) -> Floats:
    """From 0 to 1. In a video, a face is judged against the rest of its track."""
    if times is None:
        return np.asarray(1 / (1 + (faces.sharpness / BLURRED) ** 2))
    blurs = np.zeros(len(faces))
    for rows in runs(faces.track):
        usual = max(float(np.quantile(faces.sharpness[rows], 0.6)), 1e-6)
        blurs[rows] = np.clip((0.9 - faces.sharpness[rows] / usual) / 0.5, 0, 1)
        smear = 1 - _seconds_from_loss(faces.frame[rows], times) / SMEAR_SECONDS
        blurs[rows] = np.maximum(blurs[rows], smear)
    return blurs


def _seconds_from_loss(frames: Ints, times: Floats) -> Floats:
    """For each frame of a track, the time to the nearest frame that does not have it."""
    without = np.setdiff1d(np.r_[frames - 1, frames + 1].clip(0, len(times) - 1), frames)
    return distance_to_nearest(times[frames], np.r_[-np.inf, times[without]])


def _blink(faces: Sightings, times: Floats | None) -> Floats:
    """From 0 to 1. Laughter narrows eyes a little, which does not count."""
    shut = np.clip((faces.eyes_shut.astype(float) - 0.2) / 0.5, 0, 1)
    if times is not None:
        for rows in runs(faces.track):
            nearby = rolling(shut[rows], times[faces.frame[rows]], BLINK_SECONDS, np.max)
            shut[rows] = np.maximum(shut[rows], 0.9 * nearby)
    return np.asarray(shut)


def per_frame(faces: Sightings, values: Floats, n_frames: int) -> Floats:
    """The mean of each frame's faces, weighted by their size."""
    total = np.bincount(faces.frame, faces.size, n_frames)
    return np.asarray(np.bincount(faces.frame, values * faces.size, n_frames) / (total + 1e-9))
