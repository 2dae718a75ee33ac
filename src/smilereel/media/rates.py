"""Frame rates: the one that a video really has, and the nearest that editors know."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

NTSC = Fraction(1000, 1001)
STANDARD = tuple(
    Fraction(rate) for rate in (24, 25, 30, 50, 60, 24 * NTSC, 30 * NTSC, 60 * NTSC, 48, 48 * NTSC)
)
NEAR = 0.04  # how far a rate measured from uneven frames may be from the one intended


def measured_rate(times: Sequence[float], declared: Fraction) -> Fraction:
    """Find the usual rate of frames at these times. Stalls do not count."""
    steps = np.diff(np.unique(times))
    if len(steps) < 5:
        return declared
    rate = 1 / float(steps[steps < 1.9 * np.median(steps)].mean())
    whole = [standard for standard in STANDARD if standard.denominator == 1]
    for known in (declared, min(whole, key=lambda standard: abs(standard - rate))):
        if abs(known / rate - 1) < NEAR:
            return known
    return Fraction(round(rate)) if rate >= 1 else Fraction(rate).limit_denominator(100)


def standard_rate(rate: Fraction) -> Fraction:
    """Choose a rate for an edit: 120 gives 60 and 15 gives 30, so that frames fall evenly."""
    for factor in map(Fraction, ("1", "2", "3", "4", "5", "1/2", "1/3", "1/4")):
        for standard in STANDARD:
            if abs(rate * factor / standard - 1) < 4e-4:
                return standard
    return min(STANDARD, key=lambda standard: abs(standard - rate))
