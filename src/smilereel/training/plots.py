"""The figures that a training run logs."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from smilereel.expressions import SMILE, TOP_GRADE
from smilereel.training.evaluate import Metrics
from smilereel.training.inspection import calibration

ORANGE, GREY = "#e16e14", "#9aa0a6"
MODEL_NAMES = {"gp": "GP", "kpls": "KPLS", "pls": "PLS", "svr": "SVR", "starter": "Starter"}


def figure_4(metrics: dict[str, Metrics], split: str) -> Figure:
    """Paper 1's Figure 4: each method's error, here with its 95% bootstrap interval."""
    names = [name for name in MODEL_NAMES if name in metrics]
    mae, low, high = np.array(
        [[metrics[n][k] for n in names] for k in ("mae", "mae_low", "mae_high")]
    )
    figure = Figure(figsize=(5.5, 3.6), layout="constrained")
    axes = figure.subplots()
    colours = [ORANGE if name == "gp" else GREY for name in names]
    labels = [f"{MODEL_NAMES[name]}\n{error:.3f}" for name, error in zip(names, mae, strict=True)]
    axes.bar(labels, mae, color=colours, yerr=np.abs([mae - low, high - mae]), capsize=4)
    axes.set(ylabel="Mean absolute error", title=f"Smile intensity, {split} faces")
    return figure


def diagnostics(predictions: pd.DataFrame, name: str) -> Figure:
    figure = Figure(figsize=(8, 3.8), layout="constrained")
    scatter, coverage = figure.subplots(1, 2)
    jitter = np.random.default_rng(0).uniform(-0.12, 0.12, len(predictions))
    scatter.plot([0, TOP_GRADE], [0, TOP_GRADE], color=GREY)
    scatter.scatter(predictions[SMILE] + jitter, predictions["predicted"], 10, ORANGE, alpha=0.4)
    scatter.set(xlabel="Label", ylabel="Predicted", title=MODEL_NAMES[name])
    errors = (predictions["predicted"] - predictions[SMILE]).to_numpy()
    curve = calibration(errors, predictions["std"].to_numpy())
    coverage.plot([0, 1], [0, 1], color=GREY)
    coverage.plot(curve["claimed"], curve["measured"], "o-", color=ORANGE)
    coverage.set(xlabel="Interval claimed", ylabel="Faces inside it", title="Calibration")
    return figure
