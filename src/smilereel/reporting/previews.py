"""Small pictures of exact frames, made on demand and kept."""

from pathlib import Path

import numpy as np

from smilereel.media.photo import Photo
from smilereel.media.picture import Picture, jpeg, letterboxed, within
from smilereel.reporting import overlays, playback
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Moment, Result
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

FRAME_SIDE, THUMBNAIL = 1280, (480, 270)


def previews_folder(workspace: Workspace) -> Path:
    return workspace.state / "previews"


def preview_folder(workspace: Workspace, content: str) -> Path:
    """Where the previews of one video or photo are kept."""
    return previews_folder(workspace) / content[:32]


def _place(workspace: Workspace, result: Result, moment: Moment, ending: str) -> Path:
    folder = preview_folder(workspace, result.item_at(moment).sha256)
    return folder / f"{0 if moment.photo else moment.frame}{ending}"


def frames(workspace: Workspace, result: Result, moments: list[Moment]) -> list[Path]:
    """A JPEG for each moment, decoding the video once for all that are not there yet."""
    paths = {moment: _place(workspace, result, moment, ".jpg") for moment in moments}
    missing = [moment for moment, path in paths.items() if not path.exists()]
    if result.apex in missing and result.apex and result.folder:  # this one needs no footage
        missing.remove(result.apex)
        _save(Photo.read(result.folder / "apex.jpg", FRAME_SIDE), paths[result.apex])
    for moment in missing:
        result.check_source(moment)
    for moment, picture in pictures_at(result, missing):
        _save(picture, paths[moment])
    return [paths[moment] for moment in moments]


def thumbnails(workspace: Workspace, result: Result, moments: list[Moment]) -> list[Path]:
    """All of one shape, so that they line up whatever the footage's."""
    paths = {moment: _place(workspace, result, moment, "-small.jpg") for moment in moments}
    missing = [moment for moment, path in paths.items() if not path.exists()]
    for moment, frame in zip(missing, frames(workspace, result, missing), strict=True):
        files.write(paths[moment], jpeg(letterboxed(Photo.read(frame), THUMBNAIL), 85))
    return [paths[moment] for moment in moments]


def heat_map(workspace: Workspace, result: Result, moment: Moment, weighted: bool) -> bytes:
    """Draw paper 1's heat map of a frame, with everyone equal or weighted."""
    photo = Photo.read(frames(workspace, result, [moment])[0])
    size = within(photo.size, THUMBNAIL[0])
    faces = playback.faces_in(result, np.array([moment.frame])).dropna(subset="smile")
    boxes = faces[playback.BOX].to_numpy() * size[0] / playback.source_size(result, moment.time)[0]
    heat = faces["smile"] * (faces["weight"] if weighted else 1)
    return jpeg(overlays.heat_map(photo.colour(size), boxes, heat.to_numpy()))


def _save(picture: Picture, path: Path) -> None:
    files.write(path, jpeg(picture.colour(within(picture.size, FRAME_SIDE)), 88))
