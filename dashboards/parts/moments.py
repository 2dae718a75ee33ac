"""Highlights as cards to approve or reject, and their export for editors."""

import io
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from smilereel.errors import SmilereelError
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review.journal import APPROVED, REJECTED, HighlightVerdict
from smilereel.review.opinions import Opinions
from smilereel.selects import ranking
from smilereel.selects.export import exporting
from smilereel.selects.library import Library
from smilereel.selects.ranking import Highlight
from smilereel.selects.reel import plan_reel, write_reel
from smilereel.selects.stills import write_stills
from smilereel.selects.timeline import write_timeline
from smilereel.wording import clock, plural

from . import access, ui
from .data import workspace

ACROSS = 4
FORMATS = {"Premiere or Resolve (XML)": "xml", "OpenTimelineIO": "otio", "EDL": "edl"}


def verdict_buttons(key: str, current: str, record: Callable[[str], None]) -> None:
    """Pressing the one that is on takes the verdict back."""
    for verdict, label, icon in ((APPROVED, "Approve", "check"), (REJECTED, "Reject", "close")):
        on = current == verdict
        st.button(
            verdict.capitalize() if on else label,
            f"{verdict} {key}",
            on_click=record,
            args=("" if on else verdict,),
            type="primary" if on else "secondary",
            icon=f":material/{icon}:",
        )


def show_highlights(results: list[Result], count: int, min_faces: int = 1) -> None:
    library = Library(results, Opinions.of(workspace()).entries, min_faces)
    shown = ranking.top(ranking.ranked(results, library.reviews, min_faces, rejected=True), count)
    if not shown:
        st.info(
            "No moment here has a smile" + (f" and {min_faces} faces." if min_faces > 1 else ".")
        )
        return
    if ranking.top(library.available(), count):
        _exports(library, count)
    else:
        st.caption(
            "There is nothing to export: these moments are rejected, or their footage is gone."
        )
    for problem in sorted(library.problems):
        st.warning(f"Left out of exports. {ui.plain(problem)}")
    for index, highlight in enumerate(shown):
        if index % ACROSS == 0:
            columns = st.columns(ACROSS)
        with columns[index % ACROSS].container(border=True, gap="xsmall"):
            _card(highlight, named=len(results) > 1)


def _card(highlight: Highlight, named: bool) -> None:
    apex, result = highlight.apex, highlight.result
    try:
        st.image(previews.thumbnail(workspace(), result, apex), width="stretch")
    except SmilereelError:
        st.caption("Its footage has moved or changed.")
    st.markdown(f"**{ui.score(apex, result.report.expression)}**, {plural(apex.n_faces, 'face')}")
    name = highlight.path.name if named or apex.photo else ""
    span = "" if apex.photo else f"{clock(highlight.start)} to {clock(highlight.end)}"
    st.caption(ui.plain(", ".join(filter(None, (name, span)))))

    def record(verdict: str) -> None:
        about = {"content": highlight.content, "name": highlight.path.name, "time": apex.time}
        HighlightVerdict(who=access.who(), decision=verdict, **about).add(workspace())  # type: ignore[arg-type]

    with st.container(horizontal=True, gap="xsmall"):
        verdict_buttons(f"{result.report.source_digest} {apex.frame}", highlight.verdict, record)


def _exports(library: Library, count: int) -> None:
    """Each file is made when its button is pressed, on a thread of Streamlit's."""
    download = partial(st.download_button, icon=":material/download:", on_click="ignore")
    with st.container(horizontal=True):
        download("Stills", partial(export_stills, library, count), "stills.zip", "application/zip")
        with st.popover("Reel", icon=":material/movie:"):
            seconds = st.number_input("Length in seconds", 2, 300, 30)
            download("reel.mp4", partial(export_reel, library, seconds), "reel.mp4", "video/mp4")
        with st.popover("Timeline", icon=":material/view_timeline:"):
            for label, suffix in FORMATS.items():
                name = f"selects.{suffix}"
                download(
                    label,
                    partial(export_timeline, library, count, name),
                    name,
                    "application/octet-stream",
                )


def export_stills(library: Library, count: int) -> bytes:
    with TemporaryDirectory() as scratch:
        with exporting(Path(scratch)) as export:
            write_stills(ranking.top(library.available(), count), export)
        return zipped(Path(scratch), sorted(Path(scratch).rglob("[!.]*.*")))


def export_reel(library: Library, seconds: float) -> bytes:
    with TemporaryDirectory() as scratch:
        write_reel(plan_reel(library.available(), seconds), path := Path(scratch) / "reel.mp4")
        return path.read_bytes()


def export_timeline(library: Library, count: int, name: str) -> bytes:
    with TemporaryDirectory() as scratch:
        write_timeline(ranking.top(library.available(), count), path := Path(scratch) / name)
        return path.read_bytes()


def zipped(folder: Path, paths: list[Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in filter(Path.exists, paths):
            archive.write(path, path.relative_to(folder))
    return content.getvalue()
