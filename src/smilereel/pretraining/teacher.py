"""Have MediaPipe's Face Landmarker label the corpus with 3D points and blendshapes.

MediaPipe brings its own OpenCV, so this runs as a script in the peer's environment:

    python teacher.py CORPUS.parquet PEERS_DIR OUT.npz
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import mediapipe as mp
import numpy as np
import pyarrow.parquet as pq
from mediapipe.tasks.python import BaseOptions, vision
from numpy.typing import NDArray

MESH_VERTICES, BLENDSHAPES = 478, 32
SIDE, MARGIN = 192, 48  # MediaPipe's detector needs a tight crop enlarged and surrounded


def label(peers: Path, images: list[bytes]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Points (n, 68, 3) in pixels and blendshapes (n, 32); NaN where it finds no face."""
    point, vertex, weight = np.loadtxt(peers / "mesh_to_68.csv", delimiter=",", skiprows=1).T
    mesh_to_68 = np.zeros((68, MESH_VERTICES))
    mesh_to_68[point.astype(int), vertex.astype(int)] = weight
    points = np.full((len(images), 68, 3), np.nan, np.float32)
    blendshapes = np.full((len(images), BLENDSHAPES), np.nan, np.float32)

    model = BaseOptions(model_asset_path=str(peers / "face_landmarker.task"))
    options = vision.FaceLandmarkerOptions(model, output_face_blendshapes=True)
    with vision.FaceLandmarker.create_from_options(options) as landmarker:
        for row, encoded in enumerate(images):
            rgb = np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR_RGB))
            zoom = SIDE / min(rgb.shape[:2])
            rgb = cv2.resize(rgb, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            rgb = cv2.copyMakeBorder(rgb, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_REPLICATE)
            found = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, rgb))
            if found.face_landmarks:
                height, width = rgb.shape[:2]
                mesh = np.array([(p.x, p.y, p.z) for p in found.face_landmarks[0]])
                mesh = (mesh * (width, height, width) - (MARGIN, MARGIN, 0)) / zoom - 0.5
                points[row] = mesh_to_68 @ mesh
                blendshapes[row] = both_sides(found.face_blendshapes[0])
    return points, blendshapes


def both_sides(blendshapes: list[Any]) -> list[float]:
    """Left and right averaged, so that the labels hold for the mirror image too."""
    sides = defaultdict(list)
    for shape in blendshapes:
        sides[shape.category_name.removesuffix("Left").removesuffix("Right")].append(shape.score)
    return [float(np.mean(scores)) for scores in sides.values()]


if __name__ == "__main__":
    corpus, peers, out = map(Path, sys.argv[1:])
    pictures = pq.read_table(corpus, columns=["image"])["image"].to_pylist()
    chunks = [pictures[start : start + 1000] for start in range(0, len(pictures), 1000)]
    with ProcessPoolExecutor() as pool:
        points, blendshapes = zip(*pool.map(partial(label, peers), chunks), strict=True)
    np.savez(out, points=np.concatenate(points), blendshapes=np.concatenate(blendshapes))
