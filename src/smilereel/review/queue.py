"""Faces worth labelling: doubtful and unlike each other for training, random for validation."""

import math
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from smilereel.faces.landmarks import load_landmarker
from smilereel.faces.still import fit_box
from smilereel.features.chips import Chips
from smilereel.labels import splits
from smilereel.labels.values import TEST, TRAIN, VALIDATION
from smilereel.media.photo import Photo
from smilereel.models.bundle import Bundle
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.review.faces import Box, Sighting, cut_out
from smilereel.review.journal import Entry, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

DOUBTFUL, RANDOM = 12, 8  # faces kept from each video
LENGTH = 200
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
        return (workspace.state / "queue" / self.crop).read_bytes()


_Candidates = TypeAdapter(list[Candidate])


def folder_of(workspace: Workspace, digest: str) -> Path:
    return workspace.state / "queue" / digest[:32]


def has_candidates(workspace: Workspace, result: Result) -> bool:
    return (folder_of(workspace, result.report.source_digest) / INDEX).exists()


def save_candidates(workspace: Workspace, result: Result, bundle: Bundle) -> None:
    folder = folder_of(workspace, result.report.source_digest)
    shutil.rmtree(folder, ignore_errors=True)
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
    files.write(folder / INDEX, _Candidates.dump_json(candidates))


def build_queue(workspace: Workspace) -> int:
    """Choose from every video's candidates. Returns the queue's length."""
    said = _by_content(entries(workspace, "label", "skip"))
    indexes = sorted((workspace.state / "queue").glob(f"*/{INDEX}"))
    candidates = [c for index in indexes for c in _Candidates.validate_json(index.read_bytes())]
    sides = _sides(workspace, [c.name for c in candidates], said)
    fresh = [
        c.model_copy(update={"split": sides[c.name]})
        for c in candidates
        if not c.among(said[c.content])
    ]

    share = workspace.params.rescore.validation_share
    validation = [c for c in fresh if c.split == VALIDATION and c.random]
    validation.sort(key=lambda c: files.short_hash(c.crop))
    training = _dissimilar([c for c in fresh if c.split == TRAIN and not c.random])
    # Interleaved, so that whoever stops early has still labelled the right share of each.
    places = [(n / max(1 - share, 1e-9), c) for n, c in enumerate(training, 1)]
    places += [(n / max(share, 1e-9), c) for n, c in enumerate(validation, 1)]
    chosen = [candidate for _, candidate in sorted(places, key=lambda pair: pair[0])][:LENGTH]
    files.write(workspace.state / "queue/queue.json", _Candidates.dump_json(chosen))
    return len(chosen)


def waiting(workspace: Workspace) -> list[Candidate]:
    """The queue, less what anyone has labelled or skipped since it was built."""
    path = workspace.state / "queue/queue.json"
    queued = _Candidates.validate_json(path.read_bytes()) if path.exists() else []
    said = _by_content(entries(workspace, "label", "skip"))
    return [c for c in queued if not c.among(said[c.content]) and (path.parent / c.crop).exists()]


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
    face = fit_box(photo, np.array(box), load_landmarker(bundle.landmarks))
    [values] = bundle.describer(Chips.cut(photo.grey, face.shapes))(
        bundle.graders["smile"].descriptors
    )
    return list((values @ np.random.default_rng(0).normal(size=(len(values), LOOK))).round(3))


def _dissimilar(candidates: list[Candidate]) -> Iterator[Candidate]:
    """Each next face has the most doubt times distance from those already chosen."""
    looks, doubt = (
        np.array([c.look for c in candidates]),
        np.array([c.smile_std for c in candidates]),
    )
    distance = np.full(len(candidates), 1e6)
    for _ in range(min(LENGTH, len(candidates))):
        best = int(np.argmax(doubt * distance))
        yield candidates[best]
        distance = np.minimum(distance, np.linalg.norm(looks - looks[best], axis=1))
        distance[best] = -1


def _sides(workspace: Workspace, names: list[str], said: dict[str, list[Entry]]) -> dict[str, str]:
    """A video gives faces to one side only, and keeps any side that it already has."""
    ledger = splits.read_ledger(workspace.splits)
    labelled = {e.name: e.split for group in said.values() for e in group if e.split}
    sides = {
        name: ledger.get(splits.tie("video", name)) or labelled.get(name, "") for name in names
    }
    lacking = min(math.ceil(workspace.params.rescore.validation_share * len(sides)), len(sides) - 1)
    lacking -= sum(side in (VALIDATION, TEST) for side in sides.values())
    free = sorted((name for name, side in sides.items() if not side), key=files.short_hash)
    return sides | {
        name: VALIDATION if place < lacking else TRAIN for place, name in enumerate(free)
    }


def _by_content(said: list[Entry]) -> dict[str, list[Entry]]:
    ordered = sorted(said, key=lambda entry: entry.content)
    return defaultdict(
        list, {key: list(group) for key, group in groupby(ordered, lambda e: e.content)}
    )
