"""The review dashboard's pages, which server.py serves."""

from pathlib import Path

import streamlit as st

from smilereel.dashboards.parts import access, ui

LOGO = str(Path(__file__).with_name("logo.svg"))

# A Material icon for the tab would be fetched from the internet.
st.set_page_config("smilereel", ui.STATIC / "icon.svg", layout="wide")
st.logo(LOGO, size="large")
st.html(ui.STATIC / "page.css")

pages = [
    st.Page("views/videos.py", title="Videos", icon=":material/movie:", default=True),
    st.Page("views/highlights.py", title="Highlights", icon=":material/star:"),
    st.Page("views/models.py", title="Models", icon=":material/verified:"),
    st.Page("views/labels.py", title="Labels", icon=":material/sell:"),
    st.Page("views/operations.py", title="Operations", icon=":material/schedule:"),
    st.Page("views/video.py", title="Video", visibility="hidden"),
    st.Page("views/study.py", title="Study", visibility="hidden"),
]
page = st.navigation(pages, position="top")
with ui.explaining_errors():
    access.admit()
    page.run()
access.finish()
