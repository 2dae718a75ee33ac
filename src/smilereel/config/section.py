"""Groups of settings that explain their own mistakes and write themselves as commented YAML."""

import json
from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from smilereel.errors import SmilereelError


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, values: Any) -> Any:
        """A heading with nothing under it is empty, and a list of one needs no brackets."""
        if not isinstance(values, dict):
            return {} if values is None else values
        tidied = dict(values)
        for key, field in cls.model_fields.items():
            if key not in values:
                continue
            value = values[key]
            if isinstance(field.default, tuple) and not isinstance(value, list | tuple):
                tidied[key] = [] if value in (None, "") else [value]
            elif isinstance(field.default, dict) and value is None:
                tidied[key] = {}
        return tidied

    def changed(self, **changes: Any) -> Self:
        """A checked copy. None leaves a setting as it is."""
        given = {key: value for key, value in changes.items() if value is not None}
        return self.checked(dict(self) | given, "setting ")

    def yaml_lines(self, indent: str = "") -> Iterator[str]:
        for key, value in self:
            description = type(self).model_fields[key].description
            if isinstance(value, Section):
                yield from ([] if indent else [""])
                yield f"{indent}{key}:  # {description}"
                yield from value.yaml_lines(indent + "  ")
            else:
                yield f"{indent}{key}: {json.dumps(value)}".ljust(36) + f"  # {description}"

    @classmethod
    def checked(cls, values: object, where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise SmilereelError(where + cls._explain(error.errors()[0])) from None

    @classmethod
    def _explain(cls, problem: Any) -> str:
        key = ".".join(map(str, problem["loc"])) or "the file"
        if problem["type"] in ("model_type", "dict_type"):
            return f"{key} should hold `key: value` lines"
        if problem["type"] != "extra_forbidden":
            reason = (
                problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            )
            return f"{key} cannot be {problem['input']!r}: {reason}"
        section: Any = cls
        for part in problem["loc"][:-1]:
            section = section.model_fields[part].annotation
        return f"{key} is not a setting; the keys here are {', '.join(section.model_fields)}"


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


def section(kind: type[Section], description: str) -> Any:
    return Field(default_factory=kind, description=description)


def flattened(tree: dict[str, Any], joiner: str = ".") -> dict[str, Any]:
    """Nested dicts as one, with joined keys."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat |= {
                f"{key}{joiner}{inner}": leaf for inner, leaf in flattened(value, joiner).items()
            }
        else:
            flat[key] = value
    return flat
