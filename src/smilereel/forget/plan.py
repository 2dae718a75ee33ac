"""Work out what forgetting a name would remove. Nothing here changes anything."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from smilereel.errors import MediaError, SmilereelError
from smilereel.faces.still import PHOTO_SIDE
from smilereel.labels.aligning import picture_hash
from smilereel.labels.forgotten import Forgotten, names_in
from smilereel.labels.importing import REVIEW_SOURCE
from smilereel.labels.linked import with_copies
from smilereel.labels.origins import source_of
from smilereel.labels.pictures import readable_pictures
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Contents, Row
from smilereel.media.photo import Photo
from smilereel.results.result import Result, result_folders
from smilereel.review import journal
from smilereel.workspace.footage import find_footage
from smilereel.workspace.layout import Workspace
from smilereel.workspace.version_control import check_pulled


@dataclass
class Erasure:
    name: str
    rows: list[Row] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)  # those that go whole
    kept_rows: dict[Path, Contents] = field(default_factory=dict)  # of each file that loses some
    barred_names: set[str] = field(default_factory=set)
    digests: set[str] = field(default_factory=set)  # of files, and of their pixels
    results: list[Result] = field(default_factory=list)
    reviews: list[journal.Entry] = field(default_factory=list)
    footage: list[Path] = field(default_factory=list)

    def is_called(self, *names: str) -> bool:
        return self.name.casefold() in map(str.casefold, names)


def plan(workspace: Workspace, name: str) -> Erasure:
    check_pulled(workspace)
    erasure = Erasure(name)
    contents = read_source(workspace.labels) if workspace.labels.exists() else Contents()
    contents = replace(contents, rows=with_copies(contents.rows, workspace.labels))
    rows = contents.all_rows
    # A subject's videos show their face throughout, so those videos' results go too.
    videos = {row.video for row in rows if erasure.is_called(row.cells.get("subject", ""))} - {""}
    _find_footage(workspace, erasure, videos)
    _find_labels(workspace, erasure, contents)
    found = erasure.rows or erasure.results or erasure.reviews or erasure.footage
    # A name that is barred already may be from a run that was interrupted, and is finished now.
    if not (found or Forgotten(workspace.forgotten).has_name(name)):
        raise SmilereelError(f"No source, video or subject here is called {name}.")
    return erasure


def _find_footage(workspace: Workspace, erasure: Erasure, videos: set[str]) -> None:
    def goes(path: Path) -> bool:
        return erasure.is_called(path.name, path.stem, str(path)) or path.name in videos

    results = map(Result.load, result_folders(workspace.results))
    erasure.results = [result for result in results if goes(result.source)]
    for result in erasure.results:
        erasure.digests.add(result.report.source_digest)
        if result.report.kind == "album":
            erasure.digests |= set(result.table("merit")["sha256"])
    sources = [source for source in find_footage(workspace)[0] if goes(source.path)]
    erasure.footage = [source.path for source in sources]
    erasure.digests |= {source.digest() for source in sources}
    erasure.reviews = [
        entry
        for entry in journal.all_entries(workspace)
        if entry.content in erasure.digests
        or goes(Path(entry.name))
        or (entry.kind == "label" and erasure.is_called(REVIEW_SOURCE))
    ]


def _find_labels(workspace: Workspace, erasure: Erasure, contents: Contents) -> None:
    rows = contents.all_rows
    labels, crops = workspace.labels, {entry.crop for entry in erasure.reviews} - {""}
    named = []
    for row in rows:
        top = labels / row.file.relative_to(labels).parts[0]
        of_source = erasure.is_called(source_of(row, labels), top.name)
        if of_source and top not in erasure.sources:
            erasure.sources.append(top)
        if about := erasure.is_called(*names_in(row)):
            erasure.barred_names.add(erasure.name)
        reviewed = Path(row.cells.get("image", "")).name in crops
        if of_source or about or reviewed or erasure.is_called(row.cells.get("import_file", "")):
            named.append(row)

    for picture in readable_pictures(named):
        erasure.digests.add(picture.sha256)
        with suppress(MediaError):
            erasure.digests.add(picture_hash(Photo.decode(picture.content, "", PHOTO_SIDE)))
    copies = (p.row for p in readable_pictures(rows) if p.sha256 in erasure.digests)
    going = {*named, *copies}
    erasure.rows = [row for row in rows if row in going]
    staying = contents.where(lambda row: row not in going)

    def staying_in(file: Path) -> Contents:
        return staying.where(lambda row: row.file == file)

    for file in {row.file for row in erasure.rows}:
        if not any(map(file.is_relative_to, erasure.sources)):
            erasure.kept_rows[file] = staying_in(file)
