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
TUNED = {
    "single_girl_video_call.mp4": 1,
    "single_woman_profile_window.mp4": 1,
    "group2_reading_to_toddler.mp4": 2,
    "group2_selfie_portrait_50fps.mp4": 2,
    "group3_bw_film_profiles.mp4": 3,
    "cuts_tears_of_steel.webm": 2,
}
SECONDS = 55
LEAST_FOUND = 0.5  # faces a frame; where MediaPipe finds none, it skips its landmarks and its smile


def table(title, clips, folder):
    rows = [(title, "Frames a second: ours; MediaPipe", "Faces a frame: ours; MediaPipe", "Ratio")]
    ratios, comparable = [], []
    for name, faces in clips.items():
        [clip] = CLIPS.parent.rglob(name)
        [theirs] = peer(SHARED / "peers/mediapipe_peer.py", "--faces", str(faces), clip)
        if footage.seconds_of(clip) < SECONDS:
            clip = footage.looped(clip, folder / name, SECONDS)
        cost, report = score(clip, folder)
        rate = report.frames / cost.seconds
        ratios.append(rate / theirs["fps"])
        found = report.faces_scored / report.frames, theirs["faces"] / theirs["frames"]
        if theirs["faces"] >= LEAST_FOUND * theirs["frames"]:
            comparable.append(ratios[-1])
        rates = f"{rate:.0f}; {theirs['fps']:.0f}"
        rows.append((name, rates, "{:.1f}; {:.1f}".format(*found), f"{ratios[-1]:.1f}x"))
    means = {"where MediaPipe finds faces": comparable, "of all": ratios}
    return rows + [
        (f"**Geometric mean {which}**", "", "", f"**{geometric_mean(some):.1f}x**")
        for which, some in means.items()
    ]


def tables():
    with scratch() as folder:
        score(CLIPS / "no_face.mp4", folder)  # so that the first clip does not fill the caches
        return [table("Never profiled on", UNTUNED, folder), table("Profiled on", TUNED, folder)]
