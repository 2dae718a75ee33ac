"""What a table's columns mean, and what to say of those that mean nothing to us."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from smilereel.expressions import ACTION_UNITS, EMOTION, HIDDEN, SMILE, SMILING, TOP_GRADE
from smilereel.labels import values
from smilereel.labels.rows import Found, Row, simplified

ALIASES = {
    "smile": ("smile_0_5", "smile_intensity", "smile_grade"),
    "image": ("photo", "picture", "file", "filename", "file_name", "path", "image_path", "img"),
    "video": ("clip", "video_path"),
    "time": ("seconds", "timestamp", "time_s", "time_seconds"),
    "rater": ("annotator", "labeller", "labeler", "completed_by"),
    "subject": ("subject_id", "person"),
    "event": ("event_id",),
    "x": ("left", "xmin", "x_min", "box_x", "face_x", "bbox_x"),
    "y": ("top", "ymin", "y_min", "box_y", "face_y", "bbox_y"),
    "width": ("w", "box_w", "box_width", "face_width", "bbox_w", "bbox_width"),
    "height": ("h", "box_h", "box_height", "face_height", "bbox_h", "bbox_height"),
    "right": ("xmax", "x_max"),
    "bottom": ("ymax", "y_max"),
}
LABELS = frozenset({SMILE, SMILING, HIDDEN, EMOTION, *ACTION_UNITS})
KNOWN = frozenset({*ALIASES, *LABELS, "split", "box"})
# What these hold is told by their values, not by their names.
VAGUE = ("grade", "stage", "intensity", "choice", "rating", "label")
VAGUE_EMOTIONS = (*VAGUE, "class", "expression", "mood", "sentiment")
# Label Studio adds these to every export.
BOOKKEEPING = frozenset({"id", "annotation_id", "created_at", "updated_at", "lead_time"})

_NAMES = {alias: name for name, aliases in ALIASES.items() for alias in aliases}
_UNIT = re.compile(r"\bAU[ _]?(\d\d?)(?!\d)", re.IGNORECASE)


def column_names(headings: Iterable[str]) -> list[str]:
    """Give each heading our name for it, if we have one."""
    names = [simplified(heading) for heading in headings]
    names = [re.sub(r"^au_?(\d\d?)$", lambda au: f"AU{int(au[1]):02d}", name) for name in names]
    for index, name in enumerate(names):
        if name in _NAMES and _NAMES[name] not in names:
            names[index] = _NAMES[name]
    return names


def interpreted(found: Sequence[Found], header: Collection[str] = ()) -> list[Found]:
    """Rename one table's vague columns for what they hold: action units, emotions or smiles.

    A column is judged whole, as "Neutral" alone could be a stage or an emotion.
    """
    columns = values_by_column(item for item in found if isinstance(item, Row))
    unknown = {name: texts for name, texts in columns.items() if not _is_ours(name)}
    present = {*header, *columns}
    units = [name for name, texts in unknown.items() if all(map(_UNIT.match, texts))]
    vague = [name for name in VAGUE_EMOTIONS if name in unknown]
    emotions = [name for name in vague if _are_emotions(unknown[name])]
    grades = [name for name in vague if name in VAGUE and any(map(values.is_grade, unknown[name]))]
    renamed = {}
    if emotions and EMOTION not in present:
        renamed[emotions[0]] = EMOTION
    elif grades and not units and present.isdisjoint({SMILE, EMOTION, *ACTION_UNITS}):
        renamed[grades[0]] = SMILE

    def cells(row: Row) -> dict[str, str]:
        result = {renamed.get(name, name): text for name, text in row.cells.items()}
        if ticked := [result.pop(name) for name in units if name in result]:
            result = _unit_cells(" ".join(ticked)) | result
        return result

    if not renamed and not units:
        return list(found)
    return [replace(item, cells=cells(item)) if isinstance(item, Row) else item for item in found]


def values_by_column(rows: Iterable[Row]) -> dict[str, set[str]]:
    columns = defaultdict(set)
    for row in rows:
        for name, text in row.cells.items():
            columns[name].add(text)
    return columns


def describe_unused(columns: Mapping[str, set[str]], expressions: Collection[str]) -> list[str]:
    """Name the columns that were not used, each with what it could be called if that is clear."""
    sentences = []
    others = []
    for name, texts in columns.items():
        if _is_ours(name) or name in expressions:
            continue
        if advice := _advice(name, texts, free=KNOWN.union(expressions) - columns.keys()):
            sentences.append(f"column `{name}` was not used. {advice}")
        else:
            others.append(f"`{name}`")
    if others:
        were = "column {} was" if len(others) == 1 else "columns {} were"
        sentences.append(
            f"{were.format(', '.join(others))} not used. docs/labels.md lists the names that are."
        )
    return sentences


def _advice(name: str, texts: set[str], free: Collection[str]) -> str | None:
    if re.fullmatch(r"AU\d\d", name):
        return f"The action units that are learnt are {', '.join(ACTION_UNITS)}."
    if close := get_close_matches(name, sorted(free), n=1, cutoff=0.8):
        return f"If it is `{close[0]}`, call it that."
    if _are_emotions(texts):
        return f"If it holds the emotion, call it `{EMOTION}`."
    if all(map(_is_on_scale, texts)):
        return (
            f"If it grades the smile, call it `{SMILE}`. If it grades an expression of your own, "
            f"set `ingest.expressions: [{name}]` in params.yaml."
        )
    return None


def _is_ours(name: str) -> bool:
    return name in KNOWN or name in BOOKKEEPING or name.startswith("import_")


def _is_on_scale(text: str) -> bool:
    number = values.as_number(text)
    return values.is_grade(text) if number is None else 0 <= number <= TOP_GRADE


def _are_emotions(texts: set[str]) -> bool:
    names = {simplified(text) for text in texts} - {"neutral"}
    emotions = names & values.EMOTION_NAMES.keys()
    return bool(emotions) and 2 * len(emotions) >= len(names)


def _unit_cells(text: str) -> dict[str, str]:
    """Expand a list of ticked action units. Those that are not ticked are absent."""
    ticked = [f"AU{int(number):02d}" for number in _UNIT.findall(text)]
    return dict.fromkeys(ACTION_UNITS, "0") | dict.fromkeys(ticked, "1")
