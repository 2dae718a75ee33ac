"""Highlights as cards to approve or reject, and their export for editors."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from smilereel.reporting import downloads
from smilereel.reporting.catalogue import Listing
from smilereel.reporting.places import shown_path
from smilereel.review.journal import APPROVED, REJECTED, Decision
from smilereel.review.opinions import Opinions
from smilereel.review.summaries import judge_highlight
from smilereel.selects import ranking
from smilereel.selects.ranking import Highlight
from smilereel.selects.reel import ASPECTS
from smilereel.wording import clock, plural
from smilereel.workspace.layout import Workspace

from . import access, elements, ui

VERDICTS: dict[Decision, tuple[str, str]] = {
    APPROVED: ("Approve", "check"),
    REJECTED: ("Reject", "close"),
}


def verdict_buttons(key: str, current: str, judge: Callable[[Decision, str], None]) -> None:
    """Each button sets one verdict, so a second click changes nothing."""
    with st.container(horizontal=True, gap="xsmall", width="content"):
        for verdict, (label, icon) in VERDICTS.items():
            st.button(
                verdict.capitalize() if current == verdict else label,
                f"{verdict} {key}",
                on_click=access.act,
                args=(partial(judge, verdict),),
                type="primary" if current == verdict else "secondary",
                icon=f":material/{icon}:",
            )
        if current:
            clear = partial(judge, "")
            st.button(
                "Take back", f"clear {key}", on_click=access.act, args=(clear,), type="tertiary"
            )


def show_highlights(
    workspace: Workspace,
    listings: list[Listing],
    opinions: Opinions,
    count: int,
    min_faces: int = 1,
) -> None:
    listing_of = {listing.result: listing for listing in listings}
    ranked = ranking.ranked(listing_of, opinions.entries, min_faces, rejected=True)
    shown = ranking.top(ranked, count)
    if st.toggle("Approved only"):
        shown = [highlight for highlight in shown if highlight.verdict == APPROVED]
    if not shown:
        st.info("No moment here fits: none has enough smiling faces, or none is approved.")
        return
    # A verdict must not move a card from under the pointer.
    shown.sort(key=lambda highlight: -highlight.worth)
    kept = [highlight for highlight in shown if highlight.verdict != REJECTED]
    present = [h for h in kept if h.result.item_at(h.apex).is_in_place()]
    moments = [
        downloads.Shown(
            name=listing_of[h.result].name, content=h.content, time=h.apex.time, verdict=h.verdict
        ).model_dump()
        for h in present
    ]
    if moments:
        seconds = downloads.SHORTEST_REEL, downloads.LONGEST_REEL
        elements.show(
            "exporter", "", moments=moments, min_faces=min_faces, aspects=ASPECTS, seconds=seconds
        )
    away = f" {len(kept) - len(present)} more have lost their footage." * (present != kept)
    st.caption(
        f"Exports hold {plural(len(present), 'moment')}: those below, unless rejected.{away}"
    )
    for highlight, card in ui.cards(shown):
        with card:
            _card(workspace, listing_of[highlight.result], highlight)


def _card(workspace: Workspace, listing: Listing, highlight: Highlight) -> None:
    apex, result = highlight.apex, highlight.result
    st.html(ui.thumbnail(listing, apex))
    span = "" if apex.photo else f", {clock(highlight.start)} to {clock(highlight.end)}"
    st.markdown(f"**{ui.score(apex, result.report.expression)}**, {plural(apex.n_faces, 'face')}")
    st.page_link(
        "views/video.py",
        label=f":small[{ui.plain(shown_path(workspace, highlight.path) + span)}]",
        query_params={"name": listing.name, "time": str(apex.time)},
    )
    judge = partial(judge_highlight, workspace, result, apex)
    verdict_buttons(f"{highlight.content} {apex.frame}", highlight.verdict, judge)
