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
    min_score: float | None = None
    approved: bool = False  # whether only approved moments are wanted
    problems: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    away: set[Highlight] = field(default_factory=set)  # met so far, with their footage not there

    @classmethod
    def open(
        cls,
        folder: Path,
        min_faces: int = 1,
        min_score: float | None = None,
        approved: bool = False,
    ) -> Self:
        if not folder.is_dir():
            raise SmilereelError(f"{folder}: no such folder")
        workspace = Workspace.around(folder) or Workspace.around(Path.cwd())
        if approved and not workspace:
            raise SmilereelError(
                f"{folder}: not in a workspace, whose dashboard is where moments are approved"
            )
        reviews = Opinions.of(workspace).entries if workspace else []
        library = cls([], reviews, min_faces, min_score, approved)
        for path in result_folders(folder):
            try:
                highlights_of(result := Result.load(path), min_faces, min_score)
                library.results.append(result)
            except SmilereelError as error:
                library.problems.add(str(error))
        # Surprise and smiles are not on one scale.
        expressions = [result.report.expression for result in library.results]
        if len(set(expressions)) > 1:
            kept = SMILE if SMILE in expressions else mode(expressions)
            library.results = [r for r in library.results if r.report.expression == kept]
            library.notes.append(f"Results for expressions other than {kept} were left out.")
        return library

    def available(self) -> Iterator[Highlight]:
        """In rank order, those whose footage is still what was scored."""
        for highlight in ranked(self.results, self.reviews, self.min_faces, False, self.min_score):
            if self.approved and highlight.verdict != journal.APPROVED:
                return
            try:
                highlight.result.check_source(highlight.apex)
            except SmilereelError as error:
                self.problems.add(str(error))
                self.away.add(highlight)
            else:
                yield highlight
