"""The steps from data/labels to data/faces."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.expressions import SMILE, STAGES, stage_of
from smilereel.labels import dataset, notices, raters, scales, splits
from smilereel.labels.aligned import Aligned
from smilereel.labels.aligning import Aligner, Alignment, LabelledFace
from smilereel.labels.forgotten import ENTRY, is_forgotten, is_forgotten_picture
from smilereel.labels.linked import with_copies
from smilereel.labels.origins import file_of, number_of, rater_of, source_of
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Rejection, Row
from smilereel.labels.validation import Label, validate
from smilereel.labels.values import SET_ASIDE, SPLITS, TEST, TRAIN, VALIDATION
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Reading:
    """The labels in data/labels, before their faces are looked for."""

    rows: int
    excluded: int
    labels: list[Label]
    rejections: list[Rejection]
    warnings: list[str]


def ingest(workspace: Workspace) -> dataset.LabelReport:
    """Turn the labels in data/labels into the aligned faces in data/faces."""
    reading = read_labels(workspace)
    aligner = Aligner(workspace.state / "cache/faces.sqlite", workspace.params.ingest.detector)
    return write_dataset(workspace, reading, aligner.align(reading.labels))


def read_labels(workspace: Workspace) -> Reading:
    """Read and validate all that is neither excluded nor forgotten."""
    settings = workspace.params.ingest
    folder = workspace.labels
    forgotten = Forgotten.read(workspace.forgotten)

    def is_wanted(row: Row) -> bool:
        return not (
            source_of(row, folder) in settings.exclude_sources
            or rater_of(row, folder) in settings.exclude_raters
            or is_forgotten(row, folder, forgotten)
        )

    contents = read_source(folder)
    wanted = replace(contents, rows=with_copies(contents.rows, folder)).where(is_wanted)
    rows = wanted.rows
    doubts = list(scales.out_of_range(rows, folder, settings))
    held = _rejections_for(doubts)
    validated = [
        held.get(row) or validate(row, settings.expressions, scales.scale_of(row, folder, settings))
        for row in rows
    ]
    omissions = [omission for omission in contents.omissions if is_wanted(Row(omission.file, 0))]
    return Reading(
        rows=len(contents.all_rows),
        excluded=len(contents.all_rows) - len(wanted.all_rows),
        labels=[each for each in validated if isinstance(each, Label)],
        rejections=[*wanted.rejections, *(r for r in validated if isinstance(r, Rejection))],
        warnings=[
            *notices.held_back(doubts),
            *notices.omitted(omissions, folder),
            *notices.unused_columns(rows, folder, settings.expressions),
            *notices.unknown_names(contents.all_rows, folder, settings),
        ],
    )


def write_dataset(
    workspace: Workspace, reading: Reading, alignment: Alignment
) -> dataset.LabelReport:
    """Check the raters' scales, merge their labels, split the faces, and write data/faces."""
    forgotten = Forgotten.read(workspace.forgotten)
    allowed = [
        LabelledFace(label, face)
        for label, face in alignment.faces
        if face.picture not in forgotten
        and not is_forgotten_picture(label.row, face.file_digest, workspace.labels, forgotten)
    ]
    doubts = _shifted_scales(workspace, allowed)
    held = _rejections_for(doubts)
    aligned = [each for each in allowed if each.label.row not in held]

    rows = _describe_rows(aligned, workspace.labels)
    rows["group"], rows["split"] = _split(workspace, aligned, list(rows["source"]))
    ratings = pd.DataFrame(
        [
            (face.face, rater, target, value, place)
            for (label, face), rater, place in zip(
                aligned, rows["rater"], rows["place"], strict=True
            )
            for target, value in label.values.items()
        ],
        columns=["face", "rater", "target", "value", "place"],
    )
    ratings = raters.with_implied(ratings)
    labels = raters.merge(ratings)
    rows["split"] = _without_picked_judges(rows)
    firsts = rows.drop(columns=["rater", "stated", "picked"]).groupby("face").first()
    faces = firsts.join(labels).reset_index()
    rejections = [*reading.rejections, *alignment.rejections, *held.values()]

    graded = faces.dropna(subset=SMILE) if SMILE in faces else faces[:0]
    report = dataset.LabelReport(
        rows=reading.rows,
        rejected=len(rejections),
        excluded=reading.excluded + len(alignment.faces) - len(allowed),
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
        warnings=[
            *notices.held_back(doubts),
            *reading.warnings,
            *notices.about_splits(rows),
            *notices.about_disagreements(ratings),
        ],
    )
    with files.replacing(workspace.faces / dataset.FACES) as aside:
        faces.to_parquet(aside)
    rejected = _rejected(rejections, workspace.labels).to_csv(index=False, lineterminator="\n")
    files.write(workspace.faces / dataset.REJECTED, rejected)
    files.write(workspace.faces / dataset.REPORT, report.model_dump_json(indent=2))
    counts = report.model_dump(include={"rows", "rejected", "duplicates", "faces", "by_split"})
    files.write(workspace.metrics / "labels.json", json.dumps(counts, indent=2) + "\n")
    return report


def _shifted_scales(workspace: Workspace, aligned: list[LabelledFace]) -> list[scales.Doubt]:
    face_of = {label.row: face for label, face in aligned}
    starter = Bundle.load(STARTERS["starter"])

    def grades(rows: Sequence[Row]) -> Floats:
        faces = dataset.Dataset(pd.DataFrame([face_of[row] for row in rows]))
        describe = starter.describer(faces.chips(starter.landmarks))
        return starter.graders[SMILE].predict(describe)[0]

    return list(scales.shifted(list(face_of), workspace.labels, workspace.params.ingest, grades))


def _rejections_for(doubts: list[scales.Doubt]) -> dict[Row, Rejection]:
    return {row: Rejection(row, doubt.reason) for doubt in doubts for row in doubt.batch.rows}


def _describe_rows(aligned: list[LabelledFace], labels: Path) -> pd.DataFrame:
    rows = pd.DataFrame([face for _, face in aligned], columns=Aligned._fields)
    rows["source"] = [source_of(label.row, labels) for label, _ in aligned]
    rows["subject"] = [label.row.cells.get("subject") for label, _ in aligned]
    rows["stated"] = [label.split for label, _ in aligned]
    rows["picked"] = [_is_picked(label) for label, _ in aligned]
    rows["rater"] = [rater_of(label.row, labels) for label, _ in aligned]
    rows["place"] = [_place(label.row, labels) for label, _ in aligned]
    return rows.drop(columns=["problem", "file_digest"])


def _is_picked(label: Label) -> bool:
    """Tell whether the face was labelled because a model got it wrong, or doubted it."""
    return ENTRY in label.row.cells and label.split != VALIDATION


def _without_picked_judges(rows: pd.DataFrame) -> pd.Series:
    """Give each row's side, with picked faces set aside if their group is kept for judging.

    As judges they would count against the champion alone, and in training they would show the
    challenger the very people on whom it is judged.
    """
    picked = rows.groupby("face")["picked"].transform("all").astype(bool)
    judging = rows["split"] != TRAIN
    in_judging_group = rows["group"].isin(rows.loc[judging & ~picked, "group"])
    return rows["split"].mask(picked & (judging | in_judging_group), SET_ASIDE)


def _place(row: Row, labels: Path) -> str:
    number = number_of(row)
    return f"{file_of(row, labels)} row {number}" if number else file_of(row, labels)


def _split(
    workspace: Workspace, aligned: list[LabelledFace], sources: list[str]
) -> tuple[list[str], list[str]]:
    """Each label's group and side. The ledger is saved first, so a crash cannot reshuffle."""
    labelled = list(zip(aligned, sources, strict=True))
    with_validation = {source for (label, _), source in labelled if label.split == VALIDATION}
    ties = splits.ties_of(
        [label.row for label, _ in aligned], [face.file_digest for _, face in aligned]
    )
    claims = [
        splits.Claim(
            face.picture,
            its_ties,
            (TRAIN,)
            if _is_picked(label)
            else splits.allowed_sides(label.split, source in with_validation),
        )
        for ((label, face), source), its_ties in zip(labelled, ties, strict=True)
    ]
    settings = workspace.params.ingest
    shares = {VALIDATION: settings.validation_share, TEST: settings.test_share}
    shares[TRAIN] = 1 - sum(shares.values())
    ledger = splits.assign(claims, splits.read_ledger(workspace.splits), shares)
    splits.write_ledger(ledger, workspace.splits)
    groups = splits.group_pictures(claims)
    return [groups[c.picture] for c in claims], [ledger[c.picture] for c in claims]


def _rejected(rejections: list[Rejection], labels: Path) -> pd.DataFrame:
    """List the rejections by the file and row that the person wrote, not those of our copy."""
    table = pd.DataFrame(
        [(file_of(each.row, labels), number_of(each.row), each.reason) for each in rejections],
        columns=["file", "row", "reason"],
    )
    in_order = table.sort_values(["file", "row"], kind="stable").astype(str)
    return in_order.replace({"row": {"0": ""}}).map(files.as_cell)
