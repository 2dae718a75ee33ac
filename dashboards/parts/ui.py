"""Small habits of every page."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from html import escape
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE, stage_name
from smilereel.reporting.catalogue import Listing
from smilereel.reporting.downloads import spreadsheet_safe
from smilereel.reporting.places import without_paths
from smilereel.reporting.report import place
from smilereel.results.result import Moment
from smilereel.servers.addresses import mlflow_page, prefect_page
from smilereel.workspace.layout import Workspace

ORANGE, GREY = "#d95f0e", "#a9adb3"
STATIC = Path(__file__).parents[1] / "static"
ACROSS = 4  # cards in a row


def plain(text: object) -> str:
    """Escape people's text, for the places where Streamlit would read Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Escapes are gone by the time that it looks for emoji codes and bare addresses.
    return re.sub(r"(\\[:@]|www)", "\\1\u2060", escaped)


def message(text: object) -> str:
    """Escape one of the library's messages, which may hold paths of the server."""
    workspace = Workspace.around(Path.cwd())
    return plain(without_paths(workspace, text) if workspace else text)


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (SmilereelError, OSError) as error:
        st.error(message(error), icon=":material/error:")


def table(rows: pd.DataFrame) -> None:
    """Show a table. Its toolbar saves a CSV, so text is made safe for a spreadsheet."""
    st.dataframe(spreadsheet_safe(rows), hide_index=True, placeholder="")


def cards[T](items: Sequence[T]) -> Iterator[tuple[T, DeltaGenerator]]:
    """Give each item a bordered container in a grid."""
    for index, item in enumerate(items):
        if index % ACROSS == 0:
            columns = st.columns(ACROSS)
        yield item, columns[index % ACROSS].container(border=True, gap="xsmall", height="stretch")


def reference(listing: Listing) -> dict[str, str]:
    """Name a result for our routes, which refuse it once its footage is another."""
    return {"name": listing.name, "content": listing.result.report.source_digest}


def address(route: str, listing: Listing, **more: object) -> str:
    return f"/api/{route}?{urlencode(reference(listing) | more)}"


def thumbnail(listing: Listing, moment: Moment | None) -> str:
    """Give a picture's HTML. The browser fetches it, so no page waits for a video to be decoded."""
    source = address("picture", listing, time=moment.time if moment else 0)
    return f'<img class="thumbnail" alt="" loading="lazy" src="{escape(source)}">'


def strip(listing: Listing, moments: Sequence[Moment], captioned: bool = True) -> None:
    figures = []
    for moment in moments:
        caption = escape(f"{place(moment)} · {moment.group:.1f}") if captioned else ""
        figures.append(f"<figure>{thumbnail(listing, moment)}{caption}</figure>")
    st.html(f'<div class="strip">{"".join(figures)}</div>')


def server_links(workspace: Workspace) -> None:
    links = {
        "Runs, step by step, in Prefect": prefect_page(workspace),
        "Experiments in MLflow": mlflow_page(workspace),
    }
    with st.container(horizontal=True):
        for label, url in links.items():
            if url:
                st.link_button(label, url, icon=":material/open_in_new:")
    if not any(links.values()):
        st.caption("Links to Prefect and MLflow appear here while `smilereel up` is running.")


def score(moment: Moment, expression: str = SMILE) -> str:
    name = stage_name(moment.group) if expression == SMILE else expression
    return f"{name}, {moment.group:.1f} of 5"


def when(time: datetime) -> str:
    return f"{time.astimezone():%a %d %b, %H:%M %Z}"
