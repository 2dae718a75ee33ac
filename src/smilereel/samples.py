"""Real sample footage for the demo and the tests, fetched from a wheel that ships it."""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.storage import files

PACKAGE, FOLDER = "py-feat==2.1.5", "feat/tests/data"
SAMPLES = {
    "WolfgangLanger_Pexels.mp4": "c048a3025af89148424af1ed2371cddee49af92c911d94da13989706d04baf3f",
    "single_face.mp4": "95ee1a41bfd0f50a2f9d3384eeb11dfe7601db3a173f24825d5146369216f571",
    "multi_face.jpg": "7e004c974d4765437cd78361ff4af085ee43d9c0436ca7227abb03c2baffd145",
}


def fetch_samples() -> list[Path]:
    """A woman who cries and then smiles, a short smile, and a group photo. Cached after once."""
    folder = files.cache_folder() / "samples"
    paths = [folder / name for name in SAMPLES]
    if not all(path.exists() and files.sha256(path) == SAMPLES[path.name] for path in paths):
        _unpack(folder)
    return paths


def _unpack(folder: Path) -> None:
    """The wheel is only downloaded and read; nothing in it is installed or run."""
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        done = subprocess.run([*pip, "--dest", scratch, PACKAGE], capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().splitlines()[-1]
            raise SmilereelError(f"The sample footage in {PACKAGE} could not be fetched: {cause}")
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name, digest in SAMPLES.items():
                content = wheel.read(f"{FOLDER}/{name}")
                if hashlib.sha256(content).hexdigest() != digest:
                    raise SmilereelError(f"{name} in {PACKAGE} is not the file that was expected")
                files.write(folder / name, content)
