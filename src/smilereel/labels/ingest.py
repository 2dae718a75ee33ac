"""The steps from data/labels to data/faces."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from smilereel.expressions import SMILE, STAGES, stage_of
from smilereel.labels import dataset, raters, splits
from smilereel.labels.aligning import Aligned, Alignment, LabelledFace
from smilereel.labels.forgotten import Forgotten
from smilereel.labels.linked import with_copies
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Rejection, Row
from smilereel.labels.validation import Label, validate
from smilereel.labels.values import SPLITS, TEST, TRAIN, VALIDATION
from smilereel.storage import files
from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Reading:
    """The labels in data/labels, before their faces are looked for."""

    rows: int
    excluded: int
    labels: list[Label]
    rejections: list[Rejection]
    warnings: list[str]


def source_of(row: Row, labels: Path) -> str:
    """The name of the file or folder in data/labels that the row is from."""
    top, *below = row.file.relative_to(labels).parts
    return top if below else Path(top).stem


def read_labels(workspace: Workspace) -> Reading:
    """Read and validate all that is neither excluded nor forgotten."""
    settings = workspace.params.ingest
    forgotten = Forgotten(workspace.forgotten)

    def is_wanted(row: Row) -> bool:
        return not (
            source_of(row, workspace.labels) in settings.exclude_sources
            or row.cells.get("rater") in settings.exclude_raters
            or forgotten.has_row(row)
        )

    contents = read_source(workspace.labels)
    wanted = contents.where(is_wanted)
    validation = validate(with_copies(wanted.rows, workspace.labels), settings.expressions)
    every = contents.all_rows
    known = {source_of(row, workspace.labels) for row in every}
    known |= {row.cells.get("rater", "") for row in every}
    unknown = [
        f"params.yaml excludes {name!r}, but no source or rater has that name."
        for name in (*settings.exclude_sources, *settings.exclude_raters)
        if name not in known
    ]
    return Reading(
        rows=len(every),
        excluded=len(every) - len(wanted.all_rows),
        labels=validation.labels,
        rejections=[*wanted.rejections, *validation.rejections],
        warnings=validation.warnings + unknown,
    )


def write_dataset(
    workspace: Workspace, reading: Reading, alignment: Alignment
) -> dataset.LabelReport:
    """Merge the raters, split the faces, and write them with a report to data/faces."""
    forgotten = Forgotten(workspace.forgotten)
    aligned = [
        LabelledFace(label, face)
        for label, face in alignment.faces
        if not (forgotten.has_picture(face.file_digest) or forgotten.has_picture(face.picture))
    ]
    rows = _describe_rows(aligned, workspace.labels)
    rows["group"], rows["split"] = _split(workspace, aligned, list(rows["source"]))
    ratings = pd.DataFrame(
        [
            (face.face, rater, target, value)
            for (label, face), rater in zip(aligned, rows["rater"], strict=True)
            for target, value in label.values.items()
        ],
        columns=["face", "rater", "target", "value"],
    )
    labels = raters.merge(ratings)
    faces = (
        rows.drop(columns=["rater", "stated"]).groupby("face").first().join(labels).reset_index()
    )
    rejected = _rejected(reading.rejections + alignment.rejections, workspace.labels)

    graded = faces.dropna(subset=SMILE) if SMILE in faces else faces[:0]
    report = dataset.LabelReport(
        rows=reading.rows,
        rejected=len(rejected),
        excluded=reading.excluded,
        duplicates=int(rows.duplicated(["face", "rater"]).sum()),
        faces=len(faces),
        by_split={side: int((faces["split"] == side).sum()) for side in SPLITS},
        by_target=labels.count().to_dict(),
        by_source=rows.groupby("source")["face"].nunique().to_dict(),
        by_rater=rows.groupby("rater")["face"].nunique().to_dict(),
        by_source_and_stage={
            source: np.bincount(stage_of(part[SMILE]), minlength=len(STAGES)).tolist()
            for source, part in graded.groupby("source")
        },
        agreement=raters.agreement(ratings),
        warnings=reading.warnings + _split_warnings(rows) + _conflict_warnings(ratings),
    )
    with files.replacing(workspace.faces / dataset.FACES) as aside:
        faces.to_parquet(aside)
    files.write(
        workspace.faces / dataset.REJECTED, rejected.to_csv(index=False, lineterminator="\n")
    )
    files.write(workspace.faces / dataset.REPORT, report.model_dump_json(indent=2))
    counts = report.model_dump(include={"rows", "rejected", "duplicates", "faces", "by_split"})
    files.write(workspace.metrics / "labels.json", json.dumps(counts, indent=2) + "\n")
    return report


def _describe_rows(aligned: list[LabelledFace], labels: Path) -> pd.DataFrame:
    rows = pd.DataFrame([face for _, face in aligned], columns=Aligned._fields)
    rows["source"] = [source_of(label.row, labels) for label, _ in aligned]
    rows["subject"] = [label.row.cells.get("subject") for label, _ in aligned]
    rows["stated"] = [label.split for label, _ in aligned]
    named = zip(aligned, rows["source"], strict=True)
    rows["rater"] = [_rater(label.row, source) for (label, _), source in named]
    return rows.drop(columns=["problem", "file_digest"])


def _rater(row: Row, source: str) -> str:
    """With no `rater` column, each table is one rater."""
    table = Path(row.table).stem
    return row.cells.get("rater") or (
        source if not table or source.startswith(table) else f"{source}/{table}"
    )


def _split(
    workspace: Workspace, aligned: list[LabelledFace], sources: list[str]
) -> tuple[list[str], list[str]]:
    """Each label's group and side. The ledger is saved first, so a crash cannot reshuffle."""
    labelled = list(zip(aligned, sources, strict=True))
    with_validation = {source for (label, _), source in labelled if label.split == VALIDATION}
    claims = [
        splits.Claim(
            face.picture,
            _ties(label.row),
            splits.allowed_sides(label.split, source in with_validation),
        )
        for (label, face), source in labelled
    ]
    settings = workspace.params.ingest
    shares = {VALIDATION: settings.validation_share, TEST: settings.test_share}
    shares[TRAIN] = 1 - sum(shares.values())
    ledger = splits.assign(claims, splits.read_ledger(workspace.splits), shares)
    splits.write_ledger(ledger, workspace.splits)
    groups = splits.group_pictures(claims)
    return [groups[c.picture] for c in claims], [ledger[c.picture] for c in claims]


def _ties(row: Row) -> tuple[str, ...]:
    names = {
        "subject": row.cells.get("subject"),
        "event": row.cells.get("event"),
        "video": row.video,
    }
    return tuple(splits.tie(kind, name) for kind, name in names.items() if name)


def _split_warnings(rows: pd.DataFrame) -> list[str]:
    warnings = []
    if late := rows.loc[(rows["stated"] == TEST) & (rows["split"] != TEST), "face"].nunique():
        warnings.append(f"{late} faces marked `test` were already on another side, and stay there.")
    if straddling := int((rows.groupby("group")["split"].nunique() > 1).sum()):
        warnings.append(
            f"{straddling} subjects, events or videos have faces on two sides, because a `split` "
            "column or an earlier ingest put them there. Errors may look smaller than they are."
        )
    return warnings


def _conflict_warnings(ratings: pd.DataFrame) -> list[str]:
    opinions = ratings.groupby(["face", "rater", "target"])["value"].nunique()
    if not (faces := opinions[opinions > 1].index.get_level_values("face").nunique()):
        return []
    return [
        f"{faces} faces have two different labels by one rater, and the later was used. Rows about "
        "different people in one picture each need a box."
    ]


def _rejected(rejections: list[Rejection], labels: Path) -> pd.DataFrame:
    """List the rejections by the file and row that the person wrote, not those of our copy."""
    table = pd.DataFrame(
        [
            (
                each.row.cells.get("import_file") or each.row.file.relative_to(labels).as_posix(),
                int(each.row.cells.get("import_row") or each.row.number),
                each.reason,
            )
            for each in rejections
        ],
        columns=["file", "row", "reason"],
    )
    in_order = table.sort_values(["file", "row"], kind="stable").astype(str)
    return in_order.replace({"row": {"0": ""}}).map(files.as_cell)
