"""Keep MLflow's registry in step with the workspace's versions and champion."""

import shutil
import warnings
from importlib.metadata import version as installed
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow
from filelock import FileLock
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

import smilereel
from smilereel.models.bundle import FILE_NAME, STARTERS
from smilereel.registry.mlflow_store import tracking
from smilereel.registry.model_card import LIMITS
from smilereel.registry.versions import CARD, Version, versions
from smilereel.scoring.choice import STARTER, Champion
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

ALIAS = "champion"
SIGNATURE = ModelSignature(
    Schema([ColSpec("binary", "image")]),
    Schema([
        ColSpec("long", "n_faces"),
        *(ColSpec("double", name, False) for name in ("group", "group_std", "smile", "smile_std")),
        ColSpec("string", "stage", False),
    ]),
)  # fmt: skip
# What scoring imports. smilereel itself travels inside the model, as it is not on PyPI.
REQUIREMENTS = (
    "av", "cronsim", "filelock", "huggingface-hub", "mlflow", "numba", "numpy", "onnx",
    "onnxruntime", "opencv-python-headless", "pandas", "pillow", "pillow-heif", "platformdirs",
    "pydantic", "ruamel.yaml", "scipy", "threadpoolctl",
)  # fmt: skip


def mirror(workspace: Workspace) -> None:
    """Register what is missing, note the gate's decisions and move the alias. Safe to repeat."""
    name = workspace.params.tracking.model
    with tracking(workspace) as experiment, FileLock(workspace.state / "registry.lock"):
        client = mlflow.MlflowClient()
        registered = {
            entry.tags.get("digest"): entry
            for entry in mlflow.search_model_versions(filter_string=f"name = {name!r}")
        }
        numbers = {}
        for version in (None, *versions(workspace)):
            path = workspace.models / version.version / FILE_NAME if version else STARTERS[STARTER]
            digest = version.training.digest if version else files.sha256(path)
            if digest not in registered and not path.exists():  # not pulled to this machine
                continue
            entry = registered.get(digest) or _register(name, experiment, path, digest, version)
            numbers[version.version if version else STARTER] = entry.version
            if version and (decision := version.decision):
                tags = {"gate": decision.outcome, "gate_reason": decision.reason}
                for key, value in tags.items() - entry.tags.items():
                    client.set_model_version_tag(name, entry.version, key, value)
                    if entry.run_id:
                        client.set_tag(entry.run_id, key, value)
        if number := numbers.get(Champion.of(workspace).version):
            client.set_registered_model_alias(name, ALIAS, number)


def _register(
    name: str, experiment: str, path: Path, digest: str, version: Version | None
) -> mlflow.entities.model_registry.ModelVersion:
    tags, card, run_id = {"digest": digest, "version": STARTER}, LIMITS, None
    if version:
        training, card = version.training, path.with_name(CARD).read_text()
        tags |= {
            "version": version.version,
            "data_hash": training.data_hash,
            "git_commit": training.git_commit,
        }
        run_id = _if_known(training.mlflow_run, experiment)
    run_name = None if run_id else f"register {tags['version']}"
    with mlflow.start_run(run_id, experiment, run_name) as run, TemporaryDirectory() as scratch:
        package = Path(scratch) / "smilereel"
        unneeded = shutil.ignore_patterns("__pycache__", "pretraining", "starter.npz", "paper.npz")
        shutil.copytree(Path(smilereel.__file__).parent, package, ignore=unneeded)
        warnings.filterwarnings("ignore", "(?s).*input example")  # it would be somebody's face
        logged = mlflow.pyfunc.log_model(
            name="model",
            python_model=str(Path(__file__).with_name("served_model.py")),
            artifacts={"bundle": str(path)},
            code_paths=[str(package)],
            signature=SIGNATURE,
            pip_requirements=[
                f"{library}=={installed(library)}"
                for library in (*REQUIREMENTS, *(["yuface"] if find_spec("yuface") else []))
            ],
        )
    client = mlflow.MlflowClient()
    if not client.search_registered_models(f"name = {name!r}"):
        client.create_registered_model(name, description="Grades visible smiles from 0 to 5.")
    return client.create_model_version(
        name, logged.model_uri, run.info.run_id, tags, description=card, model_id=logged.model_id
    )


def _if_known(run_id: str, experiment: str) -> str | None:
    """A clone has the versions but not the runs of the machine that trained them."""
    found = mlflow.MlflowClient().search_runs([experiment], f"attributes.run_id = '{run_id}'")
    return run_id if found else None
