"""The gallery: every video by its happiest frame."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from smilereel.dashboards.parts import access, adding, data, trust, ui
from smilereel.errors import SmilereelError
from smilereel.media.sources import natural_order
from smilereel.reporting import previews
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.review.opinions import Opinions
from smilereel.storage.outputs import REPORT
from smilereel.wording import plural

ACROSS, PER_PAGE = 4, 12
ORDERS: dict[str, Callable[[Result], Any]] = {
    "Happiest first": lambda result: -(result.apex.group if result.apex else -1),
    "Newest first": lambda result: (
        -(result.folder / REPORT).stat().st_mtime if result.folder else 0
    ),
    "Most faces first": lambda result: -(result.apex.n_faces if result.apex else 0),
    "By name": lambda result: natural_order(result.source.name),
}
workspace = data.workspace()
results, problems = data.shelf()
opinions = Opinions.of(workspace)


def card(name: str, result: Result) -> None:
    cover = opinions.cover(result) or result.apex
    try:
        st.image(previews.thumbnail(workspace, result, cover), width="stretch")
    except SmilereelError:
        st.caption("Its footage has moved or changed.")
    st.page_link(
        "views/video.py",
        label=f"**{ui.plain(name)}**",
        query_params={"name": name},
        icon=":material/play_circle:",
    )
    notes = ["No face was scored"]
    if result.apex:
        notes = [
            ui.score(result.apex, result.report.expression),
            plural(result.apex.n_faces, "face"),
        ]
    if verdict := opinions.verdict(result):
        notes.append(
            f":{'green' if verdict == journal.APPROVED else 'red'}-badge[{ui.plain(verdict)}]"
        )
    st.caption(
        " · ".join(notes + ([] if result.report.complete else [":orange-badge[incomplete]"]))
    )


with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Videos")
    if st.button(
        "Add a video", icon=":material/add:", type="primary", disabled=not access.is_editor()
    ):
        adding.add_video()
st.markdown(trust.champion_in_words())
adding.show_progress()
for problem in problems:
    st.warning(ui.plain(problem))

if not results:
    st.info(
        "Nothing has been scored yet. Press **Add a video**, or put footage in `data/videos` and "
        "run `smilereel rescore`."
    )
else:
    search, order, paging = st.columns([3, 1.2, 1])
    words = search.text_input(
        "Search",
        placeholder="Search by name",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    key = ORDERS[order.selectbox("Order", ORDERS, label_visibility="collapsed")]
    names = sorted(
        (name for name in results if words.casefold() in name.casefold()),
        key=lambda n: key(results[n]),
    )
    starts = range(0, max(len(names), 1), PER_PAGE)
    start = paging.selectbox(
        "Page",
        starts,
        format_func=lambda first: (
            f"{min(first + 1, len(names))}-{min(first + PER_PAGE, len(names))} of {len(names)}"
        ),
        label_visibility="collapsed",
    )
    for index, name in enumerate(names[start : start + PER_PAGE]):
        if index % ACROSS == 0:
            columns = st.columns(ACROSS)
        with columns[index % ACROSS].container(border=True, gap="xsmall", height="stretch"):
            card(name, results[name])
