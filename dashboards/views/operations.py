"""When the model last learnt, what went wrong, and whether new footage is drifting."""

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, data, jobs, ui
from smilereel.servers.addresses import Addresses
from smilereel.servers.timetable import next_retrain
from smilereel.wording import plural
from smilereel.workspace import runs

SHOWN = 8
STATES = {
    "running": ":blue-badge[running]",
    "done": ":green-badge[done]",
    "failed": ":red-badge[failed]",
}
workspace = data.workspace()


def activity() -> list[tuple[str, str, int]]:
    """Changes whenever the page should be drawn again."""
    launching = [("launching", "", 0) for job in jobs.started("retrain") if job.running]
    return launching + [
        (r.id, r.state, len(r.notes))
        for r in runs.history(workspace, SHOWN)
        if r.state == "running"
    ]


@st.fragment(run_every=2)
def watch(drawn: list[tuple[str, str, int]]) -> None:
    if activity() != drawn:
        st.rerun()


def drift(history: list[runs.Run]) -> None:
    st.subheader("Is new footage like the old?", anchor=False)
    names = {"coverage": "Faces it could grade", "unsure_share": "Faces it was unsure of"}
    points = [
        {"When": run.started, "Share": run.drift[key], "What": name}
        for run in history
        for key, name in names.items()
        if key in run.drift
    ]
    if not points:
        st.caption("Drift shows here once a retrain or `smilereel rescore` has scored some faces.")
        return
    st.caption(
        "If the unsure share climbs, the footage is unlike what the model knows. Labelling the "
        "queue helps."
    )
    colour = alt.Color(
        "What",
        title=None,
        scale=alt.Scale(range=[ui.GREY, ui.ORANGE]),
        legend=alt.Legend(orient="bottom"),
    )
    share = alt.Y("Share", title=None, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1]))
    when = alt.X("When:T", title=None, axis=alt.Axis(format="%d %b %H:%M", tickCount=6))
    st.altair_chart(
        alt.Chart(pd.DataFrame(points), height=240)
        .mark_line(point={"size": 70})
        .encode(x=when, y=share, color=colour)
    )


drawn, history = activity(), runs.history(workspace)
last = next((run for run in history if run.kind == "retrain"), None)
busy = any(job.running for job in jobs.started("retrain")) or bool(last and last.state == "running")

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Operations")
    st.button(
        "Retraining…" if busy else "Retrain now",
        on_click=jobs.start,
        args=("retrain",),
        type="primary",
        icon=":material/refresh:",
        disabled=busy or not access.is_editor(),
    )
left, right = st.columns(2)
left.metric(
    "Last retrain",
    ui.when(last.started) if last else "Never",
    delta_description=last.state if last else None,
    border=True,
    height="stretch",
)
hint = (
    None
    if Addresses.read(workspace)
    else "only while smilereel up, or a deployed worker, is running"
)
right.metric(
    "Next retrain",
    ui.when(next_retrain(workspace)),
    delta_description=hint,
    border=True,
    height="stretch",
)
recorded = {problem for run in history[:SHOWN] for problem in run.problems}
for error in {error for job in jobs.started("retrain") for error in job.errors()} - recorded:
    st.error(ui.plain(error))

drift(history)
st.subheader("Recent runs", anchor=False)
if not history:
    st.caption("Nothing has run yet.")
for index, run in enumerate(history[:SHOWN]):
    trouble = (
        f" :orange-badge[{plural(len(run.problems), 'problem')}]"
        if run.problems and run.state != "failed"
        else ""
    )
    with st.expander(
        f"{run.kind.capitalize()}, {ui.when(run.started)} {STATES[run.state]}{trouble}",
        not index or run.state == "failed",
    ):
        for problem in run.problems[:20]:
            st.error(ui.plain(problem))
        st.text("\n".join(run.notes))
st.page_link("views/study.py", label="Take part in the summary study", icon=":material/science:")
watch(drawn)
