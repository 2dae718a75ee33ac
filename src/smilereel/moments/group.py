"""The Multiple Actor Expression Model (paper 1, section 2.3), for all frames at once.

Arrays have a row per face, and `frame` numbers each face's frame from 0 to `n_frames`.
"""

import numpy as np

from smilereel.arrays import Floats, Ints


def face_weights(
    frame: Ints, sizes: Floats, distances: Floats, alpha: float, beta: float
) -> Floats:
    """omega = theta (1 - alpha d / max d), rescaled to mean 1 in its frame, over 2^(beta - 1).

    theta is a face's size over the frame's mean size (Eq. 7); d is its distance from the centre.
    """
    farthest = np.zeros(frame.max(initial=0) + 1)
    np.maximum.at(farthest, frame, distances)
    off_centre = distances / np.maximum(farthest[frame], 1e-9)
    weights = sizes * (1 - alpha * off_centre)  # the rescaling also divides by the mean size
    return np.asarray(weights / maem(frame, weights, len(farthest))[frame] / 2 ** (beta - 1))


def maem(frame: Ints, grades: Floats, n_frames: int) -> Floats:
    """sum(I) / m, Eq. 6. NaN for a frame with no face."""
    faces = np.bincount(frame, minlength=n_frames)
    return np.asarray(np.bincount(frame, grades, n_frames) / np.where(faces, faces, np.nan))


def maem_w(frame: Ints, grades: Floats, weights: Floats, n_frames: int) -> Floats:
    """sum(I omega) / m, Eq. 8."""
    return maem(frame, grades * weights, n_frames)


def maem_w_std(frame: Ints, stds: Floats, weights: Floats, n_frames: int) -> Floats:
    """The standard deviation of Eq. 8, taking different faces' errors as independent."""
    faces = np.maximum(np.bincount(frame, minlength=n_frames), 1)
    return np.asarray(np.sqrt(maem(frame, (stds * weights) ** 2, n_frames) / faces))
