"""The one function from aligned faces to descriptors, for training and for scoring alike."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from smilereel import networks
from smilereel.arrays import Floats, Image, Ints
from smilereel.clm.experts import power_normalise
from smilereel.config.train import Descriptor
from smilereel.features import appearance
from smilereel.features.chips import Chips
from smilereel.features.lbp import lbp
from smilereel.features.lpq import lpq
from smilereel.features.phog import phog

MOUTH = np.s_[32:60, 12:52]
BATCH = 16  # larger batches fall out of the processor's cache


class Describer:
    """Descriptors of some faces, each computed once however many models ask for it."""

    def __init__(self, chips: Chips, encoder: bytes | None) -> None:
        self._chips, self._encoder = chips, encoder
        self._known: dict[Descriptor, Floats] = {}

    def __call__(self, names: Sequence[Descriptor]) -> Floats:
        """(faces, values). Each descriptor has about unit length, so none drowns another."""
        for name in names:
            if name not in self._known:
                self._known[name] = np.asarray(self._compute(name), np.float32)
        parts = [self._known[name] for name in names]
        return np.hstack(parts) if len(parts) > 1 else parts[0]

    def _compute(self, name: Descriptor) -> Floats:
        pixels = self._chips.pixels
        match name:
            case "encoder":
                assert self._encoder
                return _encode(self._encoder, pixels)
            case "phog":
                return _unit(_each(phog, pixels))
            case "lpq":
                return _unit(_each(lpq, pixels))
            case "dense_phog":
                return _unit(np.sqrt(_each(lambda chip: phog(chip, edges_only=False), pixels)))
            case "mouth_phog":
                return _unit(np.sqrt(_each(lambda chip: phog(chip[MOUTH], False), pixels)))
            case "mouth_lpq":
                return _unit(np.sqrt(_each(lambda chip: lpq(chip[MOUTH]), pixels)))
            case "spts":
                return appearance.spts(self._chips)
            case "pix_sapp" | "pix_capp":
                faces = self._warped if name == "pix_capp" else pixels
                return power_normalise(faces[:, appearance.face_mask()].astype(np.float32))
            case "lbp_sapp" | "lbp_capp":
                faces = self._warped if name == "lbp_capp" else pixels
                return _unit(np.sqrt(_each(lbp, faces * appearance.face_mask())))

    @cached_property
    def _warped(self) -> Image:
        return appearance.capp(self._chips)


def _encode(encoder: bytes, pixels: Image) -> Floats:
    batches = np.split(pixels, range(BATCH, len(pixels), BATCH))
    codes = np.concatenate([networks.run(encoder, batch) for batch in batches])
    return np.asarray(codes / np.sqrt(codes.shape[1]))


def _each(describe: Callable[[Image], Floats | Ints], crops: Image) -> Floats:
    return np.array([describe(crop) for crop in crops], np.float32)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
