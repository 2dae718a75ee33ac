"""Convert a trained network to 8-bit arithmetic, which runs over twice as fast."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import pandas as pd
from onnxruntime import quantization as q

from smilereel.arrays import Floats, Image
from smilereel.geometry import View
from smilereel.pretraining import augment
from smilereel.pretraining.corpus import decode

EXAMPLES = 600


class Examples(q.CalibrationDataReader):  # type: ignore[misc]
    """Training faces, a little misaligned and damaged, from which each layer's range is taken."""

    def __init__(self, corpus: pd.DataFrame, shapes: Floats, view: View) -> None:
        rows = np.flatnonzero(np.isfinite(shapes[:, 0, 0]) & ~corpus["held_out"])[:EXAMPLES]
        self._crops = self._cut(list(corpus["image"].iloc[rows]), shapes[rows], view)

    @staticmethod
    def _cut(images: list[bytes], shapes: Floats, view: View) -> Iterator[Image]:
        rng = np.random.default_rng(0)
        for image, shape in zip(images, shapes, strict=True):
            to_picture = view.onto(shape) @ augment.jitter(view, rng, 0.1, 0.1, 12)
            yield augment.degrade(view.cut(decode(image), to_picture), rng, 0.2)

    def get_next(self) -> dict[str, Image] | None:
        crop = next(self._crops, None)
        return None if crop is None else {"crops": crop[None]}


def quantise(network: Path, examples: Examples, out: Path) -> None:
    with TemporaryDirectory() as scratch:
        prepared = Path(scratch) / "prepared.onnx"
        q.quant_pre_process(network, prepared, skip_symbolic_shape=True)
        nodes = list(onnx.load(prepared).graph.node)
        kinds = [node.op_type for node in nodes]
        # The first layer has one channel, which is quicker in floats; the last needs the precision.
        inner = nodes[kinds.index("Conv") + 2 : kinds.index("Gemm") + 1]
        q.quantize_static(
            prepared,
            out,
            examples,
            per_channel=True,
            reduce_range=True,  # processors without VNNI would otherwise overflow
            activation_type=q.QuantType.QUInt8,
            nodes_to_quantize=[node.name for node in inner],
        )
