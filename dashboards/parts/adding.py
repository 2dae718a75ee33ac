"""Add footage, and watch it being scored."""

from datetime import date
from functools import partial
from pathlib import Path

import streamlit as st

from smilereel.media.kinds import PHOTO_SUFFIXES, VIDEO_SUFFIXES
from smilereel.reporting.catalogue import Catalogue, Listing, unscored_footage
from smilereel.reporting.places import shown_path
from smilereel.wording import plural
from smilereel.workspace import backlog
from smilereel.workspace.backlog import Ticket
from smilereel.workspace.layout import Workspace

from . import access, elements, ui

MOST_NAMED = 5


def show_panel(catalogue: Catalogue) -> None:
    workspace = catalogue.workspace
    elements.show(
        "uploader",
        "",
        suffixes=sorted(VIDEO_SUFFIXES | PHOTO_SUFFIXES),
        megabytes=workspace.params.servers.upload_megabytes,
        album=f"Photos {date.today()}",
    )
    if unscored := unscored_footage(catalogue):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            picked = st.multiselect(f"Or pick from the {len(unscored)} not scored yet", unscored)
            wanted = {unscored[name]: "" for name in picked}
            st.button("Score", on_click=_enqueue, args=(workspace, wanted), disabled=not picked)


def rescore_button(workspace: Workspace, listings: list[Listing], label: str, key: str) -> None:
    wanted = {each.result.source: each.result.report.source_digest for each in listings}
    if access.is_editor():
        st.button(
            label, key, on_click=_enqueue, args=(workspace, wanted), icon=":material/refresh:"
        )


def show_backlog(workspace: Workspace) -> None:
    drawn = set(backlog.waiting(workspace))
    for path, tickets in backlog.tickets(workspace).items():
        if path not in drawn:
            _failure(workspace, path, tickets)
    if drawn:
        st.fragment(_progress, run_every=1)(workspace, drawn)


def _enqueue(workspace: Workspace, contents: dict[Path, str]) -> None:
    def enqueue(_: str) -> None:
        for path, content in contents.items():
            backlog.enqueue(workspace, path, content)

    access.act(enqueue, editor=True)


def _failure(workspace: Workspace, path: Path, tickets: list[Ticket]) -> None:
    def settle(again: bool, _: str) -> None:
        for ticket in tickets:
            if again:
                ticket.change(workspace, problem="", tries=0)
            else:
                backlog.discard(workspace, ticket)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(ui.message(tickets[-1].problem), icon=":material/error:")
        for label, again in (("Try again", True), ("Discard", False)):
            action = partial(settle, again)
            st.button(label, f"{label} {path}", on_click=access.act, args=(action, True))


def _progress(workspace: Workspace, drawn: set[Path]) -> None:
    waiting = backlog.waiting(workspace)
    if not drawn <= set(waiting) or access.is_signed_out():
        st.rerun()
    (path, tickets), *others = waiting.items()
    share = tickets[0].progress(workspace)
    doing = "Getting ready to score" if share is None else "Scoring"
    st.progress(min(share or 0, 1), f"{doing} {ui.plain(shown_path(workspace, path))}")
    if others:
        names = ", ".join(shown_path(workspace, path) for path, _ in others[:MOST_NAMED])
        more = "…" * (len(others) > MOST_NAMED)
        st.caption(f"{plural(len(others), 'other')} waiting: {ui.plain(names)}{more}")
