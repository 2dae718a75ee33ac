"""Run the detector on as few frames of a video, and as briefly, as will find every face.

A search finds faces of any size. A look finds only those as large as were last found, which is
several times quicker.
"""

import math
from collections import deque

from smilereel.config.score import ScoreSettings
from smilereel.faces import boxes
from smilereel.faces.detections import Detections, Detector
from smilereel.media.frame import Frame
from smilereel.media.index import intervals

SEARCH_SECONDS, CLOSE_UP_SEARCH_SECONDS, SKIM_SEARCH_SECONDS = 1, 2, 5
SIDEWAYS_SECONDS = 4  # between searches for people lying down, while none is found
CLOSE_UP = 0.1  # of the frame's longer side; the quickest look finds a face of this size
SKIM_LOOKS = 1 / 3  # as a share of `detections_per_second`
IN_PLACE = 0.5  # the overlap of a face with itself at the last look
MISSED_FOR = 6  # looks, during which a face that has gone is expected back


class Lookout:
    def __init__(self, detector: Detector, settings: ScoreSettings) -> None:
        self._detector = detector
        self._skim = settings.skim
        self._looks_per_second = settings.detections_per_second * (SKIM_LOOKS if self._skim else 1)
        self._smallest = math.inf
        self.start_shot()

    def start_shot(self) -> None:
        self._look = -1
        self._may_skip = False
        self._searched = self._searched_sideways = -math.inf
        self._recent: deque[Detections] = deque(maxlen=MISSED_FOR)

    def detect(self, frame: Frame) -> Detections | None:
        """Give the faces in the next frame, or None if it is left to the tracker."""
        look = int(intervals(frame.time, self._looks_per_second))
        if look == self._look:
            return None
        second = int(intervals(frame.time, 1))
        if second >= self._searched + self._seconds_between_searches(frame):
            found = self._search(frame, second)
        elif self._may_skip and look == self._look + 1:
            return None
        else:
            found = self._detector(frame, self._smallest)
        if len(found):
            self._smallest = float(boxes.sizes(found.boxes).min())
        self._look = look
        self._may_skip = self._is_settled(found) and not self._skim
        self._recent.append(found)
        return found

    def _is_settled(self, found: Detections) -> bool:
        """While nobody comes, goes or moves far, the tracker needs only every other look."""
        if not 0 < len(found) == max(map(len, self._recent), default=0):
            return False
        overlaps = boxes.iou(found.boxes, self._recent[-1].boxes).max(1, initial=0)
        return bool(overlaps.min() > IN_PLACE)

    def _search(self, frame: Frame, second: int) -> Detections:
        sideways = second >= self._searched_sideways + SIDEWAYS_SECONDS
        found = self._detector(frame, sideways=sideways)
        self._searched = second
        if sideways and not found.are_sideways.any():
            self._searched_sideways = second
        return found

    def _seconds_between_searches(self, frame: Frame) -> int:
        """Beside faces that are all large, one that only a search can find has little weight."""
        if self._skim:
            return SKIM_SEARCH_SECONDS
        is_close_up = CLOSE_UP * max(frame.size) <= self._smallest < math.inf
        return CLOSE_UP_SEARCH_SECONDS if is_close_up else SEARCH_SECONDS
