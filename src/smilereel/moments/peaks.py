"""Find a curve's prominent peaks, as SciPy does, without the second that importing it takes."""

from collections.abc import Iterator

import numpy as np

from smilereel.arrays import Floats


def dip(height: float) -> float:
    """How far a curve must fall, on both sides, for a peak of this height to stand alone."""
    return min(max(0.4 * height, 0.5), 1.25)


def tops(curve: Floats, least: float) -> Iterator[tuple[int, int]]:
    """Give the first and last point of each peak's top: the part that is within its dip."""
    padded = np.pad(curve, 1)
    peaks = [0, *_peaks(padded, least), len(padded) - 1]
    for before, peak, after in zip(peaks, peaks[1:], peaks[2:], strict=False):
        below = before + np.flatnonzero(
            padded[peak] - padded[before : after + 1] >= dip(padded[peak])
        )
        split = np.searchsorted(below, peak)
        yield int(below[split - 1]), int(below[split]) - 2


def _peaks(curve: Floats, least: float) -> Iterator[int]:
    rising = np.diff(curve) > 0
    turns = np.r_[np.flatnonzero(rising[1:] != rising[:-1]) + 1, len(curve) - 1]
    peak, height, valley = 0, 0.0, 0.0
    for place, value in zip(turns.tolist(), curve[turns].tolist(), strict=True):
        if value > height:
            peak, height = place, value
        elif height >= least and height - max(value, valley) >= dip(height):
            yield peak
            peak, height, valley = place, value, value
        elif value < valley:
            peak, height, valley = place, value, value
