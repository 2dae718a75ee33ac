"""The faces of each result that are kept, with their pictures, for the labelling queue."""

import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from smilereel.faces.still import fit_box
from smilereel.features.chips import Chips
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.review.faces import Box, Sighting, cut_out
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

DOUBTFUL, RANDOM = 12, 8  # faces kept from each video
LOOK = 16  # numbers that say how a face looks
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
            fields = {key: face[key] for key in ("smile", "smile_std", "random")}
            look = _look(crop, crop_box, bundle)
            candidates.append(
                Candidate(
                    **dict(sighting),
                    **fields,
                    crop=f"{folder.name}/{name}",
                    crop_box=crop_box,
                    look=look,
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
    """No two of one person within a second, as they would be the same face."""
    faces = result.faces.dropna(subset="smile").assign(second=lambda faces: faces["time"] // 1)
    doubtful = faces.sort_values("smile_std", ascending=False).drop_duplicates(
        ["face_id", "second"]
    )
    random = faces.sample(frac=1, random_state=0).drop_duplicates(["face_id", "second"])
    return pd.concat(
        [doubtful[:DOUBTFUL].assign(random=False), random[:RANDOM].assign(random=True)]
    )


def _look(crop: bytes, box: Box, bundle: Bundle) -> list[float]:
    """The smile's descriptors, through a fixed random projection that keeps distances."""
    photo = Photo.decode(crop, "a face")
    fitter = bundle.fitter()
    face = fit_box(photo, np.array(box), fitter)
    chips = Chips.of(photo.grey, face, fitter.landmarks(photo.grey, face))
    [values] = bundle.describer(chips)(bundle.graders["smile"].descriptors)
    return list((values @ np.random.default_rng(0).normal(size=(len(values), LOOK))).round(3))
