"""YuNet (Wu, Peng and Yu, 2023), run at the scales that between them find any face."""

import cv2
import numpy as np

from smilereel import networks
from smilereel.arrays import Floats, Image
from smilereel.faces import boxes
from smilereel.faces.detections import Detections
from smilereel.media.picture import Picture, resize, scaled, within

LEAST_SCORE, LEAST_SIDEWAYS_SCORE = 0.6, 0.8
EASY_FACE = 32  # pixels
CLOSE_UP = 1 / 3  # of the picture's shorter side
FULL = 0.4  # of its longer side; such a face leaves no room for someone lying down
STRIDES = (8, 16, 32)
CLOSE_UP_SIDE, CLOSE_UP_MARGIN, SIDEWAYS_SIDE = 112, 24, 256


class YuNet:
    """The network sees faces of about 10-300 px, so it looks once for small and once for large."""

    name = "yunet"

    def __init__(self, model: bytes) -> None:
        self._session = networks.session(model)

    def __call__(
        self, picture: Picture, smallest: float | None = None, sideways: bool = True
    ) -> Detections:
        longest = max(picture.size)
        zoom = min(max(480, longest / 2), longest, 1280) / longest
        if smallest:
            zoom = min(zoom, max(EASY_FACE / smallest, 320 / longest))
        bgr = picture.colour(scaled(picture.size, zoom))
        found = self._padded(bgr).moved(_zoom(bgr, picture) * np.eye(2, 3))
        if not smallest or (smallest > CLOSE_UP * min(picture.size) and not len(found)):
            found += self._close_ups(bgr, picture)
        found = found.nms()
        is_full = boxes.sizes(found.boxes).max(initial=0) > FULL * longest
        if sideways and not (smallest or is_full):
            found += self._lying_down(bgr, picture, found)
        return found

    def _close_ups(self, bgr: Image, picture: Picture) -> Detections:
        small = resize(bgr, scaled(picture.size, CLOSE_UP_SIDE / max(picture.size)))
        found = self._padded(small, CLOSE_UP_MARGIN).moved(_zoom(small, picture) * np.eye(2, 3))
        return found[boxes.sizes(found.boxes) > CLOSE_UP * min(picture.size)]

    def _lying_down(self, bgr: Image, picture: Picture, upright: Detections) -> Detections:
        """The network loses a face past about 70 degrees of roll, so it looks again, turned."""
        small = resize(bgr, within(picture.size, SIDEWAYS_SIDE))
        height, width = small.shape[:2]
        turns = {
            cv2.ROTATE_90_CLOCKWISE: [[0, 1, 0], [-1, 0, height]],
            cv2.ROTATE_90_COUNTERCLOCKWISE: [[0, -1, width], [1, 0, 0]],
        }
        found = upright[:0]
        for turn, back in turns.items():
            found += self._padded(cv2.rotate(small, turn)).moved(_zoom(small, picture) * back)
        known = boxes.iou(found.boxes, upright.boxes).max(1, initial=0) > 0.2
        return found[~known & (found.scores > LEAST_SIDEWAYS_SCORE)].nms()

    def _padded(self, bgr: Image, margin: int = 0) -> Detections:
        bottom, right = (margin + -(side + 2 * margin) % 32 for side in bgr.shape[:2])
        padded = cv2.copyMakeBorder(bgr, margin, bottom, margin, right, cv2.BORDER_CONSTANT)
        return self._network(padded).moved(np.array([[1, 0, -margin], [0, 1, -margin]]))

    def _network(self, bgr: Image) -> Detections:
        blob = np.ascontiguousarray(bgr.transpose(2, 0, 1), np.float32)[None]
        outputs = self._session.run(None, {"input": blob})
        found = Detections.of_boxes(np.empty(0))
        for level, stride in enumerate(STRIDES):
            is_face, is_object, box, points = (output[0] for output in outputs[level::3])
            squared_scores = (is_face * is_object)[:, 0]
            hits = np.flatnonzero(squared_scores > LEAST_SCORE**2)
            if len(hits):
                cell = np.asarray(np.divmod(hits, bgr.shape[1] // stride)[::-1], np.float32).T
                extent = np.exp(box[hits, 2:])
                found += Detections(
                    stride * np.hstack([cell + box[hits, :2] - extent / 2, extent]),
                    stride * (cell[:, None] + points[hits].reshape(-1, 5, 2)),
                    np.sqrt(squared_scores[hits]),
                )
        return found


def _zoom(bgr: Image, picture: Picture) -> Floats:
    """The column that scales a matrix from `bgr`'s pixels to the picture's."""
    return np.divide(picture.size, bgr.shape[1::-1])[:, None]
