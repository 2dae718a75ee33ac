"""What the fork server does once, so that no command has to: imports, and libraries' lazy setup."""

import io
from importlib import import_module

# smilereel comes first, as it turns the libraries' telemetry off.
LIBRARIES = """
    smilereel
    av cv2 distributed dvc.cli.parser dvc.repo.index dvc.repo.open_repo dvc.repo.plots dvc.scm git
    loky matplotlib.backends.backend_agg matplotlib.figure mlflow.cli mlflow.pyfunc
    mlflow.store.model_registry.sqlalchemy_store mlflow.store.tracking.sqlalchemy_store networkx
    numba.cpython.charseq numba.typed.typedlist onnx onnxruntime pandas pillow_heif PIL.ImageDraw
    prefect.flow_engine prefect.main prefect.server.api.server prefect.task_engine
    prefect.utilities.visualization pyarrow.dataset pyarrow.parquet ruamel.yaml scipy.cluster
    scipy.signal scipy.stats sklearn.cross_decomposition sklearn.decomposition
    sklearn.model_selection sklearn.svm streamlit typer uvicorn
    smilereel.cli.app smilereel.flows.retrain smilereel.forget.erase smilereel.pipeline.train
    smilereel.registry.mirror smilereel.scoring.api smilereel.selects.export smilereel.training.gate
"""


def preload():
    for library in LIBRARIES.split():
        import_module(library)

    from matplotlib.figure import Figure
    from mlflow.utils.requirements_utils import _init_packages_to_modules_map
    from numba.core.registry import cpu_target
    from sqlalchemy.orm import configure_mappers

    from smilereel import networks
    from smilereel.config.params import Params
    from smilereel.models.bundle import STARTERS, Bundle

    Params()
    starter = Bundle.load(STARTERS["starter"])
    for network in (starter.reader, starter.encoder):
        networks.session(network.tobytes())
    _init_packages_to_modules_map()
    configure_mappers()
    cpu_target.target_context.refresh()
    Figure().add_subplot().figure.savefig(io.BytesIO())
