"""A result in a notebook: its plot, and how it shows itself."""

import base64
import io
from contextlib import suppress
from html import escape

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from smilereel.errors import MediaError
from smilereel.expressions import SMILE, TOP_GRADE, intensity, scale_names
from smilereel.media.picture import jpeg, within
from smilereel.models.grader import Z90
from smilereel.results import marks
from smilereel.results.pictures import pictures_at
from smilereel.results.result import Result
from smilereel.results.table import as_arrays
from smilereel.wording import clock, plural

INCHES, STILL_SIDE = (9, 3), 720
MOST_PEOPLE, MOST_NAMED = 40, 8
INK = "#2b2f36"


def plot(result: Result, axes: Axes | None = None) -> Axes:
    """Draw the group's curve with its 90% band, and a curve for each person."""
    axes = axes or pyplot.figure(figsize=INCHES, layout="constrained").subplots()
    frames, faces, report = result.frames, result.faces, result.report
    grades = pd.Series(intensity(faces, report.expression)[0])
    reach = Z90 * frames["group_std"]
    if report.kind == "album":
        axes.plot(faces["time"] + 1, grades, ".", label="Each face")
        axes.errorbar(frames["time"] + 1, frames["group"], reach, fmt="_", color=INK, label="Group")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    else:
        longest = faces["face_id"][grades.notna()].value_counts().index[:MOST_PEOPLE]
        for face_id in sorted(longest):
            own = faces["face_id"] == face_id
            curve = grades[own].set_axis(faces["frame"][own]).reindex(frames["frame"])
            label = f"Face {face_id}" if face_id in longest[:MOST_NAMED] else None
            axes.plot(frames["time"], curve, linewidth=1, label=label)
        band = frames["group"] - reach, frames["group"] + reach
        axes.fill_between(frames["time"], *band, color=INK, alpha=0.12, linewidth=0)
        axes.plot(frames["time"], frames["group"], color=INK, linewidth=2, label="Group")
    names = scale_names(report.expression)
    axes.set_yticks(range(len(names)), [f"{name}  {grade}" for grade, name in enumerate(names)])
    axes.set(
        ylim=(-0.15, TOP_GRADE + 0.15), xlabel="Photo" if report.kind == "album" else "Seconds"
    )
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def as_html(result: Result) -> str:
    """Show the apex with its faces marked, the plot, and any warnings."""
    report = result.report
    counted = plural(report.frames, "photo" if report.kind == "album" else "frame")
    sentences = [f"{result.source.name}: {counted}, {report.faces_scored:,} faces scored."]
    if apex := result.apex:
        what = "happiest moment" if report.expression == SMILE else f"apex of {report.expression}"
        where = f"in {apex.photo}" if apex.photo else f"at {clock(apex.time)}"
        sentences.append(f"The {what} is {where}, at {apex.group:.1f} of {TOP_GRADE}.")
    parts = [f"<p>{escape(' '.join([*sentences, *result.warnings]))}</p>"]
    with suppress(MediaError):  # the footage is no longer there
        parts += [_image(still, "jpeg", "The apex") for still in _marked_apex(result)]
    if report.frames > 1:
        figure = Figure(figsize=INCHES, layout="constrained")
        plot(result, figure.subplots())
        figure.savefig(png := io.BytesIO(), format="png", dpi=80)
        parts.append(_image(png.getvalue(), "png", "The scores over time"))
    return f"<div>{''.join(parts)}</div>"


def _marked_apex(result: Result) -> list[bytes]:
    apex = result.apex
    if apex is None:
        return []
    picture = result.apex_picture
    if picture is None:
        result.check_source(apex)
        [(_, picture)] = pictures_at(result, [apex])
    image = np.array(picture.colour(within(picture.size, STILL_SIDE)))
    faces = marks.faces_of_frame(as_arrays(result.faces), apex.frame)
    marks.mark_faces(image, faces, image.shape[1] / picture.size[0])
    return [jpeg(image, 85)]


def _image(content: bytes, kind: str, description: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{description}" style="display: block; max-width: 100%" src="{source}">'
