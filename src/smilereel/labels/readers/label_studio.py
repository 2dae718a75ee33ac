"""Label Studio's JSON and JSON-MIN exports."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from smilereel.errors import SmilereelError
from smilereel.expressions import ACTION_UNITS
from smilereel.labels.rows import Found, Rejection, Row, column_names, locate


def read_export(path: Path) -> Iterator[Found]:
    """A row for each annotation, or for each box in it. Row numbers count tasks."""
    try:
        tasks = json.loads(path.read_bytes())
    except ValueError as error:
        raise SmilereelError(f"not valid JSON ({error})") from None
    if not isinstance(tasks, list):
        raise SmilereelError("not a Label Studio export, which is a list of tasks")
    for number, task in enumerate(tasks, 1):
        try:
            answers = list(_answers(task))
        except (KeyError, TypeError, AttributeError, IndexError):
            yield Rejection(Row(path, number), "not a Label Studio task")
            continue
        for cells in map(_cells, answers):
            reference = cells.get("image") or cells.get("video")
            yield Row(
                path, number, cells, find_upload(reference, path.parent) if reference else None
            )


def find_upload(reference: str, folder: Path) -> Path:
    """A cell's file. An address of Label Studio's own is looked for on disk, never fetched."""
    path = locate(reference, folder)
    if not re.match(r"/data/(upload|local-files)/|\w\w+://", reference):
        return path
    parts = PurePosixPath(unquote(reference.split("?d=")[-1].split("?")[0])).parts or ("",)
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    tails.append(re.sub(r"^[0-9a-f]{8}-", "", parts[-1]))  # an upload's name gains a prefix
    places = (locate(tail, base) for tail in tails for base in (folder, folder / "images"))
    return next((place for place in places if place.is_file()), path)


def unpack(row: Row) -> list[Row]:
    """A CSV export holds its ratings and rectangles as JSON in a cell; each box is a row."""
    packed = {name: text for name, text in row.cells.items() if text.startswith('[{"')}
    if not packed:
        return [row]
    try:
        task = {**row.cells, **{name: json.loads(text) for name, text in packed.items()}}
        return [replace(row, cells=_cells(answer)) for answer in _minimal_answers(task)]
    except (ValueError, KeyError, TypeError):
        return [row]


def _cells(answer: dict[str, Any]) -> dict[str, str]:
    names = column_names(list(answer))
    return {n: str(v) for n, v in zip(names, answer.values(), strict=True) if v is not None}


def _answers(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if "data" not in task:
        yield from _minimal_answers(task)
        return
    data = {key: value for key, value in task["data"].items() if not isinstance(value, dict | list)}
    annotations = [a for a in task.get("annotations", []) if not a.get("was_cancelled")]
    if not annotations:
        yield data
    for annotation in annotations:
        rater = annotation.get("completed_by")
        regions: dict[str | None, dict[str, Any]] = defaultdict(dict)
        for result in annotation["result"]:
            value = result["value"]
            region = regions[result.get("id") if "x" in value else None]
            region |= _box(value | result) | _values(result["from_name"], value)
        whole = data | {"rater": rater.get("email") if isinstance(rater, dict) else rater}
        whole |= regions.pop(None, {})
        yield from [whole | region for region in regions.values()] or [whole]


def _minimal_answers(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    whole, boxes = {}, []
    for name, value in task.items():
        if not isinstance(value, dict | list):
            whole[name] = value
            continue
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict) and "x" in part:
                boxes.append(_box(part) | _values(name, part))
            elif isinstance(part, dict):
                whole |= _values(name, part)
    yield from [whole | box for box in boxes] or [whole]


def _box(region: dict[str, Any]) -> dict[str, float]:
    """Label Studio's boxes are in percent."""
    if "x" not in region:
        return {}
    across, down = region["original_width"] / 100, region["original_height"] / 100
    scales = {"x": across, "y": down, "width": across, "height": down}
    return {key: round(region[key] * scale, 1) for key, scale in scales.items()}


def _values(control: str, value: dict[str, Any]) -> dict[str, Any]:
    if choices := value.get("choices") or value.get("rectanglelabels"):
        if set(units := column_names(choices)) <= set(ACTION_UNITS):
            return {unit: int(unit in units) for unit in ACTION_UNITS}
        return {control: choices[0]}
    number = value.get("rating", value.get("number"))
    return {} if number is None else {control: number}
