"""The MLflow model: photos in, a row of scores out. MLflow stores this file, not a pickle."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.scoring.choice import choose_model
from smilereel.scoring.scorer import Scorer

FACE_COLUMNS = ["x", "y", "width", "height", "smile", "smile_std", "stage"]


class SmileModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self.scorer = Scorer(choose_model(Path(context.artifacts["bundle"])), ScoreSettings())
        self.version = context.model_config["version"]

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """Give each photo's group score, its largest scored face's smile, and all of its faces."""
        try:
            tables = self.scorer.score_images([bytes(image) for image in model_input["image"]])
        except MediaError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        photos = pd.DataFrame(tables.frames).set_index("frame")[["n_faces", "group", "group_std"]]
        faces = pd.DataFrame(tables.faces).set_index("frame")[FACE_COLUMNS]
        faces["stage"] = faces["stage"].where(faces["smile"].notna())
        scored = faces.dropna(subset="smile")
        largest = scored.loc[~scored.index.duplicated(), ["smile", "smile_std", "stage"]]
        by_photo = {
            photo: _with_nulls(rows).to_dict("records") for photo, rows in faces.groupby("frame")
        }
        return _with_nulls(photos.join(largest)).assign(
            faces=[by_photo.get(photo, []) for photo in photos.index], model_version=self.version
        )


def _with_nulls(table: pd.DataFrame) -> pd.DataFrame:
    """Replace NaN, which JSON does not have."""
    return table.astype(object).where(table.notna(), None)


set_model(SmileModel())
