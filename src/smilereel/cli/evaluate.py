"""`smilereel evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from smilereel.errors import SmilereelError

if TYPE_CHECKING:
    import pandas as pd

    from smilereel.workspace.layout import Workspace

HEADINGS = {
    "mae": "MAE",
    "mae_low": "from",
    "mae_high": "to",
    "rank_correlation": "ranking",
    "coverage": "in interval",
    "au_f1": "AU F1",
    "emotion_accuracy": "emotions",
    "wins": "wins",
}
SHOWN_MISTAKES = 10


def evaluate(
    names: Annotated[
        list[str] | None, Argument(metavar="[VERSION...]", help="[the champion and the latest]")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="SOURCE", help="Judge on these, and do not keep them.")
    ] = None,
) -> None:
    """Compare versions on the same faces, and say whether more labels would help."""
    from smilereel.labels.dataset import Dataset
    from smilereel.pipeline import evaluate as steps
    from smilereel.pipeline.ingest import ingest_labels
    from smilereel.registry.versions import version_named
    from smilereel.scoring.choice import choose_model
    from smilereel.training.versus import compare_models
    from smilereel.workspace.layout import Workspace
    from smilereel.workspace.runs import locked

    workspace = Workspace.current()
    named = [name if name == "paper" else version_named(workspace, name) for name in names or ()]
    models = {name: choose_model(name, workspace=workspace) for name in named}
    models = models or steps.usual_versions(workspace)
    if labels:
        judges = steps.judges_from(workspace, labels, list(models))
    else:
        with locked(workspace):
            ingest_labels(workspace)
        judges = steps.held_out(Dataset.load(workspace.faces))
    if not len(judges.faces):
        raise SmilereelError(
            f"There is nothing to judge on: {judges.description}. Ingest more labels, or name "
            "others with --labels."
        )
    table = compare_models({name: model.bundle for name, model in models.items()}, judges.faces)
    print(f"On the same {judges.description}:\n\n{_in_columns(table)}\n")
    if "wins" in table and len(table) > 1:
        print(f"`wins` is the share of resamples in which the smile beats {table.index[0]}'s.")
    if not (names or labels):
        _advise(workspace)


def _in_columns(table: pd.DataFrame) -> str:
    own = [name for name in table if name.endswith(("_precision", "_recall"))]
    shown = table[[*(name for name in HEADINGS if name in table), *own]].dropna(axis=1, how="all")
    return str(shown.rename(columns=HEADINGS).to_string(na_rep="-", float_format="{:.3f}".format))


def _advise(workspace: Workspace) -> None:
    from smilereel.labels.dataset import Dataset
    from smilereel.pipeline.evaluate import probable_mistakes
    from smilereel.training.learning_curve import learning_curve

    print("\nThe learning curve, on the validation faces:", flush=True)
    curve = learning_curve(Dataset.load(workspace.faces), workspace.params.train.resolved())
    for labels, error in zip(curve.points["labels"], curve.points["mae"], strict=True):
        print(f"  {labels:7,} labels  MAE {error:.3f}")
    print(curve.advice, flush=True)

    mistakes = probable_mistakes(workspace)
    print(f"\nTraining labels that are probably mistakes: {len(mistakes):,}.")
    for row in mistakes.head(SHOWN_MISTAKES).itertuples():
        print(f"  {row.place}: labelled {row.label:g}, and graded {row.grade:.1f}")
