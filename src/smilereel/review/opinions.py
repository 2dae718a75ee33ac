"""What reviewers have said of a whole video or album, wherever it has moved since."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from smilereel.media.identity import mostly_within
from smilereel.results.result import Moment, Result
from smilereel.review.journal import (
    Decision,
    Entry,
    HighlightVerdict,
    Pick,
    Remark,
    Removal,
    SummaryVerdict,
    Thumbnail,
    entries,
)
from smilereel.workspace.layout import Workspace

PREFIX = 16  # hex digits of each photo's hash that an entry about an album keeps


def remark[R: Remark](result: Result, kind: type[R], who: str, **fields: object) -> R:
    """An entry about a whole result. One about an album names the photos that it then held."""
    about = {
        "content": result.report.source_digest,
        "name": result.source.name,
        "photos": sorted(_prefixes(result)),
    }
    return kind.model_validate(about | {"who": who} | fields)


def pick_of(result: Result, moment: Moment) -> Pick:
    return Pick(time=moment.time, photo=result.item_at(moment).sha256 if moment.photo else "")


def moment_of(result: Result, pick: Pick) -> Moment | None:
    """Find the frame or photo that was picked, unless the photo has left the album."""
    if not pick.photo:
        return result.moment_at(pick.time)
    frames = (frame for frame, item in result.items.items() if item.sha256 == pick.photo)
    return next(map(result.moment_at, frames), None)


def thumbnail_choice(result: Result, moment: Moment, who: str) -> Thumbnail:
    name = result.item_at(moment).path.name
    return remark(result, Thumbnail, who, name=name, **dict(pick_of(result, moment)))


class Opinions:
    """Entries, oldest first, found by the content that they are about."""

    def __init__(self, said: Iterable[Entry]) -> None:
        self.entries = list(said)
        self._by_content: dict[str, list[int]] = defaultdict(list)
        self._found: dict[Result, set[int]] = {}
        self._of_albums: dict[int, frozenset[str]] = {}
        for order, entry in enumerate(self.entries):
            self._by_content[entry.content].append(order)
            if isinstance(entry, Remark) and entry.photos:
                self._of_albums[order] = frozenset(entry.photos)

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls(entries(workspace, Remark, HighlightVerdict))

    def on_content[E: Entry](self, content: str, kind: type[E]) -> list[E]:
        """The entries about one video or photo."""
        return self._of_kind(self._by_content.get(content, ()), kind)

    def on[E: Entry](self, result: Result, kind: type[E]) -> list[E]:
        """The entries about a video, or about an album with more or fewer photos."""
        return self._of_kind(self._about(result), kind)

    def verdict(self, result: Result, moment: Moment | None = None) -> Decision:
        """The last verdict on a result. One on an album stays with its photos if they move."""
        orders = set(self._about(result))
        if moment and moment.photo:
            prefix = result.item_at(moment).sha256[:PREFIX]
            orders |= {order for order, photos in self._of_albums.items() if prefix in photos}
        verdicts = self._of_kind(orders, SummaryVerdict)
        return verdicts[-1].decision if verdicts else ""

    def is_removed(self, result: Result) -> bool:
        """Whether someone has put it in the dashboard's bin."""
        return bool(self.on(result, Removal))

    def cover(self, result: Result) -> Moment | None:
        """The frame or photo last chosen as the thumbnail, if the result still has it."""
        choices = self.on(result, Thumbnail)
        if not choices:
            return None
        choice = choices[-1]
        if result.report.kind == "video":
            return result.moment_at(choice.time)
        for frame, item in result.items.items():
            if item.sha256 == choice.photo or (not choice.photo and item.path.name == choice.name):
                return result.moment_at(frame)
        return None

    def _about(self, result: Result) -> set[int]:
        if result not in self._found:
            self._found[result] = self._search(result)
        return self._found[result]

    def _search(self, result: Result) -> set[int]:
        orders = {order for digest in result.digests for order in self._by_content.get(digest, ())}
        if result.report.kind == "album" and self._of_albums:
            now = _prefixes(result)
            for order, then in self._of_albums.items():
                if mostly_within(now, then) and mostly_within(then, now):
                    orders.add(order)
        return orders

    def _of_kind[E: Entry](self, orders: Iterable[int], kind: type[E]) -> list[E]:
        found = (self.entries[order] for order in sorted(orders))
        return [entry for entry in found if isinstance(entry, kind)]


@lru_cache(maxsize=64)
def _prefixes(result: Result) -> frozenset[str]:
    if result.report.kind == "video":
        return frozenset()
    return frozenset(content[:PREFIX] for content in result.contents)
