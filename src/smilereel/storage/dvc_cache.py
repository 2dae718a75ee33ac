"""Read the files that DVC keeps, by its documented layout and without DVC itself."""

import hashlib
import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from smilereel.errors import DamagedError
from smilereel.storage import files


class Pointer(BaseModel):
    """What a .dvc file says of its folder."""

    md5: str = ""
    nfiles: int = 0

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(YAML(typ="safe").load(path)["outs"][0])
        except YAMLError, LookupError, TypeError, ValueError:
            raise DamagedError(f"{path}: damaged; restore it from git") from None


def object_path(objects: Path, md5: str) -> Path:
    return objects / md5[:2] / md5[2:]


def restore(folder: Path, objects: Path) -> bool:
    """Put back a folder's files from the cache, and tell whether it held them all, undamaged."""
    try:
        pointer = Pointer.read(folder.with_name(f"{folder.name}.dvc"))
        for entry in json.loads(object_path(objects, pointer.md5).read_bytes()):
            content = object_path(objects, entry["md5"]).read_bytes()
            if hashlib.md5(content, usedforsecurity=False).hexdigest() != entry["md5"]:
                return False
            files.write(folder / Path(entry["relpath"]).name, content)
    except OSError, ValueError, DamagedError:
        return False
    return True
