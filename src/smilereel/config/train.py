"""The settings for training a challenger and judging it."""

from typing import Literal, Self

from smilereel.config.score import Preset
from smilereel.config.section import Section, section, setting

Descriptor = Literal[
    "reader", "reader_late", "reader_middle",
    "encoder", "phog", "lpq", "dense_phog", "mouth_phog", "mouth_lpq",
    "spts", "pix_sapp", "pix_capp", "lbp_sapp", "lbp_capp",
]  # fmt: skip
FOUR_WAYS: tuple[Descriptor, ...] = ("pix_capp", "pix_sapp", "lbp_capp", "lbp_sapp")


class GraderSettings(Section):
    descriptors: tuple[Descriptor, ...] = setting(("reader",), "see docs/method.md", min_length=1)
    components: int | None = setting(32, "principal components kept; null keeps all values", ge=1)
    link: bool = setting(True, "map the GP's output to the scale through a fitted curve")
    exact_up_to: int = setting(
        1000, "with more faces than this, use inducing points", ge=0, le=8000
    )
    inducing_points: int = setting(400, "faces that stand in for the rest", ge=10, le=4000)
    tuning_faces: int = setting(2000, "the most faces that tune the kernel", ge=10, le=8000)
    iterations: int = setting(40, "steps of tuning", ge=0)
    ard_penalty: float = setting(1.0, "pulls length scales together; 0 is the paper's ARD", ge=0)


PAPER_GRADER = GraderSettings.model_construct(
    descriptors=("phog", "lpq"),
    components=None,
    link=False,
    exact_up_to=4000,
    inducing_points=1000,
    tuning_faces=3500,
    iterations=30,
    ard_penalty=0.0,
)


class SvmSettings(Section):
    descriptors: tuple[Descriptor, ...] = setting(
        ("encoder", *FOUR_WAYS, "spts"), "each SVM takes the one that validates best", min_length=1
    )
    c: float = setting(1.0, "the SVMs' penalty for a face on the wrong side", gt=0)


class TrainSettings(Section):
    preset: Preset = setting("default", "`paper` trains the published recipe, whatever is below")
    prior: Literal["starter", "none"] = setting("starter", "build on the starter, or on nothing")
    tune_from: int = setting(200, "training faces from which the reader itself may be tuned", ge=30)
    tuning_steps: int = setting(800, "the most steps of that, for each fold; 0 never tunes", ge=0)
    rivals: bool = setting(True, "also fit KPLS, PLS and SVR, for comparison")
    grader: GraderSettings = section(GraderSettings, "The Gaussian Process")
    svm: SvmSettings = section(SvmSettings, "Action units and emotions")

    def resolved(self) -> Self:
        """With the preset's settings spelt out."""
        if self.preset != "paper":
            return self
        return self.changed(
            prior="none", grader=PAPER_GRADER, svm=self.svm.changed(descriptors=FOUR_WAYS)
        )


class GateSettings(Section):
    automatic: bool = setting(True, "false leaves a winner waiting for `smilereel models promote`")
    confidence: float = setting(0.95, "share of resamples a challenger must win", ge=0.5, lt=1)
    fewest_faces: int = setting(30, "validation faces needed for any verdict", ge=2)
    stage_faces: int = setting(20, "a stage with this many validation faces ...", ge=1)
    stage_worsening: float = setting(0.15, "... may get no worse than this", ge=0)
    ranking_worsening: float = setting(0.05, "nor may the rank correlation among smiles", ge=0)
