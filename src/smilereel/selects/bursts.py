"""Let one photo stand for each burst, and for its copies."""

import math
from collections.abc import Sequence
from functools import lru_cache

from smilereel.media import capture
from smilereel.moments.likeness import Likeness
from smilereel.results.result import Result
from smilereel.review.journal import APPROVED
from smilereel.selects.highlight import Highlight


class Album:
    """An album's photos by row. A photo's date is read only when it is needed."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self._merit = result.table("merit").fillna("").to_dict("list")
        self._rows = {frame: row for row, frame in enumerate(self._merit["frame"])}
        self._likenesses: dict[int, Likeness] = {}
        self._bursts: dict[int, range] = {}

    def likeness(self, frame: int) -> Likeness:
        return self._likeness(self._rows[frame])

    def burst(self, frame: int) -> list[int]:
        """The unbroken run of photos around this one, each of which repeats the one before."""
        row = self._rows[frame]
        if row not in self._bursts:
            first = last = row
            while first > 0 and self._follows(first):
                first -= 1
            while last + 1 < len(self._merit["frame"]) and self._follows(last + 1):
                last += 1
            self._bursts |= dict.fromkeys(range(first, last + 1), range(first, last + 1))
        return [self._merit["frame"][member] for member in self._bursts[row]]

    def _follows(self, row: int) -> bool:
        return self._likeness(row).continues(self._likeness(row - 1))

    def _likeness(self, row: int) -> Likeness:
        if row not in self._likenesses:
            captured = capture.of_photo(self._result.items[self._merit["frame"][row]].path)
            taken = captured.time.replace(tzinfo=None) if captured else None
            self._likenesses[row] = Likeness.of(self._merit, row, self._result, taken)
        return self._likenesses[row]


class Bursts:
    """The best photo of a burst stands for it, even when it has been rejected."""

    def __init__(self, best_first: Sequence[Highlight]) -> None:
        self._places = {(h.result, h.apex.frame): place for place, h in enumerate(best_first)}
        self._chosen: list[Likeness] = []

    def admit(self, highlight: Highlight) -> bool:
        """Whether a highlight adds something to those admitted before it."""
        if not highlight.apex.photo or not highlight.path.exists():
            return True
        album = _album(highlight.result)
        frame = highlight.apex.frame
        if highlight.verdict != APPROVED:
            members = ((highlight.result, member) for member in album.burst(frame))
            best = min(members, key=lambda member: self._places.get(member, math.inf))
            if best[1] != frame or any(map(album.likeness(frame).repeats, self._chosen)):
                return False
        self._chosen.append(album.likeness(frame))
        return True


_album = lru_cache(maxsize=1024)(Album)
