"""Find the one source, subject or piece of footage that a name means."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from smilereel.errors import SmilereelError
from smilereel.forget.inventory import Inventory
from smilereel.labels.origins import source_of
from smilereel.labels.pinning import FOOTAGE
from smilereel.labels.rows import Row
from smilereel.media import kinds
from smilereel.media.identity import Footage, Item, mostly_within
from smilereel.media.sources import Source, photos_in, real
from smilereel.review.journal import Remark
from smilereel.wording import folded, plural

SHORTEST_HASH, SHOWN_HASH = 8, 12


@dataclass(frozen=True)
class Subject:
    handle: str  # a name that fits this alone
    name: str

    def __str__(self) -> str:
        return f"the subject {self.name}"


@dataclass(frozen=True)
class LabelSource:
    """A file or folder in data/labels, or one table of it."""

    handle: str
    rows: frozenset[Row]
    top: Path | None  # the file or folder, if it goes whole

    def __str__(self) -> str:
        return f"a source of {plural(len(self.rows), 'label')}"


@dataclass(frozen=True)
class Recording:
    """A video, a photo, or the photos of an album."""

    handle: str
    path: Path
    items: frozenset[Item]  # none, for a video that only format 1's labels name
    album_digests: frozenset[str] = frozenset()

    @property
    def contents(self) -> frozenset[str]:
        return frozenset(item.sha256 for item in self.items) - {""}

    def __str__(self) -> str:
        photos = f", {plural(len(self.contents), 'photo')}" if self.album_digests else ""
        return f"{self.path}{photos}"


Target = Subject | LabelSource | Recording


def resolve(name: str, inventory: Inventory) -> Target | None:
    """Give what a name fits. One that fits several things is refused, with a handle for each."""
    if not name.strip(" ./\\"):
        raise SmilereelError("Name the source, video, photo, album or subject to forget.")
    kind, _, rest = name.partition(":")
    if kind == "subject":
        candidates: list[Target] = [*_subjects(rest, inventory)]
    elif kind == "source":
        candidates = [*_sources(rest, inventory)]
    elif not (candidates := list(_at_path(name, inventory))):
        candidates = [*_subjects(name, inventory), *_sources(name, inventory)]
        candidates += _recordings(name, inventory)
    if len(candidates) > 1:
        choices = "".join(f"\n  {each.handle}  ({each})" for each in candidates)
        raise SmilereelError(f"{name} fits several things. Give one of these names:{choices}")
    return candidates[0] if candidates else None


def _fits(name: str, path: PurePath) -> bool:
    """Whether a name is the end of a path, with its suffix or without."""
    wanted = PurePath(folded(name).replace("\\", "/")).parts
    whole = PurePath(folded(str(path)))
    return any(form.parts[-len(wanted) :] == wanted for form in (whole, whole.parent / whole.stem))


def _subjects(name: str, inventory: Inventory) -> Iterator[Subject]:
    named = {folded(row.cells.get("subject", "")) for row in inventory.labels.all_rows}
    if name and folded(name) in named | inventory.pictures_by_subject.keys():
        yield Subject(f"subject:{name}", name)


def _sources(name: str, inventory: Inventory) -> Iterator[LabelSource]:
    """Whole sources of that name, or else single tables within sources."""
    labels = inventory.workspace.labels
    wholes: dict[Path, list[Row]] = {}
    tables: dict[PurePath, list[Row]] = {}
    for row in inventory.labels.all_rows:
        within = row.file.relative_to(labels)
        wholes.setdefault(labels / within.parts[0], []).append(row)
        if imported := row.cells.get("import_file"):
            within = Path(source_of(row, labels), *PurePath(imported).parts[-1:])
        if int(row.cells.get("import_row") or row.number):
            tables.setdefault(within, []).append(row)

    fitting = [top for top in wholes if name and _fits(name, PurePath(top.name))]
    for top in fitting:
        yield LabelSource(str(top), frozenset(wholes[top]), top)
    for table, rows in tables.items():
        top = labels / table.parts[0]
        if name and top not in fitting and _fits(name, table):
            is_whole = len(rows) == len(wholes[top])
            yield LabelSource(f"source:{table}", frozenset(rows), top if is_whole else None)


def _at_path(name: str, inventory: Inventory) -> Iterator[Target]:
    """A path that exists means what is there now: a source, a result or footage."""
    if PurePath(name).name == name or not Path(name).exists():
        return
    path, labels = real(Path(name)), inventory.workspace.labels
    rows = frozenset(row for row in inventory.labels.all_rows if row.file.is_relative_to(path))
    result = next((r for r in inventory.results if r.folder and real(r.folder) == path), None)
    if rows and path.is_relative_to(labels) and path != labels:
        yield LabelSource(name, rows, path)
    elif result:
        albums = result.digests if result.report.kind == "album" else ()
        yield Recording(name, result.source, frozenset(result.items.values()), frozenset(albums))
    elif source := _source_at(path):
        yield _merged([_on_disk(source), *_scored_at(path, inventory)])[0]


def _recordings(name: str, inventory: Inventory) -> list[Recording]:
    on_disk = [*inventory.sources, *filter(None, [_source_at(Path(name))])]
    found = [*_scored(name, inventory)]
    for source in on_disk:
        if _fits(name, real(source.path)) or _fits(name, source.name):
            found.append(_on_disk(source))
        elif source.path.is_dir():
            photos = (photo for photo in source.photos if _fits(name, real(photo)))
            found += map(_on_disk, map(Source.of_file, photos))
    found = _merged([*found, *_labelled(name, inventory)])
    remembered = [each for each in found if not each.contents <= inventory.forgotten.hashes]
    if found:
        return remembered or found[:1]
    only_named = any(
        row.video and _fits(name, PurePath(row.video)) for row in inventory.labels.rows
    )
    return [Recording(name, Path(name), frozenset())] if only_named else []


def _scored(name: str, inventory: Inventory) -> Iterator[Recording]:
    for result in inventory.results:
        assert result.folder
        place = result.folder.relative_to(inventory.workspace.root)
        if not result.contents:
            continue
        is_album = result.report.kind == "album"
        if _fits(name, result.source) or _fits(name, place):
            items = frozenset(result.items.values())
            albums = frozenset(result.digests if is_album else ())
            yield Recording(str(result.folder), result.source, items, albums)
            continue
        for item in result.items.values():
            if _is_hash_of(name, item.sha256) or (is_album and _fits(name, item.path)):
                yield Recording(item.sha256[:SHOWN_HASH], item.path, frozenset({item}))


def _scored_at(path: Path, inventory: Inventory) -> list[Recording]:
    return [each for each in _scored(str(path), inventory) if each.path == path]


def _labelled(name: str, inventory: Inventory) -> Iterator[Recording]:
    """Footage that labels or reviews remember, though it may have no result and no file here."""
    albums = {d for r in inventory.results if r.report.kind == "album" for d in r.digests}
    known = {(row.cells.get("video", ""), row.cells.get(FOOTAGE)) for row in inventory.labels.rows}
    known |= {
        (entry.name, entry.content)
        for entry in inventory.reviews
        if not (isinstance(entry, Remark) and entry.photos) and entry.content not in albums
    }
    for written, content in sorted(known, key=str):
        path = Path(written.replace("\\", "/"))
        if content and (_is_hash_of(name, content) or (written and _fits(name, path))):
            yield Recording(content[:SHOWN_HASH], path, frozenset({Item(path, "", content)}))


def _is_hash_of(name: str, content: str) -> bool:
    return len(name) >= SHORTEST_HASH and content.startswith(name.lower())


def _source_at(path: Path) -> Source | None:
    if path.is_dir():
        return Source(path, Path(path.name), photos) if (photos := photos_in(path)) else None
    is_footage = path.is_file() and (kinds.is_video(path) or kinds.is_photo(path))
    return Source.of_file(path) if is_footage else None


def _on_disk(source: Source) -> Recording:
    footage = Footage.identify(source)
    items = frozenset(item._replace(path=real(item.path)) for item in footage.items)
    albums = frozenset([footage.digest] if source.path.is_dir() else ())
    return Recording(str(footage.path), footage.path, items, albums)


def _merged(recordings: list[Recording]) -> list[Recording]:
    """One for each content. An album that has gained or lost photos is still one."""
    merged: list[Recording] = []
    for new in recordings:
        for index, old in enumerate(merged):
            smaller, larger = sorted((old.contents, new.contents), key=len)
            if smaller == larger or (old.path == new.path and mostly_within(smaller, larger)):
                digests = old.album_digests | new.album_digests
                merged[index] = replace(old, items=old.items | new.items, album_digests=digests)
                break
        else:
            merged.append(new)
    return merged
