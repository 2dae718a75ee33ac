"""Train the reader: from a roughly placed crop of any face to its expression and true place."""

from collections.abc import Callable

import numpy as np
import onnx
import pandas as pd
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from smilereel import networks
from smilereel.arrays import Floats
from smilereel.expressions import ACTION_UNITS, EMOTIONS, TOP_GRADE
from smilereel.faces.reader import BOX, CORRECTION, DESCRIPTOR, LOG_ODDS, STAGES, STATES, Readings
from smilereel.pretraining.corpus import VOTES
from smilereel.pretraining.examples import Example, Examples
from smilereel.pretraining.networks.encoder import WIDTH, Encoder
from smilereel.pretraining.networks.fitting import Residual, loss_reporter
from smilereel.pretraining.networks.muon import Muon
from smilereel.pretraining.strays import Strays

BATCH, STRAYS = 96, 7
STEP, HEAD_RATE = 0.012, 3e-3  # the peak learning rates of Muon and of Adam
STATE_WEIGHTS = torch.tensor([0.8, 1.3, 1.0, 0.5])  # of the losses of STATES
OUTPUTS = ("readings", "middle", "late")


class Reader(nn.Module):
    """The encoder's layers and one more, under heads for the face's place and state."""

    def __init__(self) -> None:
        super().__init__()
        layers = list(Encoder())
        self.early = nn.Sequential(*layers[:7])
        self.late = nn.Sequential(*layers[7:9])
        self.added = Residual(112)
        self.describe = nn.Sequential(*layers[9:])
        self.inspect = nn.Sequential(
            nn.Flatten(),
            nn.Dropout(0.05),
            nn.Linear(112 * 4 * 4, 96, bias=False),
            nn.BatchNorm1d(96),
            nn.ReLU(),
        )
        self.place = nn.Linear(96, 8)
        self.states = nn.Linear(96 + WIDTH, len(STATES))
        self.stages = nn.Linear(WIDTH, TOP_GRADE)
        for head in (self.place, self.states, self.stages):
            nn.init.zeros_(head.weight)
        nn.init.constant_(self.added.branch[1].weight, 0.05)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Give the OUTPUTS. The readings are laid out as `faces.reader` expects."""
        middle = self.early(crops)
        late = self.added(self.late(middle))
        descriptor = self.describe(late)
        inspected = self.inspect(late)
        states = self.states(torch.cat([inspected, descriptor], 1))
        readings = [descriptor, 0.25 * self.place(inspected), states, self.stages(descriptor)]
        return torch.cat(readings, 1), middle, late


def train_reader(examples: Examples, encoder: bytes, steps: int) -> Reader:
    """Start from the encoder's weights, and keep what it knows by predicting its descriptor."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    reader = Reader()
    warm_start(reader, encoder, _crops([examples.draw(rng) for _ in range(512)]))
    loss = Loss(examples.faces, _teacher_codes(examples, encoder), _mouths(examples))
    reader.to(memory_format=torch.channels_last).train()

    layers = [*reader.early[2:].parameters(), *reader.late.parameters()]
    layers += [*reader.added.parameters(), *reader.describe.parameters()]
    matrices = {weight for weight in (*layers, *reader.inspect.parameters()) if weight.ndim > 1}
    muon = Muon(weight for weight in reader.parameters() if weight in matrices)
    others = [weight for weight in reader.parameters() if weight not in matrices]
    adam = torch.optim.AdamW([*others, *loss.parameters()], weight_decay=0.01, fused=True)
    strays = Strays(examples, STRAYS, rng)
    report = loss_reporter(steps)
    for step in range(1, steps + 1):
        share = min(step / 100, 1) * (1 - (step - 1) / steps)
        adam.param_groups[0]["lr"] = HEAD_RATE * share
        batch = [examples.draw(rng) for _ in range(BATCH - STRAYS)] + strays.draw()
        readings, _, _ = reader(_crops(batch))
        strays.follow(Readings(readings[-STRAYS:].detach().numpy()))
        total = loss(readings, batch)
        total.backward()
        muon.step(STEP * share)
        adam.step()
        adam.zero_grad()
        report(total)
    reader.eval()
    return reader


def _teacher_codes(examples: Examples, encoder: bytes) -> Floats:
    """Give the encoder's descriptor of each frontal face, and NaN for the rest."""
    codes = networks.run(encoder, np.array([examples.chip(row) for row in examples.faces.index]))
    return np.where(examples.survey.frontal[:, None], codes, np.nan)


def _mouths(examples: Examples) -> Floats:
    """Give the shape of each profile's mouth in standard units, and NaN for the rest."""
    mouths = pd.DataFrame({row: profile.mouth for row, profile in examples.profiles.items()}).T
    return np.asarray(((mouths - mouths.mean()) / mouths.std()).reindex(examples.faces.index))


class Loss(nn.Module):
    """The sum of the heads' losses. It owns the heads that only training needs."""

    def __init__(self, faces: pd.DataFrame, codes: Floats, mouths: Floats) -> None:
        super().__init__()
        self.smile = nn.Linear(WIDTH, 1)
        self.emotions = nn.Linear(WIDTH, len(EMOTIONS))
        self.action_units = nn.Linear(WIDTH, len(ACTION_UNITS))
        self.codes = nn.Linear(WIDTH, WIDTH)
        self.mouths = nn.Linear(WIDTH, mouths.shape[1])
        nn.init.eye_(self.codes.weight)
        votes = faces[VOTES].to_numpy()
        self._votes = _by_row(votes / votes.sum(1, keepdims=True))
        self._units = _by_row(faces[list(ACTION_UNITS)].to_numpy())
        self._codes = _by_row(codes)
        self._mouths = _by_row(mouths)

    def forward(self, readings: Tensor, batch: list[Example]) -> Tensor:
        def column(name: str) -> Tensor:
            values = np.array([getattr(example, name) for example in batch], np.float32)
            return torch.from_numpy(values).view(len(batch), -1)

        parts = (DESCRIPTOR, CORRECTION, BOX, LOG_ODDS, STAGES)
        descriptors, correction, box, states, stages = (readings[:, part] for part in parts)
        smile = column("smile")
        weight = column("weight")
        rows = [example.row for example in batch]
        # Any latent value below 0 is right for a face that is not smiling.
        latent = self.smile(descriptors)
        latent = torch.where(smile > 0, latent, latent.relu())
        passed = (smile - torch.arange(TOP_GRADE)).clamp(0, 1)
        known_states = torch.cat([column(name) for name in STATES], 1)
        terms = [
            weight * _where_known(_huber(0.4), latent, smile),
            0.5 * weight * _where_known(_logistic, stages, passed),
            STATE_WEIGHTS * _where_known(_logistic, states, known_states),
            1.5 * _where_known(_huber(0.05), correction, column("correction")),
            0.5 * _where_known(_huber(0.05), box, column("box")),
            0.2 * _where_known(_logistic, self.action_units(descriptors), self._units[rows]),
            0.6 * _where_known(_softmax, self.emotions(descriptors), self._votes[rows]),
            4 / WIDTH * _where_known(_huber(1), self.codes(descriptors), self._codes[rows]),
            0.17 * _where_known(_huber(0.5), self.mouths(descriptors), self._mouths[rows]),
        ]
        return torch.stack([term.sum() for term in terms]).sum() / len(batch)


type Criterion = Callable[[Tensor, Tensor], Tensor]


def _where_known(criterion: Criterion, guess: Tensor, truth: Tensor) -> Tensor:
    return criterion(guess, truth.nan_to_num()) * truth.isfinite()


def _huber(beta: float) -> Criterion:
    return lambda guess, truth: smooth_l1_loss(guess, truth, reduction="none", beta=beta)


def _logistic(guess: Tensor, truth: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(guess, truth, reduction="none")


def _softmax(guess: Tensor, truth: Tensor) -> Tensor:
    return -truth * guess.log_softmax(1)


def _by_row(labels: Floats) -> Tensor:
    """With a last row of NaN, which row -1 picks."""
    return torch.tensor(np.vstack([labels, np.full(labels.shape[1], np.nan)]), dtype=torch.float32)


def _crops(batch: list[Example]) -> Tensor:
    return torch.from_numpy(np.stack([example.crop for example in batch]))


@torch.no_grad()  # type: ignore[untyped-decorator]
def warm_start(reader: Reader, encoder: bytes, crops: Tensor) -> None:
    """Load the encoder's weights. Its batch norms were folded in, so `crops` set them again."""
    shared = nn.Sequential(reader.early, reader.late, reader.describe).eval()
    layers = [part for part in shared.modules() if isinstance(part, nn.Conv2d | nn.Linear)]
    norms = [part for part in shared.modules() if isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d)]
    for layer, norm, (weight, bias) in zip(layers, norms, _dequantised(encoder), strict=True):
        lengths = weight.flatten(1).norm(dim=1).clamp(min=1e-6)
        layer.weight.copy_((weight.flatten(1) / lengths[:, None]).view(weight.shape))
        norm.weight.copy_(lengths)
        norm.bias.copy_(bias)

    def unfold(norm: nn.Module, inputs: tuple[Tensor]) -> None:
        variance, mean = torch.var_mean(inputs[0].transpose(0, 1).flatten(1), 1)
        norm.bias.add_(norm.weight * mean)
        norm.weight.mul_((variance + norm.eps).sqrt())
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)

    hooks = [norm.register_forward_pre_hook(unfold) for norm in norms]
    shared(crops)
    for hook in hooks:
        hook.remove()


def _dequantised(network: bytes) -> list[tuple[Tensor, Tensor]]:
    """Each layer's weights, with the outputs first, and its biases."""
    graph = onnx.load_from_string(network).graph
    values = {tensor.name: to_array(tensor) for tensor in graph.initializer}
    layers = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear" and node.input[0] in values:
            whole, scale = values[node.input[0]], values[node.input[1]]
            axis = next((option.i for option in node.attribute if option.name == "axis"), 0)
            values[node.output[0]] = (whole.swapaxes(axis, -1) * scale).swapaxes(axis, -1)
        elif node.op_type in ("Conv", "Gemm"):
            weight, bias = (torch.tensor(values[name]).float() for name in node.input[1:])
            layers.append((weight.T if node.op_type == "Gemm" else weight, bias))
    return layers
