"""Drift: new footage that the model grades less often, or less surely, than earlier footage."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from smilereel.errors import SmilereelError
from smilereel.results.result import Report, Result, result_folders
from smilereel.workspace.layout import Workspace

FEWEST_FACES = 30  # a share of fewer says little
USUAL = 0.9  # footage is unusual only if it fares worse than this share of the earlier results


@dataclass(frozen=True)
class FaceCounts:
    """The faces in some results."""

    found: int
    scored: int
    unsure: int

    @classmethod
    def of(cls, reports: Sequence[Report]) -> Self:
        return cls(
            found=sum(report.faces for report in reports),
            scored=sum(report.faces_scored for report in reports),
            unsure=sum(report.faces_unsure for report in reports),
        )

    def unscored_share(self) -> float:
        return 1 - self.scored / self.found

    def unsure_share(self) -> float:
        return self.unsure / self.scored if self.scored else 0.0


SIGNS: dict[str, Callable[[FaceCounts], float]] = {
    "could not grade": FaceCounts.unscored_share,
    "was unsure of": FaceCounts.unsure_share,
}


@dataclass(frozen=True)
class Drift:
    """Newly scored footage, beside its reference: the workspace's earlier results."""

    videos: int
    new: FaceCounts
    reference: FaceCounts
    alarms: list[str]

    def figures(self) -> dict[str, float]:
        """Give the numbers that MLflow and the run's record keep."""
        figures = {"videos": self.videos, "faces": self.new.found, "alarm": float(any(self.alarms))}
        for prefix, counts in (("", self.new), ("reference_", self.reference)):
            if counts.found:
                figures[f"{prefix}coverage"] = 1 - counts.unscored_share()
                figures[f"{prefix}unsure_share"] = counts.unsure_share()
        return figures


def measure_drift(workspace: Workspace, reports: Sequence[Report]) -> Drift:
    """Compare new results with the same model's earlier ones, or with all if it has too few."""
    fresh = {report.source_digest for report in reports}
    earlier = [each for each in _saved_reports(workspace) if each.source_digest not in fresh]
    same_model = [report for report in earlier if report.model_digest == reports[0].model_digest]
    if FaceCounts.of(same_model).found >= FEWEST_FACES:
        earlier = same_model
    alarms = find_alarms(reports, earlier, workspace.params.rescore.drift_margin)
    return Drift(len(reports), FaceCounts.of(reports), FaceCounts.of(earlier), alarms)


def find_alarms(reports: Sequence[Report], earlier: Sequence[Report], margin: float) -> list[str]:
    """Name each share that is worse than its reference by `margin`, and is unusual for it."""
    new = FaceCounts.of(reports)
    reference = FaceCounts.of(earlier)
    if min(new.found, reference.found) < FEWEST_FACES:
        return []
    each = [FaceCounts.of([report]) for report in earlier if report.faces]
    alarms = []
    for words, share in SIGNS.items():
        # Weighted by faces, so that one lone photo that was not graded does not set the limit.
        usual = np.quantile(
            [share(counts) for counts in each],
            USUAL,
            weights=[counts.found for counts in each],
            method="inverted_cdf",
        )
        if share(new) > max(share(reference) + margin, usual):
            alarms.append(
                f"Drift: the model {words} {share(new):.0%} of the new footage's faces, against "
                f"{share(reference):.0%} in earlier footage. Labelling the queue helps."
            )
    return alarms


def _saved_reports(workspace: Workspace) -> Iterator[Report]:
    for folder in result_folders(workspace.results):
        with suppress(SmilereelError):  # a damaged result is no reference
            yield Result.load(folder).report
