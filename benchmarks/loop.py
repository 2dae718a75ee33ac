"""The retraining loop through its commands, with no server running beforehand."""

import base64
import json
import os
import sys
import urllib.request
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.common import DATA, ROOT, SMILEREEL, run, scratch, timed
from smilereel import processes
from smilereel.config.train import TrainSettings
from smilereel.geometry import CHIP, jitter
from smilereel.labels.dataset import Dataset, LabelReport
from smilereel.pretraining import augment
from smilereel.registry.versions import versions
from smilereel.servers.prefect_server import connected
from smilereel.training.challenger import fit_challenger
from smilereel.training.comparison import compare
from smilereel.workspace.layout import Workspace


def fit_augmented(faces, count=34_000):
    table = Dataset.load(faces).split("train").table.sample(count, replace=True, random_state=0)
    rng, chips = np.random.default_rng(0), Dataset(table).chips("locator").crops
    jittered = (CHIP.cut(chip, jitter(CHIP, rng, 0.03, 0.04, 4)) for chip in chips)
    dataset = Dataset(table.assign(crop=[augment.degrade(c, rng, 0.2).tobytes() for c in jittered]))
    compare(fit_challenger(dataset, TrainSettings(), ()).bundle, dataset, with_rivals=True)


def served_photos_a_second(root):
    port, uri = processes.free_port(), {"MLFLOW_TRACKING_URI": f"sqlite:///{root}/mlflow.db"}
    module = (
        f"mlflow models serve -m models:/smilereel@champion --env-manager local -p {port}".split()
    )
    photo = {
        "image": base64.b64encode((DATA / "media/photos/pyfeat_group5.jpg").read_bytes()).decode()
    }

    def ask(photos):
        body = json.dumps({"dataframe_records": [photo] * photos}).encode()
        urllib.request.urlopen(
            urllib.request.Request(
                f"http://127.0.0.1:{port}/invocations", body, {"Content-Type": "application/json"}
            )
        ).read()

    with processes.server("Model", module, root, root / "logs", uri) as server:
        server.wait_for(f"http://127.0.0.1:{port}/ping")
        ask(1)
        return (
            f"{1000 * timed(lambda: ask(1)):.0f} ms for one photo; "
            f"{100 / timed(lambda: ask(100)):.0f} a second in a batch of 100"
        )


def unposed_crops(root):
    run(SMILEREEL, "init", root)
    cost = run(SMILEREEL, "ingest", *sorted(DATA.glob("candid/*.parquet")), cwd=root)
    count = LabelReport.load(root / "data/faces").faces
    return f"Ingesting {count:,} unposed crops", f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"


def tables():
    rows = [("Job", "Measured")]
    with scratch() as folder:
        root = folder / "workspace"

        def row(name, *commands):
            costs = [
                run(*command, cwd=ROOT if command[0] == sys.executable else root)
                for command in commands
            ]
            rows.append(
                (
                    name,
                    f"{sum(c.seconds for c in costs):.1f} s, "
                    f"{max(c.megabytes for c in costs):,.0f} MB",
                )
            )

        run(SMILEREEL, "init", root)
        (root / "params.yaml").write_text("train: {prior: none}\ningest: {expressions: []}\n")
        row(
            "GENKI from ingest to gate, rivals included",
            (SMILEREEL, "ingest", DATA / "genki/smiles.csv"),
            (SMILEREEL, "retrain"),
        )
        row("`retrain` with nothing changed", (SMILEREEL, "retrain"))
        with patch.dict(os.environ), connected(Workspace(root)):
            row("The same, with Prefect running already", (SMILEREEL, "retrain"))
        row("The same faces by `train --preset paper`", (SMILEREEL, "train", "--preset", "paper"))
        row(
            "34,000 augmented faces: GP and rivals",
            (sys.executable, "-m", "benchmarks.loop", root / "data/faces"),
        )
        before = LabelReport.load(root / "data/faces").faces
        new = pd.read_parquet(DATA / "ferplus/smiles.parquet").query(
            "split == 'train' and rater == 'model-1'"
        )
        new.head(50).to_parquet(folder / "fifty.parquet")
        row("Adding 50 labels to GENKI", (SMILEREEL, "ingest", folder / "fifty.parquet"))
        assert LabelReport.load(root / "data/faces").faces >= before + 45
        row("Adding FER+'s 29,539 faces", (SMILEREEL, "ingest", DATA / "ferplus/emotions.parquet"))
        rows.append(unposed_crops(folder / "other"))
        rows.append(("`mlflow models serve`", served_photos_a_second(root)))

        methods = [("GENKI test MAE (95% interval)", "GP", "KPLS", "PLS", "SVR")]
        for name, version in zip(
            ("Reader", "PHOG + LPQ (`paper`)"), versions(Workspace(root)), strict=True
        ):
            ranked = version.training.metrics.ranking().methods
            figures = (ranked[method.lower()] for method in methods[0][1:])
            methods.append(
                (
                    name,
                    *(f"{m.mae:.3f} ({m.mae_low:.2f}-{m.mae_high:.2f})" for m in figures),
                )
            )
    return rows, methods


if __name__ == "__main__":
    fit_augmented(Path(sys.argv[1]))
