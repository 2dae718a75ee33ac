"""Label Studio's JSON, JSON-MIN and CSV exports."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from smilereel.errors import SmilereelError
from smilereel.labels.columns import LABELS, VAGUE_EMOTIONS, column_names, interpreted
from smilereel.labels.rows import Found, Omission, Rejection, Row, locate

type Answer = dict[str, Any]  # by control or data field
GEOMETRY = ("x", "y", "width", "height")
MALFORMED = (KeyError, TypeError, AttributeError, IndexError)


class UnpairedChoices(ValueError):
    def __init__(self, control: str) -> None:
        super().__init__(
            f"this export does not say which box each `{control}` is for; export the project from "
            "Label Studio as JSON, not as JSON-MIN or CSV"
        )


def read_export(path: Path) -> list[Found]:
    """Give a row for each annotation, or for each box in it. Row numbers count tasks."""
    try:
        tasks = json.loads(path.read_bytes())
    except ValueError as error:
        raise SmilereelError(f"not valid JSON ({error}); export it again") from None
    if not isinstance(tasks, list):
        raise SmilereelError("not a Label Studio export, which is a list of tasks")
    found: list[Found] = []
    for number, task in enumerate(tasks, 1):
        try:
            found += [_row(path, number, answer) for answer in _answers(task)]
        except UnpairedChoices as error:
            plain = {name: value for name, value in task.items() if isinstance(value, str)}
            found.append(Rejection(_row(path, number, plain), str(error)))
        except MALFORMED:
            found.append(Rejection(Row(path, number), "not a Label Studio task"))
    return interpreted(found) or [Omission(path, "an export with no tasks in it")]


def unpack(row: Row) -> list[Found]:
    """Expand a CSV export's row, whose ratings and rectangles are JSON in a cell."""
    packed = {
        name: text for name, text in row.cells.items() if text.startswith(('[{"', '{"', '["'))
    }
    if not packed or "import_row" in row.cells:
        return [row]
    try:
        task = {**row.cells, **{name: json.loads(text) for name, text in packed.items()}}
        return [replace(row, cells=_cells(answer)) for answer in _minimal_answers(task)]
    except UnpairedChoices as error:
        return [Rejection(row, str(error))]
    except (ValueError, *MALFORMED):
        return [row]


def find_upload(reference: str, folder: Path) -> Path:
    """Find a cell's file. An address of Label Studio's own is looked for on disk, never fetched."""
    path = locate(reference, folder)
    if not re.match(r"/data/(upload|local-files)/|\w\w+://", reference):
        return path
    parts = PurePosixPath(unquote(reference.split("?d=")[-1].split("?")[0])).parts or ("",)
    uploaded = re.sub(r"^[0-9a-f]{8}-", "", parts[-1])  # an upload's name gains a prefix
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    bases = [base for base in (folder, folder / "images") if base.is_dir()]
    places = [locate(tail, base) for tail in (*tails, uploaded) for base in bases]
    for base in bases:
        originals = _by_uploaded_name(base, base.stat().st_mtime_ns).get(uploaded, [])
        if len(originals) == 1:
            places += originals
    return next((place for place in places if place.is_file()), path)


@lru_cache(maxsize=16)
def _by_uploaded_name(folder: Path, _changed: int) -> dict[str, list[Path]]:
    """Index a folder by the names that uploading gives: no spaces, and little punctuation."""
    names = defaultdict(list)
    for entry in folder.iterdir():
        names[re.sub(r"[^-\w.]", "", entry.name.strip().replace(" ", "_"))].append(entry)
    return names


def _row(path: Path, number: int, answer: Answer) -> Row:
    cells = _cells(answer)
    reference = cells.get("image") or cells.get("video")
    return Row(path, number, cells, find_upload(reference, path.parent) if reference else None)


def _cells(answer: Answer) -> dict[str, str]:
    named = zip(column_names(answer), answer.values(), strict=True)
    return {name: str(value) for name, value in named if value not in (None, "")}


def _answers(task: dict[str, Any]) -> Iterator[Answer]:
    if "data" not in task:
        yield from _minimal_answers(task)
        return
    data = {key: value for key, value in task["data"].items() if not isinstance(value, dict | list)}
    annotations = [a for a in task.get("annotations", []) if not a.get("was_cancelled")]
    if not annotations:
        yield data
    for annotation in annotations:
        rater = annotation.get("completed_by")
        regions: dict[str | None, Answer] = defaultdict(dict)
        for result in annotation["result"]:
            if "value" not in result:  # a relation between two regions
                continue
            box = _box(result["value"] | result)
            region = regions[result.get("id") if box else None]
            region |= box | _values(result["from_name"], result["value"])
        whole = data | {"rater": rater.get("email") if isinstance(rater, dict) else rater}
        whole |= regions.pop(None, {})
        yield from [whole | region for region in regions.values()] or [whole]


def _minimal_answers(task: dict[str, Any]) -> list[Answer]:
    """Regroup a task by region. Here a rating repeats its region's box, and a choice does not."""
    whole: Answer = {}
    regions: dict[tuple[float, ...], Answer] = defaultdict(dict)
    repeated = []
    for name, value in task.items():
        parts = value if isinstance(value, list) else [value]
        loose = []
        for part in parts:
            if not isinstance(part, dict):
                loose.append(part)
            elif box := _box(part):
                regions[tuple(box.values())] |= box | _values(name, part)
            else:
                loose += _values(name, part).values()
        if loose:
            whole[name] = loose[0] if len(loose) == 1 else _joined(loose)
        if len(loose) > 1:
            repeated.append(name)
    if len(regions) > 1:
        for name, column in zip(whole, column_names(whole), strict=True):
            if name in repeated or column in LABELS or column in VAGUE_EMOTIONS:
                raise UnpairedChoices(name)
    return [whole | region for region in regions.values()] or [whole]


def _box(region: dict[str, Any]) -> dict[str, float]:
    """Convert a rectangle from percent to pixels. A rotated one turns about its top left corner."""
    if not region.keys() >= set(GEOMETRY):
        return {}
    across, down = region["original_width"] / 100, region["original_height"] / 100
    size = complex(region["width"] * across, region["height"] * down)
    angle = math.radians(region.get("rotation") or 0)
    centre = complex(region["x"] * across, region["y"] * down)
    centre += size / 2 * complex(math.cos(angle), math.sin(angle))
    corner = centre - size / 2
    numbers = (corner.real, corner.imag, size.real, size.imag)
    return {key: round(number, 1) for key, number in zip(GEOMETRY, numbers, strict=True)}


def _values(control: str, value: dict[str, Any]) -> Answer:
    for kind in ("choices", "rectanglelabels", "labels", "text"):
        if value.get(kind):
            return {control: _joined(value[kind])}
    if (number := value.get("rating", value.get("number"))) is not None:
        return {control: number}
    # A kind of control that we do not read is kept, so that it is reported as not used.
    return {} if value.keys() >= set(GEOMETRY) else {control: "/".join(value)}


def _joined(choices: list[Any] | str) -> str:
    return choices if isinstance(choices, str) else " + ".join(map(str, choices))
