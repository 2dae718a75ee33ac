"""`smilereel score` and `smilereel.score`, end to end."""

import json
import os
import re
import shutil
import sys
import wave
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import smilereel
from helpers.cli import COLD, run
from helpers.cli import smilereel as command
from helpers.media import write_video
from smilereel.scoring import measurer
from smilereel.storage.files import WEIGHTS


def test_the_command_finds_the_smile_and_writes_every_file(crying_then_smiling, tmp_path):
    assert "happiest  0:1" in command("score", crying_then_smiling, "--out", tmp_path).stdout
    folder = tmp_path / crying_then_smiling.stem
    report = json.loads((folder / "result.json").read_text())
    assert 11 <= report["apex"]["time"] <= 19.7 and report["apex"]["group"] > 2.5
    assert (report["format"], report["model"], report["warnings"]) == (1, "starter", [])
    times = [moment["time"] for moment in report["summary"]]
    assert len(set(times)) == 5 and times == sorted(times)

    frames, faces = pd.read_csv(folder / "frames.csv"), pd.read_csv(folder / "faces.csv")
    assert " ".join(frames) == "frame time shot n_faces maem maem_w group group_std"
    assert " ".join(faces) == (
        "frame time face_id x y width height confidence smile smile_std stage weight "
        "unscored eyes_shut"
    )
    assert frames["frame"].tolist() == list(range(472))
    assert frames["maem"].tolist() == pytest.approx(frames["maem_w"], nan_ok=True)
    assert frames["group"][frames["time"] < 5].mean() < 1
    assert cv2.imread(str(folder / "apex.jpg")).shape == (360, 640, 3)
    assert cv2.imread(str(folder / "summary.jpg")).shape[1] > 5 * 400
    assert cv2.imread(str(folder / "timeline.png")).std() > 5


def test_the_apex_picture_is_the_apex_frame(short_smile, smile_frames, tmp_path):
    result = smilereel.score(short_smile, tmp_path)
    picture = cv2.imread(str(result.folder / "apex.jpg"))
    assert np.argmin([cv2.norm(picture, frame) for frame in smile_frames]) == result.apex.frame


def test_scoring_imports_none_of_the_heavy_libraries(short_smile, tmp_path):
    imports = run(
        sys.executable, "-X", "importtime", "-m", "smilereel", "score", short_smile, cwd=tmp_path
    )
    loaded = {line.rsplit("|")[-1].strip() for line in imports.stderr.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"prefect", "mlflow", "dvc", "streamlit", "sklearn", "pandas", "torch"}


def test_a_group_photo(group_photo):
    result = smilereel.score(group_photo)
    faces = result.faces
    assert result.apex.n_faces == 5 and set(faces["photo"]) == {group_photo.name}
    assert faces["weight"].mean() == pytest.approx(1)
    assert result.apex.group == pytest.approx((faces["smile"] * faces["weight"]).mean(), abs=1e-3)


def test_the_paper_preset_takes_the_plain_maximum(short_smile):
    result = smilereel.score(short_smile, preset="paper")
    assert result.report.model == "paper" and result.apex.time >= 0.9
    assert result.frames["group"].tolist() == pytest.approx(result.frames["maem_w"], abs=1e-4)
    assert result.apex.frame == result.frames["group"].idxmax()


def test_fps_thins_the_frames_and_keeps_their_numbers(short_smile, smile_result):
    frames = smilereel.score(short_smile, fps=5).frames
    assert frames["frame"].tolist() == list(range(0, len(smile_result.frames), 6))
    assert frames["maem"].tolist() == pytest.approx(smile_result.frames["maem"][::6], abs=0.3)


def test_results_do_not_depend_on_the_batch_size(short_smile, smile_result, monkeypatch):
    monkeypatch.setattr(measurer, "FACES_AT_ONCE", 1)
    pd.testing.assert_frame_equal(
        smilereel.score(short_smile).frames, smile_result.frames, atol=1e-4
    )


@pytest.mark.skipif(sys.platform != "linux", reason="pinning to a core is Linux's")
def test_results_do_not_depend_on_the_cores(short_smile, tmp_path):
    core = min(os.sched_getaffinity(0))
    run("taskset", "-c", core, "smilereel", "score", short_smile, "--out", tmp_path / "one", **COLD)
    command("score", short_smile, "--out", tmp_path / "all")
    one, every = (path.read_text() for path in tmp_path.glob("*/single_face/faces.csv"))
    assert one == every


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
def test_a_terminal_gets_one_bar_with_an_eta_for_all_inputs(
    short_smile, crying_then_smiling, tmp_path
):
    script = "import pty, sys; pty.spawn(sys.argv[1:])"
    both = ("smilereel", "score", short_smile, crying_then_smiling)
    screen = run(
        sys.executable, "-c", script, *both, cwd=tmp_path, TERM="xterm", COLUMNS=120
    ).stdout
    shares = [int(share) for share in re.findall(r"(\d+)%", screen)]
    assert "ETA" in screen and "(2 of 2)" in screen and shares == sorted(shares) and shares[-1] > 80


@pytest.mark.usefixtures("yunet")
def test_no_face_is_a_result(tmp_path):
    clip = write_video(tmp_path / "wall.mp4", [np.full((120, 160, 3), 90, np.uint8)] * 10)
    report = json.loads(command("score", clip, "--out", tmp_path, "--json").stdout)
    assert (report["apex"], report["summary"]) == (None, [])
    assert report["warnings"] == ["No faces were found."]
    assert (tmp_path / "wall/frames.csv").read_text().splitlines()[1] == "0,0.0,0,0,,,,"


def test_a_short_summary_says_why(smile_frames, score_frames):
    result = score_frames(smile_frames[:30:10], smoothing_seconds=0)
    assert result.summary == [result.apex] and "1 of the 5" in result.warnings[0]


def test_each_bad_input_gets_one_line_and_the_good_one_is_scored(short_smile, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("not a film")
    (tmp_path / "notes.jpg").write_text("not a photo")
    with wave.open(str(tmp_path / "speech.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    causes = {
        "missing.mp4": "no such file",
        "empty.mp4": "empty",
        "notes.mp4": "not a video",
        "notes.jpg": "not a photo",
        "speech.wav": "sound only",
    }
    done = command("score", *causes, short_smile, cwd=tmp_path, ok=False)
    for line, (name, cause) in zip(done.stderr.splitlines(), causes.items(), strict=True):
        assert line.startswith(f"error: {name}: ") and cause in line
    assert [path.parent.name for path in tmp_path.glob("results/*/result.json")] == ["single_face"]


def test_a_folder_gives_an_album_and_a_result_for_each_video(short_smile, smile_frames, tmp_path):
    shoot = tmp_path / "shoot"
    (shoot / "card é").mkdir(parents=True)
    for name, index in {"IMG_10.JPG": 60, "IMG_9.jpg": 0, "=1+1.png": 2}.items():
        cv2.imwrite(str(shoot / name), smile_frames[index])
    for name in ("card é/C0001.MP4", "card é/C0001.mov", "._C0001.MP4"):
        shutil.copy(short_smile, shoot / name)
    for name in (".DS_Store", "notes.txt", "IMG_9.CR3"):
        (shoot / name).write_text("stray")
    for _ in range(2):  # the second time, the results lie inside the input
        done = command("score", ".", cwd=shoot)
    assert "IMG_9.CR3" in done.stderr and done.stdout.count("unchanged") == 3
    out = shoot / "results"
    found = sorted(path.parent.relative_to(out).as_posix() for path in out.rglob("result.json"))
    assert found == ["shoot", "shoot/card é/C0001", "shoot/card é/C0001-2"]
    album = pd.read_csv(out / "shoot/frames.csv")
    assert album["photo"].tolist() == ["'=1+1.png", "IMG_9.jpg", "IMG_10.JPG"]
    assert json.loads((out / "shoot/result.json").read_text())["apex"]["photo"] == "IMG_10.JPG"


def test_two_sources_of_one_name_keep_their_results_across_runs(
    short_smile, smile_frames, tmp_path
):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    first = shutil.copy(short_smile, tmp_path / "a/clip.mp4")
    second = write_video(tmp_path / "b/clip.mp4", smile_frames[:10])
    folders = [
        smilereel.score(clip, tmp_path / "out").folder.name for clip in (first, second, first)
    ]
    assert folders == ["clip", "clip-2", "clip"]


def test_a_result_is_reused_only_for_the_same_content_model_and_settings(smile_frames, tmp_path):
    clip = write_video(tmp_path / "clip.mp4", smile_frames[:10])

    def written(**settings):
        return (smilereel.score(clip, tmp_path, **settings).folder / "faces.csv").stat().st_mtime_ns

    first = written()
    clip.touch()
    assert written() == first
    write_video(clip, smile_frames[50:60])
    stamps = [first, written(), written(alpha=0.1), written(alpha=0.1, model="paper")]
    (tmp_path / "clip-2/apex.jpg").unlink()
    assert len({*stamps, written(alpha=0.1, model="paper")}) == 5


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fps": -1}, "fps cannot be -1: it should be greater than 0"),
        ({"detector": "hog"}, "'yunet' or 'viola-jones'"),
        ({"sumary_frames": 3}, "sumary_frames is not a setting; .* summary_frames"),
        ({"model": "v99"}, "v99: no such model"),
    ],
)
def test_a_bad_setting_is_named(short_smile, settings, message):
    with pytest.raises(smilereel.SmilereelError, match=message):
        smilereel.score(short_smile, **settings)


def test_the_starter_models_fit_their_budget():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 15e6


def test_results_never_land_among_the_originals(group_photo, tmp_path):
    (tmp_path / "shoot").mkdir()
    original = Path(shutil.copy(group_photo, tmp_path / "shoot/summary.jpg"))
    assert smilereel.score(tmp_path / "shoot", tmp_path).folder.name == "shoot-2"
    assert original.read_bytes() == group_photo.read_bytes()
