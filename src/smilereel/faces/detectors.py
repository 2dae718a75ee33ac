"""Choose a detector, and find YuNet's weights: in a folder, the cache, the hub or a wheel."""

import gzip
import os
import threading
import time
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.faces.detections import Detector
from smilereel.faces.viola_jones import ViolaJones
from smilereel.faces.yunet import YuNet, onnx_network, yuface_network
from smilereel.storage import files

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
PATIENCE_SECONDS = 5
RETRY_AFTER_SECONDS = 7 * 24 * 3600


class NoDetectorError(SmilereelError):
    """YuNet is not to be had on this machine."""


@cache
def load_detector(name: str = "yunet") -> Detector:
    if name == ViolaJones.name:
        return ViolaJones()
    has_wheel = find_spec("yuface") is not None
    if weights := _from_models_folder() or _from_hub(retry=not has_wheel):
        return YuNet(onnx_network(_for_any_size(weights)), "yunet")
    if has_wheel:
        return YuNet(yuface_network(), "yunet (yuface)")
    raise NoDetectorError(
        f"The face detector could not be downloaded. Put {FILE}, from "
        f"https://huggingface.co/{REPOSITORY}, in a folder and set SMILEREEL_MODELS_DIR to that "
        "folder; or use --detector viola-jones, which misses about a quarter of the faces."
    )


def _from_models_folder() -> Path | None:
    folder = os.environ.get("SMILEREEL_MODELS_DIR")
    if not folder or not (path := Path(folder) / FILE).is_file():
        return None
    if files.sha256(path) != SHA256:
        raise SmilereelError(f"{path}: damaged or another version; its SHA-256 should be {SHA256}")
    return path


def _from_hub(retry: bool) -> Path | None:
    path = files.cache_folder() / FILE
    failed = path.with_suffix(".failed")

    def is_cached() -> bool:
        return path.exists() and files.sha256(path) == SHA256

    if is_cached():
        return path
    if not retry and failed.exists() and time.time() - failed.stat().st_mtime < RETRY_AFTER_SECONDS:
        return None
    # The hub client's own timeouts and retries add up to minutes, so it gets a deadline.
    download = threading.Thread(target=_download, args=(path,), daemon=True)
    download.start()
    download.join(PATIENCE_SECONDS)
    if is_cached():
        return path
    files.write(failed, "Delete this file to try the download again.\n")
    return None


def _download(path: Path) -> None:
    from huggingface_hub import hf_hub_download

    with suppress(Exception):  # whatever the cause, the next source is tried
        files.write(path, Path(hf_hub_download(REPOSITORY, FILE, token=False)).read_bytes())


def _for_any_size(weights: Path) -> bytes:
    """Cached, because importing onnx takes longer than scoring a short clip."""
    path = files.cache_folder() / f"{SHA256[:12]}-any-size.onnx.gz"
    with suppress(OSError, EOFError, zlib.error):  # gzip's checksum shows a damaged copy
        return gzip.decompress(path.read_bytes())
    model = _with_symbolic_size(weights)
    with suppress(OSError):
        files.write(path, gzip.compress(model))
    return model


def _with_symbolic_size(weights: Path) -> bytes:
    """The file declares 640x640 pictures, though the network takes any multiple of 32."""
    import onnx

    model = onnx.load(weights)
    del model.graph.value_info[:]
    for tensor, axes in [(model.graph.input[0], (2, 3)), *((o, (1,)) for o in model.graph.output)]:
        for axis in axes:
            tensor.type.tensor_type.shape.dim[axis].dim_param = f"{tensor.name}_{axis}"
    return bytes(model.SerializeToString())
