"""The one function from aligned faces to descriptors, for training and for scoring alike."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from smilereel import networks
from smilereel.arrays import Floats, Image, Ints
from smilereel.clm.experts import power_normalise
from smilereel.config.train import Descriptor
from smilereel.faces.reader import Layer, Readings, feature_maps
from smilereel.features import appearance
from smilereel.features.chips import Chips
from smilereel.features.lbp import lbp
from smilereel.features.lpq import lpq
from smilereel.features.phog import phog

READER_DESCRIPTORS = frozenset({"reader", "reader_late", "reader_middle"})  # need no landmarks
MOUTH = np.s_[32:60, 12:52]


class Describer:
    """Descriptors of some faces, each computed once however many models ask for it."""

    def __init__(
        self,
        chips: Chips,
        encoder: bytes | None,
        reader: bytes | None = None,
        readings: Readings | None = None,
    ) -> None:
        """`readings` are the reader's of these faces, if it has already been run."""
        self._chips = chips
        self._encoder = encoder
        self._reader = reader
        self._readings = readings
        self._known: dict[Descriptor, Floats] = {}

    def __call__(self, names: Sequence[Descriptor]) -> Floats:
        """(faces, values). Each descriptor has about unit length, so none drowns another."""
        for name in names:
            if name not in self._known:
                self._known[name] = np.asarray(self._compute(name), np.float32)
        parts = [self._known[name] for name in names]
        return np.hstack(parts) if len(parts) > 1 else parts[0]

    @property
    def crops(self) -> Image:
        return self._chips.crops

    @property
    def reader(self) -> bytes:
        assert self._reader, "this model has no reader"
        return self._reader

    @cached_property
    def readings(self) -> Readings:
        if self._readings is None:
            return Readings.of_both_sides(self.reader, self.crops)
        return self._readings.with_second_look(self.reader, self.crops)

    def _compute(self, name: Descriptor) -> Floats:
        pixels = self._chips.pixels
        match name:
            case "encoder":
                return _per_value(self._encode(pixels))
            case "reader":
                return _per_value(self.readings.descriptors)
            case "reader_late" | "reader_middle":
                layer: Layer = "late" if name == "reader_late" else "middle"
                sides = (self.crops, self.crops[:, :, ::-1])  # so a left profile teaches a right
                plain, mirrored = (feature_maps(self.reader, crops, layer) for crops in sides)
                return _per_value((plain + mirrored) / 2)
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

    def _encode(self, pixels: Image) -> Floats:
        """Average each face with its mirror image, except for format 1's models."""
        assert self._encoder
        codes = networks.run(self._encoder, pixels)
        if self._reader is None:
            return codes
        return (codes + networks.run(self._encoder, pixels[:, :, ::-1])) / 2

    @cached_property
    def _warped(self) -> Image:
        return appearance.capp(self._chips)


def _per_value(outputs: Floats) -> Floats:
    """Flatten a network's outputs, which are about 1 each, to rows of about unit length."""
    rows = outputs.reshape(len(outputs), -1)
    return np.asarray(rows / np.sqrt(rows.shape[1]))


def _each(describe: Callable[[Image], Floats | Ints], crops: Image) -> Floats:
    return np.array([describe(crop) for crop in crops], np.float32)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
