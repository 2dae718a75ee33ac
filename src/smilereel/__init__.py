"""Find the happiest moments in video.

>>> result = smilereel.score("party.mp4")  # doctest: +SKIP
>>> result.apex.time  # doctest: +SKIP
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from smilereel.errors import SmilereelError

if TYPE_CHECKING:
    from smilereel.results.result import Moment, Result
    from smilereel.scoring.api import load, score

__all__ = ["Moment", "Result", "SmilereelError", "load", "score"]
__version__ = "0.2.0"
_LAZY = {
    "Moment": "smilereel.results.result",
    "Result": "smilereel.results.result",
    "load": "smilereel.scoring.api",
    "score": "smilereel.scoring.api",
}

# Each library reads its switch when it is imported, so these come before any of them.
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "true",
    "DVC_NO_ANALYTICS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
os.environ.update(_NO_TELEMETRY | {k: os.environ[k] for k in _NO_TELEMETRY if k in os.environ})


def __getattr__(name: str) -> Any:
    """Import the scorer on first use, so that `smilereel --help` answers at once."""
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'smilereel' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
