"""Running ONNX networks."""

from functools import lru_cache

import onnxruntime as ort

from smilereel.arrays import Floats, Image


@lru_cache(maxsize=8)
def session(model: bytes) -> ort.InferenceSession:
    """One thread each: callers work in parallel, and results then match on any core count."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan per batch size would grow without end
    options.log_severity_level = 3
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run(model: bytes, crops: Image) -> Floats:
    """One of our own networks, on grey crops (faces, side, side)."""
    outputs: Floats = session(model).run(None, {"crops": crops})[0]
    return outputs
