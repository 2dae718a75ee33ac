"""The labelling queue, and the state of the labels."""

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, data, ui
from smilereel.expressions import STAGES
from smilereel.labels.dataset import REJECTED, LabelReport
from smilereel.reporting import overlays
from smilereel.review import journal, queue
from smilereel.review.candidates import Candidate
from smilereel.review.faces import add_label
from smilereel.storage.files import from_cell
from smilereel.wording import plural

SCALE = (
    "No smile. A scream, sob or snarl is 0.",
    "Lip corners slightly raised.",
    "A broad closed smile, or a little of the teeth.",
    "A full toothy smile, jaw nearly closed.",
    "A beaming grin, cheeks up, eyes narrowed.",
    "Mouth wide open in laughter or delight.",
)
workspace = data.workspace()
mine: list[journal.Entry] = st.session_state.setdefault("labelled", [])


def answer(face: Candidate, grade: int | None) -> None:
    with ui.explaining_errors():
        if grade is None:
            mine.append(face.answer(journal.Skip, who=access.who()).add(workspace))
        else:
            crop = face.picture(workspace), face.crop_box
            mine.append(add_label(workspace, face, crop, grade, access.who(), face.split))


def undo() -> None:
    journal.undo(workspace, mine.pop())


def labelling() -> None:
    """The model's own guess is not shown, as it would sway the answer."""
    waiting = queue.waiting(workspace)
    if not access.is_editor():
        st.info("Only editors can label.")
        return
    if not waiting:
        st.info(
            "No faces are waiting. The queue fills when `smilereel rescore` or a retrain scores "
            "new footage."
        )
        st.button("Undo", on_click=undo, disabled=not mine, shortcut="U")
        return
    face = waiting[0]
    picture, choices = st.columns([2, 4], gap="large")
    picture.image(overlays.framed(face.picture(workspace), face.crop_box), width="stretch")
    picture.caption(f"{plural(len(waiting), 'face')} waiting. From {ui.plain(face.name)}.")
    with choices:
        st.markdown("**How big is this smile?** Press a number key.")
        for grade, (stage, meaning) in enumerate(zip(STAGES, SCALE, strict=True)):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    stage, on_click=answer, args=(face, grade), shortcut=str(grade), width=180
                )
                st.caption(meaning)
        with st.container(horizontal=True):
            st.button("Skip", on_click=answer, args=(face, None), shortcut="S", type="tertiary")
            st.button("Undo", on_click=undo, disabled=not mine, shortcut="U", type="tertiary")


def overview(report: LabelReport) -> None:
    with st.container(horizontal=True):
        st.metric("Labelled faces", f"{report.faces:,}")
        for side, count in report.by_split.items():
            st.metric(side.capitalize(), f"{count:,}")
        st.metric("Rejected rows", f"{report.rejected:,}")
    for warning in report.warnings:
        st.warning(ui.plain(warning))
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown("**Faces by stage and source**")
        counts = [
            {"Source": source, "Stage": stage, "Faces": count}
            for source, row in report.by_source_and_stage.items()
            for stage, count in zip(STAGES, row, strict=True)
        ]
        if counts:
            stage = alt.Y("Stage", sort=list(STAGES), title=None)
            source = alt.Color("Source", scale=alt.Scale(scheme="set2"))
            st.altair_chart(
                alt.Chart(pd.DataFrame(counts), height=260)
                .mark_bar()
                .encode(x="Faces", y=stage, color=source)
            )
    with right:
        st.markdown("**Do raters agree?** A kappa of 1 is always, and 0 is no more than chance.")
        pairs = [
            (p.target, " and ".join(p.raters), p.faces, f"{p.exact:.0%}", p.kappa)
            for p in report.agreement
        ]
        if pairs:
            ui.table(
                pd.DataFrame(pairs, columns=["Label", "Raters", "Faces", "Same", "Kappa"]).round(2)
            )
        else:
            st.caption("No face has been labelled by two raters yet.")
    if report.rejected:
        st.markdown("**Rejected rows**")
        rejected = pd.read_csv(
            workspace.faces / REJECTED, dtype=str, keep_default_na=False, nrows=5000
        )
        ui.table(rejected.map(from_cell).rename(columns=str.capitalize))


st.title("Labels")
with st.container(border=True):
    labelling()
if given := len(journal.entries(workspace, journal.Label)):
    st.caption(f"{plural(given, 'label')} given in this dashboard. Each retrain takes them in.")
if ingested := LabelReport.load(workspace.faces):
    overview(ingested)
else:
    st.info(
        "No labels have been ingested yet. Put a table in `data/labels` and run `smilereel ingest`."
    )
