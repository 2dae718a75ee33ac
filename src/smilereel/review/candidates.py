"""The faces of each result that are kept, with their pictures, for the labelling queue."""

import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from smilereel.faces import unscored
from smilereel.faces.still import fit_box
from smilereel.features.chips import Chips
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.review.faces import Sighting, cut_out
from smilereel.review.informative import looks_of
from smilereel.review.journal import Box
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

DOUBTFUL, RANDOM = 12, 8  # faces kept from each video
HIDDEN = 3  # of the doubtful ones, the most that the model left unscored
INDEX = "candidates.json"


class Candidate(Sighting):
    crop: str
    crop_box: Box
    smile: float
    smile_std: float
    random: bool
    look: list[float]
    split: str = ""

    def picture(self, workspace: Workspace) -> bytes:
        return (queue_folder(workspace) / self.crop).read_bytes()


Candidates = TypeAdapter(list[Candidate])


def queue_folder(workspace: Workspace) -> Path:
    return workspace.state / "queue"


def _folder_of(workspace: Workspace, digest: str) -> Path:
    return queue_folder(workspace) / digest[:32]


def has_candidates(workspace: Workspace, result: Result) -> bool:
    return (_folder_of(workspace, result.report.source_digest) / INDEX).exists()


def save_candidates(workspace: Workspace, result: Result, bundle: Bundle) -> None:
    for digest in result.digests:
        shutil.rmtree(_folder_of(workspace, digest), ignore_errors=True)
    folder = _folder_of(workspace, result.report.source_digest)
    wanted = defaultdict(list)
    for face in _shortlist(result).to_dict("records"):
        moment = Moment(
            frame=face["frame"], time=face["time"], group=0, n_faces=0, photo=face.get("photo")
        )
        wanted[moment].append(face)

    candidates: list[Candidate] = []
    for moment, picture in pictures_at(result, list(wanted)):
        frame = picture.colour()
        for face in wanted[moment]:
            box = face["x"], face["y"], face["width"], face["height"]
            crop, crop_box = cut_out(frame, box)
            name = f"{len(candidates)}.jpg"
            files.write(folder / name, crop)
            sighting = Sighting.in_result(result, moment, box)
            candidates.append(
                Candidate(
                    **dict(sighting),
                    **_first_sight(crop, crop_box, bundle),
                    crop=f"{folder.name}/{name}",
                    crop_box=crop_box,
                    random=face["random"],
                )
            )
    files.write(folder / INDEX, Candidates.dump_json(candidates))


def candidates_of(workspace: Workspace, result: Result) -> list[Candidate]:
    """Those last saved for a result, though its album may have changed since."""
    for digest in reversed(result.digests):
        index = _folder_of(workspace, digest) / INDEX
        if index.exists():
            return Candidates.validate_json(index.read_bytes())
    return []


def prune(workspace: Workspace, results: list[Result]) -> None:
    """Delete the faces of all footage but that of these results."""
    owners = {
        _folder_of(workspace, digest): result for result in results for digest in result.digests
    }
    for folder in filter(Path.is_dir, queue_folder(workspace).glob("*")):
        index = folder / INDEX
        if not index.exists():  # it is being written
            continue
        if folder not in owners:
            shutil.rmtree(folder, ignore_errors=True)
            continue
        saved = Candidates.validate_json(index.read_bytes())
        kept = [face for face in saved if face.content in owners[folder].contents]
        if len(kept) < len(saved):
            files.write(index, Candidates.dump_json(kept))
            for crop in set(folder.glob("*.jpg")) - {folder.parent / face.crop for face in kept}:
                crop.unlink()


def _shortlist(result: Result) -> pd.DataFrame:
    """Choose random and doubtful faces, but no two of one person within a second.

    Faces that the model took for hidden are among them, or its blind spots would never be labelled.
    """
    faces = result.faces
    is_hidden = faces.reindex(columns=["unscored"])["unscored"] == unscored.HIDDEN
    faces = faces.assign(second=faces["time"] // 1)[faces["smile"].notna() | is_hidden]
    faces = faces.sample(frac=1, random_state=0)
    apart = ["face_id", "second"]
    random = faces.drop_duplicates(apart)[:RANDOM]
    rest = faces[~faces.set_index(apart).index.isin(random.set_index(apart).index)]
    hidden = rest[rest["smile"].isna()].drop_duplicates("face_id")[:HIDDEN]
    by_doubt = rest.dropna(subset="smile").sort_values("smile_std", ascending=False)
    doubtful = pd.concat([hidden, by_doubt]).drop_duplicates(apart)
    ordered = pd.concat([random.assign(random=True), doubtful.assign(random=False)])
    return ordered[: RANDOM + DOUBTFUL]


def _first_sight(crop: bytes, box: Box, bundle: Bundle) -> dict[str, Any]:
    """Give a cut-out face's grade, deviation and look."""
    photo = Photo.decode(crop, "a face")
    fitter = bundle.fitter()
    face = fit_box(photo, np.array(box), fitter)
    describe = bundle.describer(Chips.of(photo.grey, face, fitter.landmarks(photo.grey, face)))
    grader = bundle.graders["smile"]
    [smile], [std] = grader.predict(describe)
    [look] = looks_of(describe(grader.descriptors))
    return {"smile": smile, "smile_std": std, "look": list(look.round(3))}
