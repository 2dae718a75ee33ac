"""The curves of one video, thinned to what a screen can show."""

from typing import Any

import numpy as np
import pandas as pd

from smilereel.expressions import TOP_GRADE, scale_names
from smilereel.models.grader import Z90
from smilereel.results.result import Result

from .data import Curves
from .ui import INK, ORANGE

POINTS, PEOPLE, MOST_CUTS = 700, 6, 150


def group_curve(
    result: Result, curves: Curves, rows: slice, current: int, people: bool
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Data and a Vega-Lite chart in which a click selects a `row` of the frames table."""
    frames, album = curves.frames, result.report.kind == "album"
    shown = _peaks(frames["group"], rows)
    group, reach = frames["group"][shown], Z90 * frames["group_std"][shown]
    times = frames["time"][shown]
    middles = np.r_[times[0], (times[1:] + times[:-1]) / 2, times[-1]]
    data = pd.DataFrame({
        "row": shown,
        "time": times,
        "from": middles[:-1],
        "to": middles[1:],
        "score": group,
        "low": (group - reach).clip(0),
        "high": np.minimum(group + reach, TOP_GRADE),
    })  # fmt: skip

    minutes = "floor(datum.value / 60) + ':' + format(datum.value % 60, '02~f')"
    x_axis = {
        "labelExpr": "'#' + (datum.value + 1)" if album else minutes,
        "grid": False,
        "tickCount": 8,
    }
    x_axis |= {"tickMinStep": 1} if album else {}
    names = list(scale_names(result.report.expression))
    y_axis = {
        "values": list(range(TOP_GRADE + 1)),
        "labelExpr": f"{names}[datum.value] + '  ' + datum.value",
    }
    x_scale = {"domain": [times[0], times[-1]], "nice": False}

    def x(field: str) -> dict[str, Any]:
        return {
            "field": field,
            "type": "quantitative",
            "title": None,
            "axis": x_axis,
            "scale": x_scale,
        }

    def y(field: str) -> dict[str, Any]:
        scale = {"domain": [0, TOP_GRADE]}
        return {
            "field": field,
            "type": "quantitative",
            "title": None,
            "axis": y_axis,
            "scale": scale,
        }

    def rules(at: np.ndarray, **look: object) -> dict[str, Any]:
        values = [{"time": time} for time in at.tolist() if times[0] <= time <= times[-1]]
        return {
            "data": {"values": values},
            "mark": {"type": "rule", **look},
            "encoding": {"x": x("time")},
        }

    cuts = frames["time"][rows][1:][np.diff(frames["shot"][rows]) > 0]
    layers = [
        {
            "mark": {"type": "area", "color": ORANGE, "opacity": 0.16},
            "encoding": {"x": x("time"), "y": y("low"), "y2": {"field": "high"}},
        },
        rules(
            cuts[: 0 if album or len(cuts) > MOST_CUTS else None], color="#888", strokeDash=[3, 3]
        ),
        {
            "mark": {"type": "line", "color": ORANGE, "strokeWidth": 2.5, "point": album},
            "encoding": {"x": x("time"), "y": y("score")},
        },
        rules(frames["time"][[current]], color=INK, strokeWidth=2),
    ]
    if people:
        colour = {
            "field": "person",
            "title": None,
            "legend": {"orient": "bottom"},
            "scale": {"scheme": "set2"},
        }
        layers.insert(1, {
            "data": {"values": _people(curves, shown)},
            "mark": {"type": "line", "strokeWidth": 1.3},
            "encoding": {"x": x("time"), "y": y("smile"), "color": colour},
        })  # fmt: skip
    click = {"type": "point", "fields": ["row"], "toggle": False}
    tip = {"field": "score", "title": "Group score", "format": ".1f"}
    layers.append({
        "params": [{"name": "picked", "select": click}],
        "mark": {"type": "rect", "opacity": 0.001, "cursor": "pointer"},
        "encoding": {"x": x("from"), "x2": {"field": "to"}, "tooltip": [tip]},
    })  # fmt: skip
    return data, {"height": 260, "layer": layers}


def _peaks(scores: np.ndarray, rows: slice) -> np.ndarray:
    """The highest frame of each stretch, so that no peak is thinned away."""
    step = -(-(rows.stop - rows.start) // POINTS)
    padded = np.pad(
        np.nan_to_num(scores[rows], nan=-1),
        (0, -(rows.stop - rows.start) % step),
        constant_values=-2,
    )
    blocks = padded.reshape(-1, step)
    return np.asarray(rows.start + step * np.arange(len(blocks)) + blocks.argmax(1))


def _people(curves: Curves, shown: np.ndarray) -> list[dict[str, Any]]:
    faces = curves.faces_between(shown[0], shown[-1])
    faces = faces[faces["frame"].isin(curves.frames["frame"][shown])]
    faces = faces[faces["face_id"].isin(faces["face_id"].value_counts().index[:PEOPLE])]
    return [
        {"time": time, "smile": None if np.isnan(smile) else smile, "person": f"Person {track + 1}"}
        for time, smile, track in zip(faces["time"], faces["smile"], faces["face_id"], strict=True)
    ]
