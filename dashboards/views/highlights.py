"""The best moments of the whole library."""

import streamlit as st

from smilereel.dashboards.parts import data, moments
from smilereel.expressions import SMILE

st.title("Highlights")
results = [result for result in data.shelf().results.values() if result.report.expression == SMILE]
if results:
    st.markdown(
        "The best moments of every video and album. Approved ones come first, and rejected ones "
        "are left out of exports."
    )
    with st.container(horizontal=True):
        count = st.selectbox("How many", (8, 12, 24, 48, 96), 1, width=140)
        min_faces = st.number_input("Fewest faces", 1, 300, width=140)
    moments.show_highlights(results, count, min_faces)
else:
    st.info("Nothing has been scored yet. Add a video on the Videos page.")
