"""Order highlights so that a new scene or group comes before another take of one already shown."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from smilereel.moments.palette import BINS, SAME_TAKE, read_palette, resemblance
from smilereel.review.journal import APPROVED
from smilereel.selects.highlight import Highlight

RETAKE_COST = 1.5  # a scene's second take keeps 1 / 2.5 of its worth, its third 1 / 4, and so on


def varied(
    best_first: Sequence[Highlight], admit: Callable[[Highlight], bool]
) -> Iterator[Highlight]:
    """Give the highlights that `admit` accepts, which is asked only as each one's turn comes."""
    scenes = _scenes(best_first)
    shown = [0] * len(scenes)

    def turn(scene: int) -> tuple[bool, float, int]:
        coming = scenes[scene][0]
        return coming.verdict != APPROVED, -coming.worth / (1 + RETAKE_COST * shown[scene]), scene

    turns = sorted(map(turn, range(len(scenes))))
    while turns:
        *_, scene = heapq.heappop(turns)
        highlight = scenes[scene].popleft()
        if admit(highlight):
            shown[scene] += 1
            yield highlight
        if scenes[scene]:
            heapq.heappush(turns, turn(scene))


def _scenes(best_first: Sequence[Highlight]) -> list[deque[Highlight]]:
    """Put each with the scene whose best take it is most like, or start a new one."""
    scenes: dict[Hashable, deque[Highlight]] = defaultdict(deque)
    leaders = np.empty((len(best_first), 2, BINS**3), np.float32)
    count = 0
    for highlight in best_first:
        if not highlight.palette:
            scenes[highlight.result, highlight.shot].append(highlight)
            continue
        leaders[count] = read_palette(highlight.palette)
        likeness = resemblance(leaders[count], leaders[:count])
        if likeness.max(initial=0) >= SAME_TAKE:
            scenes[int(likeness.argmax())].append(highlight)
        else:
            scenes[count].append(highlight)
            count += 1
    return list(scenes.values())
