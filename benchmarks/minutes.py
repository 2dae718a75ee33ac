"""The whole `smilereel score` command on clips of a minute, beside MediaPipe."""

from statistics import geometric_mean

from benchmarks import footage
from benchmarks.command import score
from benchmarks.common import CLIPS, SHARED, peer, scratch

UNTUNED = {  # with the faces in each, which gives MediaPipe its best speed
    "single_onset_apex_2s.mp4": 1,
    "single_brows_surprise_no_smile.mp4": 1,
    "single_hijab_onset_720p.mp4": 1,
    "single_child_faces_720p.mp4": 1,
    "single_older_subtle_720p60.mp4": 1,
    "single_profile_1080p.mp4": 1,
    "group3_children_moving_720p.mp4": 3,
    "group3_lying_rolled_faces.mp4": 3,
    "group4_meeting_neutral_720p60.mp4": 4,
    "crowd_small_faces_1080p.mp4": 5,
}


def tables():
    rows = [("Clip", "Frames a second: ours; MediaPipe", "Faces a frame: ours; MediaPipe", "Ratio")]
    ratios = []
    with scratch() as folder:
        score(CLIPS / "no_face.mp4", folder)  # so that the first clip does not fill the caches
        for clip, faces in UNTUNED.items():
            [theirs] = peer(SHARED / "peers/mediapipe_peer.py", "--faces", str(faces), CLIPS / clip)
            cost, report = score(footage.looped(CLIPS / clip, folder / clip, 56), folder)
            rate = report.frames / cost.seconds
            ratios.append(rate / theirs["fps"])
            found = report.faces_scored / report.frames, theirs["faces"] / theirs["frames"]
            rates = f"{rate:.0f}; {theirs['fps']:.0f}"
            rows.append((clip, rates, "{:.1f}; {:.1f}".format(*found), f"{ratios[-1]:.1f}x"))
    return [[*rows, ("**Geometric mean**", "", "", f"**{geometric_mean(ratios):.1f}x**")]]
