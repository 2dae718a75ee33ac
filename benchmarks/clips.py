"""The apex of each clip against the manifest, and how many of the faces were scored."""

import re

import pandas as pd

import smilereel
from benchmarks.common import DATA


def tables():
    manifest = pd.read_csv(DATA / "media/manifest.csv", keep_default_na=False)
    rows = [
        (
            "Clip",
            "Happiest",
            "Apex",
            "Top score",
            "Verdict",
            "Faces",
            "Scored per frame",
            "Tracks",
            "Largest step",
        )
    ]
    for clip in manifest[manifest["file"].str.startswith(("clips/", "unposed/"))].itertuples():
        result = smilereel.score(DATA / "media" / clip.file, model="starter")
        expected, apex = clip.happiest_s_model_labelled, result.apex
        top, verdict = result.frames["group"].max(), ""
        if span := re.fullmatch(r"([\d.]+)-([\d.]+)", expected):
            right = apex and float(span[1]) - 1 <= apex.time <= float(span[2]) + 1
            verdict = "within 1 s" if right else "**missed**"
        elif expected == "none":
            verdict = "**2 or more**" if top >= 2 else "below 2"
        rows.append((
            clip.file.split("/")[1],
            "none seen" if expected.startswith("none seen") else expected,
            f"{apex.time:.1f}" if apex else "",
            f"{top:.2f}" if apex else "",
            verdict,
            clip.faces,
            f"{result.frames['n_faces'].mean():.2f}",
            result.faces.dropna(subset="smile")["face_id"].nunique(),
            f"{result.frames['group'].diff().abs().max():.2f}" if apex else "",
        ))  # fmt: skip
    return [rows]
