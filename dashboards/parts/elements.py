"""Put one of the elements in static/ on a page."""

from functools import cache
from typing import Literal

import streamlit as st

from smilereel.storage import files

from . import access, ui

Element = Literal["player", "video", "labeller", "uploader", "exporter"]


def show(element: Element, key: str, **props: object) -> None:
    """An element lives on from one run of the page to the next for as long as its key does."""
    key = f"{element}-{files.short_hash(key)}"

    def hear() -> None:
        if st.session_state[key].get("event") == "needs name":
            access.ask_name()

    mount = st.components.v2.component("smilereel", js=_read("mount.js"), css=_read("style.css"))
    data = {"element": element, "who": access.who(), "props": props}
    mount(key=key, data=data, on_event_change=hear)


@cache
def _read(name: str) -> str:
    return (ui.STATIC / name).read_text("utf-8")
