"""Train the last layers of an 8-bit ONNX network in NumPy, so that learning needs no PyTorch.

The network's own graph is followed, so nothing here repeats its design. Each step gives its output
and a function that takes the output's gradient to those of its inputs. Maps have channels last.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view
from onnx.helper import get_attribute_value
from onnx.numpy_helper import from_array, to_array
from onnx.utils import Extractor

from smilereel import networks
from smilereel.arrays import Floats, Image

type Backward = Callable[[Floats], Sequence[Floats]]
type Weights = dict[str, Floats]
LARGEST_WEIGHT = 64  # in quanta: the networks are quantised with a reduced range


@dataclass(frozen=True)
class Step:
    inputs: Sequence[str]
    output: str
    run: Callable[..., tuple[Floats, Backward]]


class Tunable:
    """A network from one of its convolutions up to the dense layer that has `outputs` values."""

    def __init__(self, network: bytes, frozen_convolutions: int, outputs: int) -> None:
        self._model = onnx.load_from_string(network)
        nodes = list(self._model.graph.node)
        self._stored = {tensor.name: to_array(tensor) for tensor in self._model.graph.initializer}
        self._maker = {node.output[0]: node for node in nodes}
        self._start = [node for node in nodes if node.op_type == "Conv"][frozen_convolutions].input[
            0
        ]
        dense = [node for node in nodes if node.op_type == "Gemm"]
        head = next(node for node in dense if len(self._constant(node.input[2])) == outputs)
        self.head = list(head.input[1:])  # the names of its weights and biases
        self.weights: Weights = {}
        self._steps: list[Step] = []
        self._trace(head.output[0])
        inferred = onnx.shape_inference.infer_shapes(self._model)
        self._frozen = (
            Extractor(inferred).extract_model(["crops"], [self._start]).SerializeToString()
        )

    def forward(self, crops: Image, weights: Weights) -> tuple[Floats, Callable[[Floats], Weights]]:
        """Give the outputs, and a function from their gradient to the weights' gradients."""
        maps = networks.run(self._frozen, crops, self._start).transpose(0, 2, 3, 1)
        values = {self._start: maps, **weights}
        tape = []
        for step in self._steps:
            values[step.output], backward = step.run(*(values[name] for name in step.inputs))
            tape.append((step, backward))

        def gradients(of_outputs: Floats) -> Weights:
            found = {self._steps[-1].output: of_outputs}
            for step, backward in reversed(tape):
                for name, part in zip(step.inputs, backward(found[step.output]), strict=True):
                    found[name] = found[name] + part if name in found else part
            return {name: found[name] for name in weights}

        return values[self._steps[-1].output], gradients

    def exported(self, weights: Weights) -> bytes:
        """Give the whole network with these weights, quantised as its own were."""
        changed = {}
        for name, values in weights.items():
            if name in self._stored:
                changed[name] = values
                continue
            whole = self._maker[name].input[0]
            quanta = np.round(values / self._quantum(name))
            if self._stored[whole].dtype == np.int8:
                quanta = quanta.clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
            changed[whole] = quanta
        model = onnx.load_from_string(self._model.SerializeToString())
        for tensor in model.graph.initializer:
            if tensor.name in changed:
                kind = self._stored[tensor.name].dtype
                tensor.CopyFrom(from_array(changed[tensor.name].astype(kind), tensor.name))
        return bytes(model.SerializeToString())

    def _trace(self, name: str) -> None:
        """Add the steps that make a value, after those that make its inputs."""
        if name == self._start or any(step.output == name for step in self._steps):
            return
        node = self._maker[name]
        options = {option.name: get_attribute_value(option) for option in node.attribute}
        inputs = list(node.input)
        run: Callable[..., tuple[Floats, Backward]]
        match node.op_type:
            case "Conv":
                run = _convolution(options["strides"][0], options["pads"][0])
            case "Gemm":
                run = _dense(transposed=bool(options.get("transB")))
            case "Add":
                run = _add
            case "Flatten":
                run = _flatten
            case "DequantizeLinear":  # with its QuantizeLinear, this is a clip, and often the ReLU
                scale, zero = (float(self._stored[each]) for each in inputs[1:])
                run = _clip(-zero * scale, (255 - zero) * scale)
                inputs = [self._maker[inputs[0]].input[0]]
            case other:
                raise NotImplementedError(f"no gradient for {other}")
        learnt = inputs[1:] if node.op_type in ("Conv", "Gemm") else []
        self.weights |= {each: self._constant(each) for each in learnt}
        for each in inputs[: len(inputs) - len(learnt)]:
            self._trace(each)
        self._steps.append(Step(inputs, name, run))

    def _constant(self, name: str) -> Floats:
        if name in self._stored:
            return np.asarray(self._stored[name], np.float32)
        return np.asarray(
            self._stored[self._maker[name].input[0]] * self._quantum(name), np.float32
        )

    def _quantum(self, name: str) -> Floats:
        """Give the step of each channel of some quantised weights, shaped to multiply them."""
        node = self._maker[name]
        shape = [1] * self._stored[node.input[0]].ndim
        shape[next(option.i for option in node.attribute if option.name == "axis")] = -1
        return np.asarray(self._stored[node.input[1]].reshape(shape))


def _convolution(stride: int, pad: int) -> Callable[..., tuple[Floats, Backward]]:
    def run(maps: Floats, kernels: Floats, biases: Floats) -> tuple[Floats, Backward]:
        filters, channels, size, _ = kernels.shape
        padded = np.pad(maps, [(0, 0), (pad, pad), (pad, pad), (0, 0)])
        windows = sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]
        count, rows, columns = windows.shape[:3]
        patches = windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, size * size * channels)
        matrix = kernels.transpose(2, 3, 1, 0).reshape(-1, filters)

        def backward(gradient: Floats) -> Sequence[Floats]:
            flat = gradient.reshape(-1, filters)
            by_patch = (flat @ matrix.T).reshape(count, rows, columns, size, size, channels)
            by_map = np.zeros_like(padded)
            for y, x in np.ndindex(size, size):
                by_map[:, y::stride, x::stride][:, :rows, :columns] += by_patch[:, :, :, y, x]
            by_kernel = (patches.T @ flat).reshape(size, size, channels, filters)
            return by_map[:, pad:-pad, pad:-pad], by_kernel.transpose(3, 2, 0, 1), flat.sum(0)

        return (patches @ matrix + biases).reshape(count, rows, columns, filters), backward

    return run


def _dense(transposed: bool) -> Callable[..., tuple[Floats, Backward]]:
    def run(rows: Floats, weights: Floats, biases: Floats) -> tuple[Floats, Backward]:
        matrix = weights.T if transposed else weights

        def backward(gradient: Floats) -> Sequence[Floats]:
            by_weight = gradient.T @ rows if transposed else rows.T @ gradient
            return gradient @ matrix.T, by_weight, gradient.sum(0)

        return rows @ matrix + biases, backward

    return run


def _clip(low: float, high: float) -> Callable[..., tuple[Floats, Backward]]:
    def run(values: Floats) -> tuple[Floats, Backward]:
        clipped = values.clip(low, high)
        return clipped, lambda gradient: [gradient * (clipped == values)]

    return run


def _add(first: Floats, second: Floats) -> tuple[Floats, Backward]:
    return first + second, lambda gradient: [gradient, gradient]


def _flatten(maps: Floats) -> tuple[Floats, Backward]:
    planes = maps.transpose(0, 3, 1, 2)  # ONNX has the channels first
    return planes.reshape(len(maps), -1), lambda gradient: [
        gradient.reshape(planes.shape).transpose(0, 2, 3, 1)
    ]
