"""Erase a source, a video or a subject from a workspace."""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow.parquet as pq

from smilereel import files
from smilereel.errors import MediaError, SmilereelError
from smilereel.faces.still import PHOTO_SIDE
from smilereel.labels import dataset, importing
from smilereel.labels.aligning import picture_hash
from smilereel.labels.forgotten import Forgotten, names_in
from smilereel.labels.ingest import source_of
from smilereel.labels.linked import use_copies
from smilereel.labels.pictures import is_frame, load_pictures
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Row
from smilereel.media.photo import Photo
from smilereel.ops import versions
from smilereel.ops.footage import find_footage
from smilereel.ops.version_control import cache_objects, check_pulled, dvc
from smilereel.review import journal, queue
from smilereel.review.faces import CROPS
from smilereel.review.previews import preview_folder
from smilereel.scoring.result import Result, result_folders
from smilereel.scoring.sources import REPORT
from smilereel.scoring.store import OUTPUTS
from smilereel.workspace import Workspace


@dataclass
class Erasure:
    """What forgetting a name would remove. Making one changes nothing."""

    name: str
    rows: list[Row] = field(default_factory=list)
    kept_rows: dict[str, list[Row]] = field(default_factory=dict)  # of each source that loses some
    digests: set[str] = field(default_factory=set)  # of files, and of their pixels
    results: list[Result] = field(default_factory=list)
    reviews: list[journal.Entry] = field(default_factory=list)
    footage: list[Path] = field(default_factory=list)


def plan(workspace: Workspace, name: str) -> Erasure:
    check_pulled(workspace)
    erasure, labels = Erasure(name), workspace.labels
    rows = read_source(labels) if labels.exists() else []

    def is_it(*names: str) -> bool:
        return name.casefold() in map(str.casefold, names)

    def is_file(path: Path) -> bool:
        return is_it(path.name, path.stem, str(path))

    named = [
        row
        for row in rows
        if is_it(source_of(row, labels), row.file.relative_to(labels).parts[0], *names_in(row))
        or is_it(row.cells.get("import_file", ""))
    ]
    # A subject's videos show their face throughout, so those videos' results go too.
    videos = {row.video for row in named if is_it(row.cells.get("subject", ""))} - {""}
    use_copies(rows, labels)
    pictures = {
        id(row): hashlib.sha256(content).hexdigest() for row, content in load_pictures(rows)
    }
    for row, content in load_pictures(named):
        erasure.digests.add(pictures[id(row)])
        with suppress(MediaError):
            erasure.digests.add(picture_hash(Photo.decode(content, "", PHOTO_SIDE)))

    going = {id(row) for row in named} | {
        key for key, d in pictures.items() if d in erasure.digests
    }
    erasure.rows = [row for row in rows if id(row) in going]
    kept: dict[str, list[Row]] = {source_of(row, labels): [] for row in erasure.rows}
    for row in rows:
        if id(row) not in going and (source := source_of(row, labels)) in kept:
            kept[source].append(row)
    erasure.kept_rows = kept

    results = map(Result.load, result_folders(workspace.results))
    erasure.results = [r for r in results if is_file(r.source) or r.source.name in videos]
    contents = {result.report.source_digest for result in erasure.results}
    every_review = is_it(importing.REVIEW_SOURCE)
    erasure.reviews = [
        entry
        for entry in journal.all_entries(workspace)
        if entry.content in contents or is_file(Path(entry.name)) or entry.name in videos
        or (every_review and entry.kind == "label")
    ]  # fmt: skip
    sources = [s for s in find_footage(workspace)[0] if is_file(s.path) or s.path.name in videos]
    erasure.footage = [source.path for source in sources]
    erasure.digests |= contents | {source.digest() for source in sources}
    if not (erasure.rows or erasure.results or erasure.reviews or erasure.footage):
        if Forgotten(workspace.forgotten).has_name(name):
            return erasure  # an earlier run may have been interrupted before it purged the caches
        raise SmilereelError(f"No source, video or subject here is called {name}.")
    return erasure


def erase(workspace: Workspace, erasure: Erasure) -> None:
    """The bar goes up first, so whatever a crash leaves is at least never used again."""
    forgotten = Forgotten(workspace.forgotten)
    forgotten.add({erasure.name} - {importing.REVIEW_SOURCE}, erasure.digests)
    for result in erasure.results:
        assert result.folder
        for name in (*OUTPUTS, REPORT):
            (result.folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # an album's folder may hold other results
            result.folder.rmdir()
    for digest in erasure.digests:
        for folder in (queue.folder_of(workspace, digest), preview_folder(workspace, digest)):
            shutil.rmtree(folder, ignore_errors=True)
    queue.build_queue(workspace)
    for entry in erasure.reviews:
        if entry.crop:
            (workspace.reviews / CROPS / entry.crop).unlink(missing_ok=True)
        entry.path(workspace).unlink()
    for source, kept in erasure.kept_rows.items():
        _rewrite(workspace.labels, source, kept, forgotten)
    for row in erasure.rows:  # pictures that lie outside their source's own folder
        photo = row.picture if isinstance(row.picture, Path) and not is_frame(row) else None
        if photo and workspace.labels in photo.resolve().parents:
            photo.unlink(missing_ok=True)


def purge_dvc_cache(workspace: Workspace, erasure: Erasure) -> int:
    """Delete every cached version of what went. Call it after ingesting again."""
    objects, forgotten = cache_objects(workspace), Forgotten(workspace.forgotten)
    present = (
        p for top in (workspace.labels, workspace.faces, workspace.results) for p in top.rglob("*")
    )
    current = {hashlib.md5(path.read_bytes()).hexdigest() for path in present if path.is_file()}
    results = [
        r.folder.relative_to(workspace.results).as_posix() for r in erasure.results if r.folder
    ]
    purged = 0
    for md5, names in _cached_files(objects).items():
        path = objects / md5[:2] / md5[2:]
        if md5 in current or not path.exists():
            continue
        if dataset.FACES in names:
            tainted = any(
                map(forgotten.has_picture, pq.read_table(path, columns=["picture"])[0].to_pylist())
            )
        else:
            tops = {name.split("/")[0] for name in names}
            tainted = (
                bool(
                    {*tops, *(Path(top).stem for top in tops)}
                    & {*erasure.kept_rows, dataset.REJECTED}
                )
                or any(name.rpartition("/")[0] in results for name in names)
                or forgotten.has_picture(files.sha256(path))
            )
        if tainted:
            path.chmod(0o600)  # DVC keeps them read-only
            path.unlink()
            purged += 1
    return purged


def still_held(workspace: Workspace, erasure: Erasure) -> Iterator[str]:
    """What smilereel cannot or must not erase itself."""
    for version in versions.versions(workspace):
        trained_on = workspace.models / version.version / versions.PICTURES
        if not trained_on.exists():
            yield f"model version {version.version} may have been trained on it (not pulled here)"
        elif any(map(erasure.digests.__contains__, trained_on.read_text().split())):
            yield f"model version {version.version} was trained on it, here and in MLflow"
    for line in dvc(workspace.root, "remote", "list").splitlines():
        yield f"DVC remote {line.split()[0]} keeps whatever was pushed (see `dvc gc --cloud`)"
    if workspace.params.tracking.log_faces:
        yield "MLflow's worst_faces.png pictures may show it"
    yield from (f"the original {path} is left for you to delete" for path in erasure.footage)


def _rewrite(labels: Path, source: str, kept: list[Row], forgotten: Forgotten) -> None:
    """The source's other rows, as one plain table with its own pictures."""
    aside = labels / f".{source}.partial"
    shutil.rmtree(aside, ignore_errors=True)
    if kept:
        importing.write_source(aside, importing.store_pictures(kept, aside, labels, forgotten))
        with suppress(FileNotFoundError):
            shutil.copyfile(labels / source / importing.ORIGIN, aside / importing.ORIGIN)
    for entry in labels.iterdir():
        if entry.is_file() and entry.stem == source:
            entry.unlink()
    shutil.rmtree(labels / source, ignore_errors=True)
    if kept:
        aside.rename(labels / source)


def _cached_files(objects: Path) -> dict[str, set[str]]:
    """Each cached file's names within the folders that DVC has versioned."""
    names = defaultdict(set)
    for listing in objects.glob("*/*.dir"):
        for entry in json.loads(listing.read_bytes()):
            names[entry["md5"]].add(entry["relpath"])
    return names
