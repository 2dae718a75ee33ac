"""Tell whether a face's crop has changed, which is far less work than reading it again."""

import cv2

from smilereel.arrays import Image

FEATURES = (slice(8, 56), slice(8, 56))  # brows to chin
PATCHES = (6, 6)  # each is about the size of an eye
MOST_CHANGE = 0.4  # of any patch, as a share of the crop's contrast
LEAST_CONTRAST = 2  # grey levels


def is_unchanged(before: Image, after: Image) -> bool:
    change = cv2.absdiff(before[FEATURES], after[FEATURES])
    by_patch = cv2.resize(change, PATCHES, interpolation=cv2.INTER_AREA)
    contrast = cv2.meanStdDev(before)[1].item() + LEAST_CONTRAST
    return bool(cv2.norm(by_patch, cv2.NORM_INF) < MOST_CHANGE * contrast)
