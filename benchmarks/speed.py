"""Frames per second beside MediaPipe and bare decoding, in one run."""

from functools import partial
from statistics import geometric_mean, median

import av

import smilereel
from benchmarks.common import CLIPS, SHARED, peer, scratch, timed

THREE = {  # with the faces in each, which gives MediaPipe its best speed
    "group4_friends_laugh_720p.mp4": 4,
    "group3_office_neutral_to_laugh.avi": 3,
    "single_cry_to_smile_pexels.mp4": 1,
}
ROUNDS = 3


def decode(path):
    with av.open(path) as video:
        video.streams.video[0].codec_context.thread_type = "AUTO"
        for _ in video.decode(video=0):
            pass


def score_and_save(path):
    with scratch() as out:
        smilereel.score(path, out, model="starter")


WAYS = {
    "Decoding alone": decode,
    "**smilereel**": partial(smilereel.score, model="starter"),
    "smilereel, saving tables and pictures": score_and_save,
    "smilereel, with action units and emotions": partial(
        smilereel.score, model="starter", action_units=True, emotions=True
    ),
    "smilereel, `paper` preset": partial(smilereel.score, preset="paper"),
}


def one_round(clip, faces):
    """Frames a second, each way."""
    [theirs] = peer(SHARED / "peers/mediapipe_peer.py", "--faces", str(faces), CLIPS / clip)
    ours = {
        name: theirs["frames"] / timed(partial(way, CLIPS / clip)) for name, way in WAYS.items()
    }
    return {"MediaPipe": theirs["fps"]} | ours


def tables():
    for way in WAYS.values():
        way(CLIPS / "single_onset_apex_2s.mp4")  # the peer is not timed loading its model either
    # The ways take turns, so that a busy moment on the machine does not fall on one of them.
    rounds = [[one_round(*clip) for clip in THREE.items()] for _ in range(ROUNDS)]
    rates = {
        name: [median(each[name] for each in of_clip) for of_clip in zip(*rounds, strict=True)]
        for name in ("MediaPipe", *WAYS)
    }

    rows = [
        ("Frames a second (times MediaPipe)", "Friends, 720p", "Office", "Single", "Geometric mean")
    ]
    for name, ours in rates.items():
        ratios = [a / b for a, b in zip(ours, rates["MediaPipe"], strict=True)]
        cells = (f"{rate:.0f} ({ratio:.1f}x)" for rate, ratio in zip(ours, ratios, strict=True))
        rows.append((name, *cells, f"{geometric_mean(ratios):.1f}x"))
    shares = (a / b for a, b in zip(rates["**smilereel**"], rates["Decoding alone"], strict=True))
    return [[*rows, ("smilereel as a share of decoding alone", *(f"{s:.0%}" for s in shares), "")]]
