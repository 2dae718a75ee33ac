"""YuNet (Wu, Peng and Yu, 2023), run at the scales that between them find any face."""

import warnings
from collections.abc import Callable

import cv2
import numpy as np

from smilereel import networks
from smilereel.arrays import Image
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.media.picture import Picture, resize, scaled

Network = Callable[[Image], Detections]

LEAST_SCORE = 0.6
STRIDES = (8, 16, 32)
CLOSE_UP_SIDE, CLOSE_UP_MARGIN = 112, 24


class YuNet:
    """The network sees faces of about 10-300 px, so it looks once for small and once for large."""

    def __init__(self, network: Network, name: str) -> None:
        self._network, self.name = network, name

    def __call__(self, picture: Picture) -> Detections:
        longest = max(picture.size)
        zoom = min(max(640, longest / 2), longest, 1280) / longest
        bgr = picture.colour(scaled(picture.size, zoom))
        found = self._look(bgr, picture)

        small = resize(bgr, scaled(picture.size, CLOSE_UP_SIDE / longest))
        close_ups = self._look(small, picture, CLOSE_UP_MARGIN)
        found += close_ups[boxes.sizes(close_ups.boxes) > min(picture.size) / 3]
        return found.distinct()

    def _look(self, bgr: Image, picture: Picture, margin: int = 0) -> Detections:
        height, width = bgr.shape[:2]
        bottom, right = (margin + -(side + 2 * margin) % 32 for side in (height, width))
        padded = cv2.copyMakeBorder(bgr, margin, bottom, margin, right, cv2.BORDER_CONSTANT)
        zoom = np.array([[picture.size[0] / width], [picture.size[1] / height]])
        return self._network(padded).moved(zoom * [[1, 0, -margin], [0, 1, -margin]])


def onnx_network(model: bytes) -> Network:
    session = networks.session(model)

    def detect(bgr: Image) -> Detections:
        blob = np.ascontiguousarray(bgr.transpose(2, 0, 1), np.float32)[None]
        outputs = session.run(None, {"input": blob})
        found = Detections.of_boxes(np.empty(0))
        for level, stride in enumerate(STRIDES):
            is_face, is_object, box, points = (output[0] for output in outputs[level::3])
            scores = np.sqrt(np.clip(is_face * is_object, 0, 1))[:, 0]
            hits = np.flatnonzero(scores > LEAST_SCORE)
            if len(hits):
                cell = np.float32(np.divmod(hits, bgr.shape[1] // stride)[::-1]).T
                extent = np.exp(box[hits, 2:])
                found += Detections(
                    stride * np.hstack([cell + box[hits, :2] - extent / 2, extent]),
                    stride * (cell[:, None] + points[hits].reshape(-1, 5, 2)),
                    scores[hits],
                )
        return found

    return detect


def yuface_network() -> Network:
    """The same network, compiled into its authors' wheel."""
    import yuface

    warnings.filterwarnings("ignore", "Image size", module="yuface")

    def detect(bgr: Image) -> Detections:
        percent, found, points = yuface.detect(bgr, LEAST_SCORE)
        # The wheel gives unsigned numbers, so a coordinate left of the picture wraps round.
        found, points = (part.astype(np.int16).astype(np.float32) for part in (found, points))
        return Detections(found, points.reshape(-1, 5, 2), percent.astype(np.float32) / 100)

    return detect
