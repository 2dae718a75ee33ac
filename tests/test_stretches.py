"""Reading a video in parts: across workers, at a lower rate, or by skimming."""

import json
import sys

import cv2
import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.cli import COLD
from helpers.cli import smilereel as command
from helpers.media import write_video
from helpers.shoots import Camera
from helpers.workspaces import background, wait_until
from smilereel.media import stretch
from smilereel.media.index import FrameIndex
from smilereel.media.sources import Source
from smilereel.media.video import Video
from smilereel.scoring import passes
from smilereel.scoring.api import make_scorer
from smilereel.scoring.batch import Batch
from smilereel.scoring.skim import likely_spans
from smilereel.selects.ranking import ranked
from smilereel.storage.forgotten import Forgotten

RATE = 10
A_SECOND = {"g": str(RATE), "sc_threshold": "0"}


@pytest.fixture(scope="module")
def film(smile_frames):
    """36 s of one person, who smiles from 8.5 s to 11.5 s, across a seam, and from 25 s to 27 s."""
    small = [cv2.resize(frame[:, 140:500], (160, 160)) for frame in smile_frames]
    neutral, smiling = (part + part[::-1] for part in (small[:12], small[40:60]))
    times = np.arange(36 * RATE) / RATE
    smiles = ((times >= 8.5) & (times < 11.5)) | ((times >= 25) & (times < 27))
    return [smiling[n % 40] if smile else neutral[n % 24] for n, smile in enumerate(smiles)]


@pytest.fixture(scope="module")
def long_clip(film, tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("long") / "long.mp4", film, RATE, options=A_SECOND)


@pytest.fixture(scope="module")
def full(long_clip):
    return smilereel.score(long_clip, workers=1)


@pytest.fixture
def decoded(monkeypatch):
    """The frames that stretches have had to decode."""
    frames, checked = [], stretch._checked
    monkeypatch.setattr(
        stretch, "_checked", lambda frame: frames.append(frame.pts) or checked(frame)
    )
    return frames


def moments(result):
    return sorted((round(h.apex.time) // 18, h.apex.group) for h in ranked([result]))


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("closed.mp4", "libx264", {"g": "12", "bf": "3"}),
        ("open.mov", "libx264", {"g": "12", "x264-params": "open-gop=1"}),
        ("open.mp4", "libx265", {"g": "12", "x265-params": "log-level=error"}),
        ("cues.mkv", "libx264", {"g": "12"}),
        ("stream.ts", "libx264", {"g": "12"}),
        ("intra.mp4", "libx264", {"g": "1"}),
        ("one keyframe.webm", "libvpx-vp9", {"g": "999", "deadline": "realtime"}),
    ],
)
def test_any_frames_decode_to_the_pixels_of_one_pass(name, codec, options, smile_frames, tmp_path):
    frames = [frame[::4, ::4] for frame in smile_frames]
    path = write_video(tmp_path / name, frames, codec=codec, options=options)
    with Video(path) as video:
        expected = [(frame.time, frame.grey.copy()) for frame in video.frames()]
    index = FrameIndex.read(path)
    assert index.times.tolist() == pytest.approx([time for time, _ in expected])
    assert index.end == pytest.approx(video.end)
    for wanted in (
        np.arange(72),
        np.arange(23, 50),
        np.array([3, 11, 12, 47, 71]),
        index.sampled(1),
    ):
        found = {frame.index: frame.grey.copy() for frame in index.stretch(wanted).frames(1)}
        assert set(wanted) <= set(found)
        assert all(np.array_equal(grey, expected[number][1]) for number, grey in found.items())


def test_stretches_give_what_one_pass_gives(long_clip, full, monkeypatch):
    index = FrameIndex.read(long_clip)
    lengths = [round(part.seconds) for part in index.stretches(index.sampled(None))]
    assert lengths == [9, 7, 5, 4, 3, 2, 2, 4]
    monkeypatch.setattr(passes, "SHORT_SECONDS", 100)
    whole = smilereel.score(long_clip)
    columns = ["frame", "time", "shot", "n_faces"]
    pd.testing.assert_frame_equal(full.frames[columns], whole.frames[columns])
    assert full.faces["face_id"].tolist() == whole.faces["face_id"].tolist()
    assert np.abs(full.frames["group"] - whole.frames["group"]).max() < 0.15
    assert full.report.duration == whole.report.duration and len(moments(full)) == 2


def test_two_people_keep_their_own_tracks_across_seams(film, tmp_path):
    pairs = [
        np.hstack([left, right[:, ::-1]]) for left, right in zip(film, film[::-1], strict=True)
    ]
    pairs[198:203] = [np.hstack([frame[:, :160], 0 * frame[:, :160]]) for frame in pairs[198:203]]
    faces = smilereel.score(write_video(tmp_path / "two.mp4", pairs, RATE, options=A_SECOND)).faces
    scored = faces.dropna(subset="smile")
    on_the_left = scored[scored["x"] < 160]
    assert on_the_left["frame"].nunique() > 350 and not faces.duplicated(["frame", "face_id"]).any()
    assert scored.groupby("face_id")["x"].agg(np.ptp).max() < 40


def test_a_dissolve_across_a_seam_is_found(film, group, tmp_path):
    other = cv2.resize(group[:400, :400], (160, 160))
    shares = np.clip((np.arange(300) / RATE - 19.2) / 1.6, 0, 1)
    frames = [cv2.addWeighted(a, 1 - s, other, s, 0) for a, s in zip(film, shares, strict=False)]
    result = smilereel.score(write_video(tmp_path / "mix.mp4", frames, RATE, options=A_SECOND))
    shots = result.frames.set_index("time")["shot"]
    assert shots[21.0] - shots[19.0] == 1 and "transition" in set(result.faces["unscored"])


def test_results_do_not_depend_on_the_workers(long_clip, full, smile_frames, tmp_path):
    camera = Camera(smile_frames)
    for name in ("shoot/a.mp4", "shoot/a.mov", "shoot/b.mp4"):
        camera.video(tmp_path / name)
    for number in range(70):
        camera.photo(tmp_path / f"shoot/{number}.jpg")
    saved = []
    for workers in (1, 3):
        out = tmp_path / str(workers)
        said = command(
            "score", "shoot", long_clip, "--out", out, "--workers", workers, "--json", cwd=tmp_path
        )
        folders = [json.loads(line)["folder"] for line in said.stdout.splitlines()]
        assert folders == [
            str(out / n) for n in ("shoot", "shoot/a", "shoot/a-2", "shoot/b", "long")
        ]
        tables = (path for folder in folders for path in sorted(out.joinpath(folder).glob("*.csv")))
        saved.append([path.read_text() for path in tables])
    assert saved[0] == saved[1]


@pytest.mark.skipif(sys.platform != "linux", reason="signals")
def test_no_worker_outlives_a_killed_command(long_clip, tmp_path):
    (tmp_path / "here").mkdir()
    arguments = ("score", long_clip, "--workers", 2, "--landmarks")
    with background("smilereel", *arguments, cwd=tmp_path / "here", **COLD) as (process, _):
        children = wait_until(process.children)
        process.kill()
        process.wait()
        wait_until(lambda: not any(c.is_running() and c.status() != "zombie" for c in children), 30)


def test_one_frame_a_second_decodes_only_keyframes(long_clip, full, decoded):
    frames = smilereel.score(long_clip, fps=1).frames
    assert frames["frame"].tolist() == list(range(0, 360, RATE)) and len(set(decoded)) == 36
    assert frames["maem"].tolist() == pytest.approx(full.frames["maem"][::RATE], abs=0.3)


@pytest.mark.parametrize(
    ("keyframes", "most_decoded"), [("10", 0.45), ("1", 0.45), ("20", 0.5), ("250", 1)]
)
def test_a_skim_finds_the_moments_and_says_what_it_skipped(
    keyframes, most_decoded, film, full, decoded, tmp_path
):
    clip = write_video(tmp_path / "a.mp4", film, RATE, options=A_SECOND | {"g": keyframes})
    skim = smilereel.score(clip, tmp_path, skim=True)
    assert np.ravel(moments(skim)) == pytest.approx(np.ravel(moments(full)), abs=0.3)
    assert len(set(decoded)) <= most_decoded * len(film) and skim.report.duration == 36
    starts, ends = np.transpose(skim.report.skimmed)
    assert (ends - starts).sum() > 20 and not (
        (starts < skim.apex.time) & (skim.apex.time < ends)
    ).any()
    assert skim.frames["time"].tolist() == pytest.approx(skim.frames["frame"] / RATE)
    apex = cv2.imread(str(skim.folder / "apex.jpg"))
    assert cv2.absdiff(apex, film[skim.apex.frame]).mean() < 4


@pytest.mark.parametrize(
    ("grades", "spans"),
    [
        ([0, 0, 2, 3, 2.9, 2.95, 2.8, 0, 0], [(2, 4)]),  # one held smile
        ([0, 2.6, 2.9, 3.1, 1, 3.3, 0, 0], [(2, 6)]),  # a lesser peak, beyond a dip
        ([0, 0.2, 0.5, 0.1, 0, 0], [(1, 3)]),  # the apex of no smile
    ],
)
def test_a_skim_reads_around_each_peak(grades, spans):
    nothing = np.zeros(len(grades), int)
    assert likely_spans(np.array(grades), nothing + 0.2, nothing) == spans


def test_a_file_that_cannot_seek_is_read_whole_by_a_skim(film, full, tmp_path):
    raw = write_video(tmp_path / "raw.h264", film, RATE, options=A_SECOND, format="h264")
    skim = smilereel.score(raw, skim=True)
    assert skim.report.complete and not skim.report.skimmed
    assert skim.apex.group == pytest.approx(full.apex.group, abs=0.3)


@pytest.mark.parametrize("settings", [{}, {"skim": True}])
def test_damage_in_a_long_video_is_still_reported(settings, film, tmp_path):
    path = write_video(tmp_path / "a.mkv", film, RATE, options=A_SECOND)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    report = smilereel.score(path, **settings).report
    assert not report.complete and "cut short" in report.warnings[0]


def test_only_a_long_job_is_told_of_skimming(long_clip, tmp_path):
    def is_advised(copies, **settings):
        sources = [Source.of_file(long_clip)] * copies
        return Batch(
            sources, tmp_path, make_scorer(None, **settings), Forgotten()
        ).is_worth_skimming

    assert [is_advised(1), is_advised(500), is_advised(500, skim=True)] == [False, True, False]
