"""Choose the frames of a skim: about one a second, and then many wherever a moment is likely."""

from itertools import pairwise

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.media.index import FrameIndex
from smilereel.models.grader import Z90
from smilereel.moments.smoothing import rolling

LONGEST_GAP = 2.1  # seconds; between keyframes further apart, other frames are looked at too
CLOSE_FPS = 10
LIKELY = 1.25  # a sample that may reach this could be the flank of a laugh
NEIGHBOURS = 2  # in a held smile, only the best of this many samples each way is read around
DIP = 0.5  # but a fall of this much parts two smiles

Span = tuple[int, int]  # the first and last of some samples


def first_look(index: FrameIndex) -> Ints:
    """Choose a keyframe a second. Where they are rare, other frames fill the gaps."""
    samples = index.sampled(1)
    keyframes = np.intersect1d(samples, index.keyframes)
    edges = np.r_[-np.inf, index.times[keyframes], np.inf]
    gaps = np.diff(edges)[np.searchsorted(keyframes, samples)]
    last = len(index.times) - 1
    return np.union1d(np.r_[0, keyframes, last], samples[gaps > LONGEST_GAP])


def likely_spans(group: Floats, std: Floats) -> list[Span]:
    """Find the peaks among the samples that may be smiles, each with the samples either side."""
    if len(group) < 2 or np.isnan(group).all():
        return []
    grade = np.nan_to_num(group, nan=-1)
    hope = grade + Z90 * np.nan_to_num(std)
    padded = np.pad(grade, 1, constant_values=-1)
    before, after = padded[:-2], padded[2:]
    highest = grade >= rolling(grade, NEIGHBOURS, np.max)
    parted = (grade >= np.maximum(before, after)) & (grade - np.maximum(before, after) >= DIP)
    peaks = (hope >= LIKELY) & (highest | parted)
    peaks[grade.argmax()] = True  # a video without a smile still has an apex

    read = np.pad(peaks[:-1] | peaks[1:], 1)  # the gaps between samples
    edges = np.flatnonzero(np.diff(read))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def close_look(dense: Ints, first: int, last: int) -> Ints:
    """Choose the frames to read between two samples, with both of those."""
    inside = dense[np.searchsorted(dense, first) : np.searchsorted(dense, last)]
    return np.union1d(inside, [first, last])


def only_skimmed(samples: int, spans: list[Span]) -> list[Span]:
    """Give what lies before, between and after the spans, though it be a single sample."""
    edges = [0, *(edge for span in spans for edge in span), samples - 1]
    return list(pairwise(edges))[::2]
