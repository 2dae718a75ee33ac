"""Which moments are selected, and their stills."""

import shutil
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pandas as pd
import PIL.Image
import PIL.ImageCms
import pytest
from PIL.ExifTags import IFD, Base
from typer import Exit

import smilereel
from helpers.cli import smilereel as command
from helpers.media import write_dated, write_tracks, write_video
from helpers.shoots import bare_workspace
from smilereel.cli.select import select
from smilereel.moments.highlights import episodes, worth
from smilereel.results.findings import summary_of
from smilereel.results.pictures import ticks
from smilereel.results.result import Result
from smilereel.review.journal import HighlightVerdict, SummaryVerdict, Thumbnail
from smilereel.selects.library import Library
from smilereel.selects.ranking import highlights_of, ranked
from smilereel.storage.outputs import Manifest

TIMES = np.arange(1000) / 25


def bump(at, height, width=0.7):
    return height * np.exp(-(((TIMES - at) / width) ** 2))


def found(curve, shots=None):
    shots = np.zeros(len(TIMES), int) if shots is None else shots
    return [
        tuple(TIMES[list(episode)])
        for episode in episodes(TIMES, TIMES + 0.04, shots, curve, np.nan_to_num(curve))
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
    spans = list(episodes(TIMES, TIMES + 0.04, shots, curve, curve))
    assert spans and all(
        first <= apex <= last and shots[first] == shots[last] for first, apex, last in spans
    )
    assert all(earlier.last < later.first for earlier, later in pairwise(spans))


def test_a_twitch_is_not_a_moment():
    assert not found(bump(10, 3, width=0.15))
    assert not found(np.where(abs(TIMES - 10) < 0.2, 3, np.nan))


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
    assert " ".join(table) == "rank source start time end group n_faces approved"
    assert f"Only {len(table)} of the 9" in said
    assert [name for name in table["source"] if "IMG" in name] == [
        str(shoot / "footage/photos/IMG_1.jpg")
    ]
    assert sum("/B/" in name for name in table["source"]) == 1
    stills = sorted((tmp_path / "selects/stills").iterdir())
    assert len(stills) == len(table) and cv2.imread(str(stills[0])).shape == (667, 1000, 3)
    with av.open(tmp_path / "selects/reel.mp4") as reel:
        assert reel.streams.video[
            0
        ].codec_context.codec.name == "h264" and reel.duration / 1e6 == pytest.approx(8, rel=0.05)
    cut = ElementTree.parse(tmp_path / "cut.xml")
    assert len(cut.findall(".//sequence/media/video/track/clipitem")) == len(table)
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


def test_different_people_before_one_backdrop_are_not_a_burst(london):
    result = london("smiling")
    assert len(list(ranked([result]))) == len(highlights_of(result)) > 30


def test_footage_that_changed_since_it_was_scored_is_not_cut(smile_frames, tmp_path):
    smilereel.score(write_video(tmp_path / "a.mp4", smile_frames), tmp_path / "results")
    write_video(tmp_path / "a.mp4", smile_frames[::-1])
    assert (
        "changed since it was scored" in command("select", "results", cwd=tmp_path, ok=False).stderr
    )


def selected(results, out, **options):
    with pytest.raises(Exit) as done:
        select(results, out, **options)
    assert not done.value.exit_code
    return pd.read_csv(out / "selects.csv")


def test_the_floor_and_approvals_narrow_the_selects(shoot, tmp_path):
    here = bare_workspace(tmp_path / "team")
    for name in ("A/C0001.MP4", "photos/IMG_3.jpg", "photos/IMG_1.jpg"):
        smilereel.score(shoot / "footage" / name, here.results, fps=4)
    unsmiling = Result.load(here.results / "IMG_3").item_at(None).sha256
    HighlightVerdict(who="test", content=unsmiling, time=0, decision="approved").add(here)

    table = selected(here.results, tmp_path / "out")
    assert table["approved"].tolist() == [True] + [False] * (len(table) - 1)
    assert selected(here.results, tmp_path / "out", approved=True).equals(table[:1])
    floor = table["group"].max() - 0.2
    high = selected(here.results, tmp_path / "out", min_score=floor)
    assert 0 < len(high) < len(table) - 1 and (high["group"] >= floor).all()
    with pytest.raises(smilereel.SmilereelError, match="not in a workspace"):
        select(shoot / "results", tmp_path / "out", approved=True)


def test_a_smile_that_the_model_doubts_is_not_selected(smile_result):
    frames = smile_result.tables["frames"]
    doubtful = smile_result.tables | {"frames": frames | {"group_std": frames["group"] / 1.7}}
    assert list(ranked([smile_result]))
    assert not list(ranked([Result(smile_result.report, None, doubtful)]))


def test_a_smile_with_no_presentable_frame_is_not_selected(smile_result):
    merit = smile_result.tables["merit"]
    spoilt = smile_result.tables | {"merit": merit | {"merit": np.minimum(merit["merit"], 0.4)}}
    assert not list(ranked([Result(smile_result.report, None, spoilt)]))


def test_a_new_scene_comes_before_another_take(smile_frames, group, tmp_path):
    for hour in range(3):
        take = np.roll(group, 40 * hour, 1)
        write_dated(tmp_path / f"{hour}.jpg", take, f"2026:06:06 1{hour}:00:00")
    video = write_video(tmp_path.with_suffix(".mp4"), [group[:666]] * 3, rate=3)
    write_dated(tmp_path / "alone.jpg", smile_frames[60], "2026:06:06 18:00:00")
    order = list(ranked([smilereel.score(each, tmp_path / "out") for each in (tmp_path, video)]))
    assert len(order) == 5 and order[1].path.name == "alone.jpg"
    assert order[1].worth < min(h.worth for h in order[2:])


def test_each_burst_gives_one_pick_though_people_move(group, tmp_path):
    for hour, number in np.ndindex(2, 5):
        turn = cv2.getRotationMatrix2D((500, 333), 2 * number - 4, 1 + 0.03 * number + 0.1 * hour)
        photo = cv2.warpAffine(group, turn, (1000, 667), borderMode=cv2.BORDER_REFLECT)
        write_dated(tmp_path / f"{hour}{number}.jpg", photo, f"2026:06:06 1{hour}:00:0{number}")
    assert sorted(h.path.name[0] for h in ranked([smilereel.score(tmp_path)])) == ["0", "1"]


def test_a_photo_is_copied_and_a_frame_is_dated(smile_frames, group, tmp_path):
    profile = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    photo = write_dated(
        tmp_path / "a.HEIC", group[::2, ::2], "2024:06:01 14:00:00", "-07:00", icc_profile=profile
    )
    tags = {"creation_time": "2024-06-01T21:05:59Z"}
    video = write_tracks(tmp_path / "b.mov", smile_frames[::3], 10, file_tags=tags)
    for source in (photo, video):
        smilereel.score(source, tmp_path / "results")
    out = tmp_path / "out"
    table = selected(tmp_path / "results", out, timeline=out / "edit/cut.edl")
    assert (out / "stills/001--a.heic").read_bytes() == photo.read_bytes()
    exif = PIL.Image.open(out / "stills/002--b.jpg").getexif().get_ifd(IFD.Exif)
    assert exif[Base.DateTimeOriginal] == f"2024:06:01 14:06:0{int(table['time'][1]) - 1}"
    assert exif[Base.OffsetTimeOriginal] == "-07:00"
    written = {p.relative_to(out).as_posix() for p in out.rglob("[!.]*.*")}
    assert set(Manifest.of(out).unchanged(out)) == written > {"edit/cut.edl"}


def test_results_without_looks_or_palettes_are_still_ranked_and_exported(shoot, tmp_path):
    results = shutil.copytree(shoot / "results", tmp_path / "results")
    for table in results.rglob("merit.csv"):
        pd.read_csv(table, dtype=str).drop(columns=["looks", "palette"]).to_csv(table, index=False)
    old, new = (selected(folder, tmp_path / "out") for folder in (results, shoot / "results"))
    assert sorted(old["time"]) == sorted(new["time"])
    for name, length in (("A/C0001", 4), ("photos", 2)):
        assert len(summary_of(Result.load(results / "footage" / name), length).moments) == length


def test_a_saved_result_gives_its_summary_at_any_length(shoot):
    result = Result.load(shoot / "results/footage/A/C0001")
    assert summary_of(result, 1) == ([result.apex], None)
    moments, why = summary_of(result, 100)
    assert 5 < len(moments) < 40 and f"{len(moments)} of the 100" in why
    asked_for_3 = {"settings": result.report.settings | {"summary_frames": 3}}
    again = Result(result.report.model_copy(update=asked_for_3), result.folder)
    assert summary_of(again, 5).moments == result.summary


@pytest.mark.parametrize(
    ("end", "album", "labels"),
    [
        (19.6, False, "0:00 0:02 0:04"),
        (2.4, False, "0:00.0 0:00.5 0:01.0"),
        (7100, False, "0:00 15:00 30:00"),
        (90_000, False, "0:00 3:00:00 6:00:00"),
        (140, True, "#1 #20 #40"),
    ],
)
def test_the_curves_ticks_are_round(end, album, labels):
    assert " ".join(ticks(end, album).values()).startswith(labels)


def test_the_best_of_the_real_clips_are_smiles(data, tmp_path):
    manifest = pd.read_csv(data / "media/manifest.csv").set_index("file")[
        "happiest_s_model_labelled"
    ]
    command("score", data / "media/clips", "--fps", 4, cwd=tmp_path)
    command("select", "results", "--top", 5, "--timeline", "mixed.edl", cwd=tmp_path)
    names = [
        name.removeprefix(f"{data}/media/")
        for name in pd.read_csv(tmp_path / "selects/selects.csv")["source"]
    ]
    assert len(names) == 5 and "clips/group4_friends_laugh_720p.mp4" in names
    assert manifest[names].str.fullmatch(r"[\d.]+-[\d.]+").all()
