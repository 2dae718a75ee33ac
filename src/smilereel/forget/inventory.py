"""Everything in a workspace that can hold a face or say whose it is."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pyarrow.parquet as pq

from smilereel.errors import DamagedError
from smilereel.forget import dvc_history
from smilereel.labels.dataset import FACES
from smilereel.labels.linked import with_copies
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.rows import Contents
from smilereel.media.sources import Source
from smilereel.results.result import Result
from smilereel.review import journal
from smilereel.storage.forgotten import Forgotten
from smilereel.storage.outputs import MANIFEST, REPORT, SELECTS
from smilereel.wording import folded
from smilereel.workspace.footage import find_footage
from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Inventory:
    """Each part is read when it is first asked for. Nothing here changes anything."""

    workspace: Workspace

    @cached_property
    def forgotten(self) -> Forgotten:
        return Forgotten.read(self.workspace.forgotten)

    @cached_property
    def folders(self) -> dict[Path, list[str]]:
        """The names of the files in each visible folder, as `--out` can put results anywhere."""
        found = {}
        for folder, children, names in os.walk(self.workspace.root):
            is_another_workspace = ".dvc" in children and Path(folder) != self.workspace.root
            children[:] = sorted(c for c in children if not (c[0] == "." or is_another_workspace))
            found[Path(folder)] = names
        for linked in filter(Path.is_symlink, [self.workspace.results]):
            found |= {Path(folder): names for folder, _, names in os.walk(linked)}
        return found

    @cached_property
    def results(self) -> list[Result]:
        loaded = []
        for folder, names in self.folders.items():
            with suppress(DamagedError):  # `remains` names it
                loaded += [Result.load(folder)] if REPORT in names else []
        return loaded

    @cached_property
    def exports(self) -> list[Path]:
        return [folder for folder, names in self.folders.items() if {MANIFEST, SELECTS} & {*names}]

    @cached_property
    def sources(self) -> list[Source]:
        return find_footage(self.workspace)[0]

    @cached_property
    def labels(self) -> Contents:
        """The rows in data/labels, each pointing at the picture that training would use."""
        folder = self.workspace.labels
        contents = read_source(folder) if folder.exists() else Contents()
        return replace(contents, rows=with_copies(contents.rows, folder))

    @cached_property
    def reviews(self) -> list[journal.Entry]:
        return journal.all_entries(self.workspace)

    @cached_property
    def pictures_by_subject(self) -> dict[str, set[str]]:
        """The pixel hashes of every face ever ingested, as its row may have been deleted since."""
        tables = [self.workspace.faces / FACES, *dvc_history.versions_of(self.workspace, FACES)]
        pictures = defaultdict(set)
        for path in filter(Path.exists, tables):
            for face in pq.read_table(path, columns=["subject", "picture"]).to_pylist():
                if face["subject"]:
                    pictures[folded(face["subject"])].add(face["picture"])
        return dict(pictures)
