"""A model's behaviour on the labelled faces that it never learnt from."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.expressions import STAGES, stage_of
from smilereel.media.picture import jpeg
from smilereel.reporting import examination
from smilereel.training import inspection
from smilereel.workspace.layout import Workspace

from . import ui

ACROSS = 7


def face_strip(faces: pd.DataFrame, captions: list[str]) -> None:
    row = st.container(horizontal=True)
    for pixels, caption in zip(faces["pixels"], captions, strict=True):
        row.image(jpeg(examination.enlarged(pixels, 2)), caption, width=128)


def show_checks(workspace: Workspace, version: str) -> None:
    faces = examination.graded(workspace, version)
    if faces is None:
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
        st.image(examination.relevance_picture(workspace, version), width="stretch")
        st.caption("On your average face, red is what changes the grade most.")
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
        "share", legend=None, scale=alt.Scale(domain=[0, 1], range=["#f0a06018", "#e07830"])
    )
    numbers = (
        base.mark_text(color="white" if st.context.theme.type == "dark" else "black")
        .encode(text="faces")
        .transform_filter("datum.faces > 0")
    )
    return alt.layer(base.mark_rect().encode(color=shade), numbers)  # type: ignore[return-value]
