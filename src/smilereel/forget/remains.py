"""What an erasure cannot or must not remove, for the user to see to."""

from collections.abc import Iterator

from smilereel.forget.naming import LabelSource, Recording, Subject
from smilereel.forget.plan import Erasure
from smilereel.forget.purge import was_trained_on
from smilereel.labels.forgotten import ENTRY
from smilereel.labels.pinning import FOOTAGE
from smilereel.registry import versions
from smilereel.storage.outputs import REPORT, SELECTS
from smilereel.wording import folded, plural
from smilereel.workspace.dvc import remote_names
from smilereel.workspace.git import git

SHOWN = 5


def remains(erasure: Erasure) -> Iterator[str]:
    """Give a sentence for each place that still holds what was erased."""
    yield from _users_files(erasure)
    yield from _in_doubt(erasure)
    yield from _models(erasure)
    yield from _history(erasure)


def _users_files(erasure: Erasure) -> Iterator[str]:
    root = erasure.inventory.workspace.root
    for table, rows in erasure.labels.untouched.items():
        numbers = ", ".join(str(row.number) for row in rows[:SHOWN]) + "..." * (len(rows) > SHOWN)
        yield (
            f"{table.relative_to(root)} is yours, so it was not edited; delete its "
            f"{plural(len(rows), 'barred row')} ({numbers})"
        )
    target = erasure.target
    if isinstance(target, LabelSource) and target.top and target.top.is_dir():
        yield f"{target.top.relative_to(root)} keeps other raters' pictures, or files of yours"
    for folder, names in erasure.exports.items():
        edited = (folder / name for name in names if name != SELECTS and (folder / name).exists())
        yield from (f"{path} was edited since it was exported, so it is yours" for path in edited)
    originals = [item.path for item in erasure.originals if item.is_in_place()]
    for path in list(dict.fromkeys(originals))[:SHOWN]:
        yield f"the original {path} is left for you to delete"
    if len(originals) > SHOWN:
        yield f"so are {len(originals) - SHOWN:,} more originals"


def _in_doubt(erasure: Erasure) -> Iterator[str]:
    """Format 1's labels name a video without its hash, and only its frames can settle which."""
    inventory, target = erasure.inventory, erasure.target
    unidentified = [
        row for row in inventory.labels.rows if row.video and not {FOOTAGE, ENTRY} & {*row.cells}
    ]
    going = set(erasure.labels.rows)
    if isinstance(target, Recording) and not any(item.is_in_place() for item in target.items):
        name = folded(target.path.name)
        if rows := [row for row in unidentified if row not in going and folded(row.video) == name]:
            yield (
                f"{plural(len(rows), 'label')} of a video called {target.path.name} may be of it; "
                "plug it in and forget it again"
            )
    if isinstance(target, Subject):
        names = {folded(row.video) for row in unidentified if row in going}
        for result in set(inventory.results) - set(erasure.results):
            if folded(result.source.name) in names and not result.is_in_place():
                yield f"{result.folder} may be of a video of theirs; if so, forget it by that path"
    readable = {result.folder for result in inventory.results if result.contents}
    for folder, names_in_it in inventory.folders.items():
        if REPORT in names_in_it and folder not in readable:
            yield f"{folder} is damaged, so it could not be checked"


def _models(erasure: Erasure) -> Iterator[str]:
    workspace = erasure.inventory.workspace
    for version in versions.versions(workspace):
        pictures = workspace.models / version.version / versions.PICTURES
        if not pictures.exists():
            yield f"model version {version.version} may have been trained on it (not pulled here)"
        elif was_trained_on(pictures, erasure):
            yield f"model version {version.version} was trained on it, here and in MLflow"
    last = workspace.trained / versions.PICTURES
    if last.exists() and was_trained_on(last, erasure):
        yield "the model in data/trained was trained on it, until the next retrain"
    if workspace.params.tracking.log_faces:
        yield "MLflow's worst_faces.png pictures may show it"


def _history(erasure: Erasure) -> Iterator[str]:
    workspace = erasure.inventory.workspace
    log = git(workspace.root, "log", "--all", "--format=", "--name-only", "-z", check=False)
    committed = {workspace.root / name.strip() for name in log.split("\0")}
    if reviews := sum(entry.path(workspace) in committed for entry in erasure.reviews):
        yield f"git's history keeps {plural(reviews, 'review')} of it, here and in every clone"
    pictures = [folder / name for folder, names in erasure.exports.items() for name in names]
    pictures += [r.folder / "apex.jpg" for r in (*erasure.results, *erasure.albums) if r.folder]
    if committed.intersection(pictures):
        yield "git's history keeps pictures of it that were committed, here and in every clone"
    has_dvc = (workspace.root / ".dvc").is_dir()
    for remote in remote_names(workspace) if has_dvc else ():
        yield f"DVC remote {remote} keeps whatever was pushed (see `dvc gc --cloud`)"
