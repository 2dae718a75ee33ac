"""The routes of one result: its pictures, its video, what the player draws, and its reviews."""

from itertools import chain
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints
from starlette.responses import Response, StreamingResponse

from smilereel.errors import MediaError
from smilereel.reporting import downloads, playback, previews, stream
from smilereel.reporting.report import html_report
from smilereel.review import comments
from smilereel.review.faces import Sighting, add_label
from smilereel.review.journal import Box, Comment, EntryId
from smilereel.review.labelling import cut_from_footage
from smilereel.review.opinions import pick_of, remark, thumbnail_choice

from .calls import Call, attachment, route

KEPT = {"Cache-Control": "private, max-age=3600"}
GONE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 480 270"><rect width="480" height="270" '
    'fill="#8883"/><text x="240" y="142" text-anchor="middle" font-family="sans-serif" '
    'font-size="24" fill="#888">The footage has moved or changed</text></svg>'
)


class At(BaseModel, allow_inf_nan=False):
    time: float = Field(ge=0)


class Picture(At):
    kind: Literal["thumbnail", "frame", "maem", "maem_w"] = "thumbnail"


class Span(BaseModel):
    start: int = Field(ge=0)
    seconds: int = Field(1, ge=1, le=stream.MOST_SECONDS)


class Correction(At):
    id: EntryId
    box: Box
    grade: Annotated[int, Field(ge=0, le=5)] | None


class TimedComment(At):
    id: EntryId
    text: Annotated[str, StringConstraints(True, min_length=1, max_length=comments.LONGEST)]


def picture(call: Call) -> Response:
    result, asked = call.result(), call.query(Picture)
    moment = playback.moment_near(result, asked.time)
    try:
        if asked.kind in ("maem", "maem_w"):
            heat = previews.heat_map(call.workspace, result, moment, asked.kind == "maem_w")
            return Response(heat, media_type="image/jpeg")
        draw = previews.frames if asked.kind == "frame" else previews.thumbnails
        [path] = draw(call.workspace, result, [moment])
    except MediaError:
        return Response(GONE, media_type="image/svg+xml")
    return Response(path.read_bytes(), headers=KEPT, media_type="image/jpeg")


def video(call: Call) -> Response:
    result, span = call.result(), call.query(Span)
    result.check_source()
    pieces = stream.stream(result, span.start, span.seconds)
    first = next(pieces)  # so that an error comes before the response begins
    return StreamingResponse(chain([first], pieces), media_type="video/mp4")


def stretch(call: Call) -> object:
    return playback.stretch(call.result(), call.query(Span).start)


def correct(call: Call) -> None:
    who, result, said = call.who(editor=True), call.result(), call.json(Correction)
    face = Sighting.in_result(result, playback.moment_near(result, said.time), said.box)
    crop = cut_from_footage(result, face)
    add_label(call.workspace, face, crop, said.grade, who, entry_id=said.id)


def comment(call: Call) -> None:
    who, result, said = call.who(), call.result(), call.json(TimedComment)
    about = pick_of(result, playback.moment_near(result, said.time))
    remark(result, Comment, who, id=said.id, text=said.text, about=about).add(call.workspace)


def thumbnail(call: Call) -> None:
    who, result = call.who(), call.result()
    moment = playback.moment_near(result, call.json(At).time)
    thumbnail_choice(result, moment, who).add(call.workspace)


def report(call: Call) -> Response:
    result = call.result()
    return attachment(html_report(call.workspace, result), f"{result.source.stem}.html")


def tables(call: Call) -> Response:
    result = call.result()
    return attachment(downloads.result_zip(call.workspace, result), f"{result.source.stem}.zip")


ROUTES = [
    route("/api/picture", picture),
    route("/api/video", video),
    route("/api/stretch", stretch),
    route("/api/report", report),
    route("/api/tables", tables),
    route("/api/correct", correct, "POST"),
    route("/api/comment", comment, "POST"),
    route("/api/thumbnail", thumbnail, "POST"),
]
