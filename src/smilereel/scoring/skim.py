"""Choose the frames of a skim: about one a second, and then many wherever a moment is likely."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from smilereel.arrays import Bools, Floats, Ints
from smilereel.media.index import FrameIndex
from smilereel.moments.smoothing import unbroken

LONGEST_GAP = 2.1  # seconds; between keyframes further apart, other frames are looked at too
CLOSE_FPS = 7.5  # at 30 a second, a camera's P-frames are at least this frequent
LIKELY = 1.75  # a sample within a deviation of this could be the flank of a laugh
DIP = 0.5  # a fall of this much may part two smiles
DIP_SAMPLES = 5  # how far from a dip its peaks may be

type Span = tuple[int, int]  # the first and last of some samples


def first_look(index: FrameIndex) -> Ints:
    """Choose a keyframe a second. Where they are rare, other frames fill the gaps."""
    samples = index.sampled(1)
    keyframes = np.intersect1d(samples, index.keyframes)
    edges = np.r_[-np.inf, index.times[keyframes], np.inf]
    gaps = np.diff(edges)[np.searchsorted(keyframes, samples)]
    last = len(index.times) - 1
    return np.union1d(np.r_[0, keyframes, last], samples[gaps > LONGEST_GAP])


def likely_spans(group: Floats, std: Floats, shots: Ints) -> list[Span]:
    """Choose the gaps to read: beside a smile's peak, where it may part, and where it is cut."""
    if len(group) < 2 or np.isnan(group).all():
        return []
    grade = np.nan_to_num(group, nan=-1)
    is_likely = grade + np.nan_to_num(std) >= LIKELY
    peaks = is_likely & _is_peak(grade)
    peaks[grade.argmax()] = True  # a video without a smile still has an apex

    beside_peak = peaks[:-1] | peaks[1:]
    in_dip = _depths(grade, is_likely) >= DIP
    at_cut = (is_likely[:-1] | is_likely[1:]) & (np.diff(shots) > 0)
    read = np.pad(beside_peak | (in_dip[:-1] & in_dip[1:]) | at_cut, 1)
    edges = np.flatnonzero(np.diff(read))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def _is_peak(grade: Floats) -> Bools:
    """Whether a sample is the best within two each way, leaving out any beyond a dip."""
    far_before, before, _, after, far_after = sliding_window_view(np.pad(grade, 2), len(grade))
    is_peak = np.ones(len(grade), bool)
    for near, far in ((before, far_before), (after, far_after)):
        is_peak &= (grade >= near) & ((grade >= far) | (grade - near >= DIP))
    return is_peak


def _depths(grade: Floats, is_likely: Bools) -> Floats:
    """How far each sample of a smile lies below the nearby peaks on both sides of it."""
    depths = np.zeros(len(grade))
    for rows in unbroken(is_likely):
        near = sliding_window_view(np.pad(grade[rows], DIP_SAMPLES), DIP_SAMPLES + 1).max(1)
        depths[rows] = np.minimum(near[:-DIP_SAMPLES], near[DIP_SAMPLES:]) - grade[rows]
    return depths


def close_look(dense: Ints, first: int, last: int) -> Ints:
    """Choose the frames to read between two samples, with both of those."""
    inside = dense[np.searchsorted(dense, first) : np.searchsorted(dense, last)]
    return np.union1d(inside, [first, last])


def only_skimmed(samples: int, spans: list[Span]) -> list[Span]:
    """Give what lies before, between and after the spans, though it be a single sample."""
    edges = [0, *(edge for span in spans for edge in span), samples - 1]
    return list(pairwise(edges))[::2]
