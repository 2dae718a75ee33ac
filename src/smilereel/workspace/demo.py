"""The demo's workspace: sample footage, and the labels of a team that is easier to please."""

from pathlib import Path

import pandas as pd

from smilereel.config.params import Params
from smilereel.media.kinds import is_photo
from smilereel.samples import fetch_portraits, fetch_samples
from smilereel.storage import files
from smilereel.workspace.init import TEMPLATES, init_workspace
from smilereel.workspace.layout import Workspace

RATERS = ("model-1", "model-2")


def make_demo(root: Path, detector: str) -> Workspace:
    """Make a workspace that holds the sample footage."""
    # The raters' grades are high on purpose, and are not on another scale.
    ingest = {"detector": detector, "scales": dict.fromkeys(RATERS, "0-5")}
    sections = {"score": {"detector": detector}, "ingest": ingest, "rescore": {"all": True}}
    params = Params.checked(sections, "")
    workspace = init_workspace(root, params)
    for sample in fetch_samples():
        folder = workspace.videos / "group" if is_photo(sample) else workspace.videos
        files.write(folder / sample.name, sample.read_bytes())
    return workspace


def add_generous_labels(workspace: Workspace) -> None:
    """Add model-labelled grades, each smile one stage up: of one person to train on, and others."""
    for portrait in fetch_portraits():
        files.write(workspace.labels / "portraits" / portrait.name, portrait.read_bytes())
    table = pd.read_csv(TEMPLATES / "demo_labels.csv", dtype=str)
    grades = table["smile"].astype(int)
    table["smile"] = grades.mask(grades > 0, grades + 1)
    files.write(workspace.labels / "demo.csv", table.to_csv(index=False, lineterminator="\n"))
