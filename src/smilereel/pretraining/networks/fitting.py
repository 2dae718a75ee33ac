"""The layers, optimisation and export that both networks share."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)
BATCH = 96


class Standardise(nn.Module):
    """Grey bytes to zero mean and unit variance, so that exposure and video range drop out."""

    def forward(self, crops: Tensor) -> Tensor:
        pixels = crops[:, None].float()
        pixels = pixels - pixels.mean((2, 3), keepdim=True)
        return pixels / ((pixels * pixels).mean((2, 3), keepdim=True) + 4).sqrt()


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = convolution(channels, channels)[:2]

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(maps + self.branch(maps))


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def optimise(network: nn.Module, batch_loss: Callable[[], Tensor], steps: int) -> None:
    """AdamW on a one-cycle schedule."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    report = loss_reporter(steps)
    for _ in range(steps):
        optimiser.zero_grad()
        loss = batch_loss()
        loss.backward()
        optimiser.step()
        schedule.step()
        report(loss)
    network.eval()


def loss_reporter(steps: int, every: int = 250) -> Callable[[Tensor], None]:
    """Give a function that takes each step's loss, and logs their recent mean."""
    losses: list[float] = []

    def report(loss: Tensor) -> None:
        losses.append(loss.item())
        if len(losses) % every == 0:
            log.info("step %d of %d: loss %.4f", len(losses), steps, fmean(losses[-every:]))

    return report


def export(
    network: nn.Module, side: int, path: Path, outputs: Sequence[str] = ("outputs",)
) -> None:
    example = (torch.zeros(2, side, side, dtype=torch.uint8),)
    torch.onnx.export(
        network.to(memory_format=torch.contiguous_format),
        example,
        path,
        input_names=["crops"],
        output_names=list(outputs),
        dynamic_axes={name: {0: "faces"} for name in ("crops", *outputs)},
        dynamo=False,
    )
