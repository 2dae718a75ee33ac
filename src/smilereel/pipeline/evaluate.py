"""Put versions side by side on the same faces. Each one's own record is of the faces of its day."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from pydantic import BaseModel, ValidationError

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.labels.dataset import FACES, Dataset
from smilereel.labels.values import TEST, TRAIN, VALIDATION
from smilereel.pipeline.stages import pending_inputs
from smilereel.registry.metrics import Figures
from smilereel.registry.versions import MISTAKES, PICTURES, versions
from smilereel.scoring.choice import STARTER, Champion, Model, choose_model
from smilereel.storage import files
from smilereel.wording import plural
from smilereel.workspace import release
from smilereel.workspace.layout import Workspace

LATEST = 10  # versions that are compared unless others are named
ENOUGH_TEST_FACES = 30


class Judges(NamedTuple):
    """Faces that none of the versions was trained on."""

    faces: Dataset
    description: str


class HeldOutFigures(BaseModel):
    """The usual versions' figures on the workspace's held-out faces."""

    basis: str = ""  # the faces, the versions and the release
    description: str = ""
    by_version: dict[str, Figures] = {}


def usual_versions(workspace: Workspace) -> dict[str, Model]:
    """Load the champion, the starter and the latest versions that are on this machine."""
    latest = [version.version for version in versions(workspace)[-LATEST:]]
    models = {}
    for name in dict.fromkeys([Champion.of(workspace).version, STARTER, *latest]):
        with suppress(SmilereelError):
            models[name] = choose_model(name, workspace=workspace)
    return models


def held_out(dataset: Dataset) -> Judges:
    """Choose the test faces, which chose no champion; with too few, the validation faces too."""
    test = dataset.split(TEST)
    if len(test.having(SMILE)) >= ENOUGH_TEST_FACES:
        return Judges(test, plural(len(test), "test face"))
    both = dataset[dataset.table["split"].isin([VALIDATION, TEST])]
    return Judges(both, plural(len(both), "validation or test face"))


def judges_from(workspace: Workspace, source: Path, names: Sequence[str]) -> Judges:
    """Take the faces of a file or folder of labels, or of a source in data/labels by its name."""
    from smilereel.pipeline.other_labels import ingest_aside

    own = Dataset.load(workspace.faces) if (workspace.faces / FACES).exists() else None
    if own is not None and not source.exists() and (own.table["source"] == str(source)).any():
        faces, description = held_out(own[own.table["source"] == str(source)])
        return Judges(faces, f"{description} of {source}")

    ingested = ingest_aside(workspace, [source])
    lists = filter(Path.exists, (workspace.models / name / PICTURES for name in names))
    trained_on = {picture for path in lists for picture in path.read_text().split()}
    faces = ingested.dataset[~ingested.dataset.table["picture"].isin(trained_on)]
    description = f"{plural(len(faces), 'face')} of {source.name}"
    if seen := len(ingested.dataset) - len(faces):
        description += f", without {seen:,} that one of these versions was trained on"
    return Judges(faces, description)


def held_out_figures(workspace: Workspace) -> HeldOutFigures:
    """Measure the usual versions on the held-out faces, or recall that if nothing has changed."""
    if not (workspace.faces / FACES).exists():
        return HeldOutFigures()
    models = usual_versions(workspace)
    digests = sorted((name, model.digest) for name, model in models.items())
    faces_digest = files.sha256(workspace.faces / FACES)
    basis = files.short_hash(repr((faces_digest, digests, release.fingerprint())))
    cache = workspace.state / "cache/held_out_figures.json"
    with suppress(OSError, ValidationError):
        if (known := HeldOutFigures.model_validate_json(cache.read_bytes())).basis == basis:
            return known
    if not release.made(workspace.faces):  # its faces may not be cut as this release's models need
        return HeldOutFigures()
    from smilereel.training.evaluate import evaluate  # scikit-learn is slow to import

    faces, description = held_out(Dataset.load(workspace.faces))
    by_version = {name: evaluate(model.bundle, faces) for name, model in models.items()}
    measured = HeldOutFigures.model_validate(
        {"basis": basis, "description": description, "by_version": by_version}
    )
    with suppress(OSError):
        files.write(cache, measured.model_dump_json())
    return measured


def probable_mistakes(workspace: Workspace) -> pd.DataFrame:
    """List the doubted training labels: the last training's if current, or else a new fit's."""
    from smilereel.training.challenger import fit_smile, starter_for

    listed = workspace.trained / MISTAKES
    if listed.exists() and pending_inputs(workspace, "train") is None:
        return pd.read_csv(listed, converters={"place": files.from_cell})
    settings = workspace.params.train.resolved()
    faces = Dataset.load(workspace.faces).split(TRAIN)
    return fit_smile(faces, settings, starter_for(settings)).mistakes
