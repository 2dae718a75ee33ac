"""Notice where one shot ends and the next begins."""

from collections import deque
from statistics import median

import cv2
import numpy as np

from smilereel.arrays import Floats, Image

SMALLEST_CUT = 0.12
OVER_MOTION = 5  # times the recent change from frame to frame
SURE_CUT = 0.55


class CutDetector:
    """A cut is a sudden change of layout. Brightness is ignored, so a flash is not one."""

    def __init__(self) -> None:
        self._previous: Floats | None = None
        self._recent: deque[float] = deque(maxlen=5)

    def is_cut(self, grey: Image) -> bool:
        samples = cv2.resize(grey, (96, 72), interpolation=cv2.INTER_NEAREST)
        layout = cv2.resize(samples, (16, 12), interpolation=cv2.INTER_AREA).astype(np.float32)
        layout -= layout.mean()
        layout /= np.sqrt(np.vdot(layout, layout) + 4 * layout.size)
        previous, self._previous = self._previous, layout
        if previous is None:
            return False
        change = float(np.square(layout - previous).sum()) / 2  # 1 - correlation
        recent = self._recent or [0]
        sudden = change > max(SMALLEST_CUT, OVER_MOTION * max(recent))
        cut = sudden or change > SURE_CUT + median(recent)
        self._recent.append(change)
        return cut
