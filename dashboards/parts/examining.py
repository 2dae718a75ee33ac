"""A model's behaviour on the labelled faces that it never learnt from."""

from functools import lru_cache
from typing import Any

import altair as alt
import cv2
import numpy as np
import pandas as pd
import streamlit as st

from smilereel.arrays import Image
from smilereel.expressions import SMILE, STAGES, stage_of
from smilereel.labels.dataset import Dataset
from smilereel.media.picture import jpeg
from smilereel.reporting.overlays import tinted
from smilereel.scoring.choice import Model, choose_model
from smilereel.training import inspection

from . import ui
from .data import unseen_faces, workspace

MOST_FACES, ACROSS = 3000, 7


def graded(version: str) -> pd.DataFrame | None:
    faces = unseen_faces()
    if faces is None or not len(faces.having(SMILE)):
        return None
    return _graded(choose_model(version, workspace=workspace()), faces)


@lru_cache(maxsize=6)
def _graded(model: Model, faces: Dataset) -> pd.DataFrame:
    return inspection.graded_faces(model.bundle, faces.having(SMILE).head(MOST_FACES))


@lru_cache(maxsize=6)
def _relevance(model: Model, faces: Dataset) -> bytes:
    chips = faces.head(MOST_FACES).chips(model.bundle.landmarks)
    average = cv2.normalize(chips.pixels.mean(0), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    return jpeg(tinted(_enlarged(average, 4), inspection.relevance(model.bundle, chips)))


def face_strip(faces: pd.DataFrame, captions: list[str]) -> None:
    row = st.container(horizontal=True)
    for pixels, caption in zip(faces["pixels"], captions, strict=True):
        row.image(jpeg(_enlarged(pixels, 2)), caption, width=128)


def show_checks(version: str) -> None:
    faces, dataset = graded(version), unseen_faces()
    if faces is None or dataset is None:
        st.info("There are no labelled faces to check it on yet. Add some on the Labels page.")
        return
    left, middle, right = st.columns([5, 4, 3], gap="large")
    with left:
        st.markdown("**Which stages it confuses**")
        counts = pd.crosstab(stage_of(faces["label"]), stage_of(faces["grade"]))
        counts = counts.reindex(index=range(len(STAGES)), columns=range(len(STAGES)), fill_value=0)
        st.altair_chart(
            grid(
                counts.set_axis(STAGES).set_axis(STAGES, axis=1), "Your label", "The model's grade"
            )
        )
    with middle:
        st.markdown("**Does it know when it is unsure?**")
        curve = inspection.calibration(
            (faces["grade"] - faces["label"]).to_numpy(), faces["std"].to_numpy()
        )
        share: dict[str, Any] = {"axis": alt.Axis(format="%"), "scale": alt.Scale(domain=[0, 1])}
        base = alt.Chart(curve, height=300).encode(
            x=alt.X("claimed", title="How sure it says it is", **share)
        )
        ideal = base.mark_line(color=ui.GREY, strokeDash=[4, 4]).encode(
            y=alt.Y("claimed", title="How often it is right", **share)
        )
        measured = base.mark_line(color=ui.ORANGE, point={"color": ui.ORANGE}).encode(
            y=alt.Y("measured", title="How often it is right", **share)
        )
        st.altair_chart(ideal + measured)
        st.caption("On the dashed line is honest; above it, cautious.")
    with right:
        st.markdown("**Where it looks**")
        st.image(_relevance(choose_model(version, workspace=workspace()), dataset), width="stretch")
        st.caption("Red matters most (ARD relevance, on your average face).")
    st.markdown("**The faces it gets most wrong.** Some may be slips in the labels.")
    worst = inspection.worst_faces(faces, ACROSS)
    face_strip(worst, [f"label {f.label:g}, model {f.grade:.1f}" for f in worst.itertuples()])


def grid(counts: pd.DataFrame, down: str, across: str) -> alt.LayerChart:
    cells = counts.rename_axis(index="down", columns="across").stack().rename("faces").reset_index()
    cells["share"] = cells["faces"] / cells.groupby("down")["faces"].transform("sum").clip(lower=1)
    base = alt.Chart(cells, height=330).encode(
        x=alt.X(
            "across",
            title=across,
            sort=list(counts.columns),
            axis=alt.Axis(labelAngle=-30, labelOverlap=False),
        ),
        y=alt.Y("down", title=down, sort=list(counts.index)),
    )
    shade = alt.Color(
        "share", legend=None, scale=alt.Scale(domain=[0, 1], range=["#faf6f1", "#f0a060"])
    )
    numbers = base.mark_text().encode(text="faces").transform_filter("datum.faces > 0")
    return alt.layer(base.mark_rect().encode(color=shade), numbers)  # type: ignore[return-value]


def _enlarged(pixels: Image, times: int) -> Image:
    return np.asarray(cv2.resize(pixels, None, fx=times, fy=times, interpolation=cv2.INTER_CUBIC))
