"""Point out the labels that are probably mistakes.

Only training faces are looked at. To mend just those validation labels that a model disagrees with
would tilt the gate towards that model.
"""

import numpy as np
import pandas as pd

from smilereel.arrays import Floats
from smilereel.expressions import SMILE
from smilereel.labels.dataset import Dataset

LEAST_STAGES, LEAST_STDS = 1.5, 3
COLUMNS = ["face", "place", "label", "grade", "std"]


def doubted_labels(faces: Dataset, grades: Floats, stds: Floats) -> pd.DataFrame:
    """List the labels far from a sure grade, worst first. The grades must be out of fold."""
    place = faces.table.get("place", faces.table["source"])
    columns = (
        faces.table["face"],
        place,
        faces.labels(SMILE)[:, 0],
        grades.round(2),
        stds.round(2),
    )
    table = pd.DataFrame(dict(zip(COLUMNS, map(np.asarray, columns), strict=True)))
    error = (table["label"] - table["grade"]).abs()
    surprise = (error / table["std"])[
        (error >= LEAST_STAGES) & (error >= LEAST_STDS * table["std"])
    ]
    return table.loc[surprise.sort_values(ascending=False).index].reset_index(drop=True)
