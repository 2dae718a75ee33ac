"""One video: its curve, any frame of it, its summary, and what reviewers make of it."""

from functools import partial

import streamlit as st

from smilereel.dashboards.parts import access, charts, data, frame, moments, trust, ui
from smilereel.reporting import previews
from smilereel.reporting.report import html_report
from smilereel.results.findings import summary_of
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.review.opinions import Opinions, remark, thumbnail_choice
from smilereel.storage.outputs import RESULT_FILES
from smilereel.wording import plural

ZOOM_FROM_SECONDS = 120
workspace = data.workspace()


def say(result: Result, kind: type[journal.Remark], text: str) -> None:
    remark(result, kind, access.who(), text=text).add(workspace)


def heading(result: Result) -> None:
    report, folder = result.report, result.folder
    assert folder
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(ui.plain(result.source.name), anchor=False)
        with st.popover("Download", icon=":material/download:"):
            download = partial(st.download_button, on_click="ignore", type="tertiary")
            download(
                "Report to send on (HTML)",
                partial(html_report, workspace, result),
                "report.html",
                "text/html",
            )
            paths = [folder / name for name in RESULT_FILES]
            download(
                "Tables and pictures (ZIP)",
                partial(moments.zipped, folder, paths),
                "result.zip",
                "application/zip",
            )
    if apex := result.apex:
        st.markdown(
            f"The {'happiest moment' if report.expression == 'smile' else 'apex'} is at "
            f"**{ui.plain(ui.place(apex))}**: {ui.score(apex, report.expression)}, with "
            f"{plural(apex.n_faces, 'face')}. Graded by "
            f"{ui.plain(trust.name_of(report.model))}, "
            f"which was unsure of {report.faces_unsure / report.faces_scored:.0%} of the faces."
        )
    for warning in result.warnings:
        (st.info if report.complete else st.warning)(ui.plain(warning))


def explore(result: Result, curves: data.Curves, key: str) -> None:
    """The curve, and the frame that was last clicked."""
    times = curves.frames["time"]
    st.session_state.setdefault(key, result.apex.time if result.apex else 0.0)

    def go(row: int) -> None:
        st.session_state[key] = float(times[min(max(row, 0), len(times) - 1)])

    def clicked() -> None:
        for point in st.session_state[f"curve {key}"]["selection"]["picked"]:
            go(int(point["row"]))

    row, rows = curves.row_at(st.session_state[key]), slice(0, len(times))
    if len(times) > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                "Click the curve to see any frame. The band is how unsure the model is; dashes "
                "are cuts."
            )
            people = result.report.kind == "video" and st.toggle("Each person")
        if times[-1] > ZOOM_FROM_SECONDS and result.report.kind == "video":
            end = float(times[-1]) / 60
            first, last = (
                curves.row_at(60 * m)
                for m in st.slider("Minutes shown", 0.0, end, (0.0, end), 0.1, "%.1f")
            )
            rows = slice(first, last + 1)
        st.vega_lite_chart(
            *charts.group_curve(result, curves, rows, row, people),
            key=f"curve {key}",
            on_select=clicked,
        )

    moment = curves.moment(row)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        scored = ui.score(moment, result.report.expression) if moment.n_faces else "no face scored"
        st.subheader(f"{ui.plain(ui.place(moment))} · {scored}", anchor=False)
        st.button("Earlier", icon=":material/chevron_left:", on_click=go, args=(row - 1,))
        st.button("Later", icon=":material/chevron_right:", on_click=go, args=(row + 1,))
        if result.apex:
            st.button(
                "Apex", icon=":material/star:", on_click=go, args=(curves.row_at(result.apex.time),)
            )
        if st.button("Use as thumbnail", icon=":material/image:"):
            thumbnail_choice(result, moment, access.who()).add(workspace)
            st.toast("This frame is now the video's thumbnail.")
    with ui.explaining_errors():
        frame.show_frame(result, curves, row)


def summary(result: Result, curves: data.Curves) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(
            "Summary",
            anchor=False,
            help="Frames that span the video's moods, the least happy included.",
        )
        verdict = Opinions.of(workspace).verdict(result)
        moments.verdict_buttons("summary", verdict, partial(say, result, journal.SummaryVerdict))
    length = st.slider(
        "Frames in the summary", 1, 12, min(result.report.settings["summary_frames"], 12), width=320
    )
    chosen, reason = summary_of(result, length)
    with ui.explaining_errors():
        pictures = previews.thumbnails(workspace, result, chosen)
        for column, moment, picture in zip(
            st.columns(max(len(chosen), 4)), chosen, pictures, strict=False
        ):
            column.image(
                picture, f"{ui.plain(ui.place(moment))} · {moment.group:.1f}", width="stretch"
            )
    if reason:
        st.caption(reason)


def comments(result: Result) -> None:
    def post() -> None:
        if text := st.session_state["comment"].strip():
            say(result, journal.Comment, text)

    st.subheader("Comments", anchor=False)
    for comment in Opinions.of(workspace).on(result, journal.Comment):
        with st.container(border=True, gap="xxsmall"):
            st.caption(f"{ui.plain(comment.who)}, {ui.when(comment.at)}")
            st.text(comment.text)
    with st.form("new comment", clear_on_submit=True, border=False):
        st.text_area(
            "Comment",
            key="comment",
            max_chars=5000,
            placeholder="Leave a comment",
            label_visibility="collapsed",
            height=80,
        )
        st.form_submit_button("Post", on_click=post)


st.page_link("views/videos.py", label="All videos", icon=":material/arrow_back:")
name = st.query_params.get("name", "")
if shown := data.shelf().results.get(name):
    heading(shown)
    explore(shown, data.curves(shown), f"time in {name}")
    if shown.apex:
        summary(shown, data.curves(shown))
        st.subheader("Highlights", anchor=False)
        moments.show_highlights([shown], 8)
    comments(shown)
else:
    st.info("Choose a video from the gallery.")
