"""The best moments of the whole library."""

import streamlit as st

from smilereel.dashboards.parts import moments
from smilereel.expressions import SMILE
from smilereel.reporting.catalogue import Catalogue, by_model, champion_digest
from smilereel.reporting.trust import name_of
from smilereel.wording import plural
from smilereel.workspace.layout import Workspace

workspace = Workspace.current()
catalogue = Catalogue.of(workspace)
smiles = [each for each in catalogue.listings if each.result.report.expression == SMILE]
groups = {
    group[0].result.report.model_digest: group
    for group in by_model(smiles, champion_digest(workspace))
}


def describe(digest: str) -> str:
    group = groups[digest]
    return f"{name_of(group[0].result.report.model)} ({plural(len(group), 'result')})"


st.title("Highlights")
if groups:
    st.markdown("The best moments of every video and album. Approved ones are chosen first.")
    with st.container(horizontal=True):
        count = st.selectbox("How many", (8, 12, 24, 48, 96), 1, width=140)
        min_faces = st.number_input("Fewest faces", 1, 300, width=140)
        model = next(iter(groups))
        if len(groups) > 1:
            model = st.selectbox("Graded by", groups, format_func=describe, width=320)
    if len(groups) > 1:
        st.caption(
            "Two models' grades cannot be ranked together. To see everything here at once, rescore "
            "the older results on the Videos page."
        )
    moments.show_highlights(workspace, groups[model], catalogue.opinions, count, min_faces)
else:
    st.info("Nothing has been scored yet. Add footage on the Videos page.")
