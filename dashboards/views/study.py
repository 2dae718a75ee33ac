"""Paper 1's user study: two summaries of a video, rated blind."""

import numpy as np
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, data, ui
from smilereel.moments.summary import summarise
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review import journal, study
from smilereel.review.opinions import Opinions, remark

FRAMES = 5
workspace = data.workspace()


def rate(result: Result) -> None:
    content, curves, ratings = result.report.source_digest, data.curves(result), {}
    with st.form(f"study {content}"):
        for letter, method in zip("AB", study.blind_order(access.who(), content), strict=True):
            chosen = [curves.moment(row) for row in summarise(curves.frames[method], FRAMES)]
            st.markdown(f"**Summary {letter}**")
            for column, picture in zip(
                st.columns(FRAMES), previews.thumbnails(workspace, result, chosen), strict=False
            ):
                column.image(picture, width="stretch")
            ratings[method] = st.radio(
                f"How good is summary {letter}? 0 is not good, 5 is good.",
                range(6),
                None,
                horizontal=True,
                key=f"{content} {letter}",
            )
        if st.form_submit_button("Save ratings", type="primary"):
            if None in ratings.values():
                st.warning("Please rate both.")
                return
            for method, grade in ratings.items():
                remark(result, journal.Rating, access.who(), method=method, grade=grade).add(
                    workspace
                )
            st.rerun()


st.title("Summary study")
st.markdown(
    "Each video is summarised in two ways, shown in random order. Rate how well each tells its "
    "story."
)
mine = Opinions(e for e in journal.entries(workspace, journal.Rating) if e.who == access.who())
# With one face in a frame, the two methods are the same.
groups = [
    r
    for r in data.shelf().results.values()
    if r.report.faces_scored > r.report.frames_with_faces > FRAMES
]
groups.sort(key=lambda result: -result.report.faces_scored / result.report.frames)
if waiting := [result for result in groups if not mine.on(result, journal.Rating)]:
    st.caption(f"{ui.plain(waiting[0].source.name)}, one of {len(waiting)} left for you.")
    with ui.explaining_errors():
        rate(waiting[0])
else:
    st.info(
        "You have rated every video. Thank you."
        if groups
        else "The study needs scored videos with two or more people."
    )

with st.expander("Findings so far"):
    found = study.findings(workspace)
    rows = [(study.METHODS[m], len(r), np.mean(r) if r else None) for m, r in found.ratings.items()]
    ui.table(pd.DataFrame(rows, columns=["Method", "Ratings", "Mean"]).round(2))
    if found.anova:
        f, p = found.anova
        st.markdown(
            f"One-way ANOVA: F = {f:.2f}, p = {p:.3g}. "
            f"{'They differ.' if p < 0.05 else 'No clear difference.'}"
        )
    else:
        st.markdown(
            f"Too few ratings to compare. It takes {study.FEWEST_RATINGS} of each method, not all "
            "alike."
        )
