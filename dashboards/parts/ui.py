"""Small habits of every page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import pandas as pd
import streamlit as st

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE, stage_name
from smilereel.results.result import Moment
from smilereel.storage.files import as_cell
from smilereel.wording import clock

ORANGE, GREY, INK = "#d95f0e", "#a9adb3", "#2b2f36"


def plain(text: object) -> str:
    """People's text, for the places where Streamlit would read Markdown."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Escapes are gone by the time that it looks for emoji codes and bare addresses.
    return re.sub(r"(\\[:@]|www)", "\\1\u2060", escaped)


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (SmilereelError, OSError) as error:
        st.error(plain(error), icon=":material/error:")


def table(rows: pd.DataFrame) -> None:
    """Its toolbar saves a CSV, so text is made safe for a spreadsheet."""
    safe = rows.map(lambda cell: as_cell(cell) if isinstance(cell, str) else cell)
    st.dataframe(safe, hide_index=True, placeholder="")


def place(moment: Moment) -> str:
    return moment.photo or clock(moment.time)


def score(moment: Moment, expression: str = SMILE) -> str:
    name = stage_name(moment.group) if expression == SMILE else expression
    return f"{name}, {moment.group:.1f} of 5"


def when(time: datetime) -> str:
    return f"{time.astimezone():%a %d %b, %H:%M}"
