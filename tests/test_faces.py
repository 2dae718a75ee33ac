"""Detection and tracking, on real faces moved about in made-up scenes."""

import json
import os
import re
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

import smilereel
from helpers.cli import COLD, run
from helpers.cli import smilereel as command
from helpers.media import paste
from smilereel.faces import detectors
from smilereel.faces.found import Faces


def head(frames, result, index, side, margin=0.25):
    x, y, width, height = result.faces.loc[index, ["x", "y", "width", "height"]]
    reach, middle = max(width, height) * (0.5 + margin), (x + width / 2, y + height / 2)
    crop = cv2.getRectSubPix(frames[index], (int(2 * reach),) * 2, middle)
    return cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)


@pytest.fixture
def neutral(smile_frames, smile_result):
    return head(smile_frames, smile_result, 0, 110)


@pytest.fixture
def smiling(smile_frames, smile_result):
    return head(smile_frames, smile_result, 60, 110)


def wall(width=640, height=360):
    return np.tile(np.linspace(20, 235, height, dtype=np.uint8)[:, None, None], (1, width, 3))


def score_picture(image, folder, **settings):
    cv2.imwrite(str(folder / "picture.png"), image)
    return smilereel.score(folder / "picture.png", **settings)


def test_small_faces_in_a_1080p_group(smiling, tmp_path):
    scene = wall(1920, 1080)
    for i in range(12):
        paste(
            scene,
            cv2.resize(smiling, (54, 54), interpolation=cv2.INTER_AREA),
            150 * i + 60,
            80 * i + 40,
        )
    faces = score_picture(scene, tmp_path).faces
    assert len(faces) == 12 and (faces["smile"] > 2).all()


@pytest.mark.parametrize("side", [48, 1080, 2600])
def test_a_face_that_fills_the_picture(smile_frames, smile_result, side, tmp_path):
    faces = score_picture(head(smile_frames, smile_result, 60, side, margin=0), tmp_path).faces
    assert len(faces) == 1
    assert faces["smile"][0] == pytest.approx(smile_result.faces["smile"][60], abs=0.6)


@pytest.mark.parametrize("degrees", [-45, 60])
def test_a_tilted_head(smile_frames, smile_result, degrees, tmp_path):
    turn = cv2.getRotationMatrix2D((150, 150), degrees, 1)
    tilted = cv2.warpAffine(head(smile_frames, smile_result, 60, 300, 0.6), turn, (300, 300))
    faces = score_picture(tilted, tmp_path).faces
    assert faces["smile"].tolist() == pytest.approx([smile_result.faces["smile"][60]], abs=0.5)


def test_viola_jones_on_request(group_photo):
    result = smilereel.score(group_photo, detector="viola-jones")
    assert result.report.detector == "viola-jones" and result.apex.n_faces >= 3


def test_ids_survive_a_crossing(neutral, smiling, score_frames):
    scenes = [
        paste(paste(wall(), neutral, 60 + 7 * i, 120), smiling, 470 - 7 * i, 128) for i in range(60)
    ]
    faces = score_frames(scenes).faces.dropna(subset="smile")
    first, last = (faces[faces["frame"] == f].sort_values("x")["face_id"].tolist() for f in (0, 59))
    assert len(first) == 2 and last == first[::-1]


def test_an_id_survives_a_brief_loss_and_nothing_lingers_meanwhile(smiling, score_frames):
    scenes = [wall() if 20 <= i < 45 else paste(wall(), smiling, 200 + i, 100) for i in range(70)]
    result = score_frames(scenes)
    assert result.faces["face_id"].nunique() == 1
    assert not result.faces["frame"].between(20, 44).any()
    assert result.frames["n_faces"].iloc[-10:].eq(1).all()


def test_a_cut_ends_tracks_and_is_searched_at_once_but_a_flash_is_no_cut(smiling, score_frames):
    scenes = [
        paste(wall() if i < 20 else wall()[::-1].copy(), smiling, 200, 100) for i in range(40)
    ]
    scenes[9] = cv2.convertScaleAbs(scenes[9], alpha=1.2, beta=40)
    result = score_frames(scenes)
    assert result.frames["shot"].tolist() == [0] * 20 + [1] * 20
    assert result.faces["frame"].tolist() == [n for n in range(40) if n != 9]  # a flash is not read
    assert result.faces["face_id"].tolist() == [0] * 19 + [1] * 20


@pytest.mark.parametrize("change_at", [11, 12, 13])
def test_a_still_face_is_read_less_often_and_a_change_at_once(change_at, neutral, smiling):
    rng = np.random.default_rng(0)
    scenes = [paste(wall(), smiling if i >= change_at else neutral, 200, 100) for i in range(24)]
    scenes = [(scene + rng.normal(0, 1.5, scene.shape)).clip(0, 255) for scene in scenes]
    frames = [(i / 30, scene[..., ::-1].astype(np.uint8)) for i, scene in enumerate(scenes)]
    grades = smilereel.score(frames).faces["smile"]
    assert grades[:change_at].max() < 1 and grades[change_at:].min() > 2
    unsmoothed = smilereel.score(frames, smoothing_seconds=0).faces["smile"]
    assert grades[change_at:].nunique() <= 0.75 * unsmoothed[change_at:].nunique()


def test_a_small_face_that_joins_a_close_up_is_found_within_two_seconds(smiling, score_frames):
    small = cv2.resize(smiling, (40, 40), interpolation=cv2.INTER_AREA)
    scenes = [paste(wall(), smiling, 200, 100) for _ in range(70)]
    scenes[5:] = [paste(scene, small, 500, 50) for scene in scenes[5:]]
    assert score_frames(scenes).frames["n_faces"][60:].eq(2).all()


@pytest.mark.parametrize("arrival", [31, 41])
def test_a_face_that_joins_a_settled_scene_is_found_within_two_looks(
    arrival, smiling, score_frames
):
    scenes = [paste(wall(), smiling, 100, 100) for _ in range(70)]
    scenes[arrival:] = [paste(scene, smiling, 400, 100) for scene in scenes[arrival:]]
    assert score_frames(scenes).frames["n_faces"][arrival + 20 :].eq(2).all()


def test_someone_who_lies_down_in_view_is_found_and_kept(smiling, score_frames):
    lying = cv2.rotate(cv2.resize(smiling, (170, 170)), cv2.ROTATE_90_CLOCKWISE)
    scenes = [paste(wall(), smiling, 100, 100) for _ in range(200)]
    scenes[10:] = [paste(scene, lying, 400, 100) for scene in scenes[10:]]
    assert score_frames(scenes).frames["n_faces"][120:].eq(2).all()


def test_a_box_that_a_face_encloses_is_part_of_that_face():
    outlines = np.array([[0, 0, 200, 260], [80, 50, 110, 150], [150, 150, 110, 150]], np.float32)
    blank = np.zeros((3, 0))
    faces = Faces(np.arange(3), outlines, blank, np.ones(3), blank, blank)
    assert faces.without_specks(outlines).ids.tolist() == [0, 2]


def test_a_face_too_small_to_score_keeps_its_row(smiling, tmp_path):
    scene = paste(
        wall(440, 240), cv2.resize(smiling, (28, 28), interpolation=cv2.INTER_AREA), 50, 50
    )
    result = score_picture(paste(scene, smiling, 300, 100), tmp_path)
    assert result.faces["smile"].notna().tolist() == [True, False]
    assert result.apex.n_faces == 1 and result.faces["weight"][0] == 1


@pytest.fixture
def no_weights(tmp_path, monkeypatch):
    monkeypatch.delenv("SMILEREEL_MODELS_DIR", raising=False)
    monkeypatch.setenv("SMILEREEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return tmp_path / "cache"


def test_with_no_yunet_at_all_the_error_says_what_to_do(no_weights, group_photo):
    error = command("score", group_photo, ok=False).stderr
    assert re.fullmatch(r"error: .*2023mar.*SMILEREEL_MODELS_DIR.*viola-jones.*\n", error)


@contextmanager
def hub(data, status=200, delay=0):
    """Serve the weights. Give the variables that point a command here, and the paths asked for."""
    weights, asked = (data.parent / "models" / detectors.FILE).read_bytes(), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("ETag", detectors.SHA256)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("Content-Length", str(len(weights)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            time.sleep(delay)
            self.wfile.write(weights)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield {"HF_HUB_OFFLINE": None, "HF_ENDPOINT": address}, asked
        server.shutdown()


def test_the_weights_come_from_a_hub_once(data, no_weights, group_photo):
    with hub(data) as (online, asked):
        first = command("score", group_photo, "--json", "--out", no_weights / "a", **online, **COLD)
    again = command("score", group_photo, "--json", "--out", no_weights / "b")
    assert json.loads(first.stdout)["detector"] == json.loads(again.stdout)["detector"] == "yunet"
    assert f"/{detectors.REPOSITORY}/resolve/main/{detectors.FILE}" in asked and not first.stderr


@pytest.mark.parametrize("status", [200, 403])
def test_a_slow_hub_is_waited_for_and_a_refusal_is_named(status, data, no_weights):
    script = """
from smilereel.faces import detectors
try: print(detectors.load_detector().name)
except detectors.NoDetectorError as error: print(error)
"""
    with hub(data, status, delay=0.5) as (online, _):
        said = run(sys.executable, "-c", script, **online, **COLD).stdout
    assert re.match("yunet\n" if status == 200 else ".*could not be downloaded: .*403", said)


def test_past_the_limit_of_faces_the_result_says_so(smiling, tmp_path):
    result = score_picture(np.tile(cv2.resize(smiling, (80, 80)), (20, 22, 1)), tmp_path)
    assert len(result.faces) == 300 and "Only 300 faces" in result.warnings[0]


def test_weights_with_the_wrong_hash_are_refused(tmp_path, monkeypatch):
    (tmp_path / detectors.FILE).write_bytes(os.urandom(100))
    monkeypatch.setenv("SMILEREEL_MODELS_DIR", str(tmp_path))
    with pytest.raises(smilereel.SmilereelError, match="SHA-256"):
        detectors.load_detector.__wrapped__()
