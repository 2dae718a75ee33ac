"""The model card that goes with each trained version."""

from smilereel.expressions import SMILE
from smilereel.models.adaptation import AdaptedGrader
from smilereel.models.bundle import Bundle
from smilereel.registry.metrics import Figures
from smilereel.registry.versions import MERGED_FROM, MERGED_ONTO, Training

LIMITS = """\
## Use and limits

- It measures visible expression, not what anyone feels. Do not use it to judge people.
- EU law (Regulation 2024/1689, Art. 5) bans inferring emotions at work and in education.
- It builds on smilereel's starter weights, which were trained on research data sets and are for
  research and evaluation. The starter's smile grades and action units are model-labelled.
- Faces that are hidden or tiny are not scored.
- The figures hold for faces like the labelled ones. A rising share of unsure faces is a sign that
  new footage is not.
"""
HEADLINES = ("faces", "mae", "rmse", "correlation", "coverage", "au_f1", "emotion_accuracy")


def model_card(training: Training, bundle: Bundle) -> str:
    smile = bundle.graders[SMILE]
    learnt = ""
    if isinstance(smile, AdaptedGrader):
        learnt = f" That GP is the starter's, and the labels added {smile.adaptation.describe()}."
    rows = [
        f"| {method} | {split} | {' | '.join(_cell(figures, name) for name in HEADLINES)} |"
        for method, by_split in training.metrics.root.items()
        for split, figures in by_split.splits().items()
    ]
    return "\n".join([
        "# Model card",
        "",
        f"Grades {', '.join(bundle.graders)} from 0 to 5, and detects action units and emotions. "
        f"The smile's GP sees {' + '.join(smile.descriptors)} and rests on {len(smile.gp.support)} "
        f"faces.{learnt}",
        "",
        "## Origin",
        "",
        f"- Trained {training.finished:%Y-%m-%d %H:%M} UTC, in MLflow run `{training.mlflow_run}`.",
        f"- Data `{training.data_hash}` (DVC), commit `{training.git_commit}`.",
        f"- Faces: {', '.join(f'{count} {side}' for side, count in training.faces.items())}, from "
        f"{len(training.by_source)} sources and {len(training.by_rater)} raters.",
        *_parents(training),
        f"- SHA-256 `{training.digest}`.",
        "",
        "## Results",
        "",
        f"| method | split | {' | '.join(HEADLINES)} |",
        "|---" * (len(HEADLINES) + 2) + "|",
        *rows,
        "",
        LIMITS,
    ])  # fmt: skip


def _parents(training: Training) -> list[str]:
    if MERGED_FROM not in training.params:
        return []
    challenger, champion = training.params[MERGED_FROM], training.params[MERGED_ONTO]
    return [f"- It is model {champion}, with the parts of version {challenger} that beat it."]


def _cell(figures: Figures, name: str) -> str:
    value = getattr(figures, name)
    return "" if value is None else f"{value:g}"
