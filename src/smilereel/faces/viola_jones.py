"""The papers' detector: Viola and Jones's cascade, as OpenCV ships it."""

import threading
from pathlib import Path

import cv2
import cv2.data
import numpy as np

from smilereel.faces.detections import Detections
from smilereel.media.picture import Picture, resize, scaled

CASCADE = Path(cv2.data.haarcascades) / "haarcascade_frontalface_alt2.xml"
MARGIN = 24  # the cascade needs to see past the edges of a tight crop


class ViolaJones:
    name = "viola-jones"

    def __init__(self) -> None:
        self._cascade = cv2.CascadeClassifier(str(CASCADE))
        self._lock = threading.Lock()  # a cascade keeps its working image inside itself

    def __call__(
        self, picture: Picture, smallest: float | None = None, sideways: bool = True
    ) -> Detections:
        longest = max(picture.size)
        zoom = min(max(longest, 96), 960) / longest
        grey = resize(picture.grey, scaled(picture.size, zoom))
        grey = cv2.copyMakeBorder(grey, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_REPLICATE)
        with self._lock:
            boxes = self._cascade.detectMultiScale(grey, 1.15, minNeighbors=3, minSize=(24, 24))
        found = Detections.of_boxes(np.array(sorted(map(tuple, boxes))))
        return found.moved(np.array([[1, 0, -MARGIN], [0, 1, -MARGIN]]) / zoom).nms()
