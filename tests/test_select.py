"""Highlights, stills, reels and timelines."""

import shutil
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import opentimelineio as otio
import pandas as pd
import pytest

import smilereel
from helpers.cli import smilereel as command
from helpers.media import read_frames, write_video
from smilereel.media.clips import Excerpt, write_clip
from smilereel.moments.highlights import episodes, worth
from smilereel.review.journal import HighlightVerdict, SummaryVerdict, Thumbnail
from smilereel.selects.library import Library
from smilereel.selects.ranking import ranked
from smilereel.selects.timeline import write_timeline

TIMES = np.arange(1000) / 25


def bump(at, height, width=0.7):
    return height * np.exp(-(((TIMES - at) / width) ** 2))


def found(curve, shots=None):
    shots = np.zeros(len(TIMES), int) if shots is None else shots
    return [
        tuple(TIMES[list(episode)])
        for episode in episodes(TIMES, shots, curve, np.nan_to_num(curve))
    ]


def test_an_episode_runs_from_onset_to_offset():
    [(start, apex, end)] = found(bump(10, 3) + bump(30, 0.6))
    assert apex == 10 and 8.2 < start < 9 and 11 < end < 11.8


def test_a_held_smile_counts_once_even_if_the_face_is_briefly_lost():
    held = np.where((TIMES > 5) & (TIMES < 35), 3 + 0.4 * np.sin(3 * TIMES).round(1), 0)
    held[500:520] = np.nan
    [(start, _, end)] = found(held)
    assert start <= 5.1 and end >= 34.9


@pytest.mark.parametrize("seed", range(20))
def test_episodes_never_overlap_or_cross_a_cut(seed):
    rng = np.random.default_rng(seed)
    curve = sum(
        bump(rng.uniform(0, 40), rng.uniform(1, 3), rng.uniform(0.2, 2)) for _ in range(12)
    ).round(1)
    shots = np.cumsum(rng.random(len(TIMES)) < 0.01)
    spans = list(episodes(TIMES, shots, curve, curve))
    assert spans and all(
        first <= apex <= last and shots[first] == shots[last] for first, apex, last in spans
    )
    assert all(earlier.last < later.first for earlier, later in pairwise(spans))


def test_twenty_smiles_outrank_one_grin():
    assert worth(np.array(2.0), np.array(20)) > worth(np.array(5.0), np.array(1))


@pytest.fixture(scope="module")
def shoot(tmp_path_factory, smile_frames, crying_then_smiling, group):
    root = tmp_path_factory.mktemp("shoot")
    for folder in ("footage/A", "footage/B", "footage/photos"):
        (root / folder).mkdir(parents=True)
    shutil.copy(crying_then_smiling, root / "footage/A/C0001.MP4")
    write_video(
        root / "footage/B/C0001.MP4", [frame[:, 140:500] for frame in smile_frames], rate=25
    )
    shutil.copy(root / "footage/B/C0001.MP4", root / "footage/B/copy.MP4")
    burst = [
        cv2.GaussianBlur(group, (0, 0), 2),
        np.roll(group, 6, 1),
        np.roll(cv2.blur(group, (9, 1)), 12, 1),
    ]
    for number, photo in enumerate([*burst, smile_frames[0]]):
        cv2.imwrite(str(root / f"footage/photos/IMG_{number}.jpg"), photo)
    command("score", "footage", cwd=root)
    return root


def test_select_ranks_a_shoot_and_leaves_it_untouched(shoot, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in (shoot / "footage").rglob("*")}
    said = command(
        "select", shoot / "results", "--top", 9, "--reel", 8, "--timeline", "cut.xml", cwd=tmp_path
    ).stdout
    table = pd.read_csv(tmp_path / "selects/selects.csv")
    assert " ".join(table) == "rank source start time end group n_faces"
    assert f"Only {len(table)} of the 9" in said
    assert [name for name in table["source"] if "IMG" in name] == [
        str(shoot / "footage/photos/IMG_1.jpg")
    ]
    assert sum("/B/" in name for name in table["source"]) == 1
    stills = sorted((tmp_path / "selects/stills").iterdir())
    assert len(stills) == len(table) and cv2.imread(str(stills[0])).shape == (667, 1000, 3)
    with av.open(tmp_path / "selects/reel.mp4") as reel:
        assert reel.streams.video[0].codec.name == "h264" and reel.duration / 1e6 == pytest.approx(
            8, rel=0.05
        )
    assert len(otio.adapters.read_from_file(str(tmp_path / "cut.xml")).video_tracks()[0]) == len(
        table
    )
    assert {path: path.stat().st_mtime_ns for path in (shoot / "footage").rglob("*")} == before

    command("select", shoot / "results", "--min-faces", 3, cwd=tmp_path)
    assert pd.read_csv(tmp_path / "selects/selects.csv")["n_faces"].tolist() == [5]
    assert len(list((tmp_path / "selects/stills").iterdir())) == 1


def test_reviewers_have_the_last_word(shoot):
    results = Library.open(shoot / "results").results
    best, *_, worst = before = list(ranked(results))

    def on(highlight, kind, text="", time=None):
        time = highlight.apex.time if time is None else time
        return kind(who="test", content=highlight.content, time=time, text=text)

    after = list(
        ranked(
            results,
            [on(best, HighlightVerdict, "rejected"), on(worst, HighlightVerdict, "approved")],
        )
    )
    assert [h.apex for h in after] == [worst.apex, *(h.apex for h in before[1:-1])]
    assert worst.result not in [
        h.result for h in ranked(results, [on(worst, SummaryVerdict, "rejected")])
    ]
    long = next(h for h in before if "/A/" in str(h.path))
    picked = [on(long, Thumbnail, time=long.start + 0.5), on(long, SummaryVerdict, "approved")]
    assert next(ranked(results, picked)).apex.time == pytest.approx(long.start + 0.5, abs=0.03)
    assert next(
        ranked(results, [on(long, HighlightVerdict, "approved", time=3)])
    ).start == pytest.approx(2, abs=0.03)


def test_renamed_footage_is_still_selected(short_smile, tmp_path):
    smilereel.score(
        clip := Path(shutil.copy(short_smile, tmp_path / "z.mp4")), tmp_path / "results"
    )
    smilereel.score(clip.rename(tmp_path / "best.mp4"), tmp_path / "results")
    assert [h.path.name for h in Library.open(tmp_path / "results").available()] == ["best.mp4"]


def test_different_people_before_one_backdrop_are_not_a_burst(data, tmp_path):
    result = smilereel.score(data / "london/smiling", tmp_path)
    assert len(list(ranked([result]))) >= 0.95 * (result.frames["group"] >= 1).sum() > 30


def test_xml_keeps_each_cameras_own_timecode(smile_frames, tmp_path):
    cameras = {
        "01:00:00;00": Fraction(30000, 1001),
        "10:00:00:00": Fraction(30000, 1001),
        "10:01:00:00": 25,
    }
    results = []
    for number, (timecode, rate) in enumerate(cameras.items()):
        clip = write_video(
            tmp_path / f"{number}.mov",
            smile_frames,
            rate,
            prepare=lambda s, t=timecode: s.metadata.update(timecode=t),
        )
        results.append(smilereel.score(clip, tmp_path))
    write_timeline(list(ranked(results)), tmp_path / "cut.xml", handle=5)
    clips = list(ElementTree.parse(tmp_path / "cut.xml").iter("clipitem"))
    assert [clip.findtext("file/timecode/string") for clip in clips] == list(cameras)
    assert [(c.findtext("in"), c.findtext("out")) for c in clips] == [
        ("0", "72"),
        ("0", "72"),
        ("0", "86"),
    ]


def test_footage_that_changed_since_it_was_scored_is_not_cut(smile_frames, tmp_path):
    smilereel.score(write_video(tmp_path / "a.mp4", smile_frames), tmp_path / "results")
    write_video(tmp_path / "a.mp4", smile_frames[::-1])
    assert (
        "changed since it was scored" in command("select", "results", cwd=tmp_path, ok=False).stderr
    )


@pytest.mark.parametrize("suffix", [".otio", ".xml", ".edl"])
@pytest.mark.parametrize(
    ("rate", "timecode", "origin"),
    [
        (Fraction(24000, 1001), "01:00:10:05", 3610 * 24 + 5),
        (Fraction(25), "10:00:00:00", 36_000 * 25),
        (Fraction(30000, 1001), "01:00:59;00", 107_892 + 59 * 30),
        (Fraction(30000, 1001), "01:00:59:00", 3659 * 30),
    ],
)
def test_a_timeline_reads_back_to_the_right_frames(
    rate, timecode, origin, suffix, smile_frames, tmp_path
):
    frames = [
        frame[::2, ::2] for frame in smile_frames[:1] * 40 + smile_frames + smile_frames[:1] * 40
    ]
    clip = write_video(
        tmp_path / "my clip.mov",
        frames,
        rate,
        prepare=lambda s: s.metadata.update(timecode=timecode),
        sound=np.zeros(200_000),
    )
    [highlight] = ranked([smilereel.score(clip, tmp_path)])
    write_timeline([highlight], path := tmp_path / f"cut{suffix}", handle=0.4)

    options = {"rate": float(rate) if ";" in timecode else round(rate)} if suffix == ".edl" else {}
    [read] = otio.adapters.read_from_file(str(path), **options).video_tracks()[0]
    first, last, handle = (
        round(seconds * rate) for seconds in (highlight.start, highlight.end, 0.4)
    )
    assert 40 <= first < highlight.apex.frame < last <= 115
    assert read.source_range.start_time.to_frames() == origin + first - handle
    assert read.source_range.duration.to_frames() == last - first + 2 * handle
    assert read.media_reference.target_url == clip.as_uri()
    if suffix == ".edl":
        assert (
            ("FCM: DROP FRAME" in path.read_text())
            == (";" in timecode)
            == (";" in path.read_text())
        )


def test_flash_and_beep_stay_together_across_unlike_sources(tmp_path):
    def flashing(name, rate, size, silent=False, **options):
        frames = [
            np.full((*size, 3), 255 * (0 <= n / rate - 4 < 0.1), np.uint8)
            for n in range(int(6 * rate))
        ]
        sound = np.zeros(6 * 48_000)
        sound[4 * 48_000 : 4 * 48_000 + 4800] = 0.8 * np.sin(np.arange(4800) / 4)
        return write_video(
            tmp_path / name, frames, rate, sound=None if silent else sound, **options
        )

    joined = tmp_path / "joined.ts"
    joined.write_bytes(flashing("part.ts", 25, (90, 160)).read_bytes() * 2)
    excerpts = [
        Excerpt(flashing("a.mp4", 25, (90, 160)), 3.2, 1.37),
        Excerpt(
            flashing("b.mov", 60, (160, 90), prepare=lambda s: s.set_display_rotation(90)),
            2.9,
            1.71,
        ),
        Excerpt(flashing("c.mp4", 24, (48, 64), silent=True), 3.5, 1),
        Excerpt(flashing("d.ts", 30, (120, 160)), 3.01, 1.5),
        Excerpt(flashing("e.mkv", 50, (90, 160)), 3.7, 1),
        Excerpt(joined, 9.4, 1.2),
    ]
    write_clip(tmp_path / "reel.mp4", excerpts, (320, 180), Fraction(30))
    lit = np.array([frame[90, 160, 0] > 128 for frame in read_frames(tmp_path / "reel.mp4")])
    flashes = np.flatnonzero(lit[1:] & ~lit[:-1]) + 1
    with av.open(tmp_path / "reel.mp4") as reel:
        blocks = list(reel.decode(audio=0))
    loud = (
        np.flatnonzero(np.abs(np.hstack([block.to_ndarray()[0] for block in blocks])) > 0.2)
        / 48_000
        + blocks[0].time
    )
    beeps = loud[np.r_[True, np.diff(loud) > 0.2]]
    assert len(flashes) == 6 and beeps == pytest.approx(np.delete(flashes, 2) / 30, abs=1 / 30)


def test_the_best_of_the_real_clips_are_smiles(data, tmp_path):
    manifest = pd.read_csv(data / "media/manifest.csv").set_index("file")[
        "happiest_s_model_labelled"
    ]
    command("score", data / "media/clips", "--fps", 8, cwd=tmp_path)
    command("select", "results", "--top", 5, "--timeline", "mixed.edl", cwd=tmp_path)
    names = [
        name.removeprefix(f"{data}/media/")
        for name in pd.read_csv(tmp_path / "selects/selects.csv")["source"]
    ]
    assert len(names) == 5 and "clips/group4_friends_laugh_720p.mp4" in names
    assert manifest[names].str.fullmatch(r"[\d.]+-[\d.]+").all()
