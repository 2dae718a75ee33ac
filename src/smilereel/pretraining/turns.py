"""Render a frontal face as if its head were turned or bowed, by draping it over the mean head."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import RBFInterpolator

from smilereel.arrays import Floats, Image, Ints
from smilereel.geometry import BASE_SHAPE_3D, CHIP, Similarity, View

STAGE = View(side=128, eye_span=44)  # finer than a chip, as the face is resampled twice more
YAWS = np.arange(-48, 49, 12)
PITCHES = np.arange(-16, 33, 12)  # positive is looking down
FINER = 3


def render_turn(grey: Image, placement: Similarity, rng: Generator) -> tuple[Image, Similarity]:
    """A picture of the face at a random angle, and the placement of its chip in that picture."""
    to_stage = CHIP.onto(STAGE.base)
    frontal = STAGE.cut(grey, placement @ to_stage.inverse)
    sources = _sources(int(rng.choice(YAWS)), int(rng.choice(PITCHES)))
    return cv2.remap(frontal, *sources, cv2.INTER_LINEAR), to_stage


@cache
def _surface() -> Floats:
    """Points (n, 3) of the mean head, about the middle of the line from the eyes to the mouth."""
    ring = 1.5 * np.exp(2j * np.pi * np.arange(12) / 12)
    behind = np.c_[ring.real, ring.imag, np.full(len(ring), 0.75)]
    forehead = [[0, -1, -0.1], [-0.5, -1, 0.05], [0.5, -1, 0.05]]
    known = np.vstack([BASE_SHAPE_3D, forehead, behind])
    depth = RBFInterpolator(known[:, :2], known[:, 2], smoothing=0.01)
    axis = np.arange(-0.5, 1.5, 1 / STAGE.side) * STAGE.side - (STAGE.side - 1) / 2
    grid = np.stack(np.meshgrid(axis, axis), -1)
    depths = np.minimum(depth(grid.reshape(-1, 2) / STAGE.eye_span), 0.8) * STAGE.eye_span
    coarse = np.dstack([grid, depths.reshape(grid.shape[:2])]).astype(np.float32)
    return np.asarray(cv2.resize(coarse, None, fx=FINER, fy=FINER)).reshape(-1, 3)


@cache
def _sources(yaw: int, pitch: int) -> tuple[Ints, Ints]:
    """For each pixel of the turned picture, the frontal picture's pixel that it shows."""
    middle = (STAGE.side - 1) / 2
    turn = cv2.Rodrigues(np.radians([0.0, yaw, 0.0]))[0]
    nod = cv2.Rodrigues(np.radians([pitch, 0.0, 0.0]))[0]
    turned = _surface() @ (nod @ turn).T
    pixels = np.rint(turned[:, :2] + middle).astype(int)
    shown = np.flatnonzero(((pixels >= 0) & (pixels < STAGE.side)).all(1))
    shown = shown[np.argsort(-turned[shown, 2])]  # nearer points are written last
    sources = np.zeros((STAGE.side, STAGE.side, 2), np.float32)
    sources[pixels[shown, 1], pixels[shown, 0]] = _surface()[shown, :2] + middle
    sources = np.clip(cv2.blur(sources, (3, 3)), 0, STAGE.side - 1)
    whole, fraction = cv2.convertMaps(sources[..., 0], sources[..., 1], cv2.CV_16SC2)
    return whole, fraction
