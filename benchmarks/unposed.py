"""Faces that are not posing: turned, small or hidden, in photos and in video, beside MediaPipe."""

from functools import cache

import cv2
import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

import smilereel
from benchmarks.accuracy import graded, mediapipe
from benchmarks.common import DATA, all_faces, labelled, largest_faces
from smilereel.expressions import STAGES, stage_of
from smilereel.faces.boxes import centres, iou
from smilereel.media.picture import jpeg
from smilereel.media.video import Video
from smilereel.models.grader import Z90
from smilereel.pretraining.corpus import BOX, decode, labelled_points

ANSWERS = ["smile", "smile_std", "eyes_shut"]
SURE_STD = 0.5
PEER_SIDE, PEER_TRAINING_FACES = 256, 1500


def matched(labels, faces):
    """For each label, the answers for the face of its frame whose centre is in its box."""
    by_frame = dict(list(faces.groupby("frame")))
    rows = []
    for frame, box in zip(labels["frame"], labels[BOX].to_numpy(float), strict=True):
        found = by_frame.get(frame, faces[:0])
        outlines = found[BOX].to_numpy(float)
        inside = (np.abs(centres(outlines) - centres(box)) < box[2:] / 2).all(1)
        overlap = iou(outlines, box[None])[:, 0] * inside
        rows.append(found.index[overlap.argmax()] if inside.any() else -1)
    return faces[ANSWERS].reindex(rows).set_axis(labels.index)


def in_photos(labels):
    faces = all_faces(list(labels["image"]), model="starter")
    return matched(labels.assign(frame=range(len(labels))), faces)


def in_videos(labels):
    answers = [
        matched(rows, smilereel.score(DATA / "media" / video, model="starter").faces)
        for video, rows in labels.groupby("video")
    ]
    return pd.concat(answers).loc[labels.index]


def crop_round(picture, box):
    """A square with room round the face, at a size that suits MediaPipe."""
    zoom = PEER_SIDE / (1.8 * max(box[2:]))
    shift = PEER_SIDE / 2 - zoom * centres(box)
    matrix = np.c_[zoom * np.eye(2), shift]
    return jpeg(cv2.warpAffine(picture, matrix, (PEER_SIDE, PEER_SIDE), flags=cv2.INTER_CUBIC), 95)


def photo_crops(labels):
    pairs = zip(labels["image"], labels[BOX].to_numpy(float), strict=True)
    return [crop_round(decode(image, cv2.IMREAD_COLOR), box) for image, box in pairs]


def video_crops(labels):
    crops = pd.Series(index=labels.index, dtype=object)
    for name, rows in labels.groupby("video"):
        with Video(DATA / "media" / name) as video:
            for frame in video.frames():
                for row, box in rows.loc[rows["frame"] == frame.index, BOX].iterrows():
                    crops[row] = crop_round(frame.colour(), box.to_numpy(float))
    return list(crops)


@cache
def peer_scale():
    """MediaPipe's `mouthSmile` mapped to 0-5, on a sample of the training faces."""
    sets = [labelled(f"candid/{name}.parquet", "train") for name in ("events", "profiles")]
    train = pd.concat(sets).dropna(subset="smile").sample(PEER_TRAINING_FACES, random_state=0)
    raw = mediapipe(photo_crops(train))["smile"]
    found = raw.notna().to_numpy()
    return IsotonicRegression(out_of_bounds="clip").fit(raw[found], train["smile"][found])


def peer_answers(crops, index):
    found = mediapipe(crops).set_axis(index)
    grades = found["smile"].where(
        found["smile"].isna(), peer_scale().predict(found["smile"].fillna(0))
    )
    return pd.DataFrame({"smile": grades, "eyes_shut": found["blink"]})


def accuracy(labels, answers):
    """The error, the share scored, the laughs found and the hidden faces scored."""
    visible = labels["hidden"] == 0
    grades = answers["smile"]
    error = (grades - labels["smile"]).abs().fillna(1)[visible].mean()
    laughs = (grades[visible & (labels["smile"] >= 3)] >= 2).mean()
    hidden = grades[labels["hidden"] == 1].notna()
    return (
        f"{error:.3f}",
        f"{grades[visible].notna().mean():.0%}",
        f"{laughs:.0%}",
        f"{hidden.mean():.0%} of {len(hidden)}" if len(hidden) > 5 else "",
    )


def eyes_auc(labels, answers):
    known = (
        (labels["hidden"] == 0) & labels["eyes_shut"].isin([0, 1]) & answers["eyes_shut"].notna()
    )
    return roc_auc_score(labels["eyes_shut"][known], answers["eyes_shut"][known])


def doubt_rows(labels, answers):
    scored = (labels["hidden"] == 0) & answers["smile"].notna()
    errors = (answers["smile"] - labels["smile"]).abs()[scored]
    reach = Z90 * answers["smile_std"][scored]
    for name, rows in (("all", errors >= 0), ("smiling", labels["smile"][scored] > 0)):
        coverage = f"{(errors <= reach)[rows].mean():.0%} ({2 * reach[rows].mean():.2f})"
        yield f"90% interval on {name} event faces: coverage (mean width)", coverage
    yield (
        "AUC of `smile_std` for errors over 1, on events",
        f"{roc_auc_score(errors > 1, reach):.3f}",
    )


def group_error():
    labels = pd.read_csv(DATA / "candid/groups.csv")
    truth = labels[labels["hidden"] == 0].groupby("image")["smile"].mean()
    faces = all_faces(
        [(DATA / "candid" / name).read_bytes() for name in truth.index], model="starter"
    )
    maem = faces.groupby("frame")["smile"].mean().reindex(range(len(truth)))
    return np.nan_to_num(np.abs(maem.to_numpy() - truth.to_numpy()), nan=1).mean()


def masked(image, shape, kind):
    """Draw a mask whose outline and pattern are none of those that the reader was trained on."""
    picture = decode(image, cv2.IMREAD_COLOR)
    span = np.linalg.norm(shape[45] - shape[36])
    y, x = np.indices(picture.shape[:2]) / (span / 6)
    if kind == "checked bandana":
        outline = np.vstack([shape[[1, 29, 15, 13]], 1.8 * shape[8] - 0.8 * shape[57], shape[3]])
        pattern, colours = (x // 1 + y // 1) % 2, [(30, 30, 190), (235, 235, 235)]
    elif kind == "striped scarf":
        outline = np.vstack([shape[2:15], shape[30]])
        pattern, colours = (x + y) // 0.7 % 2, [(90, 50, 20), (60, 200, 230)]
    else:
        outline = cv2.convexHull(shape[[29, 4, 6, 8, 10, 12]])[:, 0]
        pattern = np.hypot(x % 1.3 - 0.65, y % 1.3 - 0.65) < 0.35
        colours = [(150, 170, 220), (70, 40, 70)]
    inside = cv2.fillPoly(np.zeros(picture.shape[:2], np.uint8), [outline.astype(np.int32)], 1)
    cloth = np.array(colours, np.uint8)[pattern.astype(int)]
    return jpeg(np.where(inside[..., None], cloth, picture))


def sure_behind_masks(split="test"):
    genki = graded("genki/smiles.csv", split)
    beaming = list(genki["image"][genki["smile"] >= 3])
    shapes = labelled_points(largest_faces(beaming, model="starter", landmarks=True))
    kinds = ("checked bandana", "striped scarf", "spotted cup mask")
    images = [
        masked(image, shape, kinds[index % len(kinds)])
        for index, (image, shape) in enumerate(zip(beaming, shapes, strict=True))
        if np.isfinite(shape).all()
    ]
    return (largest_faces(images, model="starter")["smile_std"] < SURE_STD).mean()


def damage_table():
    """The deviation of unsmiling faces as they get harder to see."""
    genki = graded("genki/smiles.csv", "test")
    images = [
        decode(image, cv2.IMREAD_COLOR) for image in genki["image"][genki["smile"] == 0][:120]
    ]
    rng = np.random.default_rng(0)
    ways = {"Untouched": lambda image: image}
    for sigma in (2, 4, 8):
        ways[f"Blurred by {sigma} px"] = lambda image, s=sigma: cv2.GaussianBlur(image, (0, 0), s)
    for level in (25, 60):
        ways[f"Noise of {level} levels"] = lambda image, level=level: np.uint8(
            np.clip(image + rng.normal(0, level, (*image.shape[:2], 1)), 0, 255)
        )
    rows = [("Unsmiling GENKI faces", "Scored", "Mean `smile_std`")]
    for name, damage in ways.items():
        stds = largest_faces([jpeg(damage(image)) for image in images], model="starter")[
            "smile_std"
        ]
        rows.append(
            (name, f"{stds.notna().mean():.0%}", f"{stds.mean():.2f}" if stds.any() else "")
        )
    return rows


def tables():
    events = labelled("candid/events.parquet", "test")
    profiles = labelled("candid/profiles.parquet", "test")
    video = pd.read_csv(DATA / "media/faces.csv")
    sets = {
        "Events": (events, in_photos(events), photo_crops(events)),
        "Profiles": (profiles, in_photos(profiles), photo_crops(profiles)),
        "Video": (video, in_videos(video), video_crops(video)),
    }
    main = [("Faces", "Graded by", "Error", "Scored", "Laughs found", "Hidden faces scored")]
    scale = [("Mean grade where the label is", *STAGES)]
    peers = {}
    for name, (labels, answers, crops) in sets.items():
        peers[name] = peer_answers(crops, labels.index)
        main.append((name, "**smilereel**", *accuracy(labels, answers)))
        main.append((name, "MediaPipe", *accuracy(labels, peers[name])))
        visible = labels[labels["hidden"] == 0]
        means = answers["smile"][visible.index].groupby(stage_of(visible["smile"])).mean()
        scale.append((name, *(f"{means[n]:.2f}" if n in means else "" for n in range(len(STAGES)))))

    ours = sets["Events"][1]
    other = [
        ("Check", "Measured"),
        ("Group photos: error of `maem`", f"{group_error():.3f}"),
        ("Drawn masks of unseen kinds given a sure grade", f"{sure_behind_masks():.1%}"),
        *doubt_rows(events, ours),
        ("AUC of `eyes_shut`, on events", f"{eyes_auc(events, ours):.3f}"),
        ("The same for MediaPipe's `eyeBlink`", f"{eyes_auc(events, peers['Events']):.3f}"),
    ]
    return main, other, scale, damage_table()
