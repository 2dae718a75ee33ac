"""Get everything that people have labelled into data/labels, and under DVC."""

from collections.abc import Sequence
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.labels.dataset import REJECTED, LabelReport
from smilereel.labels.importing import import_source
from smilereel.labels.linked import refresh_copies
from smilereel.labels.notices import omitted
from smilereel.labels.readers.any_source import read_source
from smilereel.review.export import export_labels
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace.dvc import check_pulled, track
from smilereel.workspace.layout import Workspace
from smilereel.workspace.runs import say

SHOWN_REJECTIONS = 5


def gather_labels(workspace: Workspace, sources: Sequence[Path] = ()) -> list[str]:
    """Bring data/labels up to date, and return the names that `sources` have there."""
    check_pulled(workspace)
    workspace.labels.mkdir(parents=True, exist_ok=True)
    for folder in (workspace.labels, workspace.faces, workspace.trained, workspace.models):
        files.sweep(folder)  # or DVC would version what a killed run left half written
    forgotten = Forgotten.read(workspace.forgotten)
    names = []
    for source in sources:
        if source.exists() and source.resolve().is_relative_to(workspace.labels):
            if inside := source.resolve().relative_to(workspace.labels).parts:
                is_top_file = len(inside) == 1 and source.is_file()
                names.append(source.resolve().stem if is_top_file else inside[0])
            continue
        name, rows, notes, omissions = import_source(source, workspace.labels, forgotten)
        names.append(name)
        say(workspace, f"Copied {rows:,} rows to data/labels/{name}.")
        for sentence in (*notes, *omitted(omissions, source.resolve().parent)):
            say(workspace, sentence)
    export_labels(workspace)
    refresh_copies(read_source(workspace.labels).rows, workspace.labels, forgotten)
    track(workspace, workspace.labels)
    return names


def check_taken(workspace: Workspace, sources: Sequence[str] = ()) -> None:
    """Raise if the last ingest took no face from one of these sources, or none at all."""
    report = LabelReport.load(workspace.faces)
    assert report
    empty = [source for source in sources if source not in report.by_source]
    if not empty and report.faces:
        return
    if not report.rows:
        raise SmilereelError("There are no labels. Name a source, or put one in data/labels.")
    why = f"data/faces/{REJECTED} gives" if report.rejected else "See `ingest` in params.yaml for"
    raise SmilereelError(
        f"No label was taken from {', '.join(empty) or 'data/labels'}. {why} the reasons."
    )


def describe_labels(workspace: Workspace) -> str:
    report = LabelReport.load(workspace.faces)
    assert report
    sides = ", ".join(f"{count:,} {side}" for side, count in report.by_split.items())
    lines = [f"{report.faces:,} faces from {report.rows:,} rows: {sides}."]
    if report.duplicates:
        lines.append(f"{report.duplicates:,} rows were duplicates of the same rater's.")
    if report.excluded:
        lines.append(f"{report.excluded:,} rows are excluded in params.yaml, or were forgotten.")
    pairs = [pair for pair in report.agreement if pair.kappa is not None]
    if pairs:
        kappa = sum((p.kappa or 0) * p.faces for p in pairs) / sum(p.faces for p in pairs)
        lines.append(f"Raters agree with kappa {kappa:.2f}.")
    if report.rejected:
        path = workspace.faces / REJECTED
        lines.append(
            f"{report.rejected:,} rejected, all listed in {path.relative_to(workspace.root)}:"
        )
        lines += [
            f"  {line}" for line in path.read_text("utf-8").splitlines()[1 : 1 + SHOWN_REJECTIONS]
        ]
    return "\n".join(lines + report.warnings)
