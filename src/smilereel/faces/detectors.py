"""Choose a detector, and find YuNet's weights: in a folder, the cache or the hub."""

import gzip
import os
import threading
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue

from smilereel.errors import SmilereelError
from smilereel.faces.detections import Detector
from smilereel.faces.viola_jones import ViolaJones
from smilereel.faces.yunet import YuNet
from smilereel.storage import files

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"
PATIENCE = 600  # seconds that the download may take, on a slow link


class NoDetectorError(SmilereelError):
    """YuNet is not to be had on this machine."""


@cache
def load_detector(name: str = "yunet") -> Detector:
    if name == ViolaJones.name:
        return ViolaJones()
    return YuNet(_for_any_size(_from_models_folder() or _from_hub()))


def _from_models_folder() -> Path | None:
    folder = os.environ.get("SMILEREEL_MODELS_DIR")
    if not folder or not (path := Path(folder) / FILE).is_file():
        return None
    if files.sha256(path) != SHA256:
        raise SmilereelError(f"{path}: damaged or another version; its SHA-256 should be {SHA256}")
    return path


def _from_hub() -> Path:
    """Get the weights from the cache, or else download them into it."""
    path = files.cache_folder() / FILE
    if path.exists() and files.sha256(path) == SHA256:
        return path
    cause = _download(path)
    if cause is None:
        return path
    raise NoDetectorError(
        f"The face detector could not be downloaded: {cause}. Put {FILE}, from "
        f"https://huggingface.co/{REPOSITORY}, in a folder and set SMILEREEL_MODELS_DIR to that "
        "folder; or use --detector viola-jones, which misses about a quarter of the faces."
    )


def _download(path: Path) -> str | None:
    """Download the weights to `path`, and return the cause if that fails."""
    causes: SimpleQueue[str | None] = SimpleQueue()

    def download() -> None:
        from huggingface_hub import hf_hub_download

        try:
            fetched = Path(hf_hub_download(REPOSITORY, FILE, token=False, etag_timeout=PATIENCE))
            if files.sha256(fetched) != SHA256:
                raise ValueError(f"{fetched} is damaged or another version")
            files.write(path, fetched.read_bytes())
            causes.put(None)
        except Exception as error:
            # The hub client wraps every network fault in one message, which names no cause.
            cause = error.__cause__ or error
            causes.put(str(cause).partition("\n")[0].rstrip(".") or type(cause).__name__)

    # The hub client's own timeouts and retries have no total, so it runs against a deadline.
    threading.Thread(target=download, daemon=True).start()
    try:
        return causes.get(timeout=PATIENCE)
    except Empty:
        return f"it had not finished after {PATIENCE} seconds"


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
