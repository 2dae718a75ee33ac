"""Typed records in files that carry a format version: JSON, or JSON and arrays. No pickle."""

import json
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationInfo,
)

from smilereel.arrays import Floats
from smilereel.errors import DamagedError, SmilereelError, check_format
from smilereel.storage.files import replacing, write


def _stash(array: Floats, info: SerializationInfo) -> str:
    arrays: Any = info.context
    name = f"array{len(arrays)}"
    arrays[name] = array
    return name


def _fetch(value: str | Floats, info: ValidationInfo) -> Floats:
    arrays: Any = info.context
    return np.ascontiguousarray(arrays[value] if isinstance(value, str) else value)


Array = Annotated[Floats, PlainValidator(_fetch), PlainSerializer(_stash)]


class Record(BaseModel):
    """A frozen group of settings, arrays and other records."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Stored(Record):
    """A record that is a whole file. The same record always gives the same bytes."""

    FORMAT: ClassVar[int] = 1

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        header = {"format": self.FORMAT, **self.model_dump(mode="json", context=arrays)}
        with replacing(path) as aside, aside.open("wb") as file:
            np.savez(file, header=np.bytes_(json.dumps(header)), **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].item())
                check_format(header.pop("format"), cls.FORMAT, path)
                return cls.model_validate(header, context=arrays)
        except FileNotFoundError:
            raise SmilereelError(f"{path}: no such model file") from None
        except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile, zlib.error) as error:
            raise DamagedError(f"{path}: damaged, or not a smilereel model") from error


class Document(BaseModel):
    """A JSON file."""

    model_config = ConfigDict(frozen=True)
    REMEDY: ClassVar[str] = "restore it from git"

    format: int = 1

    def save(self, path: Path) -> None:
        write(path, json.dumps(self.model_dump(mode="json"), indent=2) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.load_with(cls.model_validate, path)

    @classmethod
    def load_with[R](cls, validate: Callable[[Any], R], path: Path) -> R:
        """Load a file of this format, for `validate` to choose its class."""
        try:
            content = json.loads(path.read_bytes())
            check_format(content["format"], cls.model_fields["format"].default, path)
            return validate(content)
        except ValueError, KeyError, TypeError:
            raise DamagedError(f"{path}: damaged; {cls.REMEDY}") from None
