"""Log a bundle as an MLflow model that carries smilereel's code, as that is not on PyPI."""

import shutil
import warnings
from importlib.metadata import version as installed
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow
from mlflow.models import ModelSignature
from mlflow.models.model import ModelInfo
from mlflow.types import ColSpec, DataType, Schema
from mlflow.types.schema import Array, Object, Property

import smilereel

FACE = Object([
    *(Property(name, DataType.double) for name in ("x", "y", "width", "height")),
    *(Property(name, DataType.double, False) for name in ("smile", "smile_std")),
    Property("stage", DataType.string, False),
])  # fmt: skip
SIGNATURE = ModelSignature(
    Schema([ColSpec("binary", "image")]),
    Schema([
        ColSpec("long", "n_faces"),
        *(ColSpec("double", name, False) for name in ("group", "group_std", "smile", "smile_std")),
        ColSpec("string", "stage", False),
        ColSpec(Array(FACE), "faces"),
        ColSpec("string", "model_version"),
    ]),
)  # fmt: skip
# What scoring imports.
REQUIREMENTS = (
    "av", "filelock", "huggingface-hub", "mlflow", "numba", "numpy", "onnx", "onnxruntime",
    "opencv-contrib-python-headless", "pandas", "pillow", "pillow-heif", "platformdirs",
    "pydantic", "ruamel.yaml", "scipy", "threadpoolctl",
)  # fmt: skip


def log_model(bundle: Path, version: str) -> ModelInfo:
    """Log the model to the active run."""
    unneeded = shutil.ignore_patterns("__pycache__", "pretraining", "starter.npz", "paper.npz")
    warnings.filterwarnings("ignore", "(?s).*input example")  # it would be somebody's face
    with TemporaryDirectory() as scratch:
        package = Path(scratch) / "smilereel"
        shutil.copytree(Path(smilereel.__file__).parent, package, ignore=unneeded)
        logged: ModelInfo = mlflow.pyfunc.log_model(
            name="model",
            python_model=str(Path(__file__).with_name("served_model.py")),
            artifacts={"bundle": str(bundle)},
            model_config={"version": version},
            code_paths=[str(package)],
            signature=SIGNATURE,
            pip_requirements=[f"{library}=={installed(library)}" for library in REQUIREMENTS],
        )
    return logged
