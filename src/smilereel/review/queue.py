"""Faces worth labelling: doubtful and unlike each other for training, random for validation."""

import math
from collections import defaultdict
from itertools import groupby

import numpy as np

from smilereel.labels import splits
from smilereel.labels.values import TEST, TRAIN, VALIDATION
from smilereel.results.result import Result
from smilereel.results.store import saved_results
from smilereel.review.candidates import Candidate, Candidates, candidates_of, prune, queue_folder
from smilereel.review.informative import most_informative
from smilereel.review.journal import Answer, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

LENGTH = 200


def build_queue(workspace: Workspace) -> int:
    """Choose from every result's candidates, and return the queue's length."""
    said = _by_content(entries(workspace, Answer))
    results = list(saved_results(workspace.results))
    prune(workspace, results)
    distinct = {result.report.source_digest: result for result in results}.values()
    offered = {result: faces for result in distinct if (faces := candidates_of(workspace, result))}
    split_of = _splits(workspace, list(offered), said)
    fresh = [
        face.model_copy(update={"split": split_of[result]})
        for result, faces in offered.items()
        for face in faces
        if not face.among(said[face.content])
    ]

    share = workspace.params.rescore.validation_share
    fresh.sort(key=lambda c: files.short_hash(c.crop))
    validation = [c for c in fresh if c.split == VALIDATION and c.random]
    training = _for_training([c for c in fresh if c.split == TRAIN])
    # Interleaved, so that whoever stops early has still labelled the right share of each.
    places = [(n / max(1 - share, 1e-9), c) for n, c in enumerate(training, 1)]
    places += [(n / max(share, 1e-9), c) for n, c in enumerate(validation, 1)]
    chosen = [candidate for _, candidate in sorted(places, key=lambda pair: pair[0])][:LENGTH]
    files.write(queue_folder(workspace) / "queue.json", Candidates.dump_json(chosen))
    return len(chosen)


def waiting(workspace: Workspace) -> list[Candidate]:
    """The queue, less what anyone has labelled or skipped since it was built."""
    path = queue_folder(workspace) / "queue.json"
    queued = Candidates.validate_json(path.read_bytes()) if path.exists() else []
    said = _by_content(entries(workspace, Answer))
    return [c for c in queued if not c.among(said[c.content]) and (path.parent / c.crop).exists()]


def _for_training(candidates: list[Candidate]) -> list[Candidate]:
    if not candidates:
        return []
    looks = np.array([c.look for c in candidates])
    doubts = np.array([c.smile_std for c in candidates])
    is_random = np.array([c.random for c in candidates])
    return [candidates[index] for index in most_informative(looks, doubts, is_random, LENGTH)]


def _splits(
    workspace: Workspace, results: list[Result], said: dict[str, list[Answer]]
) -> dict[Result, str]:
    """Give each video or album one split for all its faces, and keep any that it already has."""
    ledger = splits.read_ledger(workspace.splits)

    def known_split(result: Result) -> str:
        contents = sorted(result.contents)
        ties = [splits.tie("album", digest) for digest in result.digests]
        ties += [splits.tie("footage", content) for content in contents]
        stated = (entry.split for content in contents for entry in said.get(content, ()))
        by_name = ledger.get(splits.tie("video", result.source.name))
        return next(filter(None, [*map(ledger.get, ties), *stated, by_name]), "")

    known = {result: known_split(result) for result in results}
    wanted = min(math.ceil(workspace.params.rescore.validation_share * len(known)), len(known) - 1)
    lacking = wanted - sum(split in (VALIDATION, TEST) for split in known.values())
    free = sorted((r for r in results if not known[r]), key=lambda result: result.digests[0])
    return known | {
        result: VALIDATION if place < lacking else TRAIN for place, result in enumerate(free)
    }


def _by_content(said: list[Answer]) -> dict[str, list[Answer]]:
    ordered = sorted(said, key=lambda entry: entry.content)
    return defaultdict(
        list, {key: list(group) for key, group in groupby(ordered, lambda e: e.content)}
    )
