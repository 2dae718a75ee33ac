"""A folder of saved results, with what reviewers said of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mode
from typing import Self

from smilereel.errors import SmilereelError
from smilereel.expressions import SMILE
from smilereel.results.result import Result, result_folders
from smilereel.review import journal
from smilereel.review.opinions import Opinions
from smilereel.selects.ranking import Highlight, highlights_of, ranked
from smilereel.workspace.layout import Workspace


@dataclass
class Library:
    """One result that cannot be used is noted in `problems`, and the rest go on."""

    results: list[Result]
    reviews: list[journal.Entry]
    min_faces: int = 1
    problems: set[str] = field(default_factory=set)
    away: set[Highlight] = field(default_factory=set)  # met so far, with their footage not there

    @classmethod
    def open(cls, folder: Path, min_faces: int = 1) -> Self:
        if not folder.is_dir():
            raise SmilereelError(f"{folder}: no such folder")
        workspace = Workspace.around(folder) or Workspace.around(Path.cwd())
        library = cls([], Opinions.of(workspace).entries if workspace else [], min_faces)
        for path in result_folders(folder):
            try:
                highlights_of(result := Result.load(path), min_faces)
                library.results.append(result)
            except SmilereelError as error:
                library.problems.add(str(error))
        # Surprise and smiles are not on one scale.
        expressions = [result.report.expression for result in library.results]
        if len(set(expressions)) > 1:
            kept = SMILE if SMILE in expressions else mode(expressions)
            library.results = [r for r in library.results if r.report.expression == kept]
            library.problems.add(
                f"{folder}: results for expressions other than {kept} were left out"
            )
        return library

    def available(self) -> Iterator[Highlight]:
        """In rank order, those whose footage is still what was scored."""
        for highlight in ranked(self.results, self.reviews, self.min_faces):
            try:
                highlight.result.check_source(highlight.apex)
            except SmilereelError as error:
                self.problems.add(str(error))
                self.away.add(highlight)
            else:
                yield highlight
