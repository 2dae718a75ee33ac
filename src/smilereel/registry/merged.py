"""A merged model: the champion, with those parts of a challenger that beat it."""

from datetime import UTC, datetime
from pathlib import Path

from smilereel.labels.dataset import Dataset
from smilereel.models.bundle import FILE_NAME, Bundle
from smilereel.registry.metrics import Metrics
from smilereel.registry.model_card import model_card
from smilereel.registry.versions import CARD, MERGED_FROM, MERGED_ONTO, PICTURES, TRAINING, Version
from smilereel.storage import files
from smilereel.training.comparison import compare
from smilereel.workspace.layout import Workspace


def save_merged(
    workspace: Workspace, out: Path, bundle: Bundle, challenger: Version, champion: str
) -> None:
    """Save it as training would, with figures of its own and the origin of both its parents."""
    bundle.save(out / FILE_NAME)
    comparison = compare(bundle, Dataset.load(workspace.faces), False)
    parents = {MERGED_FROM: challenger.version, MERGED_ONTO: champion}
    training = challenger.training.model_copy(
        update={
            "digest": files.sha256(out / FILE_NAME),
            "finished": datetime.now(UTC),
            "params": challenger.training.params | parents,
            "metrics": Metrics.model_validate(comparison.metrics),
        }
    )
    lists = filter(Path.exists, (workspace.models / name / PICTURES for name in parents.values()))
    pictures = {picture for path in lists for picture in path.read_text().split()}
    files.write(out / PICTURES, "\n".join(sorted(pictures)))
    files.write(out / CARD, model_card(training, bundle))
    training.save(out / TRAINING)
