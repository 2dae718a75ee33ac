"""Running ONNX networks."""

from functools import lru_cache

import numpy as np
import onnxruntime as ort

from smilereel.arrays import Floats, Image

BATCH = 16  # larger batches fall out of the processor's cache


@lru_cache(maxsize=8)
def session(model: bytes) -> ort.InferenceSession:
    """One thread each: callers work in parallel, and results then match on any core count."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan per batch size would grow without end
    options.log_severity_level = 3
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run(model: bytes, crops: Image, output: str = "outputs") -> Floats:
    """Run one of our own networks on one or more grey crops (faces, side, side)."""
    network = session(model)
    batches = [
        network.run([output], {"crops": np.ascontiguousarray(crops[start : start + BATCH])})[0]
        for start in range(0, len(crops), BATCH)
    ]
    return np.concatenate(batches)
