"""The gallery: every video and album by its happiest frame."""

from functools import partial

import streamlit as st

from smilereel.dashboards.parts import access, adding, ui
from smilereel.reporting import trust
from smilereel.reporting.catalogue import (
    ORDERS,
    Catalogue,
    Listing,
    by_model,
    champion_digest,
    restore,
)
from smilereel.reporting.places import shown_path
from smilereel.review.journal import APPROVED
from smilereel.wording import plural
from smilereel.workspace import backlog
from smilereel.workspace.layout import Workspace

PER_PAGE = 12
BADGES = {
    "missing": ":red-badge[footage missing]",
    "changed": ":orange-badge[footage changed]",
    "out of date": ":orange-badge[out of date]",
}
workspace = Workspace.current()
catalogue = Catalogue.of(workspace)
in_use = champion_digest(workspace)
conditions = {listing: listing.condition(in_use) for listing in catalogue.listings}
queued = backlog.waiting(workspace)
stale = [
    listing
    for listing, condition in conditions.items()
    if condition in ("out of date", "changed") and listing.result.source not in queued
]


def card(listing: Listing) -> None:
    result, opinions = listing.result, catalogue.opinions
    st.html(ui.thumbnail(listing, opinions.cover(result) or result.apex))
    st.page_link(
        "views/video.py",
        label=f"**{ui.plain(listing.name)}**",
        query_params={"name": listing.name},
        icon=f":material/{'photo_library' if result.report.kind == 'album' else 'play_circle'}:",
    )
    notes = ["No face was scored"]
    if apex := result.apex:
        notes = [ui.score(apex, result.report.expression), plural(apex.n_faces, "face")]
    if verdict := opinions.verdict(result):
        notes.append(f":{'green' if verdict == APPROVED else 'red'}-badge[{verdict}]")
    if not result.report.complete:
        notes.append(":orange-badge[incomplete]")
    if conditions[listing] in BADGES:
        notes.append(BADGES[conditions[listing]])
    origin = (
        f"{ui.plain(shown_path(workspace, result.source))}, graded by "
        f"{trust.name_of(result.report.model)} on {listing.scored.astimezone():%d %b}"
    )
    st.caption(f"{' · '.join(notes)}  \n{origin}")
    if listing in stale:
        adding.rescore_button(workspace, [listing], "Rescore", f"rescore {listing.name}")


def gallery() -> None:
    search, order, paging = st.columns([3, 1.3, 1.2])
    words = search.text_input(
        "Search",
        placeholder="Search by name, folder or photo",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    key = order.selectbox("Order", [*ORDERS, "Needing attention"], label_visibility="collapsed")
    found = sorted(catalogue.search(words), key=ORDERS.get(key, ORDERS["By name"]))
    if key == "Happiest first":  # two models' grades cannot be ranked together
        found = [listing for group in by_model(found, in_use) for listing in group]
    elif key not in ORDERS:
        found = [listing for listing in found if conditions[listing] != "current"]
    if not found:
        st.info("Nothing fits.")
        return
    start = paging.selectbox(
        "Page",
        range(0, len(found), PER_PAGE),
        format_func=lambda first: (
            f"{first + 1}-{min(first + PER_PAGE, len(found))} of {len(found)}"
        ),
        label_visibility="collapsed",
    )
    page = found[start : start + PER_PAGE]
    groups = by_model(page, in_use) if key == "Happiest first" else [page]
    for group in groups:
        if len(groups) > 1:
            st.markdown(f"**Graded by {trust.name_of(group[0].result.report.model)}**")
        for listing, container in ui.cards(group):
            with container:
                card(listing)


def show_bin() -> None:
    for listing in catalogue.binned:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(shown_path(workspace, listing.result.source))
            action = partial(restore, workspace, listing.result)
            st.button(
                "Restore",
                f"restore {listing.name}",
                on_click=access.act,
                args=(action, True),
                disabled=not access.is_editor(),
            )


st.title("Videos")
st.markdown(trust.champion_in_words(workspace))
if access.is_editor():
    panel = st.expander(
        "Add videos and photos", icon=":material/add:", key="add", on_change="rerun"
    )
    if panel.open:
        with panel:
            adding.show_panel(catalogue)
with st.container():  # always there, so that what follows keeps its place and its state
    adding.show_backlog(workspace)
    for problem in catalogue.problems:
        st.warning(ui.message(problem))
    if stale:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                f"{plural(len(stale), 'result')} here came from another model or older footage."
            )
            adding.rescore_button(workspace, stale, "Rescore them", "rescore all")
if catalogue.listings:
    gallery()
else:
    st.info(
        "Nothing has been scored yet. Open **Add videos and photos**, or put footage in "
        "`data/videos` and run `smilereel rescore`."
    )
if catalogue.binned:
    with st.expander("The bin", icon=":material/delete:"):
        show_bin()
