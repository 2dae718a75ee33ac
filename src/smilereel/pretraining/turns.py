"""Render a frontal face as if its head were turned or bowed, by draping it over the mean head."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from scipy.interpolate import RBFInterpolator

from smilereel.arrays import Floats, Image, Ints
from smilereel.geometry import BASE_SHAPE_3D, CHIP, Similarity, View

STAGE = View(side=128, eye_span=44)  # finer than a chip, as the face is resampled twice more
TO_STAGE = CHIP.onto(STAGE.base)  # the placement of a face that is on it
YAWS = np.r_[-72:-54:6, -48:49:12, 60:73:6]  # any further, and the mean head has no mouth to show
PITCHES = np.arange(-16, 33, 12)  # positive is looking down
FINER = 4
FAR_SIDE = 0.45  # in eye spans; what a turn takes further back than this gives way to the backdrop


def render_turn(grey: Image, placement: Similarity, backdrop: Image, rng: Generator) -> Image:
    """Give a picture of the face at a random angle, on the STAGE."""
    frontal = STAGE.cut(grey, placement @ TO_STAGE.inverse)
    whole, fraction, opacity = _sources(int(rng.choice(YAWS)), int(rng.choice(PITCHES)))
    head = cv2.remap(frontal, whole, fraction, cv2.INTER_LINEAR)
    return np.asarray(cv2.blendLinear(head, cv2.resize(backdrop, head.shape), opacity, 1 - opacity))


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
def _sources(yaw: int, pitch: int) -> tuple[Ints, Ints, Floats]:
    """For each pixel of the turned picture, find the frontal pixel that it shows, if any."""
    middle = (STAGE.side - 1) / 2
    turn = cv2.Rodrigues(np.radians([0.0, yaw, 0.0]))[0]
    nod = cv2.Rodrigues(np.radians([pitch, 0.0, 0.0]))[0]
    turned = _surface() @ (nod @ turn).T
    pixels = np.rint(turned[:, :2] + middle).astype(int)
    is_behind = _surface()[:, 0] * np.sin(np.radians(yaw)) < -FAR_SIDE * STAGE.eye_span
    shown = np.flatnonzero(((pixels >= 0) & (pixels < STAGE.side)).all(1) & ~is_behind)
    shown = shown[np.argsort(-turned[shown, 2])]  # nearer points are written last
    landed = np.zeros((STAGE.side, STAGE.side, 3), np.float32)  # x, y, and 1 where a point lands
    landed[pixels[shown, 1], pixels[shown, 0]] = np.c_[_surface()[shown, :2], np.ones(len(shown))]
    x, y, cover = cv2.split(cv2.blur(landed, (3, 3)))
    sources = (np.clip(z / np.maximum(cover, 1e-3) + middle, 0, STAGE.side - 1) for z in (x, y))
    whole, fraction = cv2.convertMaps(*sources, cv2.CV_16SC2)
    return whole, fraction, np.clip(2 * cover - 0.5, 0, 1)
