"""A training run's figures: by method, then by split."""

from typing import Any, NamedTuple

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    RootModel,
    SerializerFunctionWrapHandler,
    model_serializer,
)

from smilereel.labels.values import TEST, VALIDATION

GP = "gp"  # the trained model, among the methods that it is compared with


class _Sparse(BaseModel):
    """A record that stores only the fields that it has."""

    @model_serializer(mode="wrap")
    def _without_none(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value is not None}


class Figures(_Sparse):
    """One method's figures on one split. Each is None where no face had the label for it."""

    model_config = ConfigDict(frozen=True, extra="allow")
    __pydantic_extra__: dict[str, float] = Field(init=False)  # by stage, AU and other expression

    faces: float | None = None  # with a smile grade
    mae: float | None = None
    mae_low: float | None = None  # its 95% bootstrap interval
    mae_high: float | None = None
    usual_error: float | None = None  # three errors in four are smaller
    rmse: float | None = None
    correlation: float | None = None
    coverage: float | None = None  # of the 90% interval
    au_f1: float | None = None
    emotion_accuracy: float | None = None


class BySplit(_Sparse):
    """One method's figures on the splits that judge it."""

    model_config = ConfigDict(frozen=True)

    validation: Figures | None = None
    test: Figures | None = None

    def splits(self) -> dict[str, Figures]:
        return {split: figures for split, figures in self if figures is not None}


class Ranking(NamedTuple):
    split: str
    methods: dict[str, Figures]  # lowest MAE first


class Metrics(RootModel[dict[str, BySplit]]):
    def of(self, method: str) -> BySplit:
        return self.root.get(method, BySplit())

    def ranking(self) -> Ranking:
        """Rank the methods by smile error: on the test faces, or else the validation faces."""
        tested = self.of(GP).test
        split = TEST if tested and tested.mae is not None else VALIDATION
        judged = {name: self.of(name).splits().get(split, Figures()) for name in self.root}
        errors = {name: each.mae for name, each in judged.items() if each.mae is not None}
        return Ranking(
            split, {name: judged[name] for name in sorted(errors, key=errors.__getitem__)}
        )
