"""Carry out an erasure: in the workspace, and then in DVC's cache."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import pyarrow.parquet as pq

from smilereel.forget.plan import Erasure
from smilereel.labels import dataset, importing
from smilereel.labels.forgotten import Forgotten
from smilereel.labels.pictures import is_frame
from smilereel.labels.rows import Contents
from smilereel.media.sources import REPORT
from smilereel.models.bundle import FILE_NAME
from smilereel.registry import versions
from smilereel.reporting.previews import preview_folder
from smilereel.results.store import OUTPUTS
from smilereel.review import queue
from smilereel.review.faces import CROPS
from smilereel.storage import files
from smilereel.workspace.layout import Workspace
from smilereel.workspace.version_control import cache_objects, dvc


def erase(workspace: Workspace, erasure: Erasure) -> None:
    """The bar goes up first, so whatever a crash leaves is at least never used again."""
    forgotten = Forgotten(workspace.forgotten)
    forgotten.add(erasure.barred_names, erasure.digests)
    for folder in (result.folder for result in erasure.results if result.folder):
        for name in (*OUTPUTS, REPORT):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # an album's folder may hold other results
            folder.rmdir()
    for digest in erasure.digests:
        for folder in (queue.folder_of(workspace, digest), preview_folder(workspace, digest)):
            shutil.rmtree(folder, ignore_errors=True)
    queue.build_queue(workspace)
    for entry in erasure.reviews:
        if entry.crop:
            (workspace.reviews / CROPS / entry.crop).unlink(missing_ok=True)
        entry.path(workspace).unlink()

    for table, kept in erasure.kept_rows.items():
        _rewrite(table, kept, workspace.labels, forgotten)
    for row in erasure.rows:
        photo = row.picture if isinstance(row.picture, Path) and not is_frame(row) else None
        if photo and workspace.labels in photo.resolve().parents:
            photo.unlink(missing_ok=True)
    for source in erasure.sources:
        shutil.rmtree(source) if source.is_dir() else source.unlink(missing_ok=True)


def purge_dvc_cache(workspace: Workspace, erasure: Erasure) -> None:
    """Delete every cached version of what went. Call it after ingesting again."""
    objects, forgotten = cache_objects(workspace), Forgotten(workspace.forgotten)
    places = (
        workspace.labels,
        workspace.faces,
        workspace.results,
        workspace.models,
        workspace.trained,
    )
    present = (path for place in places for path in place.rglob("*") if path.is_file())
    judged = {hashlib.md5(path.read_bytes()).hexdigest() for path in present}
    changed = {
        path.relative_to(workspace.labels).as_posix()
        for path in (*erasure.sources, *erasure.kept_rows)
    }
    results = {
        r.folder.relative_to(workspace.results).as_posix() for r in erasure.results if r.folder
    }

    def cached(md5: str) -> Path:
        return objects / md5[:2] / md5[2:]

    def is_tainted(name: PurePosixPath, listing: dict[str, str]) -> bool:
        path = cached(listing[str(name)])
        if str(name) == dataset.FACES:
            return any(
                map(forgotten.has_picture, pq.read_table(path, columns=["picture"])[0].to_pylist())
            )
        if str(name) == FILE_NAME and cached(listing.get(versions.PICTURES, "none")).exists():
            return _was_trained_on(cached(listing[versions.PICTURES]), erasure)
        return (
            not changed.isdisjoint(map(str, (name, *name.parents)))
            or str(name) == dataset.REJECTED
            or str(name.parent) in results
            or forgotten.has_picture(files.sha256(path))
        )

    for folder in objects.glob("*/*.dir"):
        listing = {entry["relpath"]: entry["md5"] for entry in json.loads(folder.read_bytes())}
        for name, md5 in listing.items():
            if (
                md5 not in judged
                and cached(md5).exists()
                and is_tainted(PurePosixPath(name), listing)
            ):
                cached(md5).chmod(0o600)  # DVC keeps them read-only
                cached(md5).unlink()


def still_held(workspace: Workspace, erasure: Erasure) -> Iterator[str]:
    """What smilereel cannot or must not erase itself."""
    models = {
        f"model version {v.version}": workspace.models / v.version
        for v in versions.versions(workspace)
    }
    for name, folder in models.items():
        if not (folder / versions.PICTURES).exists():
            yield f"{name} may have been trained on it (not pulled here)"
        elif _was_trained_on(folder / versions.PICTURES, erasure):
            yield f"{name} was trained on it, here and in MLflow"
    last = workspace.trained / versions.PICTURES
    if last.exists() and _was_trained_on(last, erasure):
        yield "the model in data/trained was trained on it, until the next retrain"
    for line in dvc(workspace.root, "remote", "list").splitlines():
        yield f"DVC remote {line.split()[0]} keeps whatever was pushed (see `dvc gc --cloud`)"
    if workspace.params.tracking.log_faces:
        yield "MLflow's worst_faces.png pictures may show it"
    yield from (f"the original {path} is left for you to delete" for path in erasure.footage)


def _was_trained_on(pictures: Path, erasure: Erasure) -> bool:
    return not erasure.digests.isdisjoint(pictures.read_text().split())


def _rewrite(table: Path, kept: Contents, labels: Path, forgotten: Forgotten) -> None:
    """One of our own tables is written again. Anyone else's becomes a folder like ours."""
    if table.with_name(importing.ORIGIN).exists() or table.parent.name == importing.REVIEW_SOURCE:
        importing.write_source(table.parent, [row.cells for row in kept.all_rows])
        return
    if kept.all_rows:
        folder = table.with_suffix("")
        if folder.exists():
            folder = table.with_name(table.name.replace(".", "-"))
        importing.write_source(folder, importing.store_pictures(kept, folder, labels, forgotten))
        files.write(folder / importing.ORIGIN, "")
    if table.is_file():
        table.unlink()
