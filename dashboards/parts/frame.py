"""One frame of a video: its faces, its heat maps, the player, and correcting a grade."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import streamlit as st

from smilereel.expressions import STAGES
from smilereel.media.photo import Photo, photo_size
from smilereel.media.picture import jpeg, within
from smilereel.models.grader import Z90
from smilereel.reporting import overlays, previews
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.review import journal
from smilereel.review.faces import Sighting, add_label, cut_out

from . import access, ui
from .data import Curves, workspace

_encoder = ThreadPoolExecutor(1)
_excerpts: dict[Path, Future[None]] = {}


def show_frame(result: Result, curves: Curves, row: int) -> None:
    moment, faces = curves.moment(row), curves.faces_between(row, row).sort_values("x")
    faces["person"] = range(1, len(faces) + 1) if moment.photo else faces["face_id"] + 1
    photo = Photo.read(previews.frames(workspace(), result, [moment])[0])
    zoom = max(photo.size) / max(
        result.report.size or photo_size(result.photo_path(moment.photo or ""))
    )

    picture, side = st.columns([3, 2], gap="medium")
    picture.image(
        jpeg(overlays.marked(photo.colour(), faces, zoom), 85), width=_fitted(photo, 760, 520)
    )
    with side:
        if result.report.kind == "video":
            _player(result, moment.time)
        if faces["smile"].notna().any():
            _heat_maps(photo, faces.dropna(subset="smile"), zoom, result, curves, row)
    _faces(result, moment, faces, photo, zoom)


def _fitted(photo: Photo, width: int, height: int) -> int:
    return min(width, height * photo.size[0] // photo.size[1])


def _heat_maps(
    photo: Photo, faces: pd.DataFrame, zoom: float, result: Result, curves: Curves, row: int
) -> None:
    small = within(photo.size, 320)
    boxes = faces[overlays.BOX].to_numpy() * zoom * small[0] / photo.size[0]
    ways = (
        ("Everyone equal (MAEM)", "maem", 1),
        ("Weighted (MAEMw)", "maem_w", faces["weight"]),
    )
    for column, (title, name, weights) in zip(st.columns(2), ways, strict=True):
        if result.report.expression == "smile":
            heat = overlays.heat_map(
                photo.colour(small), boxes, (faces["smile"] * weights).to_numpy()
            )
            column.image(jpeg(heat), width=_fitted(photo, 320, 160))
        column.caption(f"{title}: **{curves.frames[name][row]:.2f}**")


def _player(result: Result, time: float) -> None:
    """An excerpt is encoded on another thread, so a click never waits for it."""
    path, start = previews.excerpt_at(workspace(), result, time)
    if path.exists():
        width, height = result.report.size or (1, 1)
        st.video(path, start_time=int(time - start), width=min(520, 300 * width // height))
        return
    if path not in _excerpts:
        _excerpts[path] = _encoder.submit(previews.make_excerpt, workspace(), result, time)
    job = _excerpts[path]
    if job.done() and _excerpts.pop(path, job).exception():
        st.caption(f"No preview. {ui.plain(job.exception())}")
        return

    @st.fragment(run_every=0.7)
    def wait() -> None:
        if job.done():
            st.rerun()
        st.container(border=True, height=270, vertical_alignment="center").caption(
            "Preparing the player…", text_alignment="center"
        )

    wait()


def _faces(result: Result, moment: Moment, faces: pd.DataFrame, photo: Photo, zoom: float) -> None:
    labels = journal.entries(workspace(), journal.Label)
    cards = st.container(horizontal=True)
    for face in faces.itertuples():
        number, box = face.person, (face.x, face.y, face.width, face.height)
        sighting = Sighting.in_result(result, moment, box)
        with cards.container(border=True, width=232, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.image(cut_out(photo.colour(), tuple(zoom * v for v in box))[0], width=64)
                if pd.isna(face.smile):
                    st.markdown(f"**{number}. Not scored**  \nturned or hidden")
                else:
                    st.markdown(
                        f"**{number}. {face.stage}**  \n{face.smile:.1f} ± "
                        f"{Z90 * face.smile_std:.1f}"
                    )
            if said := sighting.among(labels):
                st.caption(f"Corrected to {STAGES[int(said[-1].grade or 0)]}")
            if access.is_editor() and pd.notna(face.smile):
                with st.popover(
                    "Correct",
                    type="tertiary",
                    icon=":material/edit:",
                    key=f"fix {moment.frame} {number} {len(said)}",
                ):
                    for grade, stage in enumerate(STAGES):
                        key = f"grade {moment.frame} {number} {grade}"
                        st.button(
                            f"{grade} {stage}",
                            key,
                            on_click=_correct,
                            args=(result, moment, sighting, grade),
                            type="tertiary",
                        )


def _correct(result: Result, moment: Moment, face: Sighting, grade: int) -> None:
    with ui.explaining_errors():
        result.check_source(moment)
        for _, picture in pictures_at(result, [moment]):
            add_label(workspace(), face, cut_out(picture.colour(), face.box), grade, access.who())
        st.toast("Saved. The next retrain will learn from it.")
