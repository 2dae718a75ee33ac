"""Part the shots that a transition joins, which is known only after they are measured."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smilereel.faces import unscored
from smilereel.media.transitions import Span
from smilereel.scoring.measure import Measurements


def parted_at(measured: Measurements, transitions: Sequence[Span]) -> Measurements:
    """Start a shot and new tracks in the middle of each, and score none of its double exposures."""
    if not transitions:
        return measured
    frames, faces = measured.frames, measured.faces
    starts, ends = np.transpose(transitions)
    is_within = np.searchsorted(starts, frames.time) > np.searchsorted(ends, frames.time)
    is_cut = (np.diff(frames.shot) > 0) & ~is_within[1:]
    is_middle = np.diff(np.searchsorted((starts + ends) / 2, frames.time)) > 0
    shots = np.r_[0, np.cumsum(is_cut | is_middle)].astype(np.int32)

    row = np.searchsorted(frames.number, faces.frame)
    _, tracks = np.unique(np.c_[shots[row], faces.track], axis=0, return_inverse=True)
    problems = faces.problem.copy()
    problems[is_within[row]] = unscored.TRANSITION
    return replace(
        measured,
        frames=replace(frames, shot=shots),
        faces=replace(faces, track=tracks.astype(np.int32), problem=problems),
    )
