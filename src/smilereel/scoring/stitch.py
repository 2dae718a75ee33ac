"""Join the measurements of a video's stretches, so that tracks and shots run across the seams."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smilereel.arrays import Floats, Ints
from smilereel.faces import boxes
from smilereel.faces.tracker import MEMORY_SECONDS
from smilereel.scoring.measure import Measurements

LEAST_OVERLAP = 0.1


def stitch(pieces: Sequence[Measurements]) -> Measurements:
    """Each piece begins with the frame on which the last one ended, and counts from 0."""
    joined = [_renumbered(pieces[0], {}, 0, 0)]
    tracks = _tracks_so_far(joined[0], 0)
    for piece in pieces[1:]:
        before = joined[-1]
        links = _links(before, piece)
        rest = piece.between(before.frames.number[-1] + 1, piece.frames.number[-1])
        if len(rest.frames):
            shift = int(before.frames.shot[-1] - piece.frames.shot[0])
            joined.append(_renumbered(rest, links, tracks, shift))
            tracks = _tracks_so_far(joined[-1], tracks)
    return Measurements.join(joined)


def _links(before: Measurements, after: Measurements) -> dict[int, int]:
    """Match the tracks that begin near a seam with those that end near it, in the same shot."""
    ends, end_times = _edge(before, last=True)
    starts, start_times = _edge(after, last=False)
    overlap = boxes.iou(after.faces.boxes[starts], before.faces.boxes[ends])
    gap = start_times[:, None] - end_times
    # Two faces that are both in the shared frame are surer than one that was lost across it.
    affinity = np.where((overlap > LEAST_OVERLAP) & (gap < MEMORY_SECONDS), overlap + (gap == 0), 0)
    return {
        int(after.faces.track[starts[start]]): int(before.faces.track[ends[end]])
        for start, end in boxes.pair_off(affinity, 0).items()
    }


def _edge(piece: Measurements, last: bool) -> tuple[Ints, Floats]:
    """Give the first row of each track in the first shot, or the last in the last, and its time."""
    frame = np.searchsorted(piece.frames.number, piece.faces.frame)
    rows = np.flatnonzero(piece.frames.shot[frame] == piece.frames.shot[-1 if last else 0])
    rows = rows[::-1] if last else rows
    rows = rows[np.unique(piece.faces.track[rows], return_index=True)[1]]
    return rows, piece.frames.time[frame[rows]]


def _renumbered(
    piece: Measurements, links: dict[int, int], tracks: int, shift: int
) -> Measurements:
    own, which = np.unique(piece.faces.track, return_inverse=True)
    is_new = ~np.isin(own, list(links))
    numbers = np.where(
        is_new, tracks + is_new.cumsum() - 1, [links.get(t, 0) for t in own.tolist()]
    )
    return replace(
        piece,
        frames=replace(piece.frames, shot=piece.frames.shot + shift),
        faces=replace(piece.faces, track=numbers[which].astype(np.int32)),
    )


def _tracks_so_far(piece: Measurements, before: int) -> int:
    return max(before, int(piece.faces.track.max(initial=-1)) + 1)
