"""The pipeline that builds the shipped weights, and the examples that the reader learns from."""

from pathlib import Path

import cv2
import grimp
import numpy as np
import pandas as pd
import pytest
import yaml

import smilereel
from smilereel.faces import placement
from smilereel.features.chips import Chips
from smilereel.geometry import BASE_SHAPE, BASE_SHAPE_3D, CHIP, Similarity
from smilereel.models.bundle import STARTERS, Bundle
from smilereel.pretraining import occluders
from smilereel.pretraining.base_shape import mean_shape
from smilereel.pretraining.corpus import POINTS, decode, gather_candid
from smilereel.pretraining.profiles import Profile, graft
from smilereel.pretraining.turns import TO_STAGE, render_turn

PACKAGE = Path(smilereel.__file__).parent
STAGES = yaml.safe_load((PACKAGE / "pretraining/dvc.yaml").read_text())["stages"]
PLUMBING = ("arrays", "containers", "errors", "storage", "config.section", "config.score")
DISPATCHERS = ("__main__.py", "build.py")  # they import every stage's code


def test_each_stage_declares_the_code_that_it_imports_and_inputs_that_exist():
    graph = grimp.build_graph("smilereel", cache_dir=None)
    made = set()
    for name, stage in STAGES.items():
        code = [PACKAGE / dep[len("code/") :] for dep in stage["deps"] if dep.startswith("code/")]
        assert all(path.exists() for path in code), name
        assert {dep for dep in stage["deps"] if "/" not in dep} <= made, name
        made |= set(stage["outs"])

        imported = set()
        for path in code:
            if path.suffix == ".py" and path.name not in DISPATCHERS:
                module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
                imported |= graph.find_upstream_modules(module)
        for module in imported:
            inner = module.removeprefix("smilereel.")
            path = PACKAGE / f"{inner.replace('.', '/')}.py"
            assert inner.startswith(PLUMBING) or {path, path.parent} & set(code), (name, module)


def test_the_base_shape_is_the_mean_of_the_training_shapes(data):
    tables = [pd.read_csv(data / name / "landmarks.csv") for name in ("lfpw", "genki")]
    shapes = pd.concat(tables).query("split == 'train'")[POINTS]
    meshes = np.tile(40 * BASE_SHAPE_3D, (len(shapes), 1, 1))
    mean = mean_shape(shapes, meshes)
    assert mean[:, :2] == pytest.approx(BASE_SHAPE, abs=2e-3)
    assert mean[:, 2] == pytest.approx(BASE_SHAPE_3D[:, 2], abs=2e-3)


def test_no_test_face_reaches_the_reader(data):
    events = pd.read_parquet(data / "candid/events.parquet")
    test_images = {image["bytes"] for image in events.query("split == 'test'")["image"]}
    candid = gather_candid(data)
    assert len(candid) > 8000 and not test_images & set(candid["image"])
    assert 0.1 < candid["held_out"].mean() < 0.15


def test_a_correction_and_a_box_come_back_as_they_were_taught():
    face = Similarity(2.1, 300 + 80j)
    error = Similarity(1.2 * np.exp(0.3j), 4 - 9j)
    [found] = placement.corrected([face @ error], placement.correction_of(error.inverse)[None])
    assert (found.a, found.b) == pytest.approx((face.a, face.b))
    box = np.array([290, 60, 140, 180], np.float32)
    assert placement.boxes_of([face], placement.box_in_chip(box, face)[None])[0] == pytest.approx(
        box
    )


def test_an_occluder_says_how_much_of_the_mouth_it_covers():
    rng = np.random.default_rng(0)
    chip = np.full((CHIP.side, CHIP.side), 120, np.uint8)
    chip[38:46:2, 20:44] = 0  # stripes for a mouth
    contrast = {True: [], False: []}
    for _ in range(200):
        drawn, covered = occluders.occlude(chip, Similarity(1, 0), np.full_like(chip, 200), rng)
        if covered > 0.95 or covered < 0.05:
            stripes = drawn[39:47:2, 20:44].mean() - drawn[38:46:2, 20:44].mean()
            contrast[covered > 0.5].append(abs(stripes))
    assert max(contrast[True]) < 30 < 60 < min(contrast[False])


def test_a_rendered_turn_keeps_the_mouth_in_place():
    grey = np.zeros((CHIP.side, CHIP.side), np.uint8)
    cv2.circle(grey, (32, 41), 2, 255, -1)
    rng = np.random.default_rng(0)
    spots = []
    for _ in range(6):
        chip = CHIP.cut(render_turn(grey, Similarity(1, 0), np.zeros_like(grey), rng), TO_STAGE)
        spots.append(np.argwhere(chip > 128).mean(0))
    assert np.abs(np.subtract(spots, (41, 32))).max() < 8
    assert np.ptp(spots, axis=0).min() > 1


def staged(face, mirrored=False):
    grey, points = decode(face.image), face.profile_points.reshape(-1, 2).copy()
    if mirrored:
        grey, points[:, 0] = cv2.flip(grey, 1), grey.shape[1] - 1 - points[:, 0]
    return Profile.of(grey, placement.between(points[15], points[25]), points)


@pytest.fixture(scope="module")
def profiles(data):
    return gather_candid(data).query("source == 'profiles' and hidden == 0 and held_out")


def test_a_profile_is_the_same_whichever_way_it_faces(profiles):
    for face in profiles[:10].itertuples():
        plain, mirrored = staged(face), staged(face, mirrored=True)
        assert mirrored.mouth == pytest.approx(plain.mouth, abs=0.3)
        assert np.corrcoef(plain.picture.ravel(), mirrored.picture.ravel())[0, 1] > 0.97


def test_a_graft_has_the_donors_smile_and_the_hosts_head(profiles):
    starter = Bundle.load(STARTERS["starter"])
    rng = np.random.default_rng(0)
    laughing, neutral = (
        [staged(face) for face in profiles.query(kind)[:20].itertuples()]
        for kind in ("smile >= 3", "smile == 0")
    )
    for donors, hosts, laughs in ((laughing, neutral, True), (neutral, laughing, False)):
        grafts = [graft(*pair, rng) for pair in zip(donors, hosts, strict=True)]
        chips = Chips.of_crops(np.array([CHIP.cut(picture, TO_STAGE) for picture in grafts]))
        grade = np.median(starter.predict(chips, False, False)["smile"])
        assert grade > 2 if laughs else grade < 0.5
        light = [picture.mean() for picture in grafts]
        assert light == pytest.approx([host.picture.mean() for host in hosts], abs=15)
