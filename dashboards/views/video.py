"""One video or album: the player, its summary, its highlights and its comments."""

from functools import partial

import streamlit as st

from smilereel.dashboards.parts import access, adding, elements, moments, ui
from smilereel.expressions import SMILE, scale_names
from smilereel.reporting import catalogue, playback, trust
from smilereel.reporting.catalogue import Listing
from smilereel.reporting.places import shown_path
from smilereel.reporting.report import place
from smilereel.results.result import Result
from smilereel.review import comments, summaries
from smilereel.review.journal import Comment
from smilereel.review.opinions import Opinions, moment_of, remark
from smilereel.wording import plural
from smilereel.workspace import backlog
from smilereel.workspace.layout import Workspace

LONGEST_SUMMARY = 12
CONDITIONS = {
    "missing": "Its footage has been moved, deleted or unplugged, so it cannot be played.",
    "changed": "Its footage has changed since it was scored, so it cannot be played.",
    "out of date": "Another model is in use now.",
}
workspace = Workspace.current()
opinions = Opinions.of(workspace)


def heading(listing: Listing) -> None:
    result, report = listing.result, listing.result.report
    is_removed = opinions.is_removed(result)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(ui.plain(shown_path(workspace, result.source)), anchor=False)
        download = partial(st.link_button, icon=":material/download:")
        download("Report", ui.address("report", listing), help="One HTML file, to send on")
        download("Tables", ui.address("tables", listing), help="With pictures and corrections")
        if access.is_editor() and not is_removed:
            remove = partial(catalogue.remove, workspace, result)
            st.button("Remove", on_click=access.act, args=(remove, True), icon=":material/delete:")
    if apex := result.apex:
        st.markdown(
            f"The {'happiest moment' if report.expression == SMILE else 'peak'} is at "
            f"**{ui.plain(place(apex))}**: {ui.score(apex, report.expression)}, with "
            f"{plural(apex.n_faces, 'face')}. Graded by {trust.name_of(report.model)}, which was "
            f"unsure of {report.faces_unsure / report.faces_scored:.0%} of the faces."
        )
    for warning in result.warnings:
        (st.info if report.complete else st.warning)(ui.message(warning))
    condition = listing.condition(catalogue.champion_digest(workspace))
    if is_removed:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("This is in the bin, so it is in no gallery, export or labelling queue.")
            restore = partial(catalogue.restore, workspace, result)
            st.button("Restore", on_click=access.act, args=(restore, True))
    elif result.source in backlog.waiting(workspace):
        adding.show_backlog(workspace)
    elif condition in CONDITIONS:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(CONDITIONS[condition])
            if condition != "missing":
                adding.rescore_button(workspace, [listing], "Rescore", "rescore")


def player(listing: Listing) -> None:
    result, report = listing.result, listing.result.report
    apex = result.apex.time if result.apex else None
    asked = st.query_params.get("time", "")
    start = float(asked) if asked.replace(".", "", 1).isdecimal() else apex or 0
    elements.show(
        "player",
        f"{listing.name} {listing.scored} {start}",
        result=ui.reference(listing),
        length=playback.length_of(result),
        rate=playback.playing_rate(result) if report.kind == "video" else None,
        size=report.size,
        stretch_seconds=playback.stretch_seconds(result),
        overview=playback.overview(result),
        marks=[mark.model_dump() for mark in playback.marks(workspace, result, opinions)],
        stages=scale_names(report.expression),
        skimmed=report.skimmed,
        apex=apex,
        start=start,
        is_smile=report.expression == SMILE,
        may_correct=report.expression == SMILE and access.is_editor(),
    )


def summary(listing: Listing) -> None:
    """Show the frames that were last judged, until this person asks for another length."""
    result = listing.result
    shown, verdict = summaries.reviewed_summary(result, opinions)
    st.subheader("Summary", anchor=False)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    key = f"length {listing.name} {verdict and verdict.id}"
    longest = max(LONGEST_SUMMARY, len(shown))
    length = row.slider("Frames in the summary", 1, longest, len(shown), key=key, width=320)
    is_judged, note = length == len(shown), None
    if not is_judged:
        shown, note = playback.summary(result, length)
    with row:
        judge = partial(summaries.judge_summary, workspace, result, shown, verdict)
        current = verdict.decision if verdict and is_judged else ""
        moments.verdict_buttons(f"summary {[m.frame for m in shown]}", current, judge)
    ui.strip(listing, shown)
    if verdict and is_judged:
        note = summaries.describe_verdict(verdict)
    elif verdict:
        note = (
            f"Nobody has judged these frames; {verdict.who} {verdict.decision} others. {note or ''}"
        )
    st.caption(ui.plain(note or "Rejecting the summary leaves the whole video out of exports."))


def comment_card(result: Result, comment: Comment) -> None:
    def save() -> None:
        text = st.session_state[f"text {comment.id}"]
        access.act(partial(comments.edit_comment, workspace, comment, text))
        st.session_state["editing"] = None

    moment = comment.about and moment_of(result, comment.about)
    where = f", at {place(moment)}" if moment else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        edited = " (edited)" if comment.edits else ""
        st.caption(f"{ui.plain(comment.who + where)}, {ui.when(comment.at)}{edited}")
        if comment.who == access.who():
            if st.button("Edit", f"edit {comment.id}", type="tertiary"):
                st.session_state["editing"] = comment.id
            delete = partial(comments.delete_comment, workspace, comment)
            st.button(
                "Delete",
                f"delete {comment.id}",
                on_click=access.act,
                args=(delete,),
                type="tertiary",
            )
    if st.session_state.get("editing") != comment.id:
        st.text(comment.text)
        return
    with st.form(f"form {comment.id}", border=False):
        st.text_area(
            "Your comment", comment.text, max_chars=comments.LONGEST, key=f"text {comment.id}"
        )
        st.form_submit_button("Save", on_click=save)


def discussion(result: Result) -> None:
    said = comments.comments_on(result, opinions)
    posted = st.session_state.setdefault("posted", 0)

    def post(text: str, who: str) -> None:
        remark(result, Comment, who, text=text).add(workspace)
        st.session_state["posted"] += 1  # a new form, so a second click finds nothing to send

    def submit() -> None:
        if text := st.session_state[f"comment {posted}"].strip():
            access.act(partial(post, text))

    st.subheader("Comments", anchor=False)
    with st.container():
        for comment in said:
            with st.container(border=True, gap="xxsmall"):
                comment_card(result, comment)
    with st.form(f"new comment {posted}", border=False):
        st.text_area(
            "Comment",
            key=f"comment {posted}",
            max_chars=comments.LONGEST,
            placeholder="Leave a comment on the whole of it",
            label_visibility="collapsed",
            height=80,
        )
        st.form_submit_button("Post", on_click=submit)


if found := catalogue.find_listing(workspace, st.query_params.get("name", "")):
    with st.container():  # however much it holds, the player keeps its place and plays on
        heading(found)
    player(found)
    if found.result.apex:
        summary(found)
        st.subheader("Highlights", anchor=False)
        with st.container():
            moments.show_highlights(workspace, [found], opinions, 8)
    discussion(found.result)
else:
    st.info("There is no such video or album. Choose one from the gallery.")
    st.page_link("views/videos.py", label="All videos", icon=":material/arrow_back:")
