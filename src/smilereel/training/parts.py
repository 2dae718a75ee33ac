"""A model as parts that can be judged, and replaced, one at a time.

A part is named for its label: the smile, a team's own expression, `hidden`, an action unit or the
emotion.
"""

from typing import Any

import numpy as np

from smilereel.arrays import Floats
from smilereel.expressions import EMOTION, HIDDEN
from smilereel.features.describe import READER_DESCRIPTORS
from smilereel.models.bundle import Bundle
from smilereel.storage.records import Record


def names(bundle: Bundle) -> list[str]:
    return [*bundle.graders, HIDDEN, *bundle.action_units, EMOTION]


def is_same(name: str, first: Bundle, second: Bundle) -> bool:
    """Tell whether a part has the same weights, and rests on the same networks, in both."""
    return can_move(name, first, second) and _equal(_part(name, first), _part(name, second))


def can_move(name: str, donor: Bundle, host: Bundle) -> bool:
    """Tell whether `donor`'s part would see faces in `host` just as it does at home."""
    part = _part(name, donor)
    same_reader = _same_array(donor.reader, host.reader)
    same_chips = donor.landmarks == host.landmarks and _same_array(donor.encoder, host.encoder)
    if descriptor := getattr(part, "descriptor", None):
        return same_reader if descriptor in READER_DESCRIPTORS else same_chips
    return same_reader and same_chips


def moved(name: str, donor: Bundle, host: Bundle) -> Bundle:
    """Give `host` with `donor`'s part, or without the part if `donor` has none."""
    part = _part(name, donor)
    if name in (HIDDEN, EMOTION):
        return host.model_copy(update={"hidden" if name == HIDDEN else "emotions": part})
    field = "action_units" if name in donor.action_units | host.action_units else "graders"
    parts = {**getattr(host, field), name: part}
    return host.model_copy(update={field: {k: v for k, v in parts.items() if v is not None}})


def _part(name: str, bundle: Bundle) -> Record | None:
    if name == HIDDEN:
        return bundle.hidden
    if name == EMOTION:
        return bundle.emotions
    return bundle.graders.get(name) or bundle.action_units.get(name)


def _equal(first: Record | None, second: Record | None) -> bool:
    if first is None or second is None:
        return first is second
    ours: dict[str, Any] = {}
    theirs: dict[str, Any] = {}
    if first.model_dump(mode="json", context=ours) != second.model_dump(
        mode="json", context=theirs
    ):
        return False
    return all(map(np.array_equal, ours.values(), theirs.values(), strict=True))


def _same_array(first: Floats | None, second: Floats | None) -> bool:
    if first is None or second is None:
        return first is second
    return bool(np.array_equal(first, second))
