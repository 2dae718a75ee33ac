"""Tell a person from a portrait on the wall, which never moves as a face does.

However the camera moves, two views of a flat picture differ only by a warp. A living face also
blinks, speaks and turns, and that is left over when the warp is undone.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from smilereel.arrays import Bools, Floats, Image, Ints
from smilereel.faces.found import Faces
from smilereel.geometry import CHIP, Similarity

LOOK_SECONDS = 0.075  # between comparisons, so that two fall within a blink
REFERENCE_SECONDS = 2.0  # how long one view is compared with, as the light and the angle drift
MOVEMENT = 0.35  # the least `deformation` that noise and compression do not explain
PROOF = 2  # comparisons that must show movement
SPARSE_SECONDS = 0.45  # with frames this far apart, there are too few comparisons to ask for two
WATCHED_SECONDS = 2.0  # anyone can keep still for less than this
GLIMPSE_SECONDS = 0.25  # the most that one frame counts towards that
INNER = np.s_[6:54, 12:52]  # eyes to mouth, with no background


@dataclass
class Watch:
    reference: Floats
    placement: Similarity  # of the reference
    since: float
    looked: float
    movements: int = 0


class Liveness:
    """Watches each track until it has moved, which most people do within a second."""

    def __init__(self) -> None:
        self._watches: dict[int, Watch] = {}
        self._moved: set[int] = set()

    def update(self, time: float, faces: Faces, grey: Image) -> Bools:
        """Say which of a frame's faces have moved by now."""
        tracks = faces.ids.tolist()
        if not self._moved.issuperset(tracks):
            for row in np.flatnonzero(faces.legible):  # a passer-by changes a portrait too
                if tracks[row] not in self._moved:
                    self._look(tracks[row], time, grey, faces.shapes[row])
        return np.array([track in self._moved for track in tracks], bool)

    def _look(self, track: int, time: float, grey: Image, shape: Floats) -> None:
        watch = self._watches.get(track)
        if watch and time - watch.looked < LOOK_SECONDS:
            return
        placement = CHIP.onto(shape)
        view = _detail(CHIP.cut(grey, placement))
        if watch is None:
            recent = time - 2 * REFERENCE_SECONDS
            self._watches = {key: old for key, old in self._watches.items() if old.looked > recent}
            self._watches[track] = Watch(view, placement, time, time)
            return
        # The fit can wander over a portrait, so the place where it was must have changed too.
        if deformation(watch.reference, view) > MOVEMENT and (
            deformation(watch.reference, _detail(CHIP.cut(grey, watch.placement))) > MOVEMENT
        ):
            watch.movements += PROOF if time - watch.looked > SPARSE_SECONDS else 1
        watch.looked = time
        if watch.movements >= PROOF:
            self._moved.add(track)
        elif time - watch.since > REFERENCE_SECONDS:
            self._watches[track] = Watch(view, placement, time, time, watch.movements)


def deformation(first: Floats, second: Floats) -> float:
    """Warp one view onto the other, and give the worst patch's difference over their contrast."""
    inner = np.ascontiguousarray(first[INNER])
    warp = np.array([[1, 0, INNER[1].start], [0, 1, INNER[0].start]], np.float32)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
    try:
        _, warp = cv2.findTransformECC(inner, second, warp, cv2.MOTION_AFFINE, until, None, 1)
    except cv2.error:  # no warp relates them
        return np.inf
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    warped = cv2.warpAffine(second, warp, inner.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
    difference = inner / (inner.std() + 1e-6) - warped / (warped.std() + 1e-6)
    return float(np.sqrt(cv2.blur(difference**2, (9, 9)).max()))


def _detail(crop: Image) -> Floats:
    """Keep the scales of eyes and lips, and drop both the noise and the lighting."""
    levels = crop.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(levels, (0, 0), 1.2) - cv2.GaussianBlur(levels, (0, 0), 4))


def pictures(tracks: Ints, times: Floats, moved: Bools, clear: Bools) -> Bools:
    """Mark the tracks that never moved while `clear` to see. A slide show, all still, has none."""
    if not moved.any():
        return np.zeros(len(tracks), bool)
    _, track = np.unique(tracks, return_inverse=True)
    rows = np.flatnonzero(clear)
    rows = rows[np.argsort(track[rows], kind="stable")]
    glimpses = np.minimum(np.diff(times[rows]), GLIMPSE_SECONDS) * (np.diff(track[rows]) == 0)
    watched = np.bincount(track[rows[1:]], glimpses, track.max() + 1)
    still = np.bincount(track, moved) == 0
    return np.asarray((still & (watched >= WATCHED_SECONDS))[track])
