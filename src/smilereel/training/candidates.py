"""Choose among ways to learn one label, by cross-validation on the training side."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtrit
from scipy.stats import rankdata, zscore

from smilereel.arrays import Floats, Ints
from smilereel.expressions import SMILE
from smilereel.training.evaluate import Metrics, follows, rank_among_smiles, rounded
from smilereel.training.targets import PRESENT

CONFIDENCE = 0.975


@dataclass(frozen=True)
class Candidate:
    """One way of learning a part, with its figures on faces that it was not fitted to."""

    part: str
    name: str
    params: dict[str, float]
    metrics: Metrics
    chosen: bool


@dataclass
class Contest:
    """Candidates enter from the simplest up, and must clearly beat the leader to replace it."""

    part: str
    labels: Floats
    groups: Ints
    _entries: dict[str, tuple[dict[str, float], Floats]] = field(default_factory=dict)
    _leader: str = ""

    @property
    def leading_grades(self) -> Floats:
        return self._entries[self._leader][1]

    @property
    def candidates(self) -> list[Candidate]:
        return [
            Candidate(self.part, name, params, self._figures(grades), name == self._leader)
            for name, (params, grades) in self._entries.items()
        ]

    def enter(
        self,
        name: str,
        grades: Floats,
        params: dict[str, float] | None = None,
        margin: float = 0,
        keeps_ranking: bool = False,
        baseline: Floats | None = None,
    ) -> bool:
        """Enter out-of-fold grades, and tell whether they now lead.

        They must be no worse than the leader's, and clearly cut the error of `baseline`, which by
        default is the leader's too, by `margin`.
        """
        self._entries[name] = params or {}, grades
        self._leader = self._leader or name
        baseline = self.leading_grades if baseline is None else baseline
        to_beat = min((1 - margin) * self.error(baseline), self.error(self.leading_grades))
        if (
            self._leader != name
            and self.error(grades) <= to_beat
            and (keeps_ranking or self._ranks_as_well(grades))
            and self._is_clearly_better(grades, baseline)
        ):
            self._leader = name
        return self._leader == name

    def withdraw_all_but(self, name: str) -> None:
        self._leader = name

    def least_error(self) -> float:
        """Give the least error of any candidate whose grades follow the labels."""
        entries = [grades for _, grades in self._entries.values()]
        related = (each for each in entries if follows(self.labels, each, len(self.labels)))
        return min(map(self.error, related), default=np.inf)

    def error(self, grades: Floats) -> float:
        return float(self._losses(grades).mean())

    @property
    def is_related(self) -> bool:
        return follows(self.labels, self.leading_grades, len(self.labels))

    def _ranks_as_well(self, grades: Floats) -> bool:
        """Tell whether smiles are ranked as well as by the starter, give or take chance."""
        _, first = next(iter(self._entries.values()))
        if self.part != SMILE or rank_among_smiles(self.labels, grades) is None:
            return True
        smiling = self.labels >= PRESENT
        labels, ours, theirs = (
            np.nan_to_num(zscore(rankdata(each[smiling]))) for each in (self.labels, grades, first)
        )
        gains = (np.square(theirs - labels) - np.square(ours - labels)) / 2  # in Spearman's rho
        return bool(gains.mean() + gains.std() / np.sqrt(len(gains)) >= 0)

    def _is_clearly_better(self, grades: Floats, other: Floats) -> bool:
        """Make a one-sided t test of the gain, with each group of faces as one observation."""
        _, group = np.unique(self.groups, return_inverse=True)
        if group.max() < 2:  # one or two people's faces are all that there is to go by
            group = np.arange(len(group))
        count = group.max() + 1
        gain = self._losses(other) - self._losses(grades)
        scatter = np.linalg.norm(np.bincount(group, gain - gain.mean()))
        return bool(
            gain.sum() > stdtrit(count - 1, CONFIDENCE) * scatter * np.sqrt(count / (count - 1))
        )

    def _losses(self, grades: Floats) -> Floats:
        errors = np.abs(grades - self.labels)
        return errors if self.part == SMILE else errors**2

    def _figures(self, grades: Floats) -> Metrics:
        errors = np.abs(grades - self.labels)
        figures = {"cv_mae": errors.mean(), "cv_rmse": np.sqrt(np.mean(errors**2))}
        if (ranking := rank_among_smiles(self.labels, grades)) is not None:
            figures["cv_rank_correlation"] = ranking
        return rounded(figures)
