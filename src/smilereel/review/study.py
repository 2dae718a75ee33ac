"""Paper 1's user study: do people prefer summaries by MAEMw to those by MAEM?"""

from dataclasses import dataclass

import numpy as np

from smilereel.review.journal import Rating, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

METHODS = {"maem": "MAEM", "maem_w": "MAEMw"}
FEWEST_RATINGS = 5  # of each method


@dataclass(frozen=True)
class Findings:
    ratings: dict[str, list[float]]
    anova: tuple[float, float] | None  # F and p


def blind_order(who: str, content: str) -> list[str]:
    """As good as random, and the same each time the page is drawn."""
    return sorted(METHODS, key=lambda method: files.short_hash(f"{method} {who} {content}"))


def findings(workspace: Workspace) -> Findings:
    """A person's last rating of a summary counts."""
    last = {(e.who, e.content, e.method): e.grade for e in entries(workspace, Rating)}
    ratings = {
        method: [grade for key, grade in last.items() if key[2] == method] for method in METHODS
    }
    if min(map(len, ratings.values())) < FEWEST_RATINGS or not any(map(np.ptp, ratings.values())):
        return Findings(ratings, None)
    from scipy.stats import f_oneway

    return Findings(ratings, tuple(map(float, f_oneway(*ratings.values()))))  # type: ignore[arg-type]
