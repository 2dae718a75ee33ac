"""Work out what forgetting a name would remove. Nothing here changes anything.

A name is turned into bars, and then whatever is barred goes. So an erasure that was interrupted, or
made in another clone, is finished by the next one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from smilereel.errors import SmilereelError
from smilereel.forget.inventory import Inventory
from smilereel.forget.label_files import LabelErasure, hashes_of, plan_labels
from smilereel.forget.naming import LabelSource, Recording, Subject, Target, resolve
from smilereel.labels.forgotten import ENTRY, rating_key, row_key
from smilereel.labels.importing import REVIEW_SOURCE
from smilereel.labels.pictures import readable_pictures
from smilereel.labels.pinning import FOOTAGE, shows_the_same
from smilereel.labels.rows import Row
from smilereel.media.identity import Item
from smilereel.results.result import Result
from smilereel.review.faces import CROPS
from smilereel.review.journal import Comment, Entry, Label, Remark, Thumbnail
from smilereel.review.opinions import PREFIX
from smilereel.storage.forgotten import Forgotten, bar
from smilereel.storage.outputs import Exported, Manifest
from smilereel.wording import folded
from smilereel.workspace.dvc import check_pulled
from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Erasure:
    inventory: Inventory
    target: Target | None  # None if only an earlier erasure is being finished
    forgotten: Forgotten  # with the new bars
    labels: LabelErasure
    results: list[Result]
    albums: list[Result]  # those that lose only some photos
    reviews: list[Entry]
    exports: dict[Path, list[str]]  # the files that go from each folder of selects
    originals: list[Item]


def plan(workspace: Workspace, name: str) -> Erasure:
    check_pulled(workspace)
    inventory = Inventory(workspace)
    target = resolve(name, inventory)
    if not (target or inventory.forgotten.bars("asked", name)):
        raise SmilereelError(f"No source, footage or subject here is called {name}.")
    forgotten = inventory.forgotten.adding([bar("asked", name), *_bars(target, inventory)])

    touched = [result for result in inventory.results if result.contents & forgotten.hashes]
    results = [result for result in touched if result.contents <= forgotten.hashes]
    forgotten = forgotten.adding(digest for result in results for digest in result.digests)
    reviews = _reviews(target, inventory, forgotten)
    if not isinstance(target, LabelSource):
        crops = [workspace.reviews / CROPS / e.crop for e in reviews if isinstance(e, Label)]
        forgotten = forgotten.adding(h for crop in crops for h in hashes_of(crop))

    items = {item for result in touched for item in result.items.values()}
    items |= target.items if isinstance(target, Recording) else set()
    originals = sorted(item for item in items if item.sha256 in forgotten)
    whole = target.top if isinstance(target, LabelSource) else None
    named = target.rows if isinstance(target, LabelSource) else frozenset()
    return Erasure(
        inventory=inventory,
        target=target,
        forgotten=forgotten,
        labels=plan_labels(inventory, forgotten, named, whole),
        results=results,
        albums=[result for result in touched if result not in results],
        reviews=reviews,
        exports=_exports(inventory, forgotten, originals),
        originals=originals,
    )


def _bars(target: Target | None, inventory: Inventory) -> Iterator[str]:
    labels, every = inventory.workspace.labels, inventory.labels.all_rows
    match target:
        case LabelSource():  # other raters' labels of the same pictures stay
            for picture in readable_pictures(target.rows):
                yield bar("rating", rating_key(picture.row, picture.sha256, labels))
            staying = {omission.file for omission in inventory.labels.omissions}  # a workbook
            rows = [row for row in target.rows if row.file in staying]
            yield from (bar("row", row_key(row, labels)) for row in rows)
        case Subject():
            name = folded(target.name)
            rows = [row for row in every if folded(row.cells.get("subject", "")) == name]
            yield bar("subject", name)
            yield from inventory.pictures_by_subject.get(name, ())
            yield from _row_bars(rows, labels)
            # Their videos show them throughout, so the results go. Other subjects' labels stay.
            yield from (row.cells.get(FOOTAGE, "") for row in rows)
            names = {folded(row.video) for row in rows if FOOTAGE not in row.cells}
            for result in inventory.results:
                is_suspect = folded(result.source.name) in names and result.report.kind == "video"
                if is_suspect and _taken_from(result.items[0], rows):
                    yield result.report.source_digest
        case Recording():
            rows = [row for row in every if row.cells.get(FOOTAGE) in target.contents]
            yield from target.contents | target.album_digests
            yield from _row_bars([*rows, *_unidentified_rows(target, inventory)], labels)
            if not target.album_digests:
                yield from (bar("frames", content) for content in target.contents)


def _row_bars(rows: list[Row], labels: Path) -> Iterator[str]:
    yield from (bar("row", row_key(row, labels)) for row in rows if ENTRY not in row.cells)
    for picture in readable_pictures(rows):
        yield from hashes_of(picture.content)


def _unidentified_rows(target: Recording, inventory: Inventory) -> list[Row]:
    """Format 1's labels of a video, which say only what it was called."""
    rows = [row for row in inventory.labels.all_rows if row.video and FOOTAGE not in row.cells]
    rows = [row for row in rows if ENTRY not in row.cells]
    if target.album_digests or not rows:
        return []
    if video := next(filter(Item.is_in_place, target.items), None):
        return _taken_from(video, rows)
    name = folded(target.path.name)
    namesakes = {r.contents for r in inventory.results if folded(r.source.name) == name}
    if namesakes - {target.contents}:
        return []  # `remains` names them
    return [row for row in rows if name in map(folded, (row.video, PurePath(row.video).stem))]


def _taken_from(video: Item, rows: Iterable[Row]) -> list[Row]:
    """The rows whose copied picture is this video's frame at their time."""
    if not video.is_in_place():
        return []
    probes = {
        Row(row.file, row.number, {"time": row.cells.get("time", "")}, video.path): row
        for row in rows
        if row.video and isinstance(row.picture, Path) and row.picture.exists()
    }
    found = []
    for frame in readable_pictures(probes):
        row = probes[frame.row]
        assert isinstance(row.picture, Path)
        if row.picture.resolve() == video.path or shows_the_same(frame, row.picture):
            found.append(row)
    return found


def _reviews(target: Target | None, inventory: Inventory, forgotten: Forgotten) -> list[Entry]:
    prefixes = {content[:PREFIX] for content in forgotten.hashes}
    rows = target.rows if isinstance(target, LabelSource) else ()
    named = {row.cells.get(ENTRY) for row in rows}
    all_labels = isinstance(target, LabelSource) and target.top == (
        inventory.workspace.labels / REVIEW_SOURCE
    )

    def goes(entry: Entry) -> bool:
        return (
            entry.content in forgotten
            or (isinstance(entry, Thumbnail) and entry.photo in forgotten)
            or (isinstance(entry, Comment) and bool(entry.about and entry.about.photo in forgotten))
            or (isinstance(entry, Remark) and set() < set(entry.photos) <= prefixes)
            or entry.id in named
            or (all_labels and isinstance(entry, Label))
        )

    return list(filter(goes, inventory.reviews))


def _exports(
    inventory: Inventory, forgotten: Forgotten, originals: list[Item]
) -> dict[Path, list[str]]:
    paths = {str(item.path) for item in originals}

    def shows_it(exported: Exported) -> bool:
        if exported.contents:
            return not forgotten.hashes.isdisjoint(exported.contents)
        return not paths.isdisjoint(exported.sources)

    listed = {folder: Manifest.of(folder).files.items() for folder in inventory.exports}
    going = {
        folder: [
            name for name, exported in files if shows_it(exported) and (folder / name).exists()
        ]
        for folder, files in listed.items()
    }
    return {folder: names for folder, names in going.items() if names}
