"""Keep people in the group while their faces are lost or hidden for a moment."""

from dataclasses import dataclass

import numpy as np

from smilereel.arrays import Bools, Floats, Ints
from smilereel.containers import Arrays
from smilereel.moments import group
from smilereel.moments.smoothing import distance_to_nearest, runs

ABSENT_SECONDS = 2.0  # someone lost for less than this is taken to be there still
FADE_SECONDS = 1.0  # how long someone takes to join the group's score, or to leave it
DRIFT = 1.0  # stages a second by which a smile may have changed since it was read
UNKNOWN_STD = 1.5  # of a smile that was never read


@dataclass(frozen=True)
class Sightings(Arrays):
    """The group's faces, a row each, in frame order. An unscored face has a NaN grade."""

    frame: Ints
    track: Ints
    grade: Floats
    std: Floats
    size: Floats
    off_centre: Floats
    sharpness: Floats
    eyes_shut: Floats
    clarity: Floats

    @property
    def scored(self) -> Bools:
        return ~np.isnan(self.grade)


@dataclass(frozen=True)
class Members(Arrays):
    """A row for each person in each frame in which they are taken to be present."""

    frame: Ints
    grade: Floats
    std: Floats
    size: Floats
    off_centre: Floats
    say: Floats  # 1 where the grade was just read, falling to 0 as it gets stale
    unknown: Floats  # how far the person is in view with no grade to go by


@dataclass(frozen=True)
class GroupScores:
    """A row per frame."""

    score: Floats  # NaN where no face is scored
    std: Floats
    heard: Floats  # the scored faces' share of everyone present, by size


def as_seen(faces: Sightings) -> Members:
    """Take each frame by itself, as for photos."""
    say = faces.scored.astype(float)
    grade = np.nan_to_num(faces.grade)
    return Members(
        faces.frame, grade, np.nan_to_num(faces.std), faces.size, faces.off_centre, say, 1 - say
    )


def through_gaps(times: Floats, shots: Ints, faces: Sightings) -> Members:
    """Carry each track through its gaps, and a little past its ends."""
    tracks = [_follow(times, shots, faces[rows]) for rows in runs(faces.track)]
    return Members.join(tracks) if tracks else as_seen(faces)


def group_scores(
    members: Members, faces: Sightings, n_frames: int, alpha: float, beta: float
) -> GroupScores:
    """Apply Eq. 8 to the members. Those with no grade widen its standard deviation."""

    def total(frame: Ints, sizes: Floats) -> Floats:
        return np.asarray(np.bincount(frame, sizes, n_frames), float)

    scored = total(faces.frame, faces.size * faces.scored)
    known = total(members.frame, members.size * members.say)
    unknown = total(members.frame, members.size * members.unknown)
    voters = members[members.say > 0]
    weights = group.face_weights(
        voters.frame, voters.size * voters.say, voters.off_centre, alpha, beta
    )
    score = group.maem_w(voters.frame, voters.grade, weights, n_frames)
    std = np.hypot(
        group.maem_w_std(voters.frame, voters.std, weights, n_frames),
        UNKNOWN_STD * unknown / np.maximum(known + unknown, 1e-9) / 2 ** (beta - 1),
    )
    return GroupScores(
        score=np.where(scored > 0, score, np.nan),
        std=np.where(scored > 0, std, np.nan),
        heard=scored / np.maximum(total(members.frame, members.size), 1e-9),
    )


def _follow(times: Floats, shots: Ints, track: Sightings) -> Members:
    seen = times[track.frame]
    reach = min(ABSENT_SECONDS, 2 * (seen[-1] - seen[0]))  # a glimpse proves little
    shot = shots[track.frame[0]]
    first = max(np.searchsorted(times, seen[0] - reach), np.searchsorted(shots, shot))
    last = min(
        np.searchsorted(times, seen[-1] + reach, "right"), np.searchsorted(shots, shot, "right")
    )
    now = times[first:last]
    beyond_ends = np.maximum(np.maximum(seen[0] - now, now - seen[-1]), 0)
    in_view = np.clip(1 - beyond_ends / max(min(FADE_SECONDS, reach), 1e-9), 0, 1)

    read = track[track.scored]
    grade = std = say = np.zeros(len(now))
    if len(read):
        read_at = times[read.frame]
        stale = distance_to_nearest(now, read_at)
        patience = min(ABSENT_SECONDS, 2 * (read_at[-1] - read_at[0]))
        grade = np.interp(now, read_at, read.grade)
        std = np.hypot(np.interp(now, read_at, read.std), DRIFT * stale)
        say = np.clip(2 - 2 * stale / max(patience, 1e-9), 0, 1)
    return Members(  # in 32 bits, as these are the largest arrays of a long video
        frame=np.arange(first, last, dtype=np.int32),
        grade=grade.astype(np.float32),
        std=std.astype(np.float32),
        size=np.interp(now, seen, track.size).astype(np.float32),
        off_centre=np.interp(now, seen, track.off_centre).astype(np.float32),
        say=(in_view * say).astype(np.float32),
        unknown=(in_view * (1 - say)).astype(np.float32),
    )
