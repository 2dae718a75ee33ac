"""Add footage, and watch it being scored."""

from contextlib import suppress
from pathlib import Path

import streamlit as st

from smilereel.media.kinds import VIDEO_SUFFIXES
from smilereel.media.sources import Source
from smilereel.workspace.footage import find_footage, progress_file
from smilereel.workspace.uploads import save_upload

from . import jobs, ui
from .data import shelf, workspace


@st.dialog("Add a video")
def add_video() -> None:
    upload = st.file_uploader("Upload one", sorted(VIDEO_SUFFIXES))
    scored = {result.source for result in shelf().results.values()}
    waiting = {
        s.name.as_posix(): s.path
        for s in find_footage(workspace())[0]
        if s.path.resolve() not in scored
    }
    picked = st.multiselect(
        "Or pick from the footage folders", waiting, placeholder=f"{len(waiting)} not scored yet"
    )
    if st.button("Score", type="primary", disabled=not (upload or picked)):
        with ui.explaining_errors():
            paths = [waiting[name] for name in picked]
            paths += [save_upload(workspace(), upload.name, upload)] if upload else []
            jobs.start("rescore", *map(str, paths))
            st.rerun()


def show_progress() -> None:
    started = jobs.started("rescore")
    for job in started:
        if errors := job.errors():
            st.error("  \n".join(map(ui.plain, errors)), icon=":material/error:")
            st.button("Dismiss", str(job.log), on_click=jobs.dismiss, args=(job,), type="tertiary")
    if running := [job for job in started if job.running]:
        st.fragment(_bars, run_every=0.7)(running)


def _bars(running: list[jobs.Job]) -> None:
    if not all(job.running for job in running):
        st.rerun()
    scored = {result.source for result in shelf().results.values()}
    for path in (Path(argument) for job in running for argument in job.arguments[1:]):
        share = float(path.resolve() in scored)
        with suppress(FileNotFoundError):
            share = float(progress_file(workspace(), Source.of_file(path)).read_text())
        st.progress(
            share, f"{'Scoring' if share else 'Getting ready to score'} {ui.plain(path.name)}"
        )
