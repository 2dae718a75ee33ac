"""Convert a trained network to 8-bit arithmetic, which runs over twice as fast."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import pandas as pd
from onnxruntime import quantization as q

from smilereel.arrays import Floats, Image
from smilereel.geometry import View, jitter
from smilereel.pretraining import augment
from smilereel.pretraining.corpus import decode

EXAMPLES = 600


class Calibration(q.CalibrationDataReader):  # type: ignore[misc]
    """Crops from which each layer's range is taken."""

    def __init__(self, crops: Iterable[Image]) -> None:
        self._crops = islice(crops, EXAMPLES)

    def get_next(self) -> dict[str, Image] | None:
        crop = next(self._crops, None)
        return None if crop is None else {"crops": crop[None]}


def aligned_crops(corpus: pd.DataFrame, shapes: Floats, view: View) -> Iterator[Image]:
    """Give training faces, a little misaligned and damaged."""
    rng = np.random.default_rng(0)
    for row in np.flatnonzero(np.isfinite(shapes[:, 0, 0]) & ~corpus["held_out"]):
        to_picture = view.onto(shapes[row]) @ jitter(view, rng, 0.1, 0.1, 12)
        yield augment.degrade(view.cut(decode(corpus["image"].iloc[row]), to_picture), rng, 0.2)


def quantise(network: Path, crops: Iterable[Image], out: Path) -> None:
    with TemporaryDirectory() as scratch:
        prepared = Path(scratch) / "prepared.onnx"
        q.quant_pre_process(network, prepared, skip_symbolic_shape=True)
        q.quantize_static(
            prepared,
            out,
            Calibration(crops),
            per_channel=True,
            reduce_range=True,  # processors without VNNI would otherwise overflow
            activation_type=q.QuantType.QUInt8,
            nodes_to_quantize=_inner_layers(list(onnx.load(prepared).graph.node)),
        )


def _inner_layers(nodes: list[onnx.NodeProto]) -> list[str]:
    """Name the nodes from the second convolution to the dense layers that read its last maps.

    The first layer has one channel, which is quicker in floats, and the heads need the precision.
    """
    flattened = {node.output[0] for node in nodes if node.op_type == "Flatten"}
    dense = [node for node in nodes if node.op_type == "Gemm" and node.input[0] in flattened]
    kinds = [node.op_type for node in nodes]
    body = nodes[kinds.index("Conv") + 2 : kinds.index("Gemm")]
    return [node.name for node in (*body, *dense)]
