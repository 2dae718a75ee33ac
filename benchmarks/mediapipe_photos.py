"""Print MediaPipe's smile, blink and mesh for the largest face of each numbered photo in a folder.

Runs in the peer's environment: python mediapipe_photos.py MODEL FOLDER
"""

import json
import sys
from pathlib import Path

import cv2
import mediapipe as mp
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision

model, folder = sys.argv[1:]
options = vision.FaceLandmarkerOptions(
    BaseOptions(model_asset_path=model), num_faces=5, output_face_blendshapes=True
)
with vision.FaceLandmarker.create_from_options(options) as landmarker:
    for path in sorted(Path(folder).iterdir(), key=lambda path: int(path.stem)):
        rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        found = landmarker.detect(mp.Image(mp.ImageFormat.SRGB, rgb))
        if not found.face_landmarks:
            print("{}")
            continue
        meshes = np.array([[(p.x, p.y) for p in face] for face in found.face_landmarks])
        largest = np.ptp(meshes, axis=1).prod(1).argmax()
        scores = {shape.category_name: shape.score for shape in found.face_blendshapes[largest]}
        smile = (scores["mouthSmileLeft"] + scores["mouthSmileRight"]) / 2
        blink = (scores["eyeBlinkLeft"] + scores["eyeBlinkRight"]) / 2
        mesh = meshes[largest] * rgb.shape[1::-1] - 0.5
        print(json.dumps({"smile": smile, "blink": blink, "mesh": mesh.round(2).tolist()}))
