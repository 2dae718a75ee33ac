"""The MLflow model: photos in, a row of scores out. MLflow stores this file, not a pickle."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from smilereel.config.score import ScoreSettings
from smilereel.errors import MediaError
from smilereel.scoring.choice import choose_model
from smilereel.scoring.scorer import Scorer


class SmileModel(PythonModel):
    def load_context(self, context: Any) -> None:
        self.scorer = Scorer(choose_model(Path(context.artifacts["bundle"])), ScoreSettings())

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        """For each photo, its group score and its largest scored face."""
        try:
            tables = self.scorer.score_images([bytes(image) for image in model_input["image"]])
        except MediaError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        frames, faces = (
            pd.DataFrame(tables.frames),
            pd.DataFrame(tables.faces).dropna(subset="smile"),
        )
        largest = faces.drop_duplicates("frame").set_index("frame")[["smile", "smile_std", "stage"]]
        scores = frames.join(largest, on="frame")[["n_faces", "group", "group_std", *largest]]
        return scores.astype({"smile": float, "smile_std": float, "stage": object}).replace(
            {np.nan: None}
        )


set_model(SmileModel())
