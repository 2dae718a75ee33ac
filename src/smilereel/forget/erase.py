"""Carry out an erasure in the workspace."""

import csv
import shutil
from contextlib import suppress
from itertools import chain
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.forget.label_files import LabelErasure
from smilereel.forget.plan import Erasure
from smilereel.labels.importing import write_source
from smilereel.media.identity import album_digest
from smilereel.media.sources import real
from smilereel.reporting.previews import preview_folder, previews_folder
from smilereel.results import albums, store
from smilereel.results.overview import OVERVIEW, write_overview
from smilereel.results.pictures import write_pictures, write_timeline
from smilereel.results.result import Result
from smilereel.review.faces import CROPS
from smilereel.review.journal import Label
from smilereel.review.queue import build_queue
from smilereel.storage import files
from smilereel.storage.forgotten import Forgotten
from smilereel.storage.outputs import MANIFEST, SELECTS, STILLS, Manifest
from smilereel.workspace import backlog
from smilereel.workspace.layout import Workspace


def erase(erasure: Erasure) -> None:
    """The bars go up first, so whatever a crash leaves is at least never used again."""
    workspace = erasure.inventory.workspace
    erasure.forgotten.write(workspace.forgotten)
    for folder, names in erasure.exports.items():
        _erase_selects(folder, names)
    _erase_labels(erasure.labels, workspace.labels)
    _erase_reviews(erasure, workspace)
    for album in erasure.albums:
        _take_photos_out(album, erasure.forgotten)
    for result in erasure.results:
        store.remove(result)
    for folder, names in erasure.inventory.folders.items():
        if OVERVIEW in names:
            write_overview(folder)
    _erase_previews(erasure, workspace)
    _erase_tickets(erasure, workspace)
    build_queue(workspace)
    for folder in erasure.inventory.folders:  # a killed run may have left half a picture
        files.sweep_staging(folder)
        files.sweep(folder, deep=False)


def _erase_selects(folder: Path, names: list[str]) -> None:
    manifest = Manifest.of(folder)
    ours = manifest.unchanged(folder)
    manifest.save(folder / MANIFEST)  # format 1's table is about to stop serving as one
    listed = dict(manifest.files)
    for name in set(names) & ours.keys() - {SELECTS}:
        (folder / name).unlink()
        del listed[name]
    if SELECTS in names and SELECTS in ours:
        ranks = {int(Path(name).name.split("--")[0]) for name in names if name.startswith(STILLS)}
        _drop_rows(folder / SELECTS, ranks)
        shown = [each for name, each in listed.items() if name.startswith(STILLS)]
        listed[SELECTS] = ours[SELECTS].model_copy(
            update={
                "sha256": files.sha256(folder / SELECTS),
                "contents": tuple(content for each in shown for content in each.contents),
                "sources": tuple(source for each in shown for source in each.sources),
            }
        )
    Manifest(files=listed).save(folder / MANIFEST)


def _drop_rows(table: Path, ranks: set[int]) -> None:
    with table.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with files.replacing(table) as aside, aside.open("w", encoding="utf-8", newline="") as file:
        kept = [row for row in rows if int(row[0]) not in ranks]
        csv.writer(file, lineterminator="\n").writerows([header, *kept])


def _erase_labels(labels: LabelErasure, top: Path) -> None:
    for table, kept in labels.rewritten.items():
        write_source(table.parent, [row.cells for row in kept])
    for path in labels.files:
        path.unlink(missing_ok=True)
    emptied = {folder for path in labels.files for folder in path.parents if top in folder.parents}
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):  # it holds something else
            folder.rmdir()


def _erase_reviews(erasure: Erasure, workspace: Workspace) -> None:
    going = {entry.id for entry in erasure.reviews}
    staying = [entry for entry in erasure.inventory.reviews if entry.id not in going]
    in_use = {entry.crop for entry in staying if isinstance(entry, Label)}
    for entry in erasure.reviews:
        if isinstance(entry, Label) and entry.crop not in in_use:
            (workspace.reviews / CROPS / entry.crop).unlink(missing_ok=True)
        entry.path(workspace).unlink()


def _take_photos_out(album: Result, forgotten: Forgotten) -> None:
    """Write an album's result again without some photos, even if the album is unplugged."""
    assert album.folder
    kept = [item for item in album.items.values() if item.sha256 not in forgotten]
    view = albums.view(album, album.source, kept)
    identity = {
        "source_digest": album_digest((item.path.name, item.sha256) for item in kept),
        "earlier_digests": album.digests,
    }
    result = Result(view.report.model_copy(update=identity), album.folder, view.tables)
    with files.staging(album.folder) as aside:
        store.write_tables(result, aside)
        try:
            for moment in filter(None, (result.apex, *result.summary)):
                result.check_source(moment)
            write_pictures(result, aside)
        except MediaError:  # the others are drawn when it is next scored
            write_timeline(result, aside)
            if result.apex and album.apex and result.apex.photo == album.apex.photo:
                with suppress(FileNotFoundError):
                    shutil.copy2(album.folder / "apex.jpg", aside)
        store.install(result, aside)


def _erase_tickets(erasure: Erasure, workspace: Workspace) -> None:
    """Take the footage out of the dashboard's backlog, which may know it only by its path."""
    paths = {real(item.path) for item in erasure.originals}
    for ticket in chain.from_iterable(backlog.tickets(workspace).values()):
        if ticket.content in erasure.forgotten or real(workspace.root / ticket.place) in paths:
            ticket.close(workspace)
    files.sweep_staging(workspace.videos)  # an upload that was cut short


def _erase_previews(erasure: Erasure, workspace: Workspace) -> None:
    """Keep only the previews of footage that still has a result."""
    contents = {content for result in erasure.inventory.results for content in result.contents}
    kept = {preview_folder(workspace, content) for content in contents - erasure.forgotten.hashes}
    for folder in set(previews_folder(workspace).glob("*")) - kept:
        shutil.rmtree(folder, ignore_errors=True)
