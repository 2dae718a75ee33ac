"""Paper 1's user study: two summaries of a video, rated blind."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, elements, ui
from smilereel.reporting import playback
from smilereel.reporting.catalogue import Catalogue, Listing
from smilereel.review import study
from smilereel.workspace.layout import Workspace

workspace = Workspace.current()
catalogue = Catalogue.of(workspace)


def rate(listing: Listing, who: str) -> None:
    result, content = listing.result, listing.result.report.source_digest
    elements.show("video", content, result=ui.reference(listing), length=playback.length_of(result))
    grades = {}
    with st.form(f"study {content}"):
        for letter, method in zip("AB", study.blind_order(who, content), strict=True):
            st.markdown(f"**Summary {letter}**")
            ui.strip(listing, study.summaries(result)[method], captioned=False)
            question = f"How good is summary {letter}? 0 is not good, 5 is good."
            grades[method] = st.radio(
                question, range(6), None, horizontal=True, key=f"{content} {letter}"
            )
        if st.form_submit_button("Save ratings", type="primary"):
            given = {method: grade for method, grade in grades.items() if grade is not None}
            if given != grades:
                st.warning("Please rate both.")
                return
            access.act(partial(study.rate, workspace, result, given))
            st.rerun()


def take_part(who: str) -> None:
    st.markdown(
        "Watch the video, and rate how well each of two summaries tells its story. They are shown "
        "in a random order."
    )
    listing_of = {listing.result: listing for listing in catalogue.listings}
    if result := next(study.to_rate(workspace, listing_of, who), None):
        rate(listing_of[result], who)
    else:
        st.info(
            "There is nothing left for you to rate. The study uses the videos of two or more "
            "people whose two summaries differ."
        )
    with st.popover("Finish, and see the findings"):
        st.markdown("After that you can rate no more, as your ratings would not be blind.")
        st.button("Finish", on_click=access.act, args=(partial(study.leave, workspace),))


def findings() -> None:
    table = study.ratings_table(workspace, catalogue.results)
    found = study.findings(table)
    st.subheader("Findings so far", anchor=False)
    if found.anova and table["participant"].nunique() > 1:
        rows = [(method, len(given), np.mean(given)) for method, given in found.ratings.items()]
        st.markdown("MAEM counts every face equally. MAEMw favours large faces near the middle.")
        ui.table(pd.DataFrame(rows, columns=["Method", "Ratings", "Mean"]).round(2))
        f, p = found.anova
        verdict = "They differ." if p < 0.05 else "No clear difference."
        st.markdown(f"{verdict} One-way ANOVA gives F = {f:.2f}, p = {p:.3g}.")
    else:
        st.markdown(
            f"Too few ratings to compare. It takes {study.FEWEST_RATINGS} of each summary, not all "
            "alike, from two people or more."
        )
    if access.is_editor():
        st.link_button("Every rating (CSV)", "/api/ratings", icon=":material/download:")


st.title("Summary study")
if not (participant := access.who()):
    st.info("Each person's ratings count once, so please say who you are.")
    access.name_form()
elif study.has_left(workspace, participant):
    findings()
else:
    take_part(participant)
