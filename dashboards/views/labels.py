"""The labelling queue, and the state of the labels."""

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, elements, ui
from smilereel.expressions import STAGES
from smilereel.labels.dataset import REJECTED, LabelReport
from smilereel.labels.raters import Agreement
from smilereel.reporting.mistakes import probable_mistakes
from smilereel.reporting.places import without_paths
from smilereel.review import journal, labelling
from smilereel.storage.files import from_cell
from smilereel.wording import plural
from smilereel.workspace.layout import Workspace

SCALE = (
    "No smile. A scream, sob or snarl is 0.",
    "Lip corners slightly raised.",
    "A broad closed smile, or a little of the teeth.",
    "A full toothy smile, jaw nearly closed.",
    "A beaming grin, cheeks up, eyes narrowed.",
    "Mouth wide open in laughter or delight.",
)
KAPPA = "Kappa is 1 if they always agree, and 0 if no more often than by chance."
workspace = Workspace.current()


def queue() -> None:
    """The model's own guess is not shown, nor another rater's, as it would sway the answer."""
    if not access.is_editor():
        st.info("Only editors can label.")
    elif who := access.who():
        elements.show("labeller", who, stages=list(zip(STAGES, SCALE, strict=True)))
    else:
        st.markdown("Each label is saved with its rater's name, so please say who you are.")
        access.name_form()


@st.fragment(run_every=2)
def progress() -> None:
    if access.is_signed_out():
        return
    if given := len(journal.entries(workspace, journal.Label)):
        st.caption(
            f"{plural(given, 'label')} given in this dashboard. Each retrain takes them in. One "
            "face in five goes to a second rater, and those that look like mistakes come back."
        )
    if pairs := labelling.agreement(workspace):
        st.markdown(f"**Agreement so far.** {KAPPA}")
        agreement(pairs)


def agreement(pairs: list[Agreement]) -> None:
    rows = [(p.target, " and ".join(p.raters), p.faces, f"{p.exact:.0%}", p.kappa) for p in pairs]
    ui.table(pd.DataFrame(rows, columns=["Label", "Raters", "Faces", "Same", "Kappa"]).round(2))


def overview(report: LabelReport) -> None:
    st.subheader("All labels, as last taken in", anchor=False)
    with st.container(horizontal=True):
        st.metric("Labelled faces", f"{report.faces:,}")
        for side, count in report.by_split.items():
            st.metric(side.capitalize(), f"{count:,}")
        st.metric("Rejected rows", f"{report.rejected:,}")
    for warning in report.warnings:
        st.warning(ui.message(warning))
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
        st.markdown(f"**Do raters agree?** {KAPPA}")
        if report.agreement:
            agreement(report.agreement)
        else:
            st.caption("No face has been labelled by two raters yet.")
    if len(mistakes := probable_mistakes(workspace)):
        st.markdown("**Labels that look like mistakes.** The model is sure of another grade.")
        ui.table(mistakes.set_axis(["Where", "Label", "The model's grade"], axis=1))
    if report.rejected:
        st.markdown("**Rejected rows**")
        rejected = pd.read_csv(
            workspace.faces / REJECTED, dtype=str, keep_default_na=False, nrows=5000
        )
        ui.table(
            rejected.map(lambda cell: without_paths(workspace, from_cell(cell))).rename(
                columns=str.capitalize
            )
        )


st.title("Labels")
with st.container(border=True):
    queue()
progress()
if ingested := LabelReport.load(workspace.faces):
    overview(ingested)
else:
    st.info(
        "No labels have been ingested yet. Put a table in `data/labels` and run `smilereel ingest`."
    )
