"""When the model last learnt, what went wrong, and whether new footage is drifting."""

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, ui
from smilereel.reporting.places import without_paths
from smilereel.servers.addresses import Addresses
from smilereel.servers.timetable import next_time, timezone
from smilereel.wording import plural
from smilereel.workspace import jobs, runs
from smilereel.workspace.layout import Workspace

SHOWN = 8
STATES = {
    "running": ":blue-badge[running]",
    "done": ":green-badge[done]",
    "failed": ":red-badge[failed]",
}
workspace = Workspace.current()


def activity() -> list[tuple[str, str, int]]:
    """Changes whenever the page should be drawn again."""
    launching = [("launching", "", 0) for job in jobs.started(workspace, "retrain") if job.running]
    return launching + [
        (r.id, r.state, len(r.notes))
        for r in runs.history(workspace, SHOWN)
        if r.state == "running"
    ]


@st.fragment(run_every=2)
def watch(drawn: list[tuple[str, str, int]]) -> None:
    if activity() != drawn:
        st.rerun()


def next_retrain() -> None:
    """Show what is really scheduled, which is what `smilereel up` read when it started."""
    running = Addresses.read(workspace)
    if running and running.schedule:
        st.metric("Next retrain", f"{next_time(*running.schedule):%a %d %b, %H:%M %Z}")
        st.caption(f"On the schedule `{running.schedule[0]}`, in {ui.plain(running.schedule[1])}.")
    else:
        st.metric("Next retrain", "None from here")
        st.caption("Retrains are scheduled by `smilereel up`, or on your team's Prefect server.")
    wanted = workspace.params.schedule.cron, timezone(workspace)
    if running and running.schedule not in (None, wanted):
        st.warning("The schedule in params.yaml has changed. Restart `smilereel up` to use it.")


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
    if next(run for run in history if "coverage" in run.drift).drift.get("alarm"):
        st.warning("The latest footage is unlike the earlier footage. Its run below says how.")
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
busy = any(job.running for job in jobs.started(workspace, "retrain")) or bool(
    last and last.state == "running"
)
watch(drawn)  # first, so that it goes on watching whatever fails below

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Operations")
    st.button(
        "Retraining…" if busy else "Retrain now",
        on_click=access.act,
        args=(lambda _: jobs.start(workspace, "retrain"), True),
        type="primary",
        icon=":material/refresh:",
        disabled=busy or not access.is_editor(),
    )
left, right = st.columns(2)
with left.container(border=True, height="stretch"):
    st.metric("Last retrain", ui.when(last.started) if last else "Never")
    st.markdown(STATES[last.state] if last else "")
with right.container(border=True, height="stretch"), ui.explaining_errors():
    next_retrain()
recorded = {problem for run in history[:SHOWN] for problem in run.problems}
for error in {
    error for job in jobs.started(workspace, "retrain") for error in job.errors()
} - recorded:
    st.error(ui.message(error))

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
            st.error(ui.message(problem))
        st.text(without_paths(workspace, "\n".join(run.notes)))
st.page_link("views/study.py", label="Take part in the summary study", icon=":material/science:")
ui.server_links(workspace)
