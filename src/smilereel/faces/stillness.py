"""Tell whether a face's crop has changed, which is far less work than reading it again."""

import cv2
import numpy as np

from smilereel.arrays import Image

# A blink changes few pixels, so the eyes are held to a stricter limit than the whole face.
FEATURES, EYES = np.s_[8:56, 8:56], np.s_[8:20, 10:54]
PATCHES = (6, 6)
MOST_CHANGE = 0.4  # of any patch of the features, as a share of the crop's contrast
MOST_EYE_CHANGE = 0.17  # on average, as a share of the eyes' own contrast
LEAST_CONTRAST = 2  # grey levels


def is_unchanged(before: Image, after: Image) -> bool:
    change = cv2.absdiff(before, after)
    if cv2.mean(change[EYES])[0] > MOST_EYE_CHANGE * _contrast(before[EYES]):
        return False
    by_patch = cv2.resize(change[FEATURES], PATCHES, interpolation=cv2.INTER_AREA)
    return bool(cv2.norm(by_patch, cv2.NORM_INF) < MOST_CHANGE * _contrast(before))


def _contrast(pixels: Image) -> float:
    return float(cv2.meanStdDev(pixels)[1].item() + LEAST_CONTRAST)
