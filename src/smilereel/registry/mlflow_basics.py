"""What can be known of MLflow without the seconds that it takes to import."""

import os

from smilereel.errors import SmilereelError

# Read once, as MLflow writes its current address into the same variable.
TEAM_URI = os.environ.get("MLFLOW_TRACKING_URI")


class TrackingError(SmilereelError):
    """MLflow could not be reached, or refused."""
